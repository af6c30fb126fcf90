"""What a load will change or has changed, and approving and undoing it."""

from collections.abc import Sequence
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from loader_admin.infra.access import Role, requires
from loader_admin.infra.downloads import download
from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderProcess, Status
from loader_admin.services.processes import actions
from loader_admin.services.processes.kinds import kind_of
from loader_admin.services.processes.review import Review
from loader_admin.services.processes.stored import changes_of
from loader_admin.web.fixes.views import holds_shown
from loader_admin.web.processes.views import problems_of, undo_state
from pipeline.catalog.change_set import ChangeList
from pipeline.catalog.change_writer import MOVES_KEPT
from pipeline.catalog.review.difference_file import difference_csv
from pipeline.catalog.review.figures import NOT_STORED, SKIPPED
from pipeline.catalog.review.values import with_values

CHANGES_PER_PAGE = 20
LINES_PER_PAGE = 50


@requires()
@never_cache
def review(request: HttpRequest, pk: int) -> HttpResponse:
    process = get_object_or_404(LoaderProcess.objects.select_related("feed", "started_by", "config"), pk=pk)
    changes = changes_of(process) if process.status in (Status.AWAITING_REVIEW, Status.COMPLETED) else None
    if changes is None:
        return redirect(reverse("process-detail", args=[pk], query=request.GET))
    review = Review(process, changes)
    show = request.GET.get("show", "")
    slug = request.GET.get("property", "")
    if show == "problems" and not review.figures.groups:
        show = ""  # as after the last fix
    context = {
        "process": process,
        "process_kind": kind_of(process),
        "is_waiting": process.status == Status.AWAITING_REVIEW,
        "review": review,
        "summary": changes.summary,
        "schema": review.rules.schema,
        "show": show,
        "slug": slug,
        "prop": review.properties.get(slug),
    }
    if process.status == Status.AWAITING_REVIEW:
        context["holds"] = holds_shown(process, changes, cast(User, request.user))
    listing = _listing(process, review, show, slug, request.GET.get("page"))
    return render(request, "review/review.html", context | undo_state(process) | listing)


def _listing(process: LoaderProcess, review: Review, show: str, slug: str, number: str | None) -> dict[str, Any]:
    """The tab that lists what is behind a figure."""
    figures = review.figures
    if show in ("problems", SKIPPED, NOT_STORED):
        groups = [group for group in figures.groups if show == "problems" or figures.explains(group, show, slug)]
        return {"tab": "problems"} | problems_of(process, figures.results, review.rules, groups)
    if show in ("moves", "missing"):
        lines = review.moves(slug) if show == "moves" else review.missing()
        page = _page(range(lines.height), LINES_PER_PAGE, number)
        rows = review.with_entities([lines.row(position, named=True) for position in page])
        return {"tab": show, "page": page, "rows": rows, "moves_kept": MOVES_KEPT}
    tag = f"{show}:{slug}" if slug else show
    page = _page(ChangeList(review.changes, tag or None), CHANGES_PER_PAGE, number)
    return {"tab": "changes", "page": page, "rows": review.with_entities(with_values(list(page)))}


def _page(rows: ChangeList | range, size: int, number: str | None) -> Page:
    return Paginator(cast(Sequence[Any], rows), size).get_page(number)


@requires()
def difference_file(request: HttpRequest, pk: int) -> HttpResponseBase:
    changes = changes_of(get_object_or_404(LoaderProcess, pk=pk))
    if changes is None:
        raise Http404
    return download(difference_csv(changes), f"process-{pk}-changes.csv")


@requires(write=Role.OPERATOR)
@require_POST
def approve(request: HttpRequest, pk: int) -> HttpResponse:
    process = get_object_or_404(LoaderProcess, pk=pk)
    if request.POST.get("digest") != process.digest:
        messages.error(request, actions.CHANGED_SINCE_SEEN)
        return redirect("process-review", pk)
    try:
        actions.approve(process, cast(User, request.user))
    except Refused as refusal:
        # The second click of two finds the load approved already.
        if not process.approved_at:
            messages.error(request, str(refusal))
    return redirect("process-review" if process.status == Status.AWAITING_REVIEW else "process-detail", pk)


@requires(write=Role.OPERATOR)
@require_POST
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    load = get_object_or_404(LoaderProcess, pk=pk)
    try:
        return redirect("process-detail", actions.undo(load, cast(User, request.user)).pk)
    except Refused as refusal:
        if earlier := actions.undo_of(load):
            return redirect("process-detail", earlier.pk)
        messages.error(request, str(refusal))
        return redirect("process-detail", pk)


urlpatterns = [
    path("<int:pk>/review/", review, name="process-review"),
    path("<int:pk>/review/file/", difference_file, name="process-changes-file"),
    path("<int:pk>/approve/", approve, name="process-approve"),
    path("<int:pk>/undo/", undo, name="process-undo"),
]
