"""Starting loads, following them and steering them."""

from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from loader_admin.infra.access import Role, requires
from loader_admin.infra.downloads import download
from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderConfig, LoaderProcess, Status
from loader_admin.services.processes import actions
from loader_admin.services.processes.kinds import kind_of
from loader_admin.services.processes.overview import listed, oldest_first
from loader_admin.services.processes.queue import ahead_of
from loader_admin.services.processes.snapshot import context_from
from loader_admin.services.processes.stored import results_of
from loader_admin.services.processes.timeline import timeline
from loader_admin.services.rules.adapters import adapter_of
from loader_admin.web.processes.forms import ProcessListFilter, StartForm
from pipeline.context.context import Context
from pipeline.core.codes import CATALOGUE
from pipeline.engine.intake import PARSE
from pipeline.results.issue_file import issues_csv
from pipeline.results.issue_list import IssueGroup, IssueList, issue_groups
from pipeline.results.reader import Results
from pipeline.suggest.inbox.items import SETTLED_KINDS

PAGE_SIZE = 50
GROUPS_SHOWN = 5
EXAMPLES = 3


@requires()
def process_list(request: HttpRequest) -> HttpResponse:
    chosen = ProcessListFilter(request.GET, listed())
    is_valid = chosen.form.is_valid()
    processes = oldest_first(chosen.qs) if request.GET.get("status") == Status.AWAITING_REVIEW else chosen.qs
    page = Paginator(processes if is_valid else [], PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"form": chosen.form, "page": page, "is_live": any(process.is_active for process in page)}
    return render(request, "processes/list.html", context, status=200 if is_valid else 400)


@requires(Role.OPERATOR, Role.OPERATOR)
@never_cache
def start(request: HttpRequest) -> HttpResponse:
    loaders = list(LoaderConfig.objects.values_list("pk", flat=True)[:2])
    if request.method == "POST":
        form = StartForm(request.POST, request.FILES)
        if process := form.start(cast(User, request.user)):
            return follow(process)
    else:
        form = StartForm(initial={"config": loaders[0] if len(loaders) == 1 else request.GET.get("config")})
    context = {"form": form, "has_loaders": bool(loaders)}
    return render(request, "processes/start.html", context, status=400 if form.errors else 200)


def wants_review(request: HttpRequest) -> bool:
    return "skip_review" not in request.POST


def follow(process: LoaderProcess) -> HttpResponse:
    """Go to a new process's review, which sends its visitor on to the process until it is ready."""
    return redirect("process-review" if process.dry_run else "process-detail", process.pk)


@requires()
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    process = get_object_or_404(LoaderProcess.objects.select_related("feed", "started_by", "config"), pk=pk)
    if process.status == Status.AWAITING_REVIEW and "HX-Request" in request.headers:
        return HttpResponse(headers={"HX-Redirect": reverse("process-review", args=[pk], query=request.GET)})
    rules = context_from(process.snapshot)
    context = {
        "process": process,
        "process_kind": kind_of(process),
        "timeline": timeline(process, rules),
        "schema": rules.schema,
        "root_type": rules.config.root,
        "ahead": ahead_of(process) if process.status == Status.PENDING else None,
        "failure_kind": CATALOGUE.get(process.failure.get("code")),
    }
    if not process.is_active:
        results = results_of(process)
        context |= undo_state(process) | problems_of(process, results, rules, issue_groups(results), GROUPS_SHOWN)
        context["row_count"] = next((results.height(step.origin) for step in results.steps if step.name == PARSE), None)
    return render(request, "processes/detail.html", context)


def undo_state(process: LoaderProcess) -> dict[str, Any]:
    """What `processes/detail/undo.html` and the byline draw."""
    return {"undo": actions.undo_of(process), "can_undo": not actions.why_not_undo(process)}


def problems_of(
    process: LoaderProcess, results: Results, rules: Context, groups: list[IssueGroup], most: int = PAGE_SIZE
) -> dict[str, Any]:
    """What `processes/detail/problems.html` draws. Each of `groups` gets its number among all the process's causes."""
    causes = issue_groups(results)
    return {
        "group_count": len(groups),
        "inbox_adapter": adapter_of(process.config),
        "inbox_kinds": SETTLED_KINDS,
        "problems": [(causes.index(group) + 1, group, _examples(group.issues(results))) for group in groups[:most]],
        "has_error_rows": any(group.kind.area and not group.general for group in groups),
        "replaces_assortments": rules.config.loads_assortments and not rules.config.partial_assortment_update,
    }


def _examples(issues: IssueList) -> list[dict[str, Any]]:
    """A few issues with different messages. They come from one stored file, however many hold the rest."""
    return next(issues.frames()).unique("message", keep="first", maintain_order=True).head(EXAMPLES).to_dicts()


@requires()
def issues(request: HttpRequest, pk: int, number: int = 1) -> HttpResponse:
    """All the issues of one cause. Causes are numbered from 1."""
    process = get_object_or_404(listed(), pk=pk)
    results = results_of(process)
    groups = issue_groups(results)
    if not groups:
        return redirect("process-detail", pk)
    if not 1 <= number <= len(groups):
        raise Http404
    group = groups[number - 1]
    page = Paginator(cast(list[dict], group.issues(results)), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"process": process, "groups": groups, "group": group, "number": number, "page": page}
    return render(request, "processes/issues.html", context)


@requires()
def issues_file(request: HttpRequest, pk: int) -> HttpResponseBase:
    process = get_object_or_404(listed().exclude(results=""), pk=pk)
    return download(issues_csv(IssueList(results_of(process))), f"process-{pk}-problems.csv")


@requires()
def raw_file(request: HttpRequest, pk: int) -> HttpResponseBase:
    feed = get_object_or_404(listed(), pk=pk).feed
    if not feed or not feed.file:
        raise Http404
    try:
        content = feed.file.open("rb")
    except FileNotFoundError:
        raise Http404 from None
    return FileResponse(content, as_attachment=True, filename=feed.filename, content_type="application/octet-stream")


@requires(write=Role.OPERATOR)
@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        actions.cancel(get_object_or_404(LoaderProcess, pk=pk))
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("process-detail", pk)


@requires(write=Role.OPERATOR)
@require_POST
def rerun(request: HttpRequest, pk: int) -> HttpResponse:
    process = get_object_or_404(LoaderProcess, pk=pk)
    try:
        return follow(actions.rerun(process, cast(User, request.user), dry_run=wants_review(request)))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("process-detail", pk)


urlpatterns = [
    path("", process_list, name="process-list"),
    path("start/", start, name="process-start"),
    path("<int:pk>/", detail, name="process-detail"),
    path("<int:pk>/issues/", issues, name="process-issues"),
    path("<int:pk>/issues/<int:number>/", issues, name="process-issues"),
    path("<int:pk>/issues/file/", issues_file, name="process-issues-file"),
    path("<int:pk>/file/", raw_file, name="process-file"),
    path("<int:pk>/cancel/", cancel, name="process-cancel"),
    path("<int:pk>/rerun/", rerun, name="process-rerun"),
]
