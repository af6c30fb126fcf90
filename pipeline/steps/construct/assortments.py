"""Each row's assortments, and whether it asks to be dropped from them."""

from collections import defaultdict
from dataclasses import replace

import polars as pl

from pipeline.context.context import Context
from pipeline.context.placement import column_named
from pipeline.core.codes import MISSING_SOURCE, NO_ASSORTMENT
from pipeline.core.issues import Report, StopLoad, quoted
from pipeline.core.names import did_you_mean, fold, quote
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, Table, map_distinct
from pipeline.core.trail import Owner, Place
from pipeline.definitions.entity_types import PropertyDefinition, PropertyType
from pipeline.definitions.loader import AssortmentSplit
from pipeline.definitions.schema import ASSORTMENT_ID, DROPPED
from pipeline.steps.refusals import refuse

_FLAG = PropertyDefinition(slug="dropped", type=PropertyType.BOOLEAN)


def assortment_columns(table: Table, built: Table, context: Context, report: Report) -> dict[str, Column]:
    """The columns of assortments and of the drop flag. `built` holds the row's properties in canonical form."""
    split = context.config.assortment_split
    by_identifier = {known.identifier: [known.identifier] for known in context.schema.assortments}
    if split:
        name = _find(table, split.field_to_split_on, "fieldToSplitOn", context)
        by_value = _split_values(split, context.vocabulary.labels().live(name), context)
        found = _match(table[name].text, by_value)
        if name in built:
            found = found.fill_null(_match(built[name].text, by_value))
    else:
        name = _find(table, ASSORTMENT_ID, ASSORTMENT_ID, context)
        found = _match(table[name].text, by_identifier)
    if split and ASSORTMENT_ID in table:
        found = _match(table[ASSORTMENT_ID].text, by_identifier).fill_null(found)
    message = (quoted(table[name].shown()) + " names no assortment").fill_null("The row names no assortment")
    report.add_cells(NO_ASSORTMENT, table, name, found.is_null(), message + ", so only its item is loaded.")
    if context.config.loads_projects and not context.config.workspace_identifier:
        _require_projects(found, context)
    columns = {ASSORTMENT_ID: replace(Column.of(found, Kind.LIST, table[name].header), base=table[name].base)}

    drop_field = context.config.assortment_item_drop_field
    if drop_field and (name_of_flag := column_named(drop_field, table, context)):
        parsed = context.values.read(name_of_flag, table[name_of_flag], _FLAG, report)
        columns[DROPPED] = refuse(table, name_of_flag, parsed, context, report)
    if report.trail:
        place = Place(Owner.LOADER, ("assortment_split", "field_to_split_on")) if split else None
        report.trail.say(ASSORTMENT_ID, "Read as the assortments that the row goes into.", place)
        place = Place(Owner.LOADER, ("assortment_item_drop_field",))
        report.trail.say(DROPPED, "It says whether the item leaves its assortments.", place)
    return columns


def _require_projects(found: pl.Series, context: Context) -> None:
    named = set(found.drop_nulls().unique().str.split(MEMBER_SEPARATOR).explode())
    for assortment in context.schema.assortments:
        if assortment.identifier in named and not assortment.project:
            message = f"The assortment {quote(assortment.identifier)} has no project for the project items."
            raise StopLoad(MISSING_SOURCE, f"{message} Give it one, or name one in the loader (workspaceIdentifier).")


def _find(table: Table, wanted: str, setting: str, context: Context) -> str:
    name = column_named(wanted, table, context)
    if name is None:
        message = f"The column {quote(wanted)}, which decides each row's assortment ({setting}), is missing or removed."
        raise StopLoad(MISSING_SOURCE, message + did_you_mean(wanted, table.names()), column=wanted)
    return name


def _split_values(split: AssortmentSplit, prop: PropertyDefinition | None, context: Context) -> dict[str, list[str]]:
    """The assortments for each value of the split, with an option's label turned into its key."""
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
    return by_value


def _match(text: pl.Series, assortments_by_value: dict[str, list[str]]) -> pl.Series:
    """Each cell's assortments as a list, or null where it names none."""
    folded = {fold(value): found for value, found in assortments_by_value.items()}

    def assortments(cell: str) -> str | None:
        members = cell.split(MEMBER_SEPARATOR)
        found = (name for value in members for name in assortments_by_value.get(value) or folded.get(fold(value), []))
        return MEMBER_SEPARATOR.join(dict.fromkeys(found)) or None

    return map_distinct(text, assortments)
