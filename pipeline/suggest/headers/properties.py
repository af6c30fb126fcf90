"""Which property a column is likely to be, by its header and its values. Where in doubt, none."""

import re
from collections.abc import Collection, Mapping, Sequence

import polars as pl

from pipeline.context.vocabulary import Labels
from pipeline.core.issues import Report
from pipeline.core.table import Column
from pipeline.definitions.entity_types import SELECT_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.schema import Schema
from pipeline.definitions.source import Source
from pipeline.suggest.headers.likeness import Likeness, clear_pairs, likeness
from pipeline.values.reader import ValueReader

_UNIT = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|[\s_](?:in[\s_])?(?:mm|cm|kg|g|ml|lbs?|oz|eur|usd|gbp)$", re.IGNORECASE)
_NOTATIONS = (Source(decimal_separator=".", date_order="MDY"), Source(decimal_separator=",", date_order="DMY"))


def match_columns(
    samples: Mapping[str, Sequence[str]], slugs: Collection[str], labels: Labels, schema: Schema
) -> dict[str, str]:
    """One of `slugs` for some of the headers, given a few distinct values of each. No slug is given twice."""
    readers = [ValueReader(source, schema) for source in _NOTATIONS]
    pairs = [(header, slug) for header in samples for slug in slugs]
    return clear_pairs(
        {(header, slug): _score(header, samples[header], slug, labels, readers) for header, slug in pairs}
    )


def _score(header: str, values: Sequence[str], slug: str, labels: Labels, readers: list[ValueReader]) -> Likeness:
    """How alike a column is to a property: by its header, as long as its values do not speak against it."""
    score = max(likeness(_UNIT.sub("", header), name) for name in (slug, labels.titles[slug]))
    if score < Likeness.SLIP:
        score = Likeness.NONE
    prop = labels.live(slug)
    if prop is None or not values:
        return score
    if prop.type in SELECT_TYPES:
        # A supplier's own words for the options are no reason to doubt the header.
        if not score and len(values) > 1 and _share_taken(values, prop, readers[0]) >= 0.8:
            return Likeness.SIMILAR
        return score
    least = 1 if prop.type == PropertyType.BOOLEAN else 0.5
    return score if score and any(_share_taken(values, prop, reader) >= least for reader in readers) else Likeness.NONE


def _share_taken(values: Sequence[str], prop: PropertyDefinition, reader: ValueReader) -> float:
    parsed = reader.read(prop.slug, Column.of(pl.Series(values, dtype=pl.String)), prop, Report())
    return (parsed.faults.null_count() - parsed.unknown["index"].n_unique()) / len(values)
