"""Filtering, searching and counting entities in the catalog's columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import polars as pl

from loader_admin.models import RecordBlock
from loader_admin.services.catalog.blocks import scan
from loader_admin.services.catalog.records import any_families, one_moment
from loader_admin.services.catalog.words import has_words
from pipeline.catalog.columns import column_of, words_in
from pipeline.catalog.filters import Fields, own_column_of
from pipeline.catalog.statements.text import FILE, source_mark
from pipeline.definitions.clauses import Clause
from pipeline.definitions.schema import scope_of

_OF_FAMILY, _OF_MEMBER = " of family", " of member"


@dataclass(frozen=True, eq=False)
class Criteria:
    """What entities must meet. `tests` are of a record's own fields, and `own_clauses` of its own values."""

    words: tuple[str, ...] = ()
    clauses: tuple[Clause, ...] = ()
    own_clauses: tuple[Clause, ...] = ()
    tests: tuple[pl.Expr, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.words or self.clauses or self.own_clauses or self.tests)


def stated_by(loader: int) -> pl.Expr:
    sources = pl.col("sources")
    return sources.str.contains(source_mark(loader, FILE), literal=True).fill_null(pl.col("creator") == loader)


def matching(fields: Fields, criteria: Criteria, member_scope: str | None, reading: Iterable[str] = ()) -> pl.LazyFrame:
    """The entities that meet the criteria, as `Fields` takes them, with the values that `reading` needs."""
    named = [*reading, *(clause.slug for clause in (*criteria.clauses, *criteria.own_clauses))]
    slugs = {slug for name in named for slug in fields.needed_for(name)}
    labelled = [dict(_labelled(word, fields)) for word in criteria.words]
    with one_moment():
        blocks = list(RecordBlock.objects.order_by("pk"))
        records = scan(blocks, sorted(slugs.union(*labelled)))
        hits = {
            f"word {place}": pl.any_horizontal(_has_word(word, blocks), *labelled[place].values())
            for place, word in enumerate(criteria.words)
        }
        has_families = any_families(fields.type_path)
    types = fields.schema.types_within(fields.type_path)
    values = sorted(map(column_of, slugs))
    entities = records.filter(pl.col("scope").is_in(sorted(set(map(scope_of, types))))).with_columns(
        *(pl.col(column_of(slug)).alias(own_column_of(slug)) for slug in slugs), **hits
    )
    entities = entities.with_columns(is_family=False, full_name="name", has_own_word=pl.any_horizontal(not hits, *hits))
    own_tests = [*criteria.tests, *map(fields.test, criteria.own_clauses)]
    chosen = entities.filter(pl.col("type").is_in(types), *own_tests)
    if has_families:
        chosen = _with_inherited(chosen, entities, values, list(hits))
    if member_scope:
        members = records.filter(scope=member_scope).select("id", *values)
        chosen = chosen.join(members, on="id", suffix=_OF_MEMBER)
        chosen = chosen.with_columns(pl.coalesce(name + _OF_MEMBER, name).alias(name) for name in values)
    elif hits and not criteria.clauses:
        # A family stands for the options that only its own words find.
        chosen = chosen.filter("has_own_word")
    return chosen.filter(pl.all_horizontal(True, *hits, *map(fields.test, criteria.clauses)))


def _with_inherited(chosen: pl.LazyFrame, items: pl.LazyFrame, values: list[str], hits: list[str]) -> pl.LazyFrame:
    parents = items.filter(pl.col("parent") != "").select("parent").unique().collect()["parent"]
    is_family = pl.col("id").is_in(parents.implode())
    families = items.filter(is_family).select("id", "name", *values, *hits)
    joined = chosen.join(families, left_on="parent", right_on="id", how="left", suffix=_OF_FAMILY)
    return joined.with_columns(
        *(pl.coalesce(name, name + _OF_FAMILY) for name in values),
        *(pl.col(name) | pl.col(name + _OF_FAMILY) for name in hits),
        full_name=pl.concat_str(f"name{_OF_FAMILY}", "name", separator=" ", ignore_nulls=True),
        is_family=is_family,
    )


def _has_word(word: str, blocks: list[RecordBlock]) -> pl.Expr:
    """Anywhere in an id or the name, or at the start of a word of any text."""
    in_names = pl.col("search").str.contains(word, literal=True)
    starts = _starts_of(word)
    return in_names | has_words(starts, blocks) if starts else in_names


def _starts_of(word: str) -> list[str]:
    """Nothing for one such as `A-1` or `100%`, which is more than its letters and digits."""
    starts = pl.select(words_in(pl.lit(word))).item().split()
    return starts if word.isalnum() or (len(starts) > 1 and len(word) > len("A-10")) else []


def _labelled(word: str, fields: Fields) -> Iterator[tuple[str, pl.Expr]]:
    """Each select property with an option whose label has the word, and the test for those. Records hold only keys."""
    starts = _starts_of(word)
    for slug, prop in fields.properties.items() if starts else ():
        if options := fields.schema.options(prop):
            labels = pl.DataFrame({"key": [one.key for one in options], "title": [one.title for one in options]})
            found = labels.filter(words_in(pl.col("title")).str.contains(f" {start}", literal=True) for start in starts)
            if not found.is_empty():
                yield slug, fields.test(Clause(slug, "=", tuple(found["key"])))
