"""Step 9: an adapter's transform rules, in order."""

from collections.abc import Callable
from dataclasses import replace
from operator import methodcaller

import polars as pl

from pipeline.context.attributes import WITH_NOTATION, properties
from pipeline.context.context import Context
from pipeline.context.mapping import rule_target
from pipeline.core.codes.normalizing import RULE_FAILED, RULE_NOT_APPLIED
from pipeline.core.issues import Report
from pipeline.core.names import quote
from pipeline.core.sheet_errors import is_sheet_error
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, Mark, Table, is_one_of, literal_cell, only
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.definitions.rules import TransformRule
from pipeline.expressions.placeholders import sources_of
from pipeline.expressions.tokens import Reading
from pipeline.steps.normalize.arithmetic import calculate
from pipeline.steps.normalize.concatenation import concatenate
from pipeline.steps.normalize.literals import caught_up, settled
from pipeline.steps.normalize.pattern_time import require_quick
from pipeline.steps.normalize.value_mapping import keys_as_typed
from pipeline.steps.operands.amounts import Amounts
from pipeline.steps.operands.readings import Readings, read_by_notation, task_for, without_evidence
from pipeline.steps.preprocess.conditional import input_column

_TEXT_EDITS: dict[str, Callable[[pl.Expr, TransformRule], pl.Expr]] = {
    "prepend": lambda text, rule: pl.lit(literal_cell(rule.value)[0] or "") + text,
    "append": lambda text, rule: text + pl.lit(literal_cell(rule.value)[0] or ""),
    "find_replace": lambda text, rule: text.str.replace_many([rule.find], [rule.replace]),
    "regex_replace": lambda text, rule: text.str.replace_all(rule.find, rule.replacement),
    "uppercase": lambda text, _: text.str.to_uppercase(),
    "lowercase": lambda text, _: text.str.to_lowercase(),
    "slugify": lambda text, _: text.str.to_lowercase().str.replace_all(r"[^\pL\pM\pN]+", "-").str.strip_chars("-"),
    "truncate": lambda text, rule: text.str.slice(0, rule.length),
}
_CHOOSE_CASE = ("uppercase", "lowercase", "slugify")


def read_by_rules(table: Table, context: Context) -> dict[str, PropertyDefinition]:
    """The columns whose cells rules will copy among numbers or dates, perhaps by way of other copies."""
    read: dict[str, PropertyDefinition] = {}
    for rule in reversed(context.rules.transform_rules):
        name = rule_target(rule.field, table, context)
        if rule.op == "copy" and (prop := _copied_as(rule, name, context) or read.get(name)):
            read[rule_target(rule.from_column or "", table, context)] = prop
    return {name: prop for name, prop in read.items() if name in table}


def survey_operands(table: Table, context: Context) -> None:
    """What expressions and `math` read, as each rule will see it. Steps 4 to 6 have read their own properties."""
    rules = context.rules.transform_rules
    read_already = properties(table, context, WITH_NOTATION)
    done = 0
    for place, rule in enumerate(rules):
        wanted = _operands(rule, table, context)
        changed = {rule_target(one.field, table, context) for one in rules[done:place] if one.op != "math"}
        operands = {table.find(name) or rule_target(name, table, context) for name, _ in wanted} - read_already.keys()
        if operands & changed or (changed and operands - table.columns.keys()):
            unknowing = without_evidence(context)
            for earlier in rules[done:place]:
                table = apply_rule(table, earlier, "", unknowing, Report())
            done = place
        for name, prop in Readings(table, context).to_survey(wanted):
            if name not in read_already:
                context.values.survey(name, table[name], prop, keys_as_typed(table, name, context))


def _operands(rule: TransformRule, table: Table, context: Context) -> list[tuple[str, Reading]]:
    conditions = [rule.when, *(one.conditional for one in rule.conditions)]
    values = [rule.value if rule.op == "set_value" else rule.default, *(one.value for one in rule.conditions)]
    numbers = filter(None, [rule.field, rule.from_column]) if rule.op == "math" else ()
    of_math = [(rule_target(name, table, context), Reading.NUMBER) for name in numbers]
    return [*of_math, *read_by_notation(sources_of(conditions, values))]


def apply_rules(table: Table, context: Context, report: Report) -> Table:
    for number, rule in enumerate(context.rules.transform_rules, start=1):
        table = apply_rule(table, rule, f"Rule {number} ({rule.op})", context, report)
    return table


