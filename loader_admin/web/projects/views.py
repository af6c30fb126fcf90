"""Projects, assortments and their members."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from loader_admin.infra.access import Role, requires
from loader_admin.models import Assortment, Project
from loader_admin.services.catalog.members import ProjectOrAssortment, member_counts
from loader_admin.services.catalog.query import EntityFilter
from loader_admin.services.rules.schema import current_schema, remove_assortment, remove_project
from loader_admin.web.catalog.lists import by_family, listing
from loader_admin.web.common.requests import posted
from loader_admin.web.projects.forms import AssortmentForm, ProjectForm
from loader_admin.web.schema.actions import delete, form_page


@requires()
def project_list(request: HttpRequest) -> HttpResponse:
    counts = member_counts()
    projects = [(each, count, _assortments(each, counts)) for each, count in counts.items() if type(each) is Project]
    return render(request, "projects/list.html", {"projects": projects, "others": _assortments(None, counts)})


@requires()
def project_detail(request: HttpRequest, pk: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=pk)
    return _members_page(request, "project", project, assortments=_assortments(project, member_counts()))


@requires()
def assortment_detail(request: HttpRequest, pk: int) -> HttpResponse:
    return _members_page(request, "assortment", get_object_or_404(Assortment, pk=pk))


def _assortments(project: Project | None, counts: dict[ProjectOrAssortment, int]) -> list[tuple[Assortment, int]]:
    """A project's assortments with their member counts. With None, those in no project."""
    return [(each, count) for each, count in counts.items() if isinstance(each, Assortment) and each.project == project]


def _members_page(request: HttpRequest, kind: str, container: ProjectOrAssortment, **context: Any) -> HttpResponse:
    query = QueryDict(mutable=True)
    query.update({name: request.GET.get(name, "") for name in ("search", "after", "before")})
    query[kind] = container.identifier
    form = EntityFilter(query, current_schema())
    if form.is_valid():
        context |= listing(form)
        context["families"] = by_family(context["table"]["rows"])
    context |= {"kind": kind, "container": container, "form": form}
    return render(request, f"projects/{kind}.html", context, status=400 if form.errors else 200)


@requires(Role.ADMIN, Role.ADMIN)
def project_edit(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    project = None if pk is None else get_object_or_404(Project, pk=pk)
    return form_page(request, ProjectForm(posted(request), project), "projects/form.html", noun="a project")


@requires(Role.ADMIN, Role.ADMIN)
def assortment_edit(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    assortment = None if pk is None else get_object_or_404(Assortment, pk=pk)
    project = assortment.project_id if assortment else request.GET.get("project")
    form = AssortmentForm(posted(request), assortment, project=project)
    return form_page(request, form, "projects/form.html", noun="an assortment")


@requires(write=Role.ADMIN)
@require_POST
def project_delete(request: HttpRequest, pk: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=pk)
    is_gone = delete(request, project.name, lambda: remove_project(project.identifier))
    return redirect("project-list") if is_gone else redirect("project-detail", pk)


@requires(write=Role.ADMIN)
@require_POST
def assortment_delete(request: HttpRequest, pk: int) -> HttpResponse:
    assortment = get_object_or_404(Assortment, pk=pk)
    is_gone = delete(request, assortment.name, lambda: remove_assortment(assortment.identifier))
    return redirect("project-list") if is_gone else redirect("assortment-detail", pk)


urlpatterns = [
    path("projects/", project_list, name="project-list"),
    path("projects/new/", project_edit, name="project-new"),
    path("projects/<int:pk>/", project_detail, name="project-detail"),
    path("projects/<int:pk>/edit/", project_edit, name="project-edit"),
    path("projects/<int:pk>/delete/", project_delete, name="project-delete"),
    path("assortments/new/", assortment_edit, name="assortment-new"),
    path("assortments/<int:pk>/", assortment_detail, name="assortment-detail"),
    path("assortments/<int:pk>/edit/", assortment_edit, name="assortment-edit"),
    path("assortments/<int:pk>/delete/", assortment_delete, name="assortment-delete"),
]
