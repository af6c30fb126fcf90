"""Finding entities. Everything is paged by key, so a page costs the same at any depth."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl
from django.db.models import Exists, OuterRef, Q, QuerySet

from loader_admin.infra.errors import Refused
from loader_admin.models import Assortment, DeletedRecord, KeptRecord, Project, Record, RecordCount
from loader_admin.services.catalog.records import is_among, texts_of
from pipeline.context.records import MEMBER_TYPES
from pipeline.context.vocabulary import ASSORTMENT_ITEM, PROJECT_ITEM
from pipeline.core.names import did_you_mean, quote
from pipeline.definitions.schema import Schema, assortment_scope, is_within, project_scope, root_of, scope_of

# A filter's matches are counted no further than this.
MOST_COUNTED = 10_000
# The condition of the index on `parent`, which a query must repeat in order to use it.
IS_OPTION = Q(parent__gt="")
ProjectOrAssortment = Project | Assortment


class Key(NamedTuple):
    """An entity's place in every list."""

    federated_id: str
    scope: str


class Page(NamedTuple):
    """One page of a list of entities."""

    keys: pl.DataFrame  # `id` and `scope`
    has_previous: bool
    has_next: bool
    total: int | None  # None where a filter matches more than MOST_COUNTED


@dataclass(frozen=True)
class Selection:
    """The entities of a type and its subtypes that meet `conditions`, within an assortment or project if named."""

    schema: Schema
    type_path: str = "item"
    assortment: str = ""
    project: str = ""
    conditions: Q = field(default_factory=Q)
    # If known, the only items that can meet the conditions.
    candidates: pl.Series | None = None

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
        if self.assortment:
            return ASSORTMENT_ITEM
        return PROJECT_ITEM if self.project else None

    def page(self, size: int, after: Key | None = None, before: Key | None = None) -> Page:
        found = self._keys(size + 1, before or after, backwards=bool(before))
        keys = found.head(size).sort("id", "scope")
        has_more = len(found) > size
        has_previous = has_more if before else bool(after)
        has_next = bool(before) or has_more
        return Page(keys, has_previous, has_next, self.total() if has_previous or has_next else len(keys))

    def batches(self, size: int) -> Iterator[pl.DataFrame]:
        """All the keys, in order, so many at a time."""
        after = None
        while not (keys := self._keys(size, after)).is_empty():
            yield keys
            after = Key(*keys.row(-1))

    def _keys(self, limit: int, start: Key | None, backwards: bool = False) -> pl.DataFrame:
        """The next keys beyond `start`. The covering index holds them, so no record is read."""
        found = []
        for scope in self._scopes():
            records = self._listed(scope).order_by("-federated_id" if backwards else "federated_id")
            if start:
                records = records.filter(_beyond(start, scope, backwards))
            found.append(texts_of(records[:limit], id="federated_id").with_columns(scope=pl.lit(scope)))
        return pl.concat(found).sort("id", "scope", descending=backwards).head(limit)

    def total(self) -> int | None:
        """How many entities it takes. None where a filter matches more than MOST_COUNTED."""
        if not self.conditions and not self.member_scope:
            return totals(self.schema)[self.type_path]
        if not self.conditions and self.type_path == "item":
            return sum(RecordCount.objects.filter(scope=self.member_scope).values_list("count", flat=True))
        counted = sum(self._listed(scope)[: MOST_COUNTED + 1].count() for scope in self._scopes())
        return counted if counted <= MOST_COUNTED else None

    def _scopes(self) -> set[str]:
        return {scope_of(path) for path in self.schema.types_within(self.type_path)}

    def _listed(self, scope: str) -> QuerySet[Record]:
        """The records of one scope, or their memberships, that the selection takes."""
        records = Record.objects.filter(self.conditions, scope=scope)
        if self.type_path != scope:
            records = records.filter(type_path__in=self.schema.types_within(self.type_path))
        is_candidate = Q() if self.candidates is None else is_among("federated_id", self.candidates)
        if not self.member_scope:
            return records.filter(is_candidate)
        # Starting from the members spares a small assortment a walk through every item.
        members = Record.objects.filter(is_candidate, scope=self.member_scope)
        if not self.conditions and self.type_path == scope:
            return members
        return members.filter(Exists(records.filter(federated_id=OuterRef("federated_id"))))


def kept_entity(scope: str, federated_id: str) -> KeptRecord | None:
    """An entity in the catalog, or one that a person has deleted."""
    key = {"scope": scope, "federated_id": federated_id}
    if "\0" in scope + federated_id:
        return None
    return (
        Record.objects.exclude(type_path__in=MEMBER_TYPES).filter(**key).first()
        or DeletedRecord.objects.filter(**key).first()
    )


def totals(schema: Schema) -> dict[str, int]:
    """How many entities each type has, with its subtypes."""
    counts = list(RecordCount.objects.values_list("type_path", "count"))
    paths = [path for path in schema.types if root_of(path) not in MEMBER_TYPES]
    return {path: sum(count for counted, count in counts if is_within(counted, path)) for path in paths}


def _beyond(start: Key, scope: str, backwards: bool) -> Q:
    """The ids of a scope that lie beyond a key. Equal ids are ordered by their scopes."""
    edge = start.federated_id
    if backwards:
        return Q(federated_id__lte=edge) if scope < start.scope else Q(federated_id__lt=edge)
    return Q(federated_id__gte=edge) if scope > start.scope else Q(federated_id__gt=edge)


def _check_exists(noun: str, name: str, names: list[str]) -> None:
    if name not in names:
        raise Refused(f"There is no {noun} {quote(name)}.{did_you_mean(name, names)}")


def member_counts() -> dict[ProjectOrAssortment, int]:
    """How many members each project and assortment has."""
    counts = dict(RecordCount.objects.values_list("scope", "count"))
    return {container: counts.get(scope, 0) for scope, container in _by_scope().items()}


def memberships(item_id: str) -> list[tuple[ProjectOrAssortment, Record]]:
    """Each project and assortment that holds the item, with its membership. Projects come first."""
    containers = _by_scope()
    members = {member.scope: member for member in Record.objects.filter(scope__in=containers, federated_id=item_id)}
    return [(container, members[scope]) for scope, container in containers.items() if scope in members]


def member_scopes() -> list[str]:
    return list(_by_scope())


def _by_scope() -> dict[str, ProjectOrAssortment]:
    projects = {project_scope(each.identifier): each for each in Project.objects.all()}
    assortments = {assortment_scope(each.identifier): each for each in Assortment.objects.select_related("project")}
    return {**projects, **assortments}
