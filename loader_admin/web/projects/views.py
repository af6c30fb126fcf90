"""The pages of projects and assortments, with their members and their forms."""

from typing import Any

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import render

from loader_admin.infra.access import Role
from loader_admin.models import Assortment, Project
from loader_admin.services.catalog.entities import ProjectOrAssortment, member_counts
from loader_admin.services.processes.filtering import catalog_filter
from loader_admin.services.rules.schema import current_schema, save_assortment, save_project
from loader_admin.services.rules.schema.dependents import dependents_of
from loader_admin.web.catalog.lists import by_family, listing
from loader_admin.web.common.views import PageRequest, Routes, posted
from loader_admin.web.schema.forms import SchemaForm, label_field, slug_field
from loader_admin.web.schema.views import form_page
from pipeline.core import names
from pipeline.definitions.base import Invalid
from pipeline.definitions.entity_types import AssortmentDefinition, ProjectDefinition

urlpatterns = Routes()


class ProjectOrAssortmentForm(SchemaForm):
    """Adds a project or an assortment, or edits the one given."""

    field_for_key = {"identifier": "slug", "name": "label"}
    model: type[ProjectOrAssortment]

    label = label_field("Name")
    slug = slug_field("What files, loaders and the API call it.", "Identifier")

    def __init__(self, data: QueryDict | None, row: ProjectOrAssortment | None, **initial: object) -> None:
        super().__init__(data, row, label=row and row.name, **initial)

    def definition(self) -> dict[str, str]:
        identifier = self.row.identifier if self.row else self.unused_slug(self.model.objects.all(), "identifier")
        return {"identifier": identifier, "name": self.cleaned_data["label"]}


class ProjectForm(ProjectOrAssortmentForm):
    """A project's name and identifier."""

    model = Project

    def save(self) -> Project:
        return save_project(ProjectDefinition.parse(self.definition()))


class AssortmentForm(ProjectOrAssortmentForm):
    """An assortment's name, identifier and project."""

    model = Assortment

    project = forms.ModelChoiceField(Project.objects.all(), required=False, empty_label="None")
    is_sure = forms.BooleanField(label="Move it anyway", required=False, widget=forms.HiddenInput)

    def save(self) -> Assortment:
        project = self.cleaned_data["project"]
        is_moved = self.row and self.row.project and self.row.project != project
        if is_moved and not self.cleaned_data["is_sure"] and (dependents := dependents_of(self.row)):
            self.fields["is_sure"].widget = forms.CheckboxInput()
            message = f"This assortment is used by {names.listing(dependents)}, whose project would change too."
            raise Invalid.at(message, "isSure")
        definition = self.definition() | ({"project": project.identifier} if project else {})
        return save_assortment(AssortmentDefinition.parse(definition))


@urlpatterns.page("projects/", "project-list")
def project_list(request: PageRequest) -> HttpResponse:
    counts = member_counts()
    projects = [(each, count, _assortments(each, counts)) for each, count in counts.items() if type(each) is Project]
    return render(request, "projects/list.html", {"projects": projects, "others": _assortments(None, counts)})


@urlpatterns.page("projects/<int:pk>/", "project-detail", of=Project)
def project_detail(request: PageRequest, project: Project) -> HttpResponse:
    return _members_page(request, "project", project, assortments=_assortments(project, member_counts()))


@urlpatterns.page("assortments/<int:pk>/", "assortment-detail", of=Assortment)
def assortment_detail(request: PageRequest, assortment: Assortment) -> HttpResponse:
    return _members_page(request, "assortment", assortment)


def _assortments(project: Project | None, counts: dict[ProjectOrAssortment, int]) -> list[tuple[Assortment, int]]:
    """A project's assortments with their member counts. With None, those in no project."""
    return [(each, count) for each, count in counts.items() if isinstance(each, Assortment) and each.project == project]


def _members_page(request: PageRequest, kind: str, container: ProjectOrAssortment, **context: Any) -> HttpResponse:
    query = QueryDict(mutable=True)
    query.update({name: request.GET.get(name, "") for name in ("search", "after", "before")})
    query[kind] = container.identifier
    form = catalog_filter(query, current_schema())
    if form.is_valid():
        context |= listing(form, is_sortable=False)
        context["families"] = by_family(context["table"]["rows"])
    context |= {"kind": kind, "container": container, "form": form}
    return render(request, f"projects/{kind}.html", context, status=400 if form.errors else 200)


@urlpatterns.form("projects/new/", "project-new", Role.ADMIN)
@urlpatterns.form("projects/<int:pk>/edit/", "project-edit", Role.ADMIN, of=Project)
def project_edit(request: PageRequest, project: Project | None = None) -> HttpResponse:
    return form_page(request, ProjectForm(posted(request), project), "projects/form.html", noun="a project")


@urlpatterns.form("assortments/new/", "assortment-new", Role.ADMIN)
@urlpatterns.form("assortments/<int:pk>/edit/", "assortment-edit", Role.ADMIN, of=Assortment)
def assortment_edit(request: PageRequest, assortment: Assortment | None = None) -> HttpResponse:
    project = assortment.project_id if assortment else request.GET.get("project")
    form = AssortmentForm(posted(request), assortment, project=project)
    return form_page(request, form, "projects/form.html", noun="an assortment")
