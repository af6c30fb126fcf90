"""The panel beside an editor: its latest feed under what the form holds now."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.cache import never_cache

from loader_admin import models
from loader_admin.infra.access import Role, requires
from loader_admin.infra.downloads import download
from loader_admin.infra.errors import Refused
from loader_admin.services.assist.previews import edit_of
from loader_admin.services.rules.adapters import feeds_of
from loader_admin.web.adapters.forms import AdapterForm, AdapterYamlForm
from loader_admin.web.common.requests import posted
from loader_admin.web.editors import builders
from loader_admin.web.editors.forms import DefinitionForm
from loader_admin.web.editors.yaml_form import YamlForm
from loader_admin.web.loaders.forms import NEW_LOADER, ConfigForm, ConfigYamlForm
from pipeline.definitions.base import Invalid

ROWS_TRIED = 200
ROWS_SHOWN = 5


@requires(write=Role.ADMIN)
@never_cache
def config_preview(request: HttpRequest, pk: int | None = None) -> HttpResponseBase:
    config = None if pk is None else get_object_or_404(models.LoaderConfig, pk=pk)
    make_form: Callable[..., Any] = ConfigYamlForm if "yaml" in request.POST else ConfigForm
    form = make_form(config.definition if config else NEW_LOADER, posted(request))
    return _panel(request, form, config.feeds.first() if config else None)


@requires(write=Role.OPERATOR)
@never_cache
def adapter_preview(request: HttpRequest, pk: int | None = None) -> HttpResponseBase:
    adapter = None if pk is None else get_object_or_404(models.Adapter, pk=pk)
    stored, feed = (adapter.definition, feeds_of(adapter).first()) if adapter else ({}, None)
    if "yaml" in request.POST:
        return _panel(request, AdapterYamlForm(stored, request.POST), feed)
    return _panel(request, AdapterForm(stored, posted(request)), feed)


def _panel(request: HttpRequest, form: DefinitionForm | YamlForm, feed: models.Feed | None) -> HttpResponseBase:
    asked = request.POST.get("show")
    context: dict[str, Any] = {"feed": feed}
    if isinstance(form, DefinitionForm):
        context["written"] = builders.written_fields(form.root)
    if feed is None:
        return render(request, "previews/panel.html", context)
    try:
        edit = edit_of(feed, form.parse())
    except Invalid as error:
        context["unfinished"] = [form.describe(problem) for problem in error.problems]
    except Refused as refusal:
        context["stopping"] = [str(refusal)]
    else:
        if asked == "file":
            return download(edit.impact_csv(), f"{PurePath(feed.filename).stem}-impact.csv")
        rows, service = edit.unsaved.rows, edit.unsaved.context.config.preprocessor
        context |= {"edit": edit, "lacks_preprocessor": service and not rows.is_preprocessed}
        if asked == "impact" and edit.saved:
            impact = edit.impact()
            context |= {"impact": impact, "stopping": impact.stopping}
        else:
            first = edit.first_rows(ROWS_TRIED)
            context |= {"first": first, "sample": first.sample(ROWS_SHOWN), "stopping": first.unsaved.stopping}
    return render(request, "previews/panel.html", context)


urlpatterns = [
    path("loaders/new/preview/", config_preview, name="config-preview"),
    path("loaders/<int:pk>/preview/", config_preview, name="config-preview"),
    path("adapters/new/preview/", adapter_preview, name="adapter-preview"),
    path("adapters/<int:pk>/preview/", adapter_preview, name="adapter-preview"),
]
