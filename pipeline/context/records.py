"""What the pipeline needs to know of the stored catalog."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import polars as pl

from pipeline.context.vocabulary import ASSORTMENT_ITEM, PROJECT_ITEM

KEY = ["scope", "id"]
# A name or a parent is '' where there is none.
FIELDS = ("type", "name", "parent", "data")
# `previous` is the process that last wrote the record, and `creator` the config that created it.
RECORD_SCHEMA = pl.Schema(
    {"scope": pl.String(), "id": pl.String(), "pk": pl.Int64(), "previous": pl.Int64(), "creator": pl.Int64()}
    | dict.fromkeys(FIELDS, pl.String())
)
MEMBER_TYPES = [PROJECT_ITEM, ASSORTMENT_ITEM]


class Catalog(Protocol):
    """The stored records, read as frames that follow RECORD_SCHEMA."""

    def fetch(self, scope: str, ids: pl.Series) -> pl.DataFrame: ...

    def ids(self, scope: str) -> pl.Series: ...

    def with_options(self, ids: pl.Series) -> pl.Series:
        """Those of the items' ids that some option has as its parent."""

    def linking(self, reference_slugs: Sequence[str]) -> Iterator[pl.DataFrame]:
        """Every option, member, and record with a value for one of the slugs."""


def fetch_all(catalog: Catalog, keys: pl.DataFrame) -> pl.DataFrame:
    """The stored records among `keys`, of whatever scopes."""
    by_scope = keys.select(KEY).partition_by("scope", as_dict=True)
    found = [catalog.fetch(scope, part["id"]) for (scope,), part in by_scope.items()]
    return pl.concat([RECORD_SCHEMA.to_frame(), *found])


def are_related(one_type: pl.Expr, other_type: pl.Expr) -> pl.Expr:
    """Whether they are the same, or one is a subtype of the other."""
    one, other = one_type + ":", other_type + ":"
    return one.str.starts_with(other) | other.str.starts_with(one)


def is_member(scope: pl.Expr) -> pl.Expr:
    return scope.str.starts_with("assortment:") | scope.str.starts_with("project:")
