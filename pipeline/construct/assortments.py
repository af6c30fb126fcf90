"""Each row's assortments, and whether it asks to be dropped from them."""

from collections import defaultdict
from dataclasses import replace

import polars as pl

from pipeline.codes.loading import MISSING_SOURCE, NO_ASSORTMENT
from pipeline.config.loader import AssortmentSplit
from pipeline.config.schema import Property, PropertyType
from pipeline.construct.faults import refuse
from pipeline.context import Context
from pipeline.issues import Report, StopLoad, quoted
from pipeline.names import did_you_mean, fold, quote
from pipeline.schema import ASSORTMENT_ID
from pipeline.table import MEMBER_SEPARATOR, Column, Kind, Table, map_distinct

# Not a valid slug, so it cannot meet a property.
DROPPED = "(dropped)"
_FLAG = Property(slug="dropped", type=PropertyType.BOOLEAN)


def assortment_columns(table: Table, context: Context, report: Report) -> dict[str, Column]:
    split = context.config.assortment_split
    by_identifier = {known.identifier: [known.identifier] for known in context.schema.assortments}
    if split:
        name = _find(table, split.field_to_split_on, "fieldToSplitOn")
        found = _split(table[name].text, split, context.vocabulary.labels().live(name), context)
    else:
        name = _find(table, ASSORTMENT_ID, ASSORTMENT_ID)
        found = _match(table[name].text, by_identifier)
    if split and ASSORTMENT_ID in table:
        found = _match(table[ASSORTMENT_ID].text, by_identifier).fill_null(found)
    message = (quoted(table[name].shown()) + " names no assortment").fill_null("The row names no assortment")
    report.add_cells(NO_ASSORTMENT, table, name, found.is_null(), message + ", so only its item is loaded.")
    columns = {ASSORTMENT_ID: replace(Column.of(found, Kind.LIST, table[name].header), base=table[name].base)}

    drop_field = context.config.assortment_item_drop_field
    if drop_field and (name_of_flag := table.find(drop_field)):
        parsed = context.values.read(name_of_flag, table[name_of_flag], _FLAG, report)
        columns[DROPPED] = refuse(table, name_of_flag, parsed.column, parsed.faults, context, report)
    return columns


def _find(table: Table, wanted: str, setting: str) -> str:
    name = table.find(wanted)
    if name is None:
        message = f"The column {quote(wanted)}, which decides each row's assortment ({setting}), is missing or removed."
        raise StopLoad(MISSING_SOURCE, message + did_you_mean(wanted, table.names()), column=wanted)
    return name


def _split(text: pl.Series, split: AssortmentSplit, prop: Property | None, context: Context) -> pl.Series:
    options = context.schema.options(prop) if prop else []
    keys = {fold(option.title): option.key for option in options}
    exact_keys = {option.key for option in options}
    existing = {known.identifier for known in context.schema.assortments}
    by_value: dict[str, list[str]] = defaultdict(list)
    for entry in split.values:
        if entry.assortment_identifier not in existing:
            raise StopLoad(MISSING_SOURCE, f"The assortment {quote(entry.assortment_identifier)} does not exist.")
        value = entry.value if entry.value in exact_keys else keys.get(fold(entry.value), entry.value)
        by_value[value].append(entry.assortment_identifier)
    return _match(text, by_value)


def _match(text: pl.Series, assortments_by_value: dict[str, list[str]]) -> pl.Series:
    folded = {fold(value): found for value, found in assortments_by_value.items()}

    def assortments(cell: str) -> str | None:
        members = cell.split(MEMBER_SEPARATOR)
        found = (name for value in members for name in assortments_by_value.get(value) or folded.get(fold(value), []))
        return MEMBER_SEPARATOR.join(dict.fromkeys(found)) or None

    return map_distinct(text, assortments)
