"""From the database's rows to the pipeline's definitions, and to the tree of types that the console shows."""

from dataclasses import dataclass

from loader_admin import models
from pipeline.definitions.entity_types import (
    ROOTS,
    AssortmentDefinition,
    EntityTypeDefinition,
    OptionDefinition,
    OptionSetDefinition,
    ProjectDefinition,
    PropertyDefinition,
)
from pipeline.definitions.lookup import LookupDefinition
from pipeline.definitions.schema import Schema, is_within, lineage, root_of

# With these relations fetched, making a definition costs no query.
ENTITY_TYPES = models.EntityType.objects.prefetch_related("properties__option_set")
OPTION_SETS = models.OptionSet.objects.prefetch_related("options")
ASSORTMENTS = models.Assortment.objects.select_related("project")


def current_schema() -> Schema:
    """The whole schema as it is stored now."""
    return Schema(
        option_sets=[option_set_definition(row) for row in OPTION_SETS.all()],
        entity_types=[entity_type_definition(row) for row in ENTITY_TYPES.all()],
        projects=[project_definition(row) for row in models.Project.objects.all()],
        assortments=[assortment_definition(row) for row in ASSORTMENTS.all()],
        lookups=[LookupDefinition.model_construct(**row.stored) for row in models.Lookup.objects.all()],
    )


def option_set_definition(row: models.OptionSet) -> OptionSetDefinition:
    # There may be thousands, and each was validated when it was saved.
    unchecked = OptionDefinition.model_construct
    options = [
        unchecked(
            key=option.key,
            label=option.label,
            aliases=tuple(option.aliases),
            code=option.code or None,
            parent=option.parent or None,
            archived=option.archived,
        )
        for option in row.options.all()
    ]
    return OptionSetDefinition(slug=row.slug, name=row.name, options=options)


def property_definition(row: models.Property) -> PropertyDefinition:
    values = {field: getattr(row, field) for field in PropertyDefinition.model_fields}
    values["option_set"] = row.option_set and row.option_set.slug
    return PropertyDefinition.model_validate({field: value for field, value in values.items() if value != ""})


def entity_type_definition(row: models.EntityType) -> EntityTypeDefinition:
    properties = [property_definition(prop) for prop in row.properties.all()]
    return EntityTypeDefinition(path=row.path, label=row.label, archived=row.archived, properties=properties)


def project_definition(row: models.Project) -> ProjectDefinition:
    return ProjectDefinition(identifier=row.identifier, name=row.name)


def assortment_definition(row: models.Assortment) -> AssortmentDefinition:
    project = row.project.identifier if row.project else None
    return AssortmentDefinition(identifier=row.identifier, name=row.name, project=project)


@dataclass(frozen=True)
class Branch:
    """A type with what it inherits. `entities` counts those of its subtypes too."""

    entity_type: models.EntityType
    ancestors: list[models.EntityType]
    entities: int

    @property
    def inherited(self) -> list[models.Property]:
        """The nearest ancestor's definition of each slug that the type does not define itself."""
        nearest = {prop.slug: prop for kind in [*self.ancestors, self.entity_type] for prop in kind.properties.all()}
        return [prop for prop in nearest.values() if prop.entity_type != self.entity_type]


def type_tree() -> dict[str, Branch]:
    """Every type by its path, each one followed by its subtypes."""
    rows = {row.path: row for row in models.EntityType.objects.prefetch_related("properties__option_set")}
    counts = list(models.RecordCount.objects.values_list("type_path", "count"))
    in_order = sorted(rows, key=lambda path: (list(ROOTS).index(root_of(path)), path.split(":")))
    return {
        path: Branch(
            rows[path],
            ancestors=[rows[ancestor] for ancestor in lineage(path)[:-1]],
            entities=sum(count for counted, count in counts if is_within(counted, path)),
        )
        for path in in_order
    }
