"""The step Construct Entities, which turns rows into the values that will be stored."""

from collections import defaultdict
from dataclasses import replace

import polars as pl

from pipeline.context.context import Context
from pipeline.context.placement import Target, column_named, row_types, targets
from pipeline.core.codes import BAD_ID, MISSING_SOURCE, NO_ASSORTMENT, OPTION_VALUES_UNUSED, UNREADABLE_VALUE
from pipeline.core.issues import Report, StopLoad, quoted
from pipeline.core.names import did_you_mean, fold, quote
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, Table, any_of, is_one_of, map_distinct, only, repeated
from pipeline.core.trail import Account, Owner, Place, Reason, Trail
from pipeline.definitions.entity_types import NUMERIC_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.loader import AssortmentSplit
from pipeline.definitions.schema import (
    ASSORTMENT_ID,
    CHANNELS,
    DROPPED,
    FAMILY_ID,
    HEX,
    ID_COLUMNS,
    NAME,
    OPTION_ID,
    OPTION_NAME,
    TYPE_PATH,
)
from pipeline.steps.reasons.values import explain_reading
from pipeline.steps.refusals import read_approved, refuse
from pipeline.values.cells import Parsed
from pipeline.values.colors import hex_digits
from pipeline.values.constraints import with_broken_rules
from pipeline.values.texts import read_id, read_single

_FLAG = PropertyDefinition(slug="dropped", type=PropertyType.BOOLEAN)
_LEVELS = [str(level) for level in range(256)]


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
        parsed = _held_to_rules(parsed, target, columns[TYPE_PATH].text, context)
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


def _held_to_rules(parsed: Parsed, target: Target, types: pl.Series, context: Context) -> Parsed:
    """Each row is held to the rules that its own type has for the property."""
    if target.root != context.config.root:
        return with_broken_rules(parsed, target.prop)
    for path in context.vocabulary.types:
        own = context.vocabulary.labels(path).live(target.prop.slug)
        if own and own.rules and (of_type := types.eq_missing(path)).any():
            parsed = replace(parsed, faults=with_broken_rules(parsed, own).faults.zip_with(of_type, parsed.faults))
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
        why = context.why_absent(wanted, f"which is missing or removed.{did_you_mean(wanted, table.names())}")
        message = f"Each row's assortment is decided ({setting}) by the column {quote(wanted)}, {why}"
        raise StopLoad(MISSING_SOURCE, message, column=wanted)
    return name


def _split_values(split: AssortmentSplit, prop: PropertyDefinition | None, context: Context) -> dict[str, list[str]]:
    """The assortments for each value of the split, with an option's label turned into its key."""
    options = context.schema.options(prop) if prop else []
    keys = {fold(alias): option.key for option in options for alias in option.aliases}
    keys |= {fold(option.title): option.key for option in options}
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
    digits = hex_digits(column.text)
    wrong = column.text.is_not_null() & digits.is_null()
    faults = only(quoted(column.text) + " is not a hex color. Write six digits, such as 00a0ff.", wrong)
    return refuse(table, HEX, Parsed(replace(column, text=digits), faults), context, report)
