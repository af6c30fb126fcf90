"""Adding and editing projects and assortments."""

from django import forms
from django.http import QueryDict
from django.urls import reverse

from loader_admin import models
from loader_admin.services.catalog.members import ProjectOrAssortment
from loader_admin.services.rules.schema import save_assortment, save_project
from loader_admin.web.schema.forms import SchemaForm, label_field, slug_field
from pipeline.definitions.entity_types import AssortmentDefinition, ProjectDefinition


class ProjectOrAssortmentForm(SchemaForm):
    """Adds a project or an assortment, or edits the one given."""

    field_for_key = {"identifier": "slug", "name": "label"}
    model: type[ProjectOrAssortment]

    label = label_field("Name")
    slug = slug_field("What files, loaders and the API call it.")

    def __init__(self, data: QueryDict | None, edited: ProjectOrAssortment | None = None, **initial: object) -> None:
        super().__init__(data, initial={"label": edited and edited.name, **initial})
        self.edited = edited
        self.fields["slug"].label = "Identifier"
        if edited:
            del self.fields["slug"]

    def definition(self) -> dict[str, str]:
        identifier = self.edited.identifier if self.edited else self.unused_slug(self.model.objects.all(), "identifier")
        return {"identifier": identifier, "name": self.cleaned_data["label"]}


class ProjectForm(ProjectOrAssortmentForm):
    """A project's name and identifier."""

    model = models.Project

    def save(self) -> str:
        return reverse("project-detail", args=[save_project(ProjectDefinition.parse(self.definition())).pk])


class AssortmentForm(ProjectOrAssortmentForm):
    """An assortment's name, identifier and project."""

    model = models.Assortment

    project = forms.ModelChoiceField(models.Project.objects.all(), required=False, empty_label="None")

    def save(self) -> str:
        project = self.cleaned_data["project"]
        definition = self.definition() | ({"project": project.identifier} if project else {})
        return reverse("assortment-detail", args=[save_assortment(AssortmentDefinition.parse(definition)).pk])