def apply_rule(table: Table, rule: TransformRule, title: str, context: Context, report: Report) -> Table:
    name = rule_target(rule.field, table, context)
    if name not in table and (rule.op in _TEXT_EDITS or rule.op == "math"):
        report.add(RULE_NOT_APPLIED, f"{title} does nothing: the file has no column {quote(rule.field)}.", name=name)
        return table
    if rule.when is None:
        return table.with_columns({name: _evaluate(table, name, rule, title, context, report)})
    # Only the chosen rows are evaluated, so that `when` can keep a rule away from rows on which it would fail.
    chosen = context.evaluator.test(task_for(table, name, context, report), rule.when)
    answers = _evaluate(table.filter(chosen), name, rule, title, context, report)
    column = table.columns.get(name) or Column.absent(table.height, answers.header)
    if chosen.any():
        column = column.overlay(chosen, answers.pick(methodcaller("gather", chosen.cum_sum().clip(lower_bound=1) - 1)))
    return table.with_columns({name: column})


def _evaluate(table: Table, name: str, rule: TransformRule, title: str, context: Context, report: Report) -> Column:
    column = table.columns.get(name) or Column.absent(table.height)
    if rule.op == "math":
        return calculate(table, name, rule, title, context, report)
    if rule.op == "copy":
        source = input_column(table, rule.from_column or "", name)
        prop = _copied_as(rule, name, context)
        copy = Amounts(table, context, name).with_currency_again(source, table[source])
        copy = caught_up(context.values, source, copy, prop, report) if prop else copy
        return replace(copy, aliases=column.aliases)
    if rule.op in ("set_value", "conditional"):
        conditions = [(one.conditional, settled(one.value, name, context)) for one in rule.conditions]
        default = settled(rule.value if rule.op == "set_value" else rule.default, name, context)
        return context.evaluator.choose(task_for(table, name, context, report), column, conditions, default)
    if rule.op == "concatenate":
        column = concatenate(table, name, rule, title, context, report)
    else:
        if rule.op == "regex_replace":
            require_quick(rule.find, column.text, title, name, context.limits)
        column = _edit_text(column, rule)
    too_long = (column.text.str.len_bytes() > context.limits.cell_bytes).fill_null(False)
    message = f"{title} makes the cell longer than the limit of {context.limits.cell_bytes:,} bytes."
    report.add_rows(RULE_FAILED, table.rows.filter(too_long), message, column=column.header or name, name=name)
    return column.put(too_long, None, Kind.REFUSED)


def _copied_as(rule: TransformRule, name: str, context: Context) -> PropertyDefinition | None:
    """Cells that join those of another column are read first, while their own notation and unit are known."""
    prop = context.attributes.live(name)
    return prop if rule.when and prop and prop.type in WITH_NOTATION else None


def _edit_text(column: Column, rule: TransformRule) -> Column:
    edit, text = _TEXT_EDITS[rule.op], pl.lit(column.text)
    edited = edit(text, rule).str.strip_chars()
    if (is_list := column.is_kind(Kind.LIST)).any():
        members = text.str.split(MEMBER_SEPARATOR).list.eval(edit(pl.element(), rule).replace("", None))
        edited = pl.when(pl.lit(is_list)).then(members.list.join(MEMBER_SEPARATOR)).otherwise(edited)
    filled = column.text.is_not_null() & ~_errors_left_alone(column, rule)
    result = column.put(filled, pl.select(edited.replace("", None)).to_series())
    differs = result.text.ne_missing(column.text)
    result = result.put(differs & column.is_kind(Kind.NUMBER), result.text, Kind.CANONICAL)
    result = result.put(differs & column.is_kind(Kind.BOOLEAN), result.text, Kind.RAW).tidied()
    return result.marked(filled, Mark.OWN_CASE) if rule.op in _CHOOSE_CASE else result


def _errors_left_alone(column: Column, rule: TransformRule) -> pl.Series:
    """A spreadsheet's error would pass for a value once edited, so only a rule that names it may replace it."""
    errors = is_sheet_error(column.text)
    if not errors.any() or rule.op not in ("find_replace", "regex_replace"):
        return errors
    text = only(column.text, errors)
    if rule.op == "find_replace":
        return errors & text.ne_missing(rule.find)
    pattern = rule.find.replace("\\", "").upper()
    named = [error for error in text.drop_nulls().unique() if "#" in pattern or error.strip("#!?").upper() in pattern]
    is_replaced = text.str.extract(rule.find, 0).eq_missing(text) & ("${" not in rule.replacement)
    return errors & ~(is_one_of(text, named) & is_replaced)
