"""What the pipeline needs to know of the stored catalog."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import polars as pl

from pipeline.context.vocabulary import ASSORTMENT_ITEM, PROJECT_ITEM

KEY = ["scope", "id"]
# A name or a parent is '' where there is none.
FIELDS = ("type", "name", "parent", "data")
# `previous` is the process that last changed what the record shows, and `creator` the loader that created it.
# `statements` is null where the record stands for its only one.
RECORD_SCHEMA = pl.Schema(
    {"scope": pl.String(), "id": pl.String(), "pk": pl.Int64(), "previous": pl.Int64(), "creator": pl.Int64()}
    | dict.fromkeys([*FIELDS, "statements"], pl.String())
)
KEY_SCHEMA = pl.Schema(dict.fromkeys(KEY, pl.String()))
MEMBER_TYPES = [PROJECT_ITEM, ASSORTMENT_ITEM]


class Priorities(NamedTuple):
    """A loader's priority in general, and for single properties."""

    general: int = 0
    by_slug: Mapping[str, int] = {}

    def of(self, slug: str) -> int:
        return self.by_slug.get(slug, self.general)


class Catalog(Protocol):
    """The stored records, read as frames that follow RECORD_SCHEMA or KEY_SCHEMA.

    An entity that a person has deleted is out of the catalog, but its record is kept. Where a method does not take
    `deleted_too`, it says whether it finds such records.
    """

    def fetch(self, scope: str, ids: pl.Series, *, deleted_too: bool = False) -> pl.DataFrame: ...

    def ids(self, scope: str) -> pl.Series:
        """Those in the catalog."""

    def options_of(self, ids: pl.Series, *, deleted_too: bool = False) -> pl.DataFrame:
        """The items that have one of these as their parent."""

    def linking(self, reference_slugs: Sequence[str]) -> Iterator[pl.DataFrame]:
        """Every option, member, and record in the catalog with a value for one of the slugs."""

    def holding(self, types: Sequence[str], slugs: Sequence[str] = ()) -> Iterator[pl.DataFrame]:
        """The records of these types, deleted ones too. With slugs, at least those where any source has given one."""

    def showing(
        self, types: Sequence[str], slugs: Sequence[str], *, deleted_too: bool = False
    ) -> Iterator[pl.DataFrame]:
        """The keys of the records of these types, with the fragments that they show in the `column_of` each slug."""

    def stated_by(self, loader: int) -> pl.DataFrame:
        """The keys of the entities that a loader's files have stated, deleted ones too."""

    def shared(self) -> pl.DataFrame:
        """The keys of the entities that several loaders have stated, deleted ones too."""

    def links_of(self, loader: int) -> pl.DataFrame:
        """`scope`, `own_id` and `id` of each entity that a loader knows under another id."""

    def priorities(self) -> Mapping[int, Priorities]:
        """Of each loader that still exists. Any thread may ask."""

    def commit_order(self) -> pl.Series:
        """The processes that have been applied, the earliest first. Any thread may ask."""

    def loaders_of(self, processes: Sequence[int]) -> dict[int, int]:
        """The loader of each of the processes that is a load."""


def fetch_all(catalog: Catalog, keys: pl.DataFrame, *, deleted_too: bool = False) -> pl.DataFrame:
    """The stored records among `keys`, of whatever scopes."""
    by_scope = keys.select(KEY).partition_by("scope", as_dict=True)
    found = [catalog.fetch(scope, part["id"], deleted_too=deleted_too) for (scope,), part in by_scope.items()]
    return pl.concat([RECORD_SCHEMA.to_frame(), *found])


def are_related(one_type: pl.Expr, other_type: pl.Expr) -> pl.Expr:
    """Whether they are the same, or one is a subtype of the other."""
    one, other = one_type + ":", other_type + ":"
    return one.str.starts_with(other) | other.str.starts_with(one)


def is_member(scope: pl.Expr) -> pl.Expr:
    return scope.str.starts_with("assortment:") | scope.str.starts_with("project:")
