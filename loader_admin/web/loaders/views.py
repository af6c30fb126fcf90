"""Loader configs: their list, form, YAML and versions."""

from itertools import zip_longest
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from loader_admin import models
from loader_admin.infra.access import Role, requires
from loader_admin.services.assist.preprocessor_trial import send_test
from loader_admin.services.rules.adapters import adapter_of
from loader_admin.services.rules.loaders import delete_config, describe_changes, duplicate_config, save_config
from loader_admin.services.rules.loaders_editing import ChangedMeanwhile, import_configs, save_edit
from loader_admin.web.editors.views import Editor, posted, user_of
from loader_admin.web.loaders import secrets
from loader_admin.web.loaders.forms import LOAD_TYPES, NEW_LOADER, ConfigForm, ConfigYamlForm, ImportForm, offers
from pipeline.core.names import listing, quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.yaml_text import read_yaml, write_yaml

VERSIONS_PER_PAGE = 25
EDITOR = Editor("loader", Role.ADMIN, "loaderConfigs", "loaders/page.html", "loaders/conflict.html", "config-preview")


@requires()
def config_list(request: HttpRequest) -> HttpResponse:
    loaders = [(row, LOAD_TYPES[" ".join(row.definition["loadType"])]) for row in models.LoaderConfig.objects.all()]
    return render(request, "loaders/list.html", {"loaders": loaders})


@requires(read=Role.ADMIN, write=Role.ADMIN)
def new(request: HttpRequest) -> HttpResponse:
    return _form_page(request, models.LoaderConfig(definition=NEW_LOADER))


@requires(write=Role.ADMIN)
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    return _form_page(request, get_object_or_404(models.LoaderConfig, pk=pk))


def _form_page(request: HttpRequest, config: models.LoaderConfig) -> HttpResponse:
    form = ConfigForm(config.definition, posted(request))
    return _editor(
        request, config, form, "config-edit", "loaders/form.html", adapter=adapter_of(config), **offers(config)
    )


@requires(write=Role.ADMIN)
def edit_yaml(request: HttpRequest, pk: int) -> HttpResponse:
    config = get_object_or_404(models.LoaderConfig, pk=pk)
    form = ConfigYamlForm(config.definition, posted(request))
    return _editor(request, config, form, "config-yaml", "editors/yaml.html")


def _editor(
    request: HttpRequest,
    config: models.LoaderConfig,
    form: ConfigForm | ConfigYamlForm,
    url_name: str,
    template: str,
    **context: Any,
) -> HttpResponse:
    """Show an editor, or save what it posts. Whatever cannot be saved is shown again as it was typed."""
    context |= {"config": config, "form": form, "version": _latest_number(config)}
    if request.method == "POST":
        seen = request.POST.get("version", "")[:9]
        context["version"] = int(seen) if seen.isdecimal() else 0
        had = secrets.stored_in(config)
        try:
            definition = form.parse()
            saved = save_edit(config, definition, user_of(request), context["version"])
        except Invalid as error:
            form.refuse(error)
        except ChangedMeanwhile as conflict:
            context |= {"conflict": conflict, "version": conflict.latest.number}
        else:
            if (number := _latest_number(saved)) != context["version"]:
                messages.success(request, f"Saved as version {number}.")
            else:
                messages.success(request, "Nothing has changed." if secrets.stored_in(saved) == had else "Saved.")
            _warn_of_dropped(request, had, saved, definition)
            return redirect(url_name, saved.pk)
    return EDITOR.render(request, template, config.pk, context)


def _warn_of_dropped(
    request: HttpRequest, had: dict[str, str], saved: models.LoaderConfig, definition: LoaderDefinition
) -> None:
    service, kept = definition.preprocessor, secrets.stored_in(saved)
    if lost := [
        secrets.LABELS[name] for name in had if service and name not in kept and getattr(service, name) is None
    ]:
        advice = "Secrets never follow the preprocessor to another host, so enter those that it needs."
        messages.warning(request, f"Dropped the stored {' and '.join(lost)}. {advice}")


