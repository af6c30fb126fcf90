"""A property's rules for its values, checked on canonical cells."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from pipeline.core.issues import quoted
from pipeline.core.table import MEMBER_SEPARATOR, number_text, only, repeated
from pipeline.definitions.entity_types import LIST_TYPES, PropertyDefinition
from pipeline.values.cells import Parsed

_GTIN = r"^(?:[0-9]{8}|[0-9]{12,14})$"


def is_gtin(text: pl.Expr) -> pl.Expr:
    """Whether it has a GTIN's length and check digit."""
    number = pl.when(text.str.contains(_GTIN)).then(text).cast(pl.Int64)
    weighted = pl.sum_horizontal(number // 10**place % 10 * (3 if place % 2 else 1) for place in range(14))
    return number.is_not_null() & (weighted % 10 == 0)


def breaks_a_rule(text: pl.Expr, prop: PropertyDefinition) -> pl.Expr:
    """For a single value, or one member of a list. `unique` is not a matter of one value."""
    return text.is_not_null() & pl.any_horizontal(pl.lit(False), *(test for test, _ in _rules(text, prop)))


def with_broken_rules(parsed: Parsed, prop: PropertyDefinition) -> Parsed:
    """The column with a fault for each readable cell that breaks a rule."""
    text = only(parsed.column.text, parsed.faults.is_null()) if prop.rules else None
    if text is None:
        return parsed
    values = text.to_frame("value").with_row_index()
    if prop.type in LIST_TYPES:
        values = values.with_columns(pl.col("value").str.split(MEMBER_SEPARATOR)).explode("value")
    broken = values.filter(breaks_a_rule(pl.col("value"), prop)).unique("index", keep="first").sort("index")
    if broken.is_empty():
        return parsed
    problem = pl.coalesce(pl.when(test).then(pl.lit(words)) for test, words in _rules(pl.col("value"), prop))
    messages = quoted(broken["value"]) + " " + broken.select(problem).to_series()
    return replace(parsed, faults=parsed.faults.fill_null(repeated(None, len(text)).scatter(broken["index"], messages)))


def _rules(text: pl.Expr, prop: PropertyDefinition) -> Iterator[tuple[pl.Expr, str]]:
    """The test for breaking each rule, and the words that follow the value in a message."""
    unit = f" {prop.unit}" if prop.unit else ""
    number = text.str.strip_suffix(unit).cast(pl.Float64, strict=False)
    if prop.min is not None:
        yield number < prop.min, f"is too low. {prop.title} must be at least {number_text(prop.min)}{unit}."
    if prop.max is not None:
        yield number > prop.max, f"is too high. {prop.title} must be at most {number_text(prop.max)}{unit}."
    if prop.max_length is not None:
        yield (
            text.str.len_chars() > prop.max_length,
            f"is too long. {prop.title} has at most {prop.max_length:,} characters.",
        )
    if prop.pattern is not None:
        yield ~text.str.contains(f"^(?:{prop.pattern})$"), f"has the wrong form. {prop.title} must match {prop.pattern}"
    if prop.format:
        yield ~text.str.contains(_GTIN), "is not a barcode (GTIN). Give all of its 8, 12, 13 or 14 digits."
        yield ~is_gtin(text), "is not a barcode (GTIN), since its check digit is wrong. Check each digit."
