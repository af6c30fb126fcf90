"""Which value shows: a person's correction, else that of the highest priority, else the one that was loaded last."""

import polars as pl

from pipeline.catalog.statements.entries import IS_ID, VALUE_KEY, entries_of
from pipeline.catalog.statements.text import CORRECTION, FILE, MISSING, PERSON
from pipeline.catalog.stored import CLEAR
from pipeline.context.records import Catalog

_HIGHEST = 2**62


def ranked(statements: pl.DataFrame, catalog: Catalog) -> pl.DataFrame:
    """The statements that give values, each record's strongest first. Single properties may rank otherwise."""
    giving = statements.filter(pl.col("kind").is_in([CORRECTION, FILE, MISSING]))
    general = {PERSON: _HIGHEST} | {loader: own.general for loader, own in catalog.priorities().items()}
    return _strongest_first(giving, _priority(general), catalog)


def candidates(statements: pl.DataFrame, catalog: Catalog, slugs: pl.Series | None = None) -> pl.DataFrame:
    """The entries that could show, of each value the strongest first. `statements` must be `ranked`."""
    entries = entries_of(statements, slugs).filter(~IS_ID)
    # A loader's empty value for a missing entity takes back what its file gave, and no more.
    withdrawn = entries.filter(kind=MISSING).filter(fragment=CLEAR)
    if not withdrawn.is_empty():
        entries = entries.join(withdrawn, on=[*VALUE_KEY, "loader"], how="anti", maintain_order="left")
    priorities = catalog.priorities()
    for slug in {slug for own in priorities.values() for slug in own.by_slug}:
        of_slug = {PERSON: _HIGHEST} | {loader: own.of(slug) for loader, own in priorities.items()}
        is_of_slug = entries["slug"] == slug
        reordered = _strongest_first(entries.filter(is_of_slug), _priority(of_slug), catalog)
        entries = pl.concat([entries.filter(~is_of_slug), reordered])
    return entries


def is_winner() -> pl.Expr:
    """Among `candidates`."""
    return pl.struct(VALUE_KEY).is_first_distinct()


def winners(statements: pl.DataFrame, catalog: Catalog, slugs: pl.Series | None = None) -> pl.DataFrame:
    """The entry that shows, for each value. It is CLEAR where a person has said that there is none."""
    return candidates(ranked(statements, catalog), catalog, slugs).filter(is_winner())


def _strongest_first(frame: pl.DataFrame, priority: pl.Expr, catalog: Catalog) -> pl.DataFrame:
    applied = catalog.commit_order()
    # A process that is not among them is the one being planned.
    recency = pl.col("process").replace_strict(applied, pl.int_range(len(applied), eager=True), default=_HIGHEST)
    return frame.sort("index", priority, recency, pl.col("kind") == MISSING, descending=[False, True, True, True])


def _priority(by_loader: dict[int, int]) -> pl.Expr:
    """That of a deleted loader is 0."""
    return pl.col("loader").replace_strict(by_loader, default=0, return_dtype=pl.Int64)
