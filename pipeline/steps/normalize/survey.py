"""Gathers what the whole file shows about its numbers and dates, before any step reads them."""

from contextlib import suppress

from pipeline.context.context import Context
from pipeline.context.mapping import WITH_NOTATION, properties, rule_target
from pipeline.core.issues import Report, StopLoad
from pipeline.core.table import Table
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.definitions.rules import TransformRule
from pipeline.expressions.placeholders import sources_of
from pipeline.expressions.tokens import ReadAs
from pipeline.steps.normalize.rules import apply_rule, copied_as
from pipeline.steps.normalize.value_mapping import keys_as_typed
from pipeline.steps.operands.readings import OperandReader, read_by_notation, without_evidence


def survey_notation(table: Table, context: Context) -> None:
    with suppress(StopLoad):  # Transform Rules reports it
        _survey_operands(table, context)
    surveyed = _copied_by_rules(table, context) | properties(table, context, WITH_NOTATION)
    for name, prop in surveyed.items():
        context.values.survey(name, table[name], prop, keys_as_typed(table, name, context))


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
        changed = {rule_target(earlier.field, table, context) for earlier in not_applied if earlier.op != "math"}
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
    numbers = filter(None, [rule.field, rule.from_column]) if rule.op == "math" else ()
    of_math = [(rule_target(name, table, context), ReadAs.NUMBER) for name in numbers]
    return [*of_math, *read_by_notation(sources_of(conditions, values))]
