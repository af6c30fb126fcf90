"""The fixes beside a load's problems. Finding them may read the whole file, so a page asks once it has opened."""

from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from loader_admin.access import Role, has_role, refusal, requires
from loader_admin.forms.fixes import FixForm, field_name
from loader_admin.models import LoaderProcess
from loader_admin.services.errors import Refused
from loader_admin.services.fixes.checking import check_again, fixes_for, has_new_rules, mendable
from pipeline.results.issue_list import issue_groups


@requires(Role.OPERATOR)
@never_cache
def fixes(request: HttpRequest, pk: int) -> HttpResponse:
    """Those of each `cause` that is named by its number. Questions that two causes share are asked once."""
    process = get_object_or_404(LoaderProcess, pk=pk)
    load = mendable(process, cast(User, request.user))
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
                    "forms": [FixForm(fix, number) for fix in new],
                    "is_shared": len(new) < len(allowed),
                    "for_admins": [fix.title for fix in offered if fix not in allowed],
                }
            )
    return render(request, "fixes/all.html", {"process": process, "causes": causes, "is_outdated": has_new_rules(load)})


@requires(write=Role.OPERATOR)
@require_POST
def save(request: HttpRequest, pk: int, number: int = 0) -> HttpResponse:
    """A fix that is not on offer any more has been saved already, as by the first click of two."""
    load = mendable(get_object_or_404(LoaderProcess, pk=pk), cast(User, request.user))
    if load is None:
        messages.error(request, "This load cannot be checked again: it is running, or its loader or file is gone.")
        return _go_to(request, reverse("process-detail", args=[pk]))
    groups = issue_groups(load.results)
    if number > len(groups):
        raise Http404
    offered = fixes_for(load, groups[number - 1]) if number else []
    if fix := next((fix for fix in offered if field_name(fix.key) == request.POST.get("fix")), None):
        if not has_role(request.user, fix.role):
            raise PermissionDenied(refusal(fix.role))
        form = FixForm(fix, number, request.POST)
        check = form.save(load)
        if check is None:
            return render(request, "fixes/form.html", {"process": load.process, "form": form}, status=400)
    else:
        try:
            check = check_again(load)
        except Refused as refused:
            messages.error(request, str(refused))
            return _go_to(request, reverse("process-detail", args=[pk]))
    return _go_to(request, f"{reverse('process-review', args=[check.pk])}?show=problems")


def _go_to(request: HttpRequest, address: str) -> HttpResponse:
    return HttpResponse(headers={"HX-Redirect": address}) if "HX-Request" in request.headers else redirect(address)


urlpatterns = [
    path("<int:pk>/fixes/", fixes, name="process-fixes"),
    path("<int:pk>/fixes/<int:number>/", save, name="process-fix"),
    path("<int:pk>/check/", save, name="process-check"),
]
