"""The step Transform Rules."""

from dataclasses import replace

import polars as pl

from pipeline.context.context import Context
from pipeline.context.mapping import WITH_NOTATION, rule_target
from pipeline.core.codes import RULE_FAILED, RULE_NOT_APPLIED
from pipeline.core.issues import Report
from pipeline.core.names import quote
from pipeline.core.table import Column, Kind, Mark, Table
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.definitions.rules import TransformRule
from pipeline.steps.normalize.arithmetic import calculate
from pipeline.steps.normalize.literals import caught_up, settled
from pipeline.steps.normalize.splitting import split_column
from pipeline.steps.normalize.text_edits import TEXT_EDITS, concatenate, edit_text, require_quick
from pipeline.steps.operands.amounts import Amounts
from pipeline.steps.operands.lookups import looked_up, lookup_named
from pipeline.steps.operands.readings import input_column, task_for
from pipeline.steps.reasons.rules import TRANSFORM_RULES, explain_rule


def apply_rules(table: Table, context: Context, report: Report) -> Table:
    """Runs the adapter's rules, one after another."""
    for index, rule in enumerate(context.rules.transform_rules):
        before = table
        table = apply_rule(before, rule, f"Rule {index + 1} ({rule.op})", context, report)
        if report.trail:
            if table is not before:
                explain_rule(report.trail.accounts[rule_target(rule.field, before, context)], index, rule)
            report.trail.end_rule(table, TRANSFORM_RULES)
    return table


def apply_rule(table: Table, rule: TransformRule, title: str, context: Context, report: Report) -> Table:
    """`title` is what messages call the rule."""
    name = rule_target(rule.field, table, context)
    if name not in table and (rule.op in TEXT_EDITS or rule.operation):
        why = "the adapter ignores the" if context.ignores(rule.field) else "the file has no"
        report.add(RULE_NOT_APPLIED, f"{title} does nothing: {why} column {quote(rule.field)}.", name=name)
        return table
    if rule.when is None:
        return table.with_columns({name: _evaluate(table, name, rule, title, context, report)})
    # Only the chosen rows are evaluated, so that `when` can keep a rule away from rows on which it would fail.
    chosen = context.evaluator.test(task_for(table, name, context, report), rule.when)
    answers = _evaluate(table.filter(chosen), name, rule, title, context, report)
    column = table.columns.get(name) or Column.absent(table.height, answers.header)
    if chosen.any():
        place_among_chosen = chosen.cum_sum().clip(lower_bound=1) - 1
        column = column.overlay(chosen, answers.pick(lambda series: series.gather(place_among_chosen)))
    return table.with_columns({name: column})


def copied_as(rule: TransformRule, name: str, context: Context) -> PropertyDefinition | None:
    """The property as which a copy must read its cells: those that join another column's lose their own notation."""
    prop = context.attributes.live(name)
    return prop if rule.when and prop and prop.type in WITH_NOTATION else None


def _evaluate(table: Table, name: str, rule: TransformRule, title: str, context: Context, report: Report) -> Column:
    """The column `name` as the rule makes it for every row."""
    column = table.columns.get(name) or Column.absent(table.height)
    if rule.operation:
        return calculate(table, name, rule, title, context, report)
    if rule.table:
        keys = input_column(table, rule.from_column or "", name, context)
        every_row = pl.repeat(True, table.height, eager=True)
        found = looked_up(table, keys, lookup_named(rule.table, context), every_row, context, report)
        return column.overlay(every_row, found.marked(every_row, Mark.OWN_CASE))
    if rule.op == "copy_link":
        source = input_column(table, rule.from_column or "", name, context)
        return replace(table[source].addresses(), aliases=column.aliases, links=None)
    if rule.op in ("copy", "split"):
        return replace(_copy(table, name, rule, context, report), aliases=column.aliases)
    if rule.op in ("set_value", "conditional"):
        conditions = [(one.conditional, settled(one.value, name, context)) for one in rule.conditions]
        default = settled(rule.value if rule.op == "set_value" else rule.default, name, context)
        return context.evaluator.choose(task_for(table, name, context, report), column, conditions, default)
    if rule.op == "regex_replace":
        require_quick(rule.find, column.text, title, name, context.limits)
    if rule.op == "concatenate":
        column = concatenate(table, name, rule, title, context, report)
    else:
        column = edit_text(column, rule)
    too_long = (column.text.str.len_bytes() > context.limits.cell_bytes).fill_null(False)
    message = f"{title} makes the cell longer than the limit of {context.limits.cell_bytes:,} bytes."
    report.add_rows(RULE_FAILED, table.rows.filter(too_long), message, column=column.header or name, name=name)
    return column.put(too_long, None, Kind.REFUSED)


def _copy(table: Table, name: str, rule: TransformRule, context: Context, report: Report) -> Column:
    source = input_column(table, rule.from_column or "", name, context)
    copy = Amounts(table, context, name).with_currency_again(source, table[source])
    if rule.op == "split":
        copy = split_column(copy, name, rule, context)
    prop = copied_as(rule, name, context)
    return caught_up(context.values, source, copy, prop, report) if prop else copy
