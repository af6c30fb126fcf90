"""The entity types as the console lays them out."""

from dataclasses import dataclass

from loader_admin import models
from pipeline.definitions.entity_types import ROOTS
from pipeline.definitions.schema import is_within, lineage, root_of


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
