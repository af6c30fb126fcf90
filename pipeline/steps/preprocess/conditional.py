"""The step Evaluate Conditional Columns."""

from dataclasses import replace

from pipeline.context.context import Context
from pipeline.core.issues import Report
from pipeline.core.table import Column, Table
from pipeline.definitions.rules import ConditionalColumn
from pipeline.steps.operands.amounts import Amounts
from pipeline.steps.operands.readings import input_column, task_for
from pipeline.steps.reasons.rules import CONDITIONAL_COLUMNS, explain_conditional_column, falling_back_to


def evaluate_conditional_columns(table: Table, context: Context, report: Report) -> Table:
    """Works out each conditional column from the first of its conditions that holds."""
    for index, definition in enumerate(context.config.conditional_columns):
        name = target_of(table, context, definition.to_property)
        table = apply_definition(table, definition, context, report)
        if report.trail:
            explain_conditional_column(report.trail.accounts[name], index, definition)
            report.trail.end_rule(table, CONDITIONAL_COLUMNS)
    return table


def apply_definition(table: Table, definition: ConditionalColumn, context: Context, report: Report) -> Table:
    name = target_of(table, context, definition.to_property)
    column = _evaluate(table, context, report, definition, name)
    if name in table:
        column = replace(column, header=column.header or table[name].header, aliases=table[name].aliases)
    return table.with_columns({name: column})


def target_of(table: Table, context: Context, name: str) -> str:
    """The column that a rule writes. It may call one by its property's label, whatever the file calls it."""
    labels = context.vocabulary.labels()
    if name in labels.titles:
        return name
    slugs = labels.slugs_for(name)
    if len(slugs) == 1 and slugs[0] in table:
        return slugs[0]
    return table.find(name) or name


def _evaluate(table: Table, context: Context, report: Report, definition: ConditionalColumn, name: str) -> Column:
    conditions = [(condition.conditional, condition.value) for condition in definition.conditions]
    task = task_for(table, name, context, report)
    if conditions or definition.from_property is None:
        return context.evaluator.choose(task, table.columns.get(name), conditions, definition.default)
    source = input_column(table, definition.from_property, name)
    copy = replace(Amounts(table, context, name).with_currency_again(source, table[source]), aliases=())
    if definition.default is None:
        return copy
    if report.trail and copy.text[0] is None:
        report.trail.accounts[name].reasons = [falling_back_to(definition.default)]
    # Beside a column to copy, a default fills the cells that have nothing to copy.
    return context.evaluator.fill(task, copy, ~copy.is_filled(), definition.default)
