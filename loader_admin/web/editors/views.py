"""The pages that all named rules have, besides their versions: form, YAML, preview, duplicate, delete and export."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.cache import never_cache

from loader_admin import models
from loader_admin.infra.access import has_role
from loader_admin.services.assist.guided.files import unfinished_feeds
from loader_admin.services.rules.conflicts import ChangedMeanwhile
from loader_admin.services.rules.versioning import Named, NamedStore, Parsed, version_in_use
from loader_admin.web.common.views import PageRequest, Routes, posted, posted_number
from loader_admin.web.editors.forms import DefinitionForm, YamlForm
from loader_admin.web.editors.versions import VersionPages
from loader_admin.web.feeds.forms import UploadForm
from loader_admin.web.previews.views import panel
from pipeline.core.names import quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.yaml_text import write_yaml


class Editor(VersionPages[Named, Parsed]):
    """The views of one kind of rules. Its folder of templates holds page.html and form.html."""

    store: NamedStore[Named, Parsed]
    setup_key: str
    form_type: type[DefinitionForm[Parsed]]
    yaml_form_type: type[YamlForm[Parsed]]
    blank: dict[str, Any] = {}  # what the form for new rules starts with
    has_preview = True
    takes_files = False

    def form_context(self, row: Named) -> dict[str, Any]:
        """What form.html needs besides the form."""
        return {}

    def blank_for(self, request: PageRequest) -> dict[str, Any]:
        return self.blank

    def preview(self, request: PageRequest, form: DefinitionForm | YamlForm, row: Named | None) -> HttpResponseBase:
        """The panel beside the form."""
        raise NotImplementedError

    def urls(self) -> Routes:
        key, role = self.key, self.role
        routes = super().urls()
        routes.form("new/", f"{key}-new", role)(self._form)
        routes.page("<int:pk>/", f"{key}-edit", role)(self._form)
        routes.page("<int:pk>/yaml/", f"{key}-yaml", role)(self._yaml)
        for route in ("new/preview/", "<int:pk>/preview/") if self.has_preview else ():
            routes.page(route, f"{key}-preview", role)(never_cache(self._preview))
        routes.page("<int:pk>/export/", f"{key}-export")(self._export)
        routes.button("<int:pk>/duplicate/", f"{key}-duplicate", role)(self._duplicate)
        routes.button("<int:pk>/delete/", f"{key}-delete", role)(self._delete)
        return routes

    def _form(self, request: PageRequest, row: Named | None = None) -> HttpResponse:
        row = row or self.store.model(stored=self.blank_for(request))
        form = self.form_type(row.definition, posted(request))
        return self._edit(request, row, form, f"{self.folder}/form.html", self.form_context(row))

    def _yaml(self, request: PageRequest, row: Named) -> HttpResponse:
        return self._edit(request, row, self.yaml_form_type(row.definition, posted(request)), "editors/yaml.html", {})

    def _preview(self, request: PageRequest, row: Named | None = None) -> HttpResponseBase:
        form_type = self.yaml_form_type if "yaml" in request.POST else self.form_type
        form = form_type(row.definition if row else self.blank, posted(request))
        return self.preview(request, form, row)

    def _edit(
        self, request: PageRequest, row: Named, form: DefinitionForm | YamlForm, template: str, context: dict[str, Any]
    ) -> HttpResponse:
        """Show an editor, or save what it posts. Whatever cannot be saved is shown again."""
        preview_url = reverse(f"{self.key}-preview", args=[row.pk] if row.pk else []) if self.has_preview else ""
        context |= {"form": form, "version": version_in_use(row), "preview_url": preview_url}
        if request.method == "POST":
            context["version"] = posted_number(request, "version")
            try:
                self.save(request, row, form.parse(), context["version"])
            except Invalid as error:
                form.refuse(error)
            except ChangedMeanwhile as conflict:
                return self.conflict_page(request, row, conflict, context["version"])
            else:
                return redirect(f"{self.key}-yaml" if isinstance(form, YamlForm) else f"{self.key}-edit", row.pk)
        return self._render(request, template, row, context)

    def _duplicate(self, request: PageRequest, row: Named) -> HttpResponse:
        copy = self.store.duplicate(row, request.user)
        messages.success(request, "This is the copy. Give it a name of its own.")
        return redirect(f"{self.key}-edit", copy.pk)

    def _delete(self, request: PageRequest, row: Named) -> HttpResponse:
        self.store.delete(row)
        messages.success(request, f"{quote(row.name)} is deleted.")
        return redirect(f"{self.key}-list")

    def _export(self, request: PageRequest, row: Named) -> HttpResponse:
        """Download the rules as a set-up file, which `loader-admin apply` reads too."""
        filename = f"{slugify(row.name, allow_unicode=True) or self.noun}.yaml"
        headers = {"Content-Disposition": content_disposition_header(True, filename)}
        text = write_yaml({self.setup_key: [row.definition]})
        return HttpResponse(text, "application/yaml; charset=utf-8", headers=headers)


class FeedEditor(Editor[Named, Parsed]):
    """An editor of rules that read files. Its preview shows a file under them."""

    takes_files = True

    def latest_feed(self, row: Named) -> models.Feed | None:
        raise NotImplementedError

    def preview(self, request: PageRequest, form: DefinitionForm | YamlForm, row: Named | None) -> HttpResponseBase:
        upload = UploadForm(request.POST, request.FILES) if request.FILES else None
        sample = (upload and upload.store(request.user)) or _sample_in(request)
        if sample and row:
            setattr(sample, self.key, row)  # so that it is read under this row's saved rules. It is not stored so.
        feed = sample or (self.latest_feed(row) if row else None)
        errors = upload.errors.get("file") if upload else None
        can_edit = has_role(request.user, self.role)
        return panel(request, form, feed, sample_feed=sample, upload_errors=errors, can_edit=can_edit)


def _sample_in(request: PageRequest) -> models.Feed | None:
    """The file that was chosen earlier to try the rules on."""
    return unfinished_feeds().filter(pk=posted_number(request, "sample")).first()
