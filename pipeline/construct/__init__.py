"""Entity construction: every value that will be stored, in its canonical form, and nothing else."""

from dataclasses import replace

import polars as pl

from pipeline.codes.loading import DAMAGED_NUMBER, OPTION_VALUES_UNUSED
from pipeline.config.schema import NUMERIC_TYPES, PropertyType
from pipeline.construct.assortments import assortment_columns
from pipeline.construct.colors import complete_colors
from pipeline.construct.faults import refuse
from pipeline.construct.targets import Target, targets
from pipeline.context import Context
from pipeline.issues import Report, quoted
from pipeline.options import read_approved
from pipeline.placement import row_types
from pipeline.schema import FAMILY_ID, ID_COLUMNS, NAME, OPTION_ID, OPTION_NAME, TYPE_PATH
from pipeline.table import Column, Kind, Table, repeated
from pipeline.values.reader import damaged_by_spreadsheet


def survey(table: Table, context: Context) -> None:
    for target in targets(table, context):
        context.values.survey(target.prop.slug, table[target.prop.slug], target.prop)


def construct(table: Table, context: Context, report: Report) -> Table:
    columns = _built_in_columns(table, context, report)
    stored = targets(table, context)
    for target in stored:
        name = target.prop.slug
        parsed = read_approved(table, name, target.prop, context, report)
        read = _rounded_by_type(parsed.column, table[name], target, columns[TYPE_PATH].text, context)
        columns[target.column] = refuse(table, name, read, parsed.faults, context, report)
        if target.prop.type == PropertyType.STRING:
            _warn_if_damaged(table, name, report)
    built = Table(table.rows, columns)
    if context.config.root == "color":
        built = complete_colors(built, context, report)
    if context.config.loads_assortments:
        built = built.with_columns(assortment_columns(table, built, context, report))
    if FAMILY_ID in built:
        _warn_of_option_values(built, stored, context, report)
    context.this_load.loaded = list(dict.fromkeys(filter(None, (column.header for column in built.columns.values()))))
    return built


def _built_in_columns(table: Table, context: Context, report: Report) -> dict[str, Column]:
    columns = {}
    for name in (*ID_COLUMNS, NAME, OPTION_NAME):
        if name in table and name in context.vocabulary.built_in:
            column = table[name]
            text = column.shown()
            if name in ID_COLUMNS:
                _warn_if_damaged(table, name, report)
                text = context.config.id_prefix + text if context.config.id_prefix else text
            columns[name] = replace(column, text=text).put(column.is_kind(Kind.LIST, Kind.BOOLEAN), text, Kind.RAW)
    types = row_types(table, context)
    columns[TYPE_PATH] = replace(table[TYPE_PATH], text=types) if TYPE_PATH in table else Column.of(types)
    return columns


def _rounded_by_type(read: Column, given: Column, target: Target, types: pl.Series, context: Context) -> Column:
    """Types that share a slug may each have their own precision for it."""
    if target.root == context.config.root and target.prop.type in NUMERIC_TYPES:
        for path in types.drop_nulls().unique():
            own = context.vocabulary.labels(path).live(target.prop.slug)
            if own and own.precision != target.prop.precision:
                read = read.overlay(types.eq_missing(path), context.values.read(own.slug, given, own, Report()).column)
    return read


def _warn_if_damaged(table: Table, name: str, report: Report) -> None:
    text = table[name].text
    damaged = damaged_by_spreadsheet(text)
    if damaged.any():
        message = quoted(text) + " is kept as it is, but looks like a long code that a spreadsheet has shortened. "
        message += DAMAGED_NUMBER.advice
        report.add_cells(DAMAGED_NUMBER, table, name, damaged, message)


def _warn_of_option_values(built: Table, stored: list[Target], context: Context, report: Report) -> None:
    option_ids = built[OPTION_ID].text if OPTION_ID in built else repeated(None, built.height)
    alone = built[FAMILY_ID].text.is_not_null() & option_ids.is_null()
    types = built[TYPE_PATH].text
    candidates = {OPTION_NAME: alone} if OPTION_NAME in built else {}
    for target in stored:
        if target.root == context.config.root:
            candidates[target.column] = alone & ~target.is_family_level(types, context)
    if not alone.any() or not candidates:
        return
    unused = pl.select(
        pl.concat_str(
            [pl.when(where & built[name].text.is_not_null()).then(pl.lit(name)) for name, where in candidates.items()],
            separator=", ",
            ignore_nulls=True,
        )
    ).to_series()
    holds_some = unused != ""
    message = "The row has no option id, so these values of an option are not stored: " + unused + "."
    report.add_rows(OPTION_VALUES_UNUSED, built.rows.filter(holds_some), message.filter(holds_some))
