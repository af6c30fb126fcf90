"""Reads a row's ids, names, type and properties in their canonical form."""

from dataclasses import replace

import polars as pl

from pipeline.context.context import Context
from pipeline.context.placement import Target, row_types, targets
from pipeline.core.codes import BAD_ID, OPTION_VALUES_UNUSED, UNREADABLE_VALUE
from pipeline.core.issues import Report, StopLoad
from pipeline.core.names import quote
from pipeline.core.table import Column, Kind, Table, repeated
from pipeline.core.trail import Owner, Place, Reason
from pipeline.definitions.entity_types import NUMERIC_TYPES, PropertyDefinition
from pipeline.definitions.schema import FAMILY_ID, ID_COLUMNS, NAME, OPTION_ID, OPTION_NAME, TYPE_PATH
from pipeline.steps.construct.assortments import assortment_columns
from pipeline.steps.construct.colors import complete_colors
from pipeline.steps.reasons.values import explain_reading
from pipeline.steps.refusals import read_approved, refuse
from pipeline.values.cells import Parsed
from pipeline.values.texts import read_id, read_single


def survey_stored_columns(table: Table, context: Context) -> None:
    for target in targets(table, context):
        context.values.survey(target.prop.slug, table[target.prop.slug], target.prop)


def construct(table: Table, context: Context, report: Report) -> Table:
    """Reads each value as its property's type, and keeps only what will be stored."""
    columns = _built_in_columns(table, context, report)
    stored = targets(table, context)
    for target in stored:
        name = target.prop.slug
        parsed = read_approved(table, name, target.prop, context, report)
        parsed = _read_by_type(parsed, table[name], target, columns[TYPE_PATH].text, context)
        columns[target.column] = refuse(table, name, parsed, context, report)
        explain_reading(table[name], columns[target.column], target.prop, context, report)
    built = Table(table.rows, columns)
    if context.config.root == "color":
        built = complete_colors(built, context, report)
    if context.config.loads_assortments:
        built = built.with_columns(assortment_columns(table, built, context, report))
    if FAMILY_ID in built:
        _warn_of_option_values(built, stored, context, report)
    if report.trail:
        place = Place(Owner.LOADER, ("federated_mappings",))
        for name in table.columns:
            report.trail.dropped[name] = Reason(f"No property takes the column {quote(name)}.", place)
    headers = (column.header for column in built.columns.values() if column.header)
    context.this_load.loaded = list(dict.fromkeys(headers))
    return built


def _built_in_columns(table: Table, context: Context, report: Report) -> dict[str, Column]:
    columns = {}
    for name in (*ID_COLUMNS, NAME, OPTION_NAME):
        if name in table and name in context.vocabulary.built_in:
            read = _id if name in ID_COLUMNS else _name
            columns[name] = read(table, name, context, report)
    types = row_types(table, context)
    columns[TYPE_PATH] = replace(table[TYPE_PATH], text=types) if TYPE_PATH in table else Column.of(types)
    names_type = TYPE_PATH in table and table[TYPE_PATH].is_filled().all()
    if report.trail and context.adapter and not names_type:
        text = "The row names no type, so it has the adapter's."
        report.trail.say(TYPE_PATH, text, Place(Owner.ADAPTER, ("type_path",)))
    return columns


def _id(table: Table, name: str, context: Context, report: Report) -> Column:
    """An id with the loader's prefix. An unreadable one is its row's error under any `onRowError`."""
    parsed = context.values.refusing_sheet_errors(table[name], read_id)
    unreadable = parsed.faults.is_not_null()
    report.add_cells(BAD_ID, table, name, unreadable, parsed.faults)
    column = _as_text(parsed.column).put(unreadable, None, Kind.REFUSED)
    if (was_emptied := column.is_empty() & table[name].is_filled()).any():
        report.add_cells(BAD_ID, table, name, was_emptied, f"The id ({name}) is empty. Fill it in, or remove the row.")
    prefix = context.config.id_prefix
    if report.trail and prefix:
        report.trail.say(name, f"The loader puts {quote(prefix)} before every id.", Place(Owner.LOADER, ("id_prefix",)))
    return replace(column, text=prefix + column.text) if prefix else column


def _name(table: Table, name: str, context: Context, report: Report) -> Column:
    parsed = context.values.refusing_sheet_errors(table[name], read_single)
    return refuse(table, name, replace(parsed, column=_as_text(parsed.column)), context, report)


def _as_text(column: Column) -> Column:
    return column.put(column.is_kind(Kind.BOOLEAN), column.text, Kind.RAW)


def _read_by_type(parsed: Parsed, given: Column, target: Target, types: pl.Series, context: Context) -> Parsed:
    """Read the cells again for each type that has its own precision or currency for the slug."""
    if target.root != context.config.root or target.prop.type not in NUMERIC_TYPES:
        return parsed
    for path in types.drop_nulls().unique():
        own = context.vocabulary.labels(path).live(target.prop.slug)
        if not own:
            continue
        _require_adapters_currency(own, path, context)
        if (own.precision, own.currency) != (target.prop.precision, target.prop.currency):
            read = context.values.read(own.slug, given, own, Report())
            of_type = types.eq_missing(path)
            column = parsed.column.overlay(of_type, read.column)
            faults = read.faults.zip_with(of_type, parsed.faults)
            parsed = Parsed(column, faults, remedies={**parsed.remedies, **read.remedies})
    return parsed


def _require_adapters_currency(prop: PropertyDefinition, path: str, context: Context) -> None:
    """The adapter has read the amounts already, in the currency of its own type."""
    normalized = context.attributes.live(prop.slug) if context.adapter else None
    if normalized and normalized.currency != prop.currency:
        raise StopLoad(
            UNREADABLE_VALUE,
            f"{prop.title} has another currency in {path} than in {context.rules.type_path}, the adapter's type. "
            "Give it the same currency in both, or give the adapter the rows' own type.",
        )


def _warn_of_option_values(built: Table, stored: list[Target], context: Context, report: Report) -> None:
    """Warn of the rows that name a family but no option, and have values that only an option can hold."""
    option_ids = built[OPTION_ID].text if OPTION_ID in built else repeated(None, built.height)
    alone = built[FAMILY_ID].text.is_not_null() & option_ids.is_null()
    types = built[TYPE_PATH].text
    candidates = {OPTION_NAME: alone} if OPTION_NAME in built else {}
    for target in stored:
        if target.root == context.config.root:
            candidates[target.column] = alone & ~target.is_family_level(types, context)
    if not alone.any() or not candidates:
        return
    names = [pl.when(where & built[name].text.is_not_null()).then(pl.lit(name)) for name, where in candidates.items()]
    unused = pl.select(pl.concat_str(names, separator=", ", ignore_nulls=True)).to_series()
    holds_some = unused != ""
    message = "The row has no option id, so these values of an option are not stored: " + unused + "."
    report.add_rows(
        OPTION_VALUES_UNUSED, built.rows.filter(holds_some), message.filter(holds_some), value=unused.filter(holds_some)
    )
