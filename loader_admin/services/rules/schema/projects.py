"""Saving projects and their assortments."""

from loader_admin import models
from loader_admin.services.rules.schema.editing import editing, find, update
from pipeline.definitions.entity_types import AssortmentDefinition, ProjectDefinition


@editing()
def save_project(definition: ProjectDefinition) -> models.Project:
    identifier = definition.identifier
    project, _ = models.Project.objects.get_or_create(identifier=identifier, defaults={"name": identifier})
    update(project, name=definition.name or project.name)
    return project


@editing()
def save_assortment(definition: AssortmentDefinition) -> models.Assortment:
    identifier = definition.identifier
    project = definition.project and find(models.Project.objects, "identifier", definition.project, "project")
    assortment, _ = models.Assortment.objects.get_or_create(identifier=identifier, defaults={"name": identifier})
    update(assortment, name=definition.name or assortment.name, project=project)
    return assortment
