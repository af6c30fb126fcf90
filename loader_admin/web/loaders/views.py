"""The list of loaders, their editor, importing them and testing their preprocessor."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from loader_admin import models
from loader_admin.infra.access import Role, requires
from loader_admin.services.assist.preprocessor_trial import send_test
from loader_admin.services.rules.loaders import LOADERS, check_new_guards, definition_of
from loader_admin.services.rules.setup import import_loaders
from loader_admin.services.rules.versioning import version_in_use
from loader_admin.web.common.requests import user_of
from loader_admin.web.editors.views import Editor
from loader_admin.web.loaders import secrets
from loader_admin.web.loaders.forms import LOAD_TYPES, NEW_LOADER, ConfigForm, ConfigYamlForm, ImportForm, offers
from pipeline.core.names import listing, quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.yaml_text import read_yaml


class LoaderEditor(Editor[models.LoaderConfig, LoaderDefinition]):
    """It also says what became of the preprocessor's secrets, which no version holds."""

    store = LOADERS
    role = Role.ADMIN
    noun = "loader"
    key = "config"
    folder = "loaders"
    setup_key = "loaderConfigs"
    form_type = ConfigForm
    yaml_form_type = ConfigYamlForm
    blank = NEW_LOADER

    def form_context(self, row: models.LoaderConfig) -> dict[str, Any]:
        return {"adapter": row.adapter, **offers(row)}

    def save(self, request: HttpRequest, row: models.LoaderConfig, definition: LoaderDefinition, began_at: int) -> None:
        had = secrets.stored_in(row)
        check_new_guards(row, definition)
        LOADERS.save(definition, user_of(request), row, began_at=began_at)
        number = version_in_use(row)
        if number != began_at:
            messages.success(request, f"Saved as version {number}.")
        else:
            messages.success(request, "Nothing has changed." if secrets.stored_in(row) == had else "Saved.")
        _warn_of_dropped_secrets(request, had, row, definition)

    def restore(self, request: HttpRequest, row: models.LoaderConfig, number: int) -> None:
        had = secrets.stored_in(row)
        super().restore(request, row, number)
        _warn_of_dropped_secrets(request, had, row, definition_of(row))


def _warn_of_dropped_secrets(
    request: HttpRequest, had: dict[str, str], saved: models.LoaderConfig, definition: LoaderDefinition
) -> None:
    """Warn of the secrets that are gone although the user did not remove them."""
    if not definition.preprocessor:
        return
    kept = secrets.stored_in(saved)
    untouched = [name for name in had if getattr(definition.preprocessor, name) is None]
    dropped = [secrets.LABELS[name] for name in untouched if name not in kept]
    if dropped:
        advice = "Secrets never follow the preprocessor to another host, so enter those that it needs."
        messages.warning(request, f"Dropped the stored {' and '.join(dropped)}. {advice}")


@requires()
def config_list(request: HttpRequest) -> HttpResponse:
    loaders = [(row, LOAD_TYPES[" ".join(row.stored["loadType"])]) for row in models.LoaderConfig.objects.all()]
    return render(request, "loaders/list.html", {"loaders": loaders})


@requires(write=Role.ADMIN)
@require_POST
def trial(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """The button Send test, which uses the form's unsaved settings."""
    config = models.LoaderConfig(stored={}) if pk is None else get_object_or_404(models.LoaderConfig, pk=pk)
    try:
        unsaved = ConfigForm(config.definition, request.POST).parse_for_trial()
    except Invalid as error:
        return render(request, "loaders/trial.html", {"problems": error.problems})
    return render(request, "loaders/trial.html", {"trial": send_test(config, unsaved)})


@requires(read=Role.ADMIN, write=Role.ADMIN)
def import_file(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        content = form.cleaned_data["file"].read(settings.LIMITS.setup_bytes + 1)
        try:
            document = read_yaml(content, settings.LIMITS)
            names = import_loaders(document, user_of(request), replace=form.cleaned_data["replace"])
        except Invalid as error:
            for problem in error.problems:
                form.add_error("file", str(problem))
        else:
            messages.success(request, f"Imported {listing([quote(name) for name in names])}.")
            return redirect("config-list")
    return render(request, "loaders/import.html", {"form": form})


urlpatterns = [
    path("", config_list, name="config-list"),
    path("import/", import_file, name="config-import"),
    path("new/test/", trial, name="config-trial"),
    path("<int:pk>/test/", trial, name="config-trial"),
    *LoaderEditor().urls(),
]
