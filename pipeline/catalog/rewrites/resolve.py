"""Lets priorities take effect on what is stored."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from pipeline.catalog.rewrites.base import Rewrite
from pipeline.context.named import NamedParts
from pipeline.context.records import Catalog
from pipeline.definitions.base import Definition, Name
from pipeline.definitions.loader import PRIORITY_KEYS, LoaderDefinition, Priority
from pipeline.definitions.schema import Schema


class NewPriorities(Definition):
    """The priorities that a loader is to get. Without a loader, those that are saved take effect."""

    loader: int | None = None
    name: Name | None = None  # the loader's, for titles
    priority: Priority = 0
    property_priorities: dict[Name, Priority] = {}


class Resolve(Rewrite[NewPriorities]):
    """Changes no statement. The entities that several loaders state are resolved again."""

    request_type = NewPriorities

    @classmethod
    def title(cls, request: NewPriorities) -> str:
        return f"New priorities for {request.name or 'a loader'}" if request.loader else "Apply the priorities"

    def _keys(self) -> Sequence[pl.DataFrame]:
        return [self.catalog.shared()]

    def rules(self, named: NamedParts) -> dict[str, Any]:
        dumped = named.rules.dump()
        if not isinstance(named.rules, LoaderDefinition) or named.key != self.request.loader:
            return dumped
        new = {key: value for key, value in self.request.dump().items() if key in PRIORITY_KEYS}
        return {key: value for key, value in dumped.items() if key not in PRIORITY_KEYS} | new

    def opposite(self, today: Schema, restored: Schema, catalog: Catalog) -> Rewrite[Any] | None:
        return Resolve(self.request, today, restored, catalog) if self.request.loader else None
