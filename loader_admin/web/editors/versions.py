"""The pages of any versioned rules: their versions, restoring one, and settling a conflict between two saves."""

import json
from itertools import zip_longest
from typing import Any, Generic

from django.contrib import messages
from django.core.exceptions import ObjectDoesNotExist
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from loader_admin.infra.access import Role, has_role
from loader_admin.infra.errors import Refused
from loader_admin.services.rules.changes import setting_in_words
from loader_admin.services.rules.conflicts import ChangedMeanwhile, Disagreement
from loader_admin.services.rules.versioning import Parsed, Row, RuleStore, version_in_use
from loader_admin.web.common.views import PageRequest, Routes, page_of, posted_number, url_of
from loader_admin.web.editors.secrets import warn_of_dropped_secrets
from pipeline.definitions.base import Invalid
from pipeline.definitions.yaml_text import write_yaml

VERSIONS_PER_PAGE = 25


class VersionPages(Generic[Row, Parsed]):
    """These views for one kind of rules. Its folder of templates holds the page.html that they extend."""

    store: RuleStore[Row, Parsed]
    role: Role  # needed to change them
    noun: str
    key: str  # starts the names of the routes, and names the row in the templates
    folder: str
    prefix = ""  # of the addresses
    saved = "Saved."  # may name the version's number as {}

    def check(self, row: Row, definition: Parsed) -> None:
        """Raise `Invalid` for what only an editor refuses."""

    def store_edit(self, request: PageRequest, row: Row, definition: Parsed, began_at: int) -> bool:
        """Returns whether a part of the edit waits for an approval."""
        self.store.save(definition, request.user, row, began_at=began_at)
        return False

    def save(self, request: PageRequest, row: Row, definition: Parsed, began_at: int, done: str = "") -> None:
        """Save an edit, and tell the user what became of it and of the secrets, which no version holds.

        `done` is the message for values that were saved once before, and so need no `check`.
        """
        had = self.store.secrets_of(row)
        if not done:
            self.check(row, definition)
        is_waiting = self.store_edit(request, row, definition, began_at)
        if done or version_in_use(row) != began_at:
            messages.success(request, done or self.saved.format(version_in_use(row)))
        elif not is_waiting:
            messages.success(request, "Nothing has changed." if self.store.secrets_of(row) == had else "Saved.")
        for field, holder in self.store.holders_of_secrets(definition).items():
            warn_of_dropped_secrets(request, had.get(field, {}), holder, getattr(row, field))

    def urls(self) -> Routes:
        routes = Routes(self.store.model)
        own = f"{self.prefix}<int:pk>"
        routes.page(f"{own}/versions/", f"{self.key}-versions")(self._versions)
        routes.page(f"{own}/versions/<int:number>/", f"{self.key}-version", self.role)(self._version)
        routes.button(f"{own}/conflict/", f"{self.key}-conflict", self.role)(self._settle)
        return routes

    def conflict_page(
        self, request: PageRequest, row: Row, conflict: ChangedMeanwhile, began_at: int, *errors: object
    ) -> HttpResponse:
        """Show both sets of values. Only a setting that one of the two left alone is chosen beforehand."""
        chosen = request.POST if errors else {}
        context = {
            "latest": conflict.latest,
            "began_at": began_at,
            "mine": json.dumps(conflict.mine),
            "errors": errors,
            "settings": [
                _shown(disagreement, chosen.get(f"keep-{index}"))
                for index, disagreement in enumerate(conflict.disagreements())
            ],
            "has_secrets": not {"preprocessor", "fetch", "deliver", "to"}.isdisjoint(conflict.mine),
        }
        return self._render(request, "editors/conflict.html", row, context, status=409)

    def _settle(self, request: PageRequest, row: Row) -> HttpResponse:
        began_at, theirs_at = posted_number(request, "began_at"), posted_number(request, "version")
        try:
            mine = self.store.definition_type.parse(json.loads(request.POST["mine"])).dump()
            conflict = self.store.conflict(row, mine, began_at, theirs_at)
        except (KeyError, ValueError, RecursionError, Invalid, ObjectDoesNotExist):
            raise Refused("These choices cannot be read, so nothing is saved.") from None
        choices = {each.path: request.POST.get(f"keep-{index}") for index, each in enumerate(conflict.disagreements())}
        if not all(choices.values()):
            return self.conflict_page(request, row, conflict, began_at, "Choose a value for each setting.")
        settled = conflict.settled({path for path, choice in choices.items() if choice == "theirs"})
        try:
            self.save(request, row, self.store.definition_type.parse(settled), theirs_at)
        except Invalid as error:
            errors = ["These choices do not go together.", *error.problems]
            return self.conflict_page(request, row, conflict, began_at, *errors)
        except ChangedMeanwhile as newer:
            return self.conflict_page(request, row, newer, theirs_at)
        return redirect(url_of(row))

    def _versions(self, request: PageRequest, row: Row) -> HttpResponse:
        versions = row.versions.select_related("author")
        page = page_of(request, versions, VERSIONS_PER_PAGE)
        earlier = versions[page.start_index() : page.end_index() + 1]
        created = [f"Created the {self.noun}."]
        history = [
            (version, self.store.changes(before.definition, version.definition) if before else created)
            for version, before in zip_longest(page, earlier)
        ]
        return self._render(request, "editors/versions.html", row, {"page": page, "history": history})

    def _version(self, request: PageRequest, row: Row, number: int) -> HttpResponse:
        """Show a version. A POST restores it."""
        old = get_object_or_404(row.versions, number=number)
        changes = self.store.changes(row.definition, old.definition)
        context = {"old": old, "text": write_yaml(old.definition), "changes": changes, "version": version_in_use(row)}
        if request.method == "POST":
            try:
                restored = self.store.version(row, number)
                self.save(request, row, restored, posted_number(request, "version"), f"Version {number} is restored.")
            except Invalid as error:
                context["errors"] = ["This version cannot be restored.", *error.problems]
            except ChangedMeanwhile as conflict:
                return self.conflict_page(request, row, conflict, posted_number(request, "version"))
            else:
                return redirect(f"{self.key}-versions", row.pk)
        return self._render(request, "editors/version.html", row, context)

    def _render(
        self, request: PageRequest, template: str, row: Row, context: dict[str, Any], status: int = 200
    ) -> HttpResponse:
        shared = {"editor": self, self.key: row, "can_edit": has_role(request.user, self.role)}
        return render(request, template, shared | context, status=status)


def _shown(disagreement: Disagreement, chosen: str | None) -> dict[str, Any]:
    is_clash = disagreement.is_my_change and disagreement.is_their_change
    untouched = "mine" if disagreement.is_my_change else "theirs"
    values = {"mine": disagreement.mine, "theirs": disagreement.theirs}
    return {
        "title": setting_in_words(disagreement.path),
        "is_clash": is_clash,
        "is_my_change": disagreement.is_my_change,
        "chosen": chosen or ("" if is_clash else untouched),
        "sides": [(side, None if value is None else _as_text(value)) for side, value in values.items()],
    }


def _as_text(value: Any) -> str:
    return write_yaml(value) if isinstance(value, dict | list) else str(value)
