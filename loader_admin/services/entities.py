"""Finding entities. Everything is paged by key, so a page costs the same at any depth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from loader_admin.models import Record
from loader_admin.services.errors import Refused
from pipeline.names import did_you_mean, quote
from pipeline.schema import Schema, assortment_scope, project_scope, root_of, scope_of
from pipeline.vocabulary import ASSORTMENT_ITEM, PROJECT_ITEM

MEMBER_TYPES = (PROJECT_ITEM, ASSORTMENT_ITEM)


class Key(NamedTuple):
    """An entity's place in every list."""

    federated_id: str
    scope: str


@dataclass(frozen=True)
class Selection:
    """Which entities are meant: those of a type and its subtypes that pass every filter that is set."""

    schema: Schema
    type_path: str = "item"
    assortment: str = ""
    project: str = ""
    conditions: Q = field(default_factory=Q)

    def __post_init__(self) -> None:
        _check_exists("type", self.type_path, list(self.schema.types))
        if root_of(self.type_path) in MEMBER_TYPES:
            raise Refused("Members are items. Choose the type item, with an assortment or a project.")
        if self.assortment and self.project:
            raise Refused("Choose an assortment or a project, not both.")
        if self.assortment:
            _check_exists("assortment", self.assortment, [each.identifier for each in self.schema.assortments])
        if self.project:
            _check_exists("project", self.project, [each.identifier for each in self.schema.projects])
        if self.member_scope and root_of(self.type_path) != "item":
            raise Refused("Assortments and projects hold only items. Choose the type item, or one of its subtypes.")

    @property
    def member_scope(self) -> str | None:
        if self.assortment:
            return assortment_scope(self.assortment)
        return project_scope(self.project) if self.project else None

    @property
    def member_type(self) -> str | None:
        return ASSORTMENT_ITEM if self.assortment else PROJECT_ITEM if self.project else None

    def keys(self, limit: int, after: Key | None = None) -> list[Key]:
        found = []
        for scope in {scope_of(path) for path in self.schema.types_within(self.type_path)}:
            ids = self._listed(scope).order_by("federated_id").values_list("federated_id", flat=True)
            if after:
                ids = ids.filter(**{f"federated_id__{'gte' if scope > after.scope else 'gt'}": after.federated_id})
            found += [Key(federated_id, scope) for federated_id in ids[:limit]]
        return sorted(found)[:limit]

    def batches(self, size: int) -> Iterator[list[Key]]:
        after = None
        while keys := self.keys(size, after):
            yield keys
            after = keys[-1]

    def _listed(self, scope: str) -> QuerySet[Record]:
        records = Record.objects.filter(self.conditions, scope=scope)
        if self.type_path != scope:
            records = records.filter(type_path__in=self.schema.types_within(self.type_path))
        if not self.member_scope:
            return records
        # Starting from the members spares a small assortment a walk through every item.
        is_selected = Exists(records.filter(federated_id=OuterRef("federated_id")))
        return Record.objects.filter(is_selected, scope=self.member_scope)


def records_at(keys: Sequence[Key]) -> Iterator[QuerySet[Record]]:
    for scope in {key.scope for key in keys}:
        yield Record.objects.filter(
            scope=scope, federated_id__in=[key.federated_id for key in keys if key.scope == scope]
        )


def _check_exists(noun: str, name: str, names: list[str]) -> None:
    if name not in names:
        raise Refused(f"There is no {noun} {quote(name)}.{did_you_mean(name, names)}")
