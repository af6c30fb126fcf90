"""The loaders' editor, what they remember, importing them and testing their addresses."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html

from loader_admin import models
from loader_admin.infra.access import Role
from loader_admin.infra.errors import errors_at
from loader_admin.models.processes import RESOLUTION
from loader_admin.services.assist.preprocessor_trial import send_test
from loader_admin.services.fetching.running import try_fetching
from loader_admin.services.processes.earlier import forget, memory_of
from loader_admin.services.processes.kinds.rewrites import start_rewrite
from loader_admin.services.processes.priorities import save_with_review, shares_entities
from loader_admin.services.rules.loaders import (
    LOADERS,
    check_new_guards,
    check_new_properties,
    stored_priorities,
)
from loader_admin.services.rules.setup import import_loaders
from loader_admin.web.common.views import PageRequest, posted
from loader_admin.web.editors.views import FeedEditor
from loader_admin.web.fixes.forms import field_name
from loader_admin.web.loaders.forms import (
    NEW_LOADER,
    ConfigForm,
    ConfigYamlForm,
    ImportForm,
    offers,
)
from loader_admin.web.transfers.views import trial_result
from pipeline.catalog.rewrites.resolve import NewPriorities
from pipeline.core.names import listing, quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.yaml_text import read_yaml

_EVERYTHING = "all"


class LoaderEditor(FeedEditor[models.LoaderConfig, LoaderDefinition]):
    """New priorities are not saved at once, but put up for a review."""

    store = LOADERS
    role = Role.ADMIN
    noun = "loader"
    key = "config"
    folder = "loaders"
    setup_key = "loaderConfigs"
    form_type = ConfigForm
    yaml_form_type = ConfigYamlForm
    blank = NEW_LOADER
    saved = "Saved as version {}."

    def form_context(self, row: models.LoaderConfig) -> dict[str, Any]:
        return {"adapter": row.adapter, **offers(row)}

    def latest_feed(self, row: models.LoaderConfig) -> models.Feed | None:
        return row.feeds.first()

    def check(self, row: models.LoaderConfig, definition: LoaderDefinition) -> None:
        check_new_guards(row, definition)
        check_new_properties(row, definition)

    def store_edit(
        self, request: PageRequest, row: models.LoaderConfig, definition: LoaderDefinition, began_at: int
    ) -> bool:
        review = save_with_review(definition, request.user, row, began_at)
        _point_to(review, request)
        return review is not None


def _point_to(review: models.LoaderProcess | None, request: PageRequest) -> None:
    if review:
        link = format_html('<a href="{}">Review what they change</a>', reverse("process-review", args=[review.pk]))
        messages.warning(request, format_html("The new priorities take effect once they are approved. {}", link))


urlpatterns = LoaderEditor().urls()


@urlpatterns.button("new/test/", "config-trial", Role.ADMIN)
@urlpatterns.button("<int:pk>/test/", "config-trial", Role.ADMIN)
def trial(request: PageRequest, config: models.LoaderConfig | None = None) -> HttpResponse:
    """The button Send test, which uses the form's unsaved settings."""
    config = config or models.LoaderConfig(stored={})
    try:
        unsaved = ConfigForm(config.definition, request.POST).parse_for_trial()
    except Invalid as error:
        return render(request, "loaders/trial.html", {"problems": error.problems})
    return render(request, "loaders/trial.html", {"trial": send_test(config, unsaved)})


@urlpatterns.button("new/test-fetch/", "config-fetch-trial", Role.ADMIN)
@urlpatterns.button("<int:pk>/test-fetch/", "config-fetch-trial", Role.ADMIN)
def fetch_trial(request: PageRequest, config: models.LoaderConfig | None = None) -> HttpResponse:
    row = config or models.LoaderConfig(stored={})
    form = ConfigForm(row.definition, request.POST)
    return trial_result(request, lambda: try_fetching(row, form.parse_fetch()))


@urlpatterns.form("import/", "config-import", Role.ADMIN)
def import_file(request: PageRequest) -> HttpResponse:
    form = ImportForm(posted(request), request.FILES or None)
    if form.is_valid():
        content = form.cleaned_data["file"].read(settings.LIMITS.setup_bytes + 1)
        with errors_at(form, "file"):
            document = read_yaml(content, settings.LIMITS)
            before = stored_priorities()
            names = import_loaders(document, request.user, replace=form.cleaned_data["replace"])
            changed = (pk for pk, now in stored_priorities().items() if before.get(pk, now) != now)
            if any(map(shares_entities, changed)):
                _point_to(start_rewrite(RESOLUTION, NewPriorities(), request.user, dry_run=True), request)
            messages.success(request, f"Imported {listing([quote(name) for name in names])}.")
            return redirect("config-list")
    return render(request, "loaders/import.html", {"form": form})


@urlpatterns.page("<int:pk>/memory/", "config-memory", write=Role.ADMIN)
def memory(request: PageRequest, config: models.LoaderConfig) -> HttpResponse:
    """What a loader remembers from its files and their approvals. A POST makes it forget."""
    facts = {field_name(repr(fact)): fact for fact in memory_of(config.pk).facts}
    if request.method == "POST":
        chosen = request.POST.get("forget")
        forget(config, (fact for key, fact in facts.items() if chosen in (key, _EVERYTHING)))
        messages.success(request, "Forgotten. The next file that needs it is asked again.")
        return redirect("config-memory", config.pk)
    listed = [(key, str(fact)) for key, fact in facts.items()]
    return render(request, "loaders/memory.html", {"config": config, "facts": listed, "everything": _EVERYTHING})
