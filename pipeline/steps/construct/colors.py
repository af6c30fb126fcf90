"""A color's hex and RGB forms, each of which gives the other."""

from dataclasses import replace

import polars as pl

from pipeline.context.context import Context
from pipeline.core.issues import Report, quoted
from pipeline.core.table import Column, Kind, Table, any_of, is_one_of, map_distinct, only, repeated
from pipeline.core.trail import Account, Reason, Trail
from pipeline.definitions.schema import CHANNELS, HEX
from pipeline.steps.refusals import refuse
from pipeline.values.cells import Parsed

_LEVELS = [str(level) for level in range(256)]


def complete_colors(table: Table, context: Context, report: Report) -> Table:
    """The table with both forms in every row that gives one of them whole."""
    stated_names = [name for name in (HEX, *CHANNELS) if name in table]
    if not stated_names:
        return table
    table = table.with_columns({name: Column.absent(table.height) for name in (HEX, *CHANNELS) if name not in table})
    given = {HEX: _read_hex(table, context, report)}
    given |= {name: _read_channel(table, name, context, report) for name in CHANNELS}
    stated = given[HEX].text
    pairs = [map_distinct(given[name].text, lambda level: f"{int(level):02x}") for name in CHANNELS]
    red, green, blue = (pair.fill_null(stated.str.slice(2 * index, 2)) for index, pair in enumerate(pairs))
    final = red + green + blue

    refused = any_of(column.is_kind(Kind.REFUSED) for column in given.values())
    partial = final.is_null() & any_of(pair.is_not_null() for pair in pairs) & ~refused
    fault = repeated("A color needs all of red, green and blue, or its hex value.", table.height)
    refuse(table, HEX, Parsed(given[HEX], only(fault, partial)), context, report)
    disagree = (final != stated).fill_null(False)
    message = quoted(stated) + " does not match the RGB values, which give " + quoted(final) + ". Correct one of them."
    refuse(table, HEX, Parsed(given[HEX], only(message, disagree)), context, report)
    final = only(final, ~disagree)

    texts = {HEX: final}
    for index, name in enumerate(CHANNELS):
        texts[name] = final.str.slice(2 * index, 2).str.to_integer(base=16).cast(pl.String)
    cleared = any_of(column.is_empty() for column in given.values())
    kinds = (
        Column.absent(table.height)
        .put(cleared, None, Kind.RAW)
        .put(refused | partial | disagree, None, Kind.REFUSED)
        .put(final.is_not_null(), None, Kind.CANONICAL)
        .kind
    )
    if report.trail:
        _explain(report.trail, stated_names)
    return table.with_columns({name: replace(table[name], text=text, kind=kinds) for name, text in texts.items()})


def _explain(trail: Trail, stated_names: list[str]) -> None:
    reason = Reason("A color's hex value and its red, green and blue are worked out from each other.")
    for name in (HEX, *CHANNELS):
        other_form = CHANNELS if name == HEX else [HEX]
        trail.accounts[name] = Account([reason], [other for other in other_form if other in stated_names])


def _read_channel(table: Table, name: str, context: Context, report: Report) -> Column:
    text = table[name].text
    wrong = text.is_not_null() & ~is_one_of(text, _LEVELS)
    faults = only(quoted(text) + " is not a whole number from 0 to 255.", wrong)
    return refuse(table, name, Parsed(table[name], faults), context, report)


def _read_hex(table: Table, context: Context, report: Report) -> Column:
    column = table[HEX]
    lower = column.text.str.to_lowercase()
    # Three digits are a short form only after a #: alone, they may have lost their zeros in a spreadsheet.
    digits = lower.str.replace("^#([0-9a-f])([0-9a-f])([0-9a-f])$", "${1}${1}${2}${2}${3}${3}")
    digits = digits.str.extract("^(?:#|0x)?([0-9a-f]{6})$")
    wrong = column.text.is_not_null() & digits.is_null()
    faults = only(quoted(column.text) + " is not a hex color. Write six digits, such as 00a0ff.", wrong)
    return refuse(table, HEX, Parsed(replace(column, text=digits), faults), context, report)
