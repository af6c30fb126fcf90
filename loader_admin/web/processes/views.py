"""Starting loads, following them and steering them."""

from typing import Any

from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from loader_admin.infra.access import Role, has_role
from loader_admin.infra.downloads import download
from loader_admin.models import LoaderConfig, LoaderProcess, Status
from loader_admin.models.processes import CONVERSION, PROPERTY_MERGE
from loader_admin.services.processes import actions
from loader_admin.services.processes.kinds import kind_of
from loader_admin.services.processes.mending import is_stored
from loader_admin.services.processes.overview import listed, oldest_first
from loader_admin.services.processes.queue import ahead_of
from loader_admin.services.processes.stored import context_from, results_of
from loader_admin.services.processes.timeline import timeline
from loader_admin.services.rules.adapters import adapter_of
from loader_admin.web.common.views import PageRequest, Routes, go_to, numbered, page_of
from loader_admin.web.processes.forms import ProcessListFilter, StartForm
from pipeline.context.context import Context
from pipeline.core.codes import CATALOGUE, UNREADABLE_VALUE
from pipeline.engine.intake import PARSE
from pipeline.results.error_file import has_error_file
from pipeline.results.issue_list import IssueGroup, IssueList, issue_groups, issues_csv
from pipeline.results.reader import Results
from pipeline.suggest.inbox.items import SETTLED_KINDS

PAGE_SIZE = 50
GROUPS_SHOWN = 5
EXAMPLES = 3

urlpatterns = Routes(LoaderProcess.objects.select_related("feed", "config"))


@urlpatterns.page("", "process-list")
def process_list(request: PageRequest) -> HttpResponse:
    chosen = ProcessListFilter(request.GET, listed())
    is_valid = chosen.form.is_valid()
    processes = oldest_first(chosen.qs) if request.GET.get("status") == Status.AWAITING_REVIEW else chosen.qs
    page = page_of(request, processes if is_valid else [], PAGE_SIZE)
    context = {"form": chosen.form, "page": page, "is_live": any(process.is_active for process in page)}
    return render(request, "processes/list.html", context, status=200 if is_valid else 400)


@urlpatterns.form("start/", "process-start", Role.OPERATOR)
@never_cache
def start(request: PageRequest) -> HttpResponse:
    loaders = list(LoaderConfig.objects.values_list("pk", flat=True)[:2])
    if request.method == "POST":
        form = StartForm(request.POST, request.FILES)
        if process := form.start(request.user):
            return follow(process)
    else:
        form = StartForm(initial={"config": loaders[0] if len(loaders) == 1 else request.GET.get("config")})
    context = {"form": form, "has_loaders": bool(loaders)}
    return render(request, "processes/start.html", context, status=400 if form.errors else 200)


def wants_review(request: PageRequest) -> bool:
    return "skip_review" not in request.POST


def follow(process: LoaderProcess) -> HttpResponse:
    """Go to a new process's review, which sends its visitor on to the process until it is ready."""
    return redirect("process-review" if process.dry_run else "process-detail", process.pk)


@urlpatterns.page("<int:pk>/", "process-detail")
def detail(request: PageRequest, process: LoaderProcess) -> HttpResponse:
    if process.status == Status.AWAITING_REVIEW and "HX-Request" in request.headers:
        return go_to(request, reverse("process-review", args=[process.pk], query=request.GET))
    rules = context_from(process.snapshot)
    context = {
        "process": process,
        "process_kind": kind_of(process),
        "can_steer": has_role(request.user, kind_of(process.undoes or process).role),
        "can_drop": process.kind in (CONVERSION, PROPERTY_MERGE)
        and process.failure.get("code") == UNREADABLE_VALUE.code,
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
        "has_error_rows": any(group.kind.area for group in groups) and has_error_file(results),
        "gives_whole_file": not is_stored(process) and not process.part_of_id,
        "replaces_assortments": rules.config.loads_assortments and not rules.config.partial_assortment_update,
    }


def _examples(issues: IssueList) -> list[dict[str, Any]]:
    """A few issues with different messages. They come from one stored file, however many hold the rest."""
    return next(issues.frames()).unique("message", keep="first", maintain_order=True).head(EXAMPLES).to_dicts()


@urlpatterns.page("<int:pk>/issues/", "process-issues")
@urlpatterns.page("<int:pk>/issues/<int:number>/", "process-issues")
def issues(request: PageRequest, process: LoaderProcess, number: int = 1) -> HttpResponse:
    """All the issues of one cause. Causes are numbered from 1."""
    results = results_of(process)
    groups = issue_groups(results)
    if not groups:
        return redirect("process-detail", process.pk)
    group = numbered(groups, number)
    page = page_of(request, group.issues(results), PAGE_SIZE)
    context = {"process": process, "groups": groups, "group": group, "number": number, "page": page}
    return render(request, "processes/issues.html", context)


@urlpatterns.page("<int:pk>/issues/file/", "process-issues-file", of=listed().exclude(results=""))
def issues_file(request: PageRequest, process: LoaderProcess) -> HttpResponseBase:
    return download(issues_csv(IssueList(results_of(process))), f"process-{process.pk}-problems.csv")


@urlpatterns.page("<int:pk>/file/", "process-file")
def raw_file(request: PageRequest, process: LoaderProcess) -> HttpResponseBase:
    feed = process.feed
    if not feed or not feed.file:
        raise Http404
    try:
        content = feed.file.open("rb")
    except FileNotFoundError:
        raise Http404 from None
    return FileResponse(content, as_attachment=True, filename=feed.filename, content_type="application/octet-stream")


@urlpatterns.button("<int:pk>/cancel/", "process-cancel", Role.OPERATOR)
def cancel(request: PageRequest, process: LoaderProcess) -> HttpResponse:
    actions.cancel(process, request.user)
    return redirect("process-detail", process.pk)


@urlpatterns.button("<int:pk>/rerun/", "process-rerun", Role.OPERATOR)
def rerun(request: PageRequest, process: LoaderProcess) -> HttpResponse:
    return follow(actions.rerun(process, request.user, dry_run=wants_review(request)))
