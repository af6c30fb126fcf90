"""The normalization steps that go by a property's type, and the survey before them. Construct has the same parsers."""

from contextlib import suppress
from dataclasses import replace

import polars as pl

from pipeline.context.context import Context
from pipeline.context.mapping import WITH_NOTATION, properties, rule_target
from pipeline.core.codes import LEFT_AS_TYPED
from pipeline.core.issues import Report, StopLoad
from pipeline.core.table import Table, is_one_of
from pipeline.definitions.entity_types import LIST_TYPES, NUMERIC_TYPES, SELECT_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.rules import TransformRule
from pipeline.expressions.placeholders import sources_of
from pipeline.expressions.tokens import ReadAs
from pipeline.steps.normalize.rules import apply_rule, copied_as
from pipeline.steps.normalize.splitting import split_column
from pipeline.steps.normalize.value_mapping import keys_as_typed, mapped_cells
from pipeline.steps.operands.readings import OperandReader, read_by_notation, without_evidence
from pipeline.steps.reasons.values import explain_reading, explain_split
from pipeline.steps.refusals import read_approved
from pipeline.values.cells import Parsed, spelled_as

UNITS = "Unit Extraction"
MEASUREMENTS = "Measurement Normalization"
DATES = "Date Normalization"
BOOLEANS = "Boolean Normalization"


def extract_units(table: Table, context: Context, report: Report) -> Table:
    """Reads each number, and splits each measurement into its number and its unit.

    Plain numbers take their canonical form this early so that rules and expressions see one notation.
    """
    changed = {}
    for name, prop in properties(table, context, NUMERIC_TYPES).items():
        waiting = _left_for_mapping(table, name, context)
        parsed = context.values.extract_units(name, table[name].put(waiting, None), prop, report)
        _warn_of_unreadable(table, name, parsed, UNITS, context, report)
        changed[name] = parsed.column.overlay(waiting, table[name])
        explain_reading(table[name], changed[name], prop, context, report)
    return table.with_columns(changed)


def convert_measurements(table: Table, context: Context, report: Report) -> Table:
    """Converts each measurement to its property's unit."""
    changed = {}
    for name, prop in properties(table, context, {PropertyType.MEASUREMENT}).items():
        waiting = _left_for_mapping(table, name, context)
        parsed = context.values.read(name, table[name].put(waiting, None), prop, report)
        if parsed.faults.is_not_null().any():
            already_warned = context.values.extract_units(name, table[name], prop, Report()).faults.is_not_null()
            unwarned = replace(parsed, faults=parsed.faults.set(already_warned, None))
            _warn_of_unreadable(table, name, unwarned, MEASUREMENTS, context, report)
        changed[name] = parsed.column.overlay(waiting, table[name])
        explain_reading(table[name], changed[name], prop, context, report)
    return table.with_columns(changed)


def normalize_dates(table: Table, context: Context, report: Report) -> Table:
    """Reads dates, however they are written, as year, month and day."""
    return _read(table, PropertyType.DATE, DATES, context, report)


def normalize_booleans(table: Table, context: Context, report: Report) -> Table:
    """Turns words such as yes, ja and off into yes-or-no values."""
    return _read(table, PropertyType.BOOLEAN, BOOLEANS, context, report)


def split_lists(table: Table, context: Context, report: Report) -> Table:
    """Splits each cell that holds several values into a list."""
    changed = {}
    for name, prop in properties(table, context, LIST_TYPES).items():
        changed[name] = context.values.split(table[name], prop)
        explain_split(table[name], changed[name], prop, context, report)
    return table.with_columns(changed)


def keep_approved(table: Table, context: Context, report: Report) -> Table:
    """Keeps the values that are among a property's options, and warns of the rest."""
    changed = {}
    for name, prop in properties(table, context, SELECT_TYPES).items():
        changed[name] = read_approved(table, name, prop, context, report).column
        explain_reading(table[name], changed[name], prop, context, report)
    return table.with_columns(changed)


