"""The fixes beside a load's problems and holds. A problem's may read the whole file, so a page asks for those later."""

from typing import Any

from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from loader_admin.infra.access import Role, has_role, require_role
from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderProcess
from loader_admin.services.assist.fixes.checking import check_again, fixable, fixes_for, has_new_rules
from loader_admin.services.assist.fixes.fix import Fix, FixableLoad
from loader_admin.services.assist.fixes.holds import answer_to
from loader_admin.services.processes.earlier import newer_file
from loader_admin.services.processes.stored import changes_of
from loader_admin.web.common.views import PageRequest, Routes, go_to, numbered
from loader_admin.web.fixes.forms import FixForm, field_name
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.guards import holds_in
from pipeline.catalog.guards.order import NewerFileGuard
from pipeline.results.issue_list import issue_groups

urlpatterns = Routes(LoaderProcess)


@urlpatterns.form("<int:pk>/fixes/", "process-fixes", Role.OPERATOR)
@require_safe
@never_cache
def fixes(request: PageRequest, process: LoaderProcess) -> HttpResponse:
    """Draws the fixes of each `cause` that is named by its number. Questions that two causes share are asked once."""
    load = fixable(process, request.user)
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
            url = reverse("process-fix", args=[process.pk, number])
            causes.append(
                {
                    "number": number,
                    "forms": [FixForm(fix, str(number), url) for fix in new],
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


@urlpatterns.button("<int:pk>/check/", "process-check", Role.OPERATOR)
@urlpatterns.button("<int:pk>/fixes/<int:number>/", "process-fix", Role.OPERATOR)
def save(request: PageRequest, process: LoaderProcess, number: int = 0) -> HttpResponse:
    """Saves a fix of the cause with that number. Without a number, the file is only checked again."""
    load = _fixable(process, request.user)
    offered = fixes_for(load, numbered(issue_groups(load.results), number)) if number else []
    return _save(request, load, str(number), offered)


@urlpatterns.button("<int:pk>/holds/<int:number>/", "process-answer", Role.OPERATOR)
def answer(request: PageRequest, process: LoaderProcess, number: int) -> HttpResponse:
    """Saves the answer to the hold with that number."""
    load = _fixable(process, request.user)
    changes = changes_of(process)
    fix = answer_to(load, numbered(holds_in(changes) if changes else [], number))
    return _save(request, load, f"hold-{number}", [fix] if fix else [])


def _fixable(process: LoaderProcess, user: User) -> FixableLoad:
    if load := fixable(process, user):
        return load
    raise Refused("This load cannot be checked again: it is running, or its loader or file is gone.")


def _save(request: PageRequest, load: FixableLoad, place: str, offered: list[Fix]) -> HttpResponse:
    """Saves the fix that was sent and checks the file again. One no longer on offer was saved by a first click."""
    if fix := next((fix for fix in offered if field_name(fix.key) == request.POST.get("fix")), None):
        require_role(request.user, fix.role)
        form = FixForm(fix, place, request.path, request.POST)
        check = form.save(load)
        if check is None:
            return render(request, "fixes/form.html", {"process": load.process, "form": form}, status=400)
    else:
        check = check_again(load)
    shown = {"show": "problems"} if place.isdigit() else {}
    return go_to(request, reverse("process-review", args=[check.pk], query=shown))
