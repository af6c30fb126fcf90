"""A color's hex and RGB forms, each of which gives the other."""

from dataclasses import replace

import polars as pl

from pipeline.context.context import Context
from pipeline.core.issues import Report, quoted
from pipeline.core.table import Column, Kind, Table, is_one_of, map_distinct, repeated
from pipeline.definitions.schema import CHANNELS, HEX
from pipeline.steps.construct.faults import refuse
from pipeline.values.cells import Parsed

_LEVELS = [str(level) for level in range(256)]


def complete_colors(table: Table, context: Context, report: Report) -> Table:
    if not any(name in table for name in (HEX, *CHANNELS)):
        return table
    table = table.with_columns({name: Column.absent(table.height) for name in (HEX, *CHANNELS) if name not in table})
    given = {HEX: _read_hex(table, context, report)}
    for name in CHANNELS:
        text = table[name].text
        wrong = text.is_not_null() & ~is_one_of(text, _LEVELS)
        faults = _where(wrong, quoted(text) + " is not a whole number from 0 to 255.")
        given[name] = refuse(table, name, Parsed(table[name], faults), context, report)
    pairs = [map_distinct(given[name].text, lambda level: f"{int(level):02x}") for name in CHANNELS]
    stated = given[HEX].text
    filled = [pair.fill_null(stated.str.slice(2 * index, 2)) for index, pair in enumerate(pairs)]
    final = filled[0] + filled[1] + filled[2]

    refused = _any([column.is_kind(Kind.REFUSED) for column in given.values()])
    partial = final.is_null() & _any([pair.is_not_null() for pair in pairs]) & ~refused
    fault = repeated("A color needs all of red, green and blue, or its hex value.", table.height)
    refuse(table, HEX, Parsed(given[HEX], _where(partial, fault)), context, report)
    disagree = (final != stated).fill_null(False)
    message = quoted(stated) + " does not match the RGB values, which give " + quoted(final) + ". Correct one of them."
    refuse(table, HEX, Parsed(given[HEX], _where(disagree, message)), context, report)
    final = _where(~disagree, final)

    texts = {HEX: final}
    for index, name in enumerate(CHANNELS):
        texts[name] = final.str.slice(2 * index, 2).str.to_integer(base=16).cast(pl.String)
    cleared = _any([column.is_empty() for column in given.values()])
    kinds = (
        Column.absent(table.height)
        .put(cleared, None, Kind.RAW)
        .put(refused | partial | disagree, None, Kind.REFUSED)
        .put(final.is_not_null(), None, Kind.CANONICAL)
        .kind
    )
    return table.with_columns({name: replace(table[name], text=text, kind=kinds) for name, text in texts.items()})


def _read_hex(table: Table, context: Context, report: Report) -> Column:
    column = table[HEX]
    lower = column.text.str.to_lowercase()
    # Three digits are a short form only after a #: alone, they may have lost their zeros in a spreadsheet.
    digits = lower.str.replace("^#([0-9a-f])([0-9a-f])([0-9a-f])$", "${1}${1}${2}${2}${3}${3}")
    digits = digits.str.extract("^(?:#|0x)?([0-9a-f]{6})$")
    wrong = column.text.is_not_null() & digits.is_null()
    faults = _where(wrong, quoted(column.text) + " is not a hex color. Write six digits, such as 00a0ff.")
    return refuse(table, HEX, Parsed(replace(column, text=digits), faults), context, report)


def _where(mask: pl.Series, text: pl.Series) -> pl.Series:
    return text.zip_with(mask, repeated(None, len(mask)))


def _any(masks: list[pl.Series]) -> pl.Series:
    return pl.select(pl.any_horizontal(*map(pl.lit, masks))).to_series()
