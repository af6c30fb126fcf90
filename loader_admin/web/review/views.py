"""What a load will change or has changed, and approving and undoing it."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from loader_admin.infra.access import Role, has_role
from loader_admin.infra.downloads import download
from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderProcess, Status
from loader_admin.services.processes import actions
from loader_admin.services.processes.kinds import kind_of
from loader_admin.services.processes.review import Review
from loader_admin.services.processes.stored import changes_of
from loader_admin.services.rules.loaders import loader_names
from loader_admin.web.common.views import PageRequest, Routes, page_of, url_of
from loader_admin.web.fixes.views import holds_shown
from loader_admin.web.processes.views import problems_of, undo_state
from pipeline.catalog.bucket_changes import MOVES_KEPT
from pipeline.catalog.change_set import ChangeList
from pipeline.catalog.review import NOT_STORED, SKIPPED, difference_csv, with_values

CHANGES_PER_PAGE = 20

urlpatterns = Routes(LoaderProcess.objects.select_related("feed", "config"))


@urlpatterns.page("<int:pk>/review/", "process-review")
@never_cache
def review(request: PageRequest, process: LoaderProcess) -> HttpResponse:
    changes = changes_of(process) if process.status in (Status.AWAITING_REVIEW, Status.COMPLETED) else None
    if changes is None:
        return redirect(url_of(process, request.GET))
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
        "names": loader_names(),
        "can_steer": has_role(request.user, kind_of(process.undoes or process).role),
        "schema": review.rules.schema,
        "show": show,
        "slug": slug,
        "prop": review.properties.get(slug),
    }
    if process.status == Status.AWAITING_REVIEW:
        context["holds"] = holds_shown(process, changes, request.user)
    listing = _listing(request, process, review, show, slug)
    return render(request, "review/review.html", context | undo_state(process) | listing)


def _listing(request: PageRequest, process: LoaderProcess, review: Review, show: str, slug: str) -> dict[str, Any]:
    """The tab that lists what is behind a figure."""
    figures = review.figures
    if show in ("problems", SKIPPED, NOT_STORED):
        groups = [group for group in figures.groups if show == "problems" or figures.explains(group, show, slug)]
        return {"tab": "problems"} | problems_of(process, figures.results, review.rules, groups)
    if show in ("moves", "missing", "links"):
        lines = review.moves(slug) if show == "moves" else review.listed(show)
        page = page_of(request, range(lines.height))
        rows = review.with_entities([lines.row(position, named=True) for position in page])
        return {"tab": show, "page": page, "rows": rows, "moves_kept": MOVES_KEPT}
    tag = f"{show}:{slug}" if slug else show
    page = page_of(request, ChangeList(review.changes, tag or None), CHANGES_PER_PAGE)
    return {"tab": "changes", "page": page, "rows": review.with_entities(with_values(list(page)))}


@urlpatterns.page("<int:pk>/review/file/", "process-changes-file")
def difference_file(request: PageRequest, process: LoaderProcess) -> HttpResponseBase:
    changes = changes_of(process)
    if changes is None:
        raise Http404
    return download(difference_csv(changes, process.sheets), f"process-{process.pk}-changes.csv")


@urlpatterns.button("<int:pk>/approve/", "process-approve", Role.OPERATOR)
def approve(request: PageRequest, process: LoaderProcess) -> HttpResponse:
    if request.POST.get("digest") != process.digest:
        messages.error(request, actions.CHANGED_SINCE_SEEN)
        return redirect("process-review", process.pk)
    try:
        actions.approve(process, request.user)
    except Refused as refusal:
        # The second click of two finds the load approved already.
        if not process.approved_at:
            messages.error(request, str(refusal))
    return redirect("process-review" if process.status == Status.AWAITING_REVIEW else "process-detail", process.pk)


@urlpatterns.button("<int:pk>/undo/", "process-undo", Role.OPERATOR)
def undo(request: PageRequest, load: LoaderProcess) -> HttpResponse:
    try:
        return redirect("process-detail", actions.undo(load, request.user).pk)
    except Refused:
        # The second click of two follows the first one's undo.
        if earlier := actions.undo_of(load):
            return redirect("process-detail", earlier.pk)
        raise
