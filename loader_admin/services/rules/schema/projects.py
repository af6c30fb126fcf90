"""Saving and removing projects and their assortments."""

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.rules.schema.editing import editing, existing, find, update
from pipeline.core.names import listing, quote
from pipeline.definitions.entity_types import AssortmentDefinition, ProjectDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.references import Use, names_in
from pipeline.definitions.schema import assortment_scope, project_scope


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


@editing()
def remove_project(identifier: str) -> None:
    project = existing(models.Project.objects, "identifier", identifier)
    if assortments := [quote(assortment.name) for assortment in project.assortments.all()]:
        raise Refused(f"{quote(project.name)} cannot be deleted while it has assortments: {listing(assortments)}.")
    _delete_unused(project, project_scope(identifier), Use.PROJECT)


@editing()
def remove_assortment(identifier: str) -> None:
    assortment = existing(models.Assortment.objects, "identifier", identifier)
    _delete_unused(assortment, assortment_scope(identifier), Use.ASSORTMENT)


def _delete_unused(row: models.Project | models.Assortment, scope: str, use: Use) -> None:
    if models.Record.objects.filter(scope=scope).exists():
        raise Refused(f"{quote(row.name)} cannot be deleted while it holds items. Undo the loads that added them.")
    configs = (LoaderDefinition.parse(config.stored) for config in models.LoaderConfig.objects.all())
    if users := [quote(config.name) for config in configs if row.identifier in names_in(config, use)]:
        raise Refused(f"{quote(row.name)} cannot be deleted while a loader names it: {listing(users)}.")
    row.delete()
