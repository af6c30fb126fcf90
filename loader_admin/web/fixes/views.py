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
from loader_admin.services.assist.fixes.settings import RENAMES
from loader_admin.services.processes.earlier import newer_file
from loader_admin.services.processes.stored import changes_of
from loader_admin.web.common.views import PageRequest, Routes, go_to
from loader_admin.web.fixes.forms import FixForm, save_and_check
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.guards import holds_in
from pipeline.catalog.guards.order import NewerFileGuard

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
    for number, group in enumerate(load.groups, start=1):
        if str(number) in request.GET.getlist("cause"):
            offered = fixes_for(load, group)
            allowed = [fix for fix in offered if has_role(request.user, fix.role)]
            new = [fix for fix in allowed if fix.key not in asked]
            asked |= {fix.key for fix in new}
            causes.append(
                {
                    "number": number,
                    "forms": [FixForm(fix, str(number)) for fix in new],
                    "is_shared": bool(allowed) and not new,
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
    asked = set()
    for number, hold in enumerate(holds, start=1):
        fix = answer_to(load, hold) if load and has_role(user, Role.OPERATOR) else None
        if fix and fix.key in asked:
            shown.append({"hold": hold})
        elif fix and has_role(user, fix.role):
            asked.add(fix.key)
            shown.append({"hold": hold, "form": FixForm(fix, f"hold-{number}")})
        else:
            shown.append({"hold": hold, "for_admins": fix and fix.title})
    return shown


@urlpatterns.button("<int:pk>/check/", "process-check", Role.OPERATOR)
def check(request: PageRequest, process: LoaderProcess) -> HttpResponse:
    """Checks the file again under today's rules."""
    return _to_review(request, check_again(_fixable(process, request.user)), shows_problems=True)


@urlpatterns.button("<int:pk>/fixes/save/", "process-fix", Role.OPERATOR)
def save(request: PageRequest, process: LoaderProcess) -> HttpResponse:
    """Saves all the page's fixes that have answers, or none, and checks the file again."""
    load = _fixable(process, request.user)
    places = request.POST.getlist("place")
    forms = [FixForm(fix, place, request.POST) for place, fix in _offered(load, places)]
    chosen = [form for form in forms if form.is_chosen]
    for form in chosen:
        require_role(request.user, form.fix.role)
    try:
        # Fixes that are no longer on offer have been saved already, perhaps in another tab.
        if not chosen and not has_new_rules(load):
            raise Refused("Choose what to do.")
        check = save_and_check(load, chosen)
    except Refused as refusal:
        context = {"process": process, "forms": chosen, "refusal": refusal}
        return render(request, "fixes/refused.html", context, status=400)
    return _to_review(request, check, shows_problems=any(map(str.isdigit, places)))


def _offered(load: FixableLoad, places: list[str]) -> list[tuple[str, Fix]]:
    """The fixes of the holds and causes at these places, each once. Renames come first: other answers yield to them."""
    changes = changes_of(load.process)
    found: dict[str, tuple[str, Fix]] = {}
    for number, hold in enumerate(holds_in(changes) if changes else [], start=1):
        if (place := f"hold-{number}") in places and (answer := answer_to(load, hold)):
            found.setdefault(answer.key, (place, answer))
    for number, group in enumerate(load.groups, start=1):
        for fix in fixes_for(load, group) if str(number) in places else []:
            found.setdefault(fix.key, (str(number), fix))
    return sorted(found.values(), key=lambda placed: placed[1].key != RENAMES)


def _fixable(process: LoaderProcess, user: User) -> FixableLoad:
    if load := fixable(process, user):
        return load
    raise Refused("This load cannot be checked again: it is running, or its loader or file is gone.")


def _to_review(request: PageRequest, check: LoaderProcess, shows_problems: bool) -> HttpResponse:
    shown = {"show": "problems"} if shows_problems else {}
    return go_to(request, reverse("process-review", args=[check.pk], query=shown))
