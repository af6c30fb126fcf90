"""The pages that every kind of versioned rules has: form, YAML, preview, versions, duplicate, delete and export."""

from itertools import zip_longest
from typing import Any, Generic

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.cache import never_cache

from loader_admin import models
from loader_admin.infra.access import Role, has_role
from loader_admin.services.rules.versioning import ChangedMeanwhile, Parsed, Row, RuleStore, version_in_use
from loader_admin.web.common.views import PageRequest, Routes, page_of, posted
from loader_admin.web.editors.forms import DefinitionForm, YamlForm
from loader_admin.web.previews.views import panel
from pipeline.core.names import quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.yaml_text import write_yaml

VERSIONS_PER_PAGE = 25


class Editor(Generic[Row, Parsed]):
    """The views of one kind of rules. Its folder of templates holds page.html, form.html and conflict.html."""

    store: RuleStore[Row, Parsed]
    role: Role  # needed to change them
    noun: str
    key: str  # starts the names of the routes, and names the row in the templates
    folder: str
    setup_key: str
    form_type: type[DefinitionForm[Parsed]]
    yaml_form_type: type[YamlForm[Parsed]]
    blank: dict[str, Any] = {}  # what the form for new rules starts with

    def form_context(self, row: Row) -> dict[str, Any]:
        """What form.html needs besides the form."""
        return {}

    def latest_feed(self, row: Row) -> models.Feed | None:
        """The feed that the preview shows."""
        return None

    def save(self, request: PageRequest, row: Row, definition: Parsed, began_at: int) -> None:
        """Save an edit, and tell the user what became of it."""
        self.store.save(definition, request.user, row, began_at=began_at)
        messages.success(request, "Nothing has changed." if version_in_use(row) == began_at else "Saved.")

    def restore(self, request: PageRequest, row: Row, number: int) -> None:
        """Restore a version, and tell the user."""
        self.store.restore(row, number, request.user)
        messages.success(request, f"Version {number} is restored.")

    def conflict_context(self, conflict: ChangedMeanwhile, form_type: type) -> dict[str, Any]:
        """What conflict.html needs besides the conflict. A `form` here is shown in place of what was typed."""
        return {}

    def urls(self) -> Routes:
        key, role = self.key, self.role
        routes = Routes(self.store.model)
        routes.form("new/", f"{key}-new", role)(self._form)
        routes.page("new/preview/", f"{key}-preview", role)(never_cache(self._preview))
        routes.page("<int:pk>/", f"{key}-edit", role)(self._form)
        routes.page("<int:pk>/yaml/", f"{key}-yaml", role)(self._yaml)
        routes.page("<int:pk>/preview/", f"{key}-preview", role)(never_cache(self._preview))
        routes.page("<int:pk>/versions/", f"{key}-versions")(self._versions)
        routes.page("<int:pk>/versions/<int:number>/", f"{key}-version", role)(self._version)
        routes.page("<int:pk>/export/", f"{key}-export")(self._export)
        routes.button("<int:pk>/duplicate/", f"{key}-duplicate", role)(self._duplicate)
        routes.button("<int:pk>/delete/", f"{key}-delete", role)(self._delete)
        return routes

    def _form(self, request: PageRequest, row: Row | None = None) -> HttpResponse:
        row = row or self.store.model(stored=self.blank)
        form = self.form_type(row.definition, posted(request))
        return self._edit(request, row, form, f"{self.folder}/form.html", self.form_context(row))

    def _yaml(self, request: PageRequest, row: Row) -> HttpResponse:
        return self._edit(request, row, self.yaml_form_type(row.definition, posted(request)), "editors/yaml.html", {})

    def _preview(self, request: PageRequest, row: Row | None = None) -> HttpResponseBase:
        form_type = self.yaml_form_type if "yaml" in request.POST else self.form_type
        form = form_type(row.definition if row else self.blank, posted(request))
        return panel(request, form, self.latest_feed(row) if row else None)

    def _edit(
        self, request: PageRequest, row: Row, form: DefinitionForm | YamlForm, template: str, context: dict[str, Any]
    ) -> HttpResponse:
        """Show an editor, or save what it posts. Whatever cannot be saved is shown again."""
        preview_url = reverse(f"{self.key}-preview", args=[row.pk] if row.pk else [])
        context |= {"form": form, "version": version_in_use(row), "preview_url": preview_url}
        if request.method == "POST":
            context["version"] = _posted_version(request)
            try:
                self.save(request, row, form.parse(), context["version"])
            except Invalid as error:
                form.refuse(error)
            except ChangedMeanwhile as conflict:
                context |= {"conflict": conflict, "version": conflict.latest.number}
                context |= self.conflict_context(conflict, type(form))
            else:
                return redirect(f"{self.key}-yaml" if isinstance(form, YamlForm) else f"{self.key}-edit", row.pk)
        return self._render(request, template, row, context)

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
        context = {"old": old, "text": write_yaml(old.definition), "changes": changes}
        if request.method == "POST":
            try:
                self.restore(request, row, number)
            except Invalid as error:
                context["errors"] = ["This version cannot be restored.", *error.problems]
            else:
                return redirect(f"{self.key}-versions", row.pk)
        return self._render(request, "editors/version.html", row, context)

    def _duplicate(self, request: PageRequest, row: Row) -> HttpResponse:
        copy = self.store.duplicate(row, request.user)
        messages.success(request, "This is the copy. Give it a name of its own.")
        return redirect(f"{self.key}-edit", copy.pk)

    def _delete(self, request: PageRequest, row: Row) -> HttpResponse:
        self.store.delete(row)
        messages.success(request, f"{quote(row.name)} is deleted.")
        return redirect(f"{self.key}-list")

    def _export(self, request: PageRequest, row: Row) -> HttpResponse:
        """Download the rules as a set-up file, which `loader-admin apply` reads too."""
        filename = f"{slugify(row.name, allow_unicode=True) or self.noun}.yaml"
        headers = {"Content-Disposition": content_disposition_header(True, filename)}
        text = write_yaml({self.setup_key: [row.definition]})
        return HttpResponse(text, "application/yaml; charset=utf-8", headers=headers)

    def _render(self, request: PageRequest, template: str, row: Row, context: dict[str, Any]) -> HttpResponse:
        shared = {"editor": self, self.key: row, "can_edit": has_role(request.user, self.role)}
        return render(request, template, shared | context)


def _posted_version(request: PageRequest) -> int:
    """The number of the version that the page was opened at, or 0."""
    digits = request.POST.get("version", "")[:9]
    return int(digits) if digits.isdecimal() else 0
