"""The pages that every kind of versioned rules has: form, YAML, versions, duplicate, delete and export."""

from itertools import zip_longest
from typing import Any, Generic

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path, reverse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from loader_admin.infra.access import Role, has_role, requires
from loader_admin.infra.errors import Refused
from loader_admin.services.rules.versioning import ChangedMeanwhile, Parsed, Row, RuleStore, version_in_use
from loader_admin.web.common.requests import posted, user_of
from loader_admin.web.editors.forms import DefinitionForm
from loader_admin.web.editors.yaml_form import YamlForm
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

    def save(self, request: HttpRequest, row: Row, definition: Parsed, began_at: int) -> None:
        """Save an edit, and tell the user what became of it."""
        self.store.save(definition, user_of(request), row, began_at=began_at)
        messages.success(request, "Nothing has changed." if version_in_use(row) == began_at else "Saved.")

    def restore(self, request: HttpRequest, row: Row, number: int) -> None:
        """Restore a version, and tell the user."""
        self.store.restore(row, number, user_of(request))
        messages.success(request, f"Version {number} is restored.")

    def conflict_context(self, conflict: ChangedMeanwhile, form_type: type) -> dict[str, Any]:
        """What conflict.html needs besides the conflict. A `form` here is shown in place of what was typed."""
        return {}

    def urls(self) -> list[URLPattern]:
        guarded = requires(write=self.role)
        routes = [
            ("new/", "new", requires(read=self.role, write=self.role)(self._form)),
            ("<int:pk>/", "edit", guarded(self._form)),
            ("<int:pk>/yaml/", "yaml", guarded(self._yaml)),
            ("<int:pk>/versions/", "versions", requires()(self._versions)),
            ("<int:pk>/versions/<int:number>/", "version", guarded(self._version)),
            ("<int:pk>/duplicate/", "duplicate", guarded(require_POST(self._duplicate))),
            ("<int:pk>/delete/", "delete", guarded(require_POST(self._delete))),
            ("<int:pk>/export/", "export", requires()(self._export)),
        ]
        return [path(route, view, name=f"{self.key}-{name}") for route, name, view in routes]

    def _form(self, request: HttpRequest, pk: int | None = None) -> HttpResponse:
        row = self.store.model(stored=self.blank) if pk is None else self._row(pk)
        form = self.form_type(row.definition, posted(request))
        return self._edit(request, row, form, "edit", f"{self.folder}/form.html", self.form_context(row))

    def _yaml(self, request: HttpRequest, pk: int) -> HttpResponse:
        row = self._row(pk)
        form = self.yaml_form_type(row.definition, posted(request))
        return self._edit(request, row, form, "yaml", "editors/yaml.html", {})

    def _edit(
        self,
        request: HttpRequest,
        row: Row,
        form: DefinitionForm[Parsed] | YamlForm[Parsed],
        route: str,
        template: str,
        context: dict[str, Any],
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
                return redirect(f"{self.key}-{route}", row.pk)
        return self._render(request, template, row, context)

    def _versions(self, request: HttpRequest, pk: int) -> HttpResponse:
        row = self._row(pk)
        versions = row.versions.select_related("author")
        page = Paginator(versions, VERSIONS_PER_PAGE).get_page(request.GET.get("page"))
        earlier = versions[page.start_index() : page.end_index() + 1]
        created = [f"Created the {self.noun}."]
        history = [
            (version, self.store.changes(before.definition, version.definition) if before else created)
            for version, before in zip_longest(page, earlier)
        ]
        return self._render(request, "editors/versions.html", row, {"page": page, "history": history})

    def _version(self, request: HttpRequest, pk: int, number: int) -> HttpResponse:
        """Show a version. A POST restores it."""
        row = self._row(pk)
        old = get_object_or_404(row.versions, number=number)
        changes = self.store.changes(row.definition, old.definition)
        context = {"old": old, "text": write_yaml(old.definition), "changes": changes}
        if request.method == "POST":
            try:
                self.restore(request, row, number)
            except Invalid as error:
                context["errors"] = ["This version cannot be restored.", *error.problems]
            else:
                return redirect(f"{self.key}-versions", pk)
        return self._render(request, "editors/version.html", row, context)

    def _duplicate(self, request: HttpRequest, pk: int) -> HttpResponse:
        copy = self.store.duplicate(self._row(pk), user_of(request))
        messages.success(request, "This is the copy. Give it a name of its own.")
        return redirect(f"{self.key}-edit", copy.pk)

    def _delete(self, request: HttpRequest, pk: int) -> HttpResponse:
        row = self._row(pk)
        try:
            self.store.delete(row)
        except Refused as refusal:
            messages.error(request, str(refusal))
            return redirect(f"{self.key}-edit", pk)
        messages.success(request, f"{quote(row.name)} is deleted.")
        return redirect(f"{self.key}-list")

    def _export(self, request: HttpRequest, pk: int) -> HttpResponse:
        """Download the rules as a set-up file, which `loader-admin apply` reads too."""
        row = self._row(pk)
        filename = f"{slugify(row.name, allow_unicode=True) or self.noun}.yaml"
        headers = {"Content-Disposition": content_disposition_header(True, filename)}
        text = write_yaml({self.setup_key: [row.definition]})
        return HttpResponse(text, "application/yaml; charset=utf-8", headers=headers)

    def _row(self, pk: int) -> Row:
        return get_object_or_404(self.store.model, pk=pk)

    def _render(self, request: HttpRequest, template: str, row: Row, context: dict[str, Any]) -> HttpResponse:
        shared = {"editor": self, self.key: row, "can_edit": has_role(request.user, self.role)}
        return render(request, template, shared | context)


def _posted_version(request: HttpRequest) -> int:
    """The number of the version that the page was opened at, or 0."""
    digits = request.POST.get("version", "")[:9]
    return int(digits) if digits.isdecimal() else 0
