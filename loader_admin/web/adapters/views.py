"""Adapters: their list, form and YAML."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from loader_admin import models
from loader_admin.infra.access import Role, requires
from loader_admin.infra.errors import Refused
from loader_admin.services.rules.adapters import configs_using, delete_adapter
from loader_admin.services.rules.adapters_editing import ChangedMeanwhile, duplicate_adapter, save_edit
from loader_admin.web.adapters.forms import AdapterForm, offers
from loader_admin.web.editors.views import Editor, posted, user_of
from loader_admin.web.editors.yaml_form import YamlForm
from pipeline.core.names import quote
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.base import Invalid

EDITOR = Editor("adapter", Role.OPERATOR, "adapters", "adapters/page.html", "adapters/conflict.html", "adapter-preview")


@requires()
def adapter_list(request: HttpRequest) -> HttpResponse:
    adapters = [(adapter, configs_using(adapter)) for adapter in models.Adapter.objects.all()]
    return render(request, "adapters/list.html", {"adapters": adapters})


@requires(read=Role.OPERATOR, write=Role.OPERATOR)
def new(request: HttpRequest) -> HttpResponse:
    return _form_page(request, models.Adapter(definition={}))


@requires(write=Role.OPERATOR)
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    return _form_page(request, get_object_or_404(models.Adapter, pk=pk))


def _form_page(request: HttpRequest, adapter: models.Adapter) -> HttpResponse:
    loaders = configs_using(adapter)
    return _editor(
        request, adapter, AdapterForm, "adapter-edit", "adapters/form.html", loaders=loaders, **offers(adapter)
    )


@requires(write=Role.OPERATOR)
def edit_yaml(request: HttpRequest, pk: int) -> HttpResponse:
    adapter = get_object_or_404(models.Adapter, pk=pk)
    return _editor(request, adapter, partial(YamlForm, AdapterDefinition), "adapter-yaml", "editors/yaml.html")


def _editor(
    request: HttpRequest,
    adapter: models.Adapter,
    make_form: Callable[..., AdapterForm | YamlForm[AdapterDefinition]],
    url_name: str,
    template: str,
    **context: Any,
) -> HttpResponse:
    """Show an editor, or save what it posts. Adapters keep no versions, so the page carries the one it began with."""
    form, began = make_form(adapter.definition, posted(request)), adapter.definition
    if request.method == "POST":
        began = _began_with(request)
        try:
            changed = save_edit(adapter, form.parse(), user_of(request), began)
        except Invalid as error:
            form.refuse(error)
        except ChangedMeanwhile as conflict:
            form, began, context["conflict"] = make_form(conflict.merged), conflict.latest, conflict
        else:
            messages.success(request, "Saved." if changed else "Nothing has changed.")
            return redirect(url_name, adapter.pk)
    context |= {"adapter": adapter, "form": form, "version": json.dumps(began)}
    return EDITOR.render(request, template, adapter.pk, context)


def _began_with(request: HttpRequest) -> dict[str, Any]:
    try:
        return AdapterDefinition.model_validate_json(request.POST.get("version", "")).dump()
    except ValueError:
        return {}


@requires(write=Role.OPERATOR)
@require_POST
def duplicate(request: HttpRequest, pk: int) -> HttpResponse:
    copy = duplicate_adapter(get_object_or_404(models.Adapter, pk=pk))
    messages.success(request, "This is the copy. Give it a name of its own.")
    return redirect("adapter-edit", copy.pk)


@requires(write=Role.OPERATOR)
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    adapter = get_object_or_404(models.Adapter, pk=pk)
    try:
        delete_adapter(adapter)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("adapter-edit", pk)
    messages.success(request, f"{quote(adapter.name)} is deleted.")
    return redirect("adapter-list")


@requires()
def export(request: HttpRequest, pk: int) -> HttpResponse:
    return EDITOR.export(get_object_or_404(models.Adapter, pk=pk).definition)


urlpatterns = [
    path("", adapter_list, name="adapter-list"),
    path("new/", new, name="adapter-new"),
    path("<int:pk>/", edit, name="adapter-edit"),
    path("<int:pk>/yaml/", edit_yaml, name="adapter-yaml"),
    path("<int:pk>/duplicate/", duplicate, name="adapter-duplicate"),
    path("<int:pk>/delete/", delete, name="adapter-delete"),
    path("<int:pk>/export/", export, name="adapter-export"),
]
