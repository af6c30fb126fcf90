"""What a process will change or has changed, under the schema that it ran with."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from loader_admin.models import LoaderProcess, Record
from loader_admin.services.processes.stored import context_from, results_of
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.review import PER_PROPERTY, Figures
from pipeline.context.records import MEMBER_TYPES
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.definitions.schema import scope_of


class Review:
    """What the review page lists of a process's change set."""

    def __init__(self, process: LoaderProcess, changes: ChangeSet) -> None:
        self.changes = changes
        self.rules = context_from(process.snapshot)
        self.figures = Figures(changes, results_of(process))
        self.properties: dict[str, PropertyDefinition] = {}
        for root in (*MEMBER_TYPES, self.rules.config.root):
            self.properties |= self.rules.schema.properties_within(root)

    def property_rows(self) -> list[tuple[str, PropertyDefinition | None, list[tuple[str, int]]]]:
        """Each property with its figures. Those that lose or change stored values come first."""
        tallies = self.figures.per_property()
        order = sorted(tallies, key=lambda slug: (-tallies[slug]["changed"] - tallies[slug]["cleared"], slug))
        return [
            (slug, self.properties.get(slug), [(figure, tallies[slug][figure]) for figure in PER_PROPERTY])
            for slug in order
        ]

    def moves(self, slug: str = "") -> pl.DataFrame:
        """The numbers that move, the furthest first."""
        moves = self.changes.attachment("moves")
        if moves is None:
            return pl.DataFrame()
        return moves.filter(slug=slug) if slug else moves

    def listed(self, name: str) -> pl.DataFrame:
        """The ids that are `missing` since the loader's last file, or the new `links`."""
        found = self.changes.attachment(name)
        return pl.DataFrame() if found is None else found

    def with_entities(self, rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        """Each row, which has an `id`, with the stored `entity` and the `prop` of its `slug`, if any."""
        scopes = set(map(scope_of, self.rules.schema.types_within(self.rules.config.root)))
        stored = Record.objects.filter(scope__in=scopes, federated_id__in=[row["id"] for row in rows]).defer("data")
        # A member's scope is not its item's, and a missing id has none.
        by_id = {entity.federated_id: entity for entity in stored}
        by_key = {(entity.scope, entity.federated_id): entity for entity in stored}
        shown = []
        for row in rows:
            entity = by_key.get((row.get("scope", ""), row["id"])) or by_id.get(row["id"])
            shown.append(row | {"entity": entity, "prop": self.properties.get(row.get("slug", ""))})
        return shown
