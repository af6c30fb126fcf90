"""The fixes beside a load's problems and holds. A problem's may read the whole file, so a page asks for those later."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from loader_admin.infra.access import Role, has_role, refusal, requires
from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderProcess
from loader_admin.services.assist.fixes.checking import check_again, fixable, fixes_for, has_new_rules
from loader_admin.services.assist.fixes.fix import Fix, FixableLoad
from loader_admin.services.assist.fixes.holds import answer_to
from loader_admin.services.processes.earlier import newer_file
from loader_admin.services.processes.stored import changes_of
from loader_admin.web.fixes.forms import FixForm, field_name
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.guards import holds_in
from pipeline.catalog.guards.order import NewerFileGuard
from pipeline.results.issue_list import issue_groups

Listed = TypeVar("Listed")


@requires(Role.OPERATOR)
@never_cache
def fixes(request: HttpRequest, pk: int) -> HttpResponse:
    """Draws the fixes of each `cause` that is named by its number. Questions that two causes share are asked once."""
    process = get_object_or_404(LoaderProcess, pk=pk)
    load = fixable(process, cast(User, request.user))
    if load is None:
        return HttpResponse()
    causes: list[dict[str, Any]] = []
    asked: set[str] = set()
    for number, group in enumerate(issue_groups(load.results), start=1):
        if str(number) in request.GET.getlist("cause"):
            offered = fixes_for(load, group)
            allowed = [fix for fix in offered if has_role(request.user, fix.role)]
            new = [fix for fix in allowed if fix.key not in asked]
            asked |= {fix.key for fix in new if fix.questions}
            causes.append(
                {
                    "number": number,
                    "forms": [FixForm(fix, str(number), reverse("process-fix", args=[pk, number])) for fix in new],
                    "is_shared": len(new) < len(allowed),
                    "for_admins": [fix.title for fix in offered if fix not in allowed],
                }
            )
    return render(request, "fixes/all.html", {"process": process, "causes": causes, "is_outdated": has_new_rules(load)})


def holds_shown(process: LoaderProcess, changes: ChangeSet, user: User) -> list[dict[str, Any]]:
    """What `review/held.html` draws: each hold with the form of its answer, or the `plain` reason that is no hold's."""
    holds = holds_in(changes)
    load = fixable(process, user)
    known = {hold.reason for hold in holds}
    shown: list[dict[str, Any]] = [{"plain": reason} for reason in process.hold_reasons if reason not in known]
    if (newer := newer_file(process)) and (late := NewerFileGuard.against(newer)) not in holds:
        shown.append({"hold": late})
    for number, hold in enumerate(holds, start=1):
        fix = answer_to(load, hold) if load and has_role(user, Role.OPERATOR) else None
        if fix and has_role(user, fix.role):
            url = reverse("process-answer", args=[process.pk, number])
            shown.append({"hold": hold, "form": FixForm(fix, f"hold-{number}", url)})
        else:
            shown.append({"hold": hold, "for_admins": fix and fix.title})
    return shown


@requires(write=Role.OPERATOR)
@require_POST
def save(request: HttpRequest, pk: int, number: int = 0) -> HttpResponse:
    """Saves a fix of the cause with that number. Without a number, the file is only checked again."""

    def offered(load: FixableLoad) -> list[Fix]:
        return fixes_for(load, _numbered(issue_groups(load.results), number)) if number else []

    return _save(request, pk, str(number), offered)


@requires(write=Role.OPERATOR)
@require_POST
def answer(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    """Saves the answer to the hold with that number."""

    def offered(load: FixableLoad) -> list[Fix]:
        changes = changes_of(load.process)
        fix = answer_to(load, _numbered(holds_in(changes) if changes else [], number))
        return [fix] if fix else []

    return _save(request, pk, f"hold-{number}", offered)


def _numbered(listed: list[Listed], number: int) -> Listed:
    if not 1 <= number <= len(listed):
        raise Http404
    return listed[number - 1]


def _save(request: HttpRequest, pk: int, place: str, offered: Callable[[FixableLoad], list[Fix]]) -> HttpResponse:
    """Saves the fix that was sent and checks the file again. One no longer on offer was saved by a first click."""
    load = fixable(get_object_or_404(LoaderProcess, pk=pk), cast(User, request.user))
    if load is None:
        messages.error(request, "This load cannot be checked again: it is running, or its loader or file is gone.")
        return _go_to(request, reverse("process-detail", args=[pk]))
    if fix := next((fix for fix in offered(load) if field_name(fix.key) == request.POST.get("fix")), None):
        if not has_role(request.user, fix.role):
            raise PermissionDenied(refusal(fix.role))
        form = FixForm(fix, place, request.path, request.POST)
        check = form.save(load)
        if check is None:
            return render(request, "fixes/form.html", {"process": load.process, "form": form}, status=400)
    else:
        try:
            check = check_again(load)
        except Refused as refused:
            messages.error(request, str(refused))
            return _go_to(request, reverse("process-detail", args=[pk]))
    shown = {"show": "problems"} if place.isdigit() else {}
    return _go_to(request, reverse("process-review", args=[check.pk], query=shown))


def _go_to(request: HttpRequest, address: str) -> HttpResponse:
    return HttpResponse(headers={"HX-Redirect": address}) if "HX-Request" in request.headers else redirect(address)


urlpatterns = [
    path("<int:pk>/fixes/", fixes, name="process-fixes"),
    path("<int:pk>/fixes/<int:number>/", save, name="process-fix"),
    path("<int:pk>/holds/<int:number>/", answer, name="process-answer"),
    path("<int:pk>/check/", save, name="process-check"),
]