def _read(table: Table, property_type: PropertyType, step: str, context: Context, report: Report) -> Table:
    changed = {}
    for name, prop in properties(table, context, {property_type}).items():
        parsed = context.values.read(name, table[name], prop, report)
        _warn_of_unreadable(table, name, parsed, step, context, report)
        changed[name] = parsed.column
        explain_reading(table[name], changed[name], prop, context, report)
    return table.with_columns(changed)


def _left_for_mapping(table: Table, name: str, context: Context) -> pl.Series:
    """The cells that Value Mapping must see as they were typed."""
    keys = keys_as_typed(table, name, context)
    return spelled_as(table[name].text, keys) if keys else is_one_of(table[name].text, [])


def _warn_of_unreadable(table: Table, name: str, parsed: Parsed, step: str, context: Context, report: Report) -> None:
    """A value that Value Mapping is going to replace draws no warning."""
    unreadable = parsed.faults.is_not_null()
    if unreadable.any():
        unmapped = ~mapped_cells(table, name, context)
        messages = parsed.faults + f" {step} left it as typed."
        report.add_cells(LEFT_AS_TYPED, table, name, unreadable & unmapped, messages, parsed.cell_remedies())


def survey_notation(table: Table, context: Context) -> None:
    with suppress(StopLoad):  # Transform Rules reports it
        _survey_operands(table, context)
    _survey_parts(table, context)
    surveyed = _copied_by_rules(table, context) | properties(table, context, WITH_NOTATION)
    for name, prop in surveyed.items():
        context.values.survey(name, table[name], prop, keys_as_typed(table, name, context))


def _survey_parts(table: Table, context: Context) -> None:
    """Survey the parts that split rules take, so that `40,5 x 1,250` shows its decimal mark to all of them."""
    for rule in context.rules.transform_rules:
        if rule.op != "split":
            continue
        name, source = rule_target(rule.field, table, context), table.find(rule.from_column or "")
        if source and (prop := context.attributes.live(name)):
            context.values.survey(source, split_column(table[source], name, rule, context), prop)


def _copied_by_rules(table: Table, context: Context) -> dict[str, PropertyDefinition]:
    """The columns whose cells rules will copy among numbers or dates, perhaps by way of other copies."""
    copied: dict[str, PropertyDefinition] = {}
    for rule in reversed(context.rules.transform_rules):
        name = rule_target(rule.field, table, context)
        prop = copied_as(rule, name, context) or copied.get(name)
        if rule.op == "copy" and prop:
            copied[rule_target(rule.from_column or "", table, context)] = prop
    return {name: prop for name, prop in copied.items() if name in table}


def _survey_operands(table: Table, context: Context) -> None:
    """Survey what expressions and `math` read, as each rule will see it. Properties are surveyed anyway."""
    of_properties = properties(table, context, WITH_NOTATION).keys()
    not_applied: list[TransformRule] = []
    for rule in context.rules.transform_rules:
        wanted = _operands(rule, table, context)
        operands = {table.find(name) or rule_target(name, table, context) for name, _ in wanted} - of_properties
        changed = {rule_target(earlier.field, table, context) for earlier in not_applied if not earlier.operation}
        if operands & changed or (changed and operands - table.columns.keys()):
            unknowing = without_evidence(context)
            for earlier in not_applied:
                table = apply_rule(table, earlier, "", unknowing, Report())
            not_applied.clear()
        for name, prop in OperandReader(table, context).to_survey(wanted):
            if name not in of_properties:
                context.values.survey(name, table[name], prop, keys_as_typed(table, name, context))
        not_applied.append(rule)


def _operands(rule: TransformRule, table: Table, context: Context) -> list[tuple[str, ReadAs]]:
    """The columns that a rule reads under the file's notation, and as what."""
    conditions = [rule.when, *(one.conditional for one in rule.conditions)]
    values = [rule.value if rule.op == "set_value" else rule.default, *(one.value for one in rule.conditions)]
    numbers = filter(None, [rule.field, rule.operand_column]) if rule.operation else ()
    of_math = [(rule_target(name, table, context), ReadAs.NUMBER) for name in numbers]
    return [*of_math, *read_by_notation(sources_of(conditions, values))]
