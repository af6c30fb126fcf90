"""Listing entities: in order of id from the database's index, and filtered or sorted from the catalog's columns."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import polars as pl
from django.db.models import Exists, OuterRef, Q, QuerySet

from loader_admin.infra.errors import Refused
from loader_admin.models import Assortment, DeletedRecord, KeptRecord, Project, Record, RecordCount
from loader_admin.services.catalog.finding import Criteria, matching
from loader_admin.services.catalog.frames import keys_of, texts_of
from pipeline.catalog.filters import Fields
from pipeline.context.records import KEY, MEMBER_TYPES
from pipeline.context.vocabulary import ASSORTMENT_ITEM, PROJECT_ITEM
from pipeline.core.names import did_you_mean, quote
from pipeline.definitions.schema import Schema, assortment_scope, is_within, project_scope, root_of, scope_of

# From here on, sorting all rows is quicker than finding the first ones.
_DEEP = 100_000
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
    total: int


@dataclass(frozen=True)
class Selection:
    """The entities of a type and its subtypes that meet the filters, within an assortment or project if named."""

    schema: Schema
    type_path: str = "item"
    assortment: str = ""
    project: str = ""
    # Those that an index of the database answers.
    conditions: Q = field(default_factory=Q)
    criteria: Criteria = field(default_factory=Criteria)
    # A slug, after a minus sign for the highest first. Without one, and in `batches`, the order is that of the ids.
    sort: str = ""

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

    @property
    def is_filtered(self) -> bool:
        return bool(self.conditions or self.criteria)

    @cached_property
    def fields(self) -> Fields:
        return Fields(self.schema, self.type_path, self.member_type)

    def without_members(self) -> "Selection":
        """The same among all items. Clauses need no such look at families, since an option has its family's values."""
        return self if self.criteria.clauses else replace(self, assortment="", project="")

    def rows(self, *reading: str) -> pl.LazyFrame:
        """The entities as columns, with the values that are needed for these fields."""
        rows = matching(self.fields, self.criteria, self.member_scope, reading)
        if not self.conditions:
            return rows
        return rows.join(
            keys_of(Record.objects.filter(self.conditions, scope__in=self._scopes())).lazy(), on=KEY, how="semi"
        )

    @cached_property
    def _matches(self) -> pl.DataFrame:
        """The `id` and `scope` of each entity, and its `rank` if they are sorted."""
        slug = self.sort.removeprefix("-")
        rank = {"rank": self.fields.sort_key(slug)} if slug else {}
        return self.rows(*filter(None, [slug])).select("id", "scope", **rank).collect()

    def page(self, size: int, after: Key | None = None, before: Key | None = None, start: int = 0) -> Page:
        """A sorted list is paged by `start`, and any other by key."""
        if self.sort:
            descending = [self.sort.startswith("-"), False, False]
            ranked = self._matches.lazy().sort("rank", "id", "scope", descending=descending, nulls_last=True)
            sorted_keys = (ranked.head(start + size) if start < _DEEP else ranked).select("id", "scope").collect()
            total = self._matches.height
            return Page(sorted_keys.slice(start, size), start > 0, start + size < total, total)
        found = self._keys(size + 1, before or after, backwards=bool(before))
        keys = found.head(size).sort("id", "scope")
        has_more = len(found) > size
        has_previous = has_more if before else bool(after)
        has_next = bool(before) or has_more
        return Page(keys, has_previous, has_next, self.total() if has_previous or has_next else len(keys))

    def batches(self, size: int) -> Iterator[pl.DataFrame]:
        """All the keys, in order, so many at a time."""
        if self.criteria:
            yield from self._matches.select("id", "scope").sort("id", "scope").iter_slices(size)
            return
        after = None
        while not (keys := self._keys(size, after)).is_empty():
            yield keys
            after = Key(*keys.row(-1))

    def _keys(self, limit: int, start: Key | None, backwards: bool = False) -> pl.DataFrame:
        """The next keys beyond `start`."""
        if self.criteria:
            matches = self._matches.lazy().select("id", "scope")
            if start:
                beyond = operator.lt if backwards else operator.gt
                is_level = pl.col("id") == start.federated_id
                matches = matches.filter(
                    beyond(pl.col("id"), start.federated_id) | is_level & beyond(pl.col("scope"), start.scope)
                )
            return matches.sort("id", "scope", descending=backwards).head(limit).collect()
        found = []
        for scope in self._scopes():
            records = self._listed(scope).order_by("-federated_id" if backwards else "federated_id")
            if start:
                records = records.filter(_beyond(start, scope, backwards))
            found.append(texts_of(records[:limit], id="federated_id").with_columns(scope=pl.lit(scope)))
        return pl.concat(found).sort("id", "scope", descending=backwards).head(limit)

    def total(self) -> int:
        if self.criteria:
            return self._matches.height
        if not self.conditions and not self.member_scope:
            return totals(self.schema)[self.type_path]
        if not self.conditions and self.type_path == "item":
            return sum(RecordCount.objects.filter(scope=self.member_scope).values_list("count", flat=True))
        return sum(self._listed(scope).count() for scope in self._scopes())

    def _scopes(self) -> set[str]:
        return {scope_of(path) for path in self.schema.types_within(self.type_path)}

    def _listed(self, scope: str) -> QuerySet[Record]:
        """The records of one scope, or their memberships, that the selection takes."""
        records = Record.objects.filter(self.conditions, scope=scope)
        if self.type_path != scope:
            records = records.filter(type_path__in=self.schema.types_within(self.type_path))
        if not self.member_scope:
            return records
        # Starting from the members spares a small assortment a walk through every item.
        members = Record.objects.filter(scope=self.member_scope)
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