@requires(write=Role.ADMIN)
@require_POST
def trial(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """Send test, with the form's unsaved settings."""
    config = models.LoaderConfig(definition={}) if pk is None else get_object_or_404(models.LoaderConfig, pk=pk)
    try:
        unsaved = ConfigForm(config.definition, request.POST).parse_for_trial()
    except Invalid as error:
        return render(request, "loaders/trial.html", {"problems": error.problems})
    return render(request, "loaders/trial.html", {"trial": send_test(config, unsaved)})


@requires()
def versions(request: HttpRequest, pk: int) -> HttpResponse:
    config = get_object_or_404(models.LoaderConfig, pk=pk)
    page = Paginator(config.versions.select_related("author"), VERSIONS_PER_PAGE).get_page(request.GET.get("page"))
    earlier = config.versions.all()[page.start_index() : page.end_index() + 1]
    history = [
        (version, describe_changes(before.definition, version.definition) if before else ["Created the loader."])
        for version, before in zip_longest(page, earlier)
    ]
    return render(request, "loaders/versions.html", {"config": config, "page": page, "history": history})


@requires(write=Role.ADMIN)
def version(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    """Shows a version. A POST restores it."""
    old = get_object_or_404(models.ConfigVersion, config=get_object_or_404(models.LoaderConfig, pk=pk), number=number)
    context = {"config": old.config, "old": old, "text": write_yaml(old.definition)}
    context["changes"] = describe_changes(old.config.definition, old.definition)
    if request.method == "POST":
        had = secrets.stored_in(old.config)
        try:
            definition = LoaderDefinition.parse(old.definition)
            saved = save_config(definition, user_of(request), old.config)
        except Invalid as error:
            context["errors"] = ["This version cannot be restored.", *error.problems]
        else:
            messages.success(request, f"Version {number} is restored.")
            _warn_of_dropped(request, had, saved, definition)
            return redirect("config-versions", pk)
    return render(request, "loaders/version.html", context)


@requires(write=Role.ADMIN)
@require_POST
def duplicate(request: HttpRequest, pk: int) -> HttpResponse:
    copy = duplicate_config(get_object_or_404(models.LoaderConfig, pk=pk), user_of(request))
    messages.success(request, "This is the copy. Give it a name of its own.")
    return redirect("config-edit", copy.pk)


@requires(write=Role.ADMIN)
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    config = get_object_or_404(models.LoaderConfig, pk=pk)
    delete_config(config)
    messages.success(request, f"{quote(config.name)} is deleted.")
    return redirect("config-list")


@requires()
def export(request: HttpRequest, pk: int) -> HttpResponse:
    return EDITOR.export(get_object_or_404(models.LoaderConfig, pk=pk).definition)


@requires(read=Role.ADMIN, write=Role.ADMIN)
def import_file(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        try:
            document = read_yaml(form.cleaned_data["file"].read(settings.LIMITS.setup_bytes + 1), settings.LIMITS)
            names = import_configs(document, user_of(request), replace=form.cleaned_data["replace"])
        except Invalid as error:
            for problem in error.problems:
                form.add_error("file", str(problem))
        else:
            messages.success(request, f"Imported {listing([quote(name) for name in names])}.")
            return redirect("config-list")
    return render(request, "loaders/import.html", {"form": form})


def _latest_number(config: models.LoaderConfig) -> int:
    latest = config.versions.first() if config.pk else None
    return latest.number if latest else 0


urlpatterns = [
    path("", config_list, name="config-list"),
    path("new/", new, name="config-new"),
    path("new/test/", trial, name="config-trial"),
    path("import/", import_file, name="config-import"),
    path("<int:pk>/", edit, name="config-edit"),
    path("<int:pk>/yaml/", edit_yaml, name="config-yaml"),
    path("<int:pk>/test/", trial, name="config-trial"),
    path("<int:pk>/versions/", versions, name="config-versions"),
    path("<int:pk>/versions/<int:number>/", version, name="config-version"),
    path("<int:pk>/duplicate/", duplicate, name="config-duplicate"),
    path("<int:pk>/delete/", delete, name="config-delete"),
    path("<int:pk>/export/", export, name="config-export"),
]
