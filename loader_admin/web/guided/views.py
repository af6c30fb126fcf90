"""The guided first load: upload a file, check how it is read, and say what its columns are."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from loader_admin.infra.access import Role
from loader_admin.infra.errors import Refused
from loader_admin.models import Feed
from loader_admin.services.assist.confirmed import confirmed_mappings
from loader_admin.services.assist.guided.answers import forget_answers, keep_answers, kept_reading, with_kept_answers
from loader_admin.services.assist.guided.drafts import Draft, save_and_check
from loader_admin.services.assist.guided.files import (
    first_rows,
    profile_of,
    unfinished_feeds,
)
from loader_admin.services.assist.guided.properties import usable_types
from loader_admin.services.assist.guided.proposing import first_draft, fit_to_type, prefix_for
from loader_admin.services.rules.schema import current_schema
from loader_admin.web.common.views import PageRequest, Routes, posted, url_of
from loader_admin.web.feeds.forms import UploadForm
from loader_admin.web.guided.cards import column_cards
from loader_admin.web.guided.file_form import FileForm
from loader_admin.web.guided.forms import PlanForm
from pipeline.definitions.base import Invalid, Problem
from pipeline.definitions.schema import NAME
from pipeline.formats.reading import Peek
from pipeline.suggest.proposals.columns import propose_keys, propose_units
from pipeline.suggest.proposals.levels import propose_levels

_COLUMNS_SHOWN = 100
_UNFINISHED_SHOWN = 10

urlpatterns = Routes(Feed)


@urlpatterns.form("", "guided-start", Role.ADMIN)
def start(request: PageRequest) -> HttpResponse:
    form = UploadForm(posted(request), request.FILES or None)
    if feed := form.store(request.user):
        return redirect("guided-file", feed.pk)
    context = {"form": form, "unfinished": unfinished_feeds()[:_UNFINISHED_SHOWN]}
    return render(request, "guided/start.html", context, status=400 if form.errors else 200)


@urlpatterns.form("<int:pk>/", "guided-file", Role.ADMIN)
@require_safe
def check_file(request: PageRequest, feed: Feed) -> HttpResponse:
    """The first page: how the file is read."""
    if not unfinished_feeds().filter(pk=feed.pk).exists():
        return redirect("feed-detail", feed.pk)
    form = _file_form(request, feed)
    context: dict[str, Any] = {"feed": feed, "form": form}
    found = None
    try:
        found = first_rows(feed, form.source)
        context |= _grid(found)
        file = profile_of(feed, form.source)
        context |= {"file": file, "own_columns": len(file.columns) - len(file.derived)}
    except Refused as refusal:
        context["unreadable"] = str(refusal)
    form.show(found)
    return _redrawn(render(request, "guided/file.html", context), has_proposals=form.is_proposed)


def _redrawn(response: HttpResponse, *, has_proposals: bool) -> HttpResponse:
    if has_proposals:
        # Morphing would keep what a person had chosen in place of the new proposals.
        response["HX-Reswap"] = "innerHTML"
    return response


def _file_form(request: PageRequest, feed: Feed) -> FileForm:
    return FileForm(feed, request.GET or kept_reading(feed))


def _grid(found: Peek) -> dict[str, Any]:
    width = min(max((len(cells) for _, cells in found.grid), default=0), _COLUMNS_SHOWN)
    return {
        "grid": [(number, (cells + [""] * width)[:width]) for number, cells in found.grid],
        "found": found,
        "header_row": min(found.header_rows, default=0),
        "is_document": found.used["format"] in ("json", "xml"),
    }


@urlpatterns.form("<int:pk>/columns/", "guided-columns", Role.ADMIN)
@never_cache
def columns(request: PageRequest, feed: Feed) -> HttpResponse:
    """The second page: what the columns are. A POST shows what follows from a change, or saves."""
    if not unfinished_feeds().filter(pk=feed.pk).exists():
        # As after a second click on Save.
        return redirect(url_of(feed.processes.first() or feed))
    reading = _file_form(request, feed)
    back = f"{reverse('guided-file', args=[feed.pk])}?{request.GET.urlencode()}"
    try:
        file = profile_of(feed, reading.source)
    except Refused:
        return redirect(back)
    if reading.errors:
        return redirect(back)
    schema = current_schema()
    supplier = reading.cleaned_data["supplier"]
    types = {path: schema.types[path].label or path for path in usable_types(schema)}
    if "forget" in request.POST:
        forget_answers(feed)
        return redirect(request.get_full_path())
    if request.method != "POST":
        if request.GET and kept_reading(feed) != request.GET:
            keep_answers(feed, request.GET)
        draft = first_draft(file, schema, supplier, reading.source)
        kept = with_kept_answers(draft.plan, feed)
        if kept and kept.type_path in ("", *types):
            draft = Draft(kept, file, schema, supplier, reading.source)
        return _columns_page(request, feed, draft, types, back=back)

    sent = PlanForm(file.columns, types, request.POST)
    plan = sent.plan()
    outdated = sent.outdated()
    if "shown_keys" in outdated:
        propose_keys(plan, file, outdated["shown_keys"])
    if "shown_type" in outdated:
        fit_to_type(plan, file, schema, confirmed_mappings())
    if "shown_family" in outdated:
        propose_levels(plan, file)
    propose_units(plan, file)
    keep_answers(feed, request.GET or kept_reading(feed), plan)
    if "keep" in request.POST:
        return HttpResponse(status=204)
    # Proposals are never saved unseen.
    is_unseen = plan != sent.plan()
    draft = Draft(plan, file, schema, supplier, reading.source)
    problems = sent.faults()
    is_saving = "save" in request.POST and not is_unseen
    if is_saving and not problems and not draft.problems:
        try:
            process = save_and_check(draft, feed, request.user)
        except Invalid as error:
            problems = list(error.problems)
        else:
            messages.success(request, f"The loader {supplier} is saved. Nothing is loaded until you approve it.")
            return redirect("process-detail", process.pk)
    response = _columns_page(request, feed, draft, types, problems, back=back, is_refused=is_saving)
    return _redrawn(response, has_proposals=is_unseen)


def _columns_page(
    request: PageRequest, feed: Feed, draft: Draft, types: dict[str, str], faults: Sequence[Problem] = (), **extra: Any
) -> HttpResponse:
    form = PlanForm(draft.file.columns, types, plan=draft.plan)
    form.ask_rates(draft.money.foreign)
    problems = [*faults, *draft.problems]
    form.refuse(problems)
    cards = column_cards(draft, form)
    context = {
        "feed": feed,
        "form": form,
        "draft": draft,
        "plan": draft.plan,
        "problems": problems,
        "cards": [card for card in cards if not card.is_empty],
        "empty_cards": [card for card in cards if card.is_empty],
        "prefix": prefix_for(draft.supplier),
        "has_name": draft.plan.header_for(NAME) is not None,
        **extra,
    }
    return render(request, "guided/columns.html", context, status=400 if extra.get("is_refused") else 200)
