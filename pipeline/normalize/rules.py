"""Step 9: an adapter's transform rules, in order."""

from collections.abc import Callable
from dataclasses import replace
from operator import methodcaller

import polars as pl

from pipeline.codes.normalizing import RULE_FAILED, RULE_NOT_APPLIED
from pipeline.config.rules import TransformRule
from pipeline.config.schema import Property
from pipeline.context import Context
from pipeline.issues import Report
from pipeline.names import quote
from pipeline.normalize.arithmetic import as_number, calculate
from pipeline.normalize.attributes import WITH_NOTATION
from pipeline.normalize.columns import rule_target
from pipeline.normalize.literals import caught_up, settled
from pipeline.normalize.pattern_time import require_quick
from pipeline.preprocess.conditional import input_column
from pipeline.table import MEMBER_SEPARATOR, Column, Kind, Mark, Table, literal_cell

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


def read_by_rules(table: Table, context: Context) -> dict[str, Property]:
    """The columns that rules will read as numbers or dates, perhaps by way of copies."""
    read: dict[str, Property] = {}
    for rule in reversed(context.rules.transform_rules):
        name = rule_target(rule.field, table, context)
        source = rule.from_column and rule_target(rule.from_column, table, context)
        if rule.op == "math":
            read |= {column: as_number(column, context) for column in (name, source) if column}
        elif source and (prop := _copied_as(rule, name, context) or read.get(name)):
            read[source] = prop
    return {name: prop for name, prop in read.items() if name in table}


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
    chosen = context.evaluator.test(table, rule.when, report, name)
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
        copy = caught_up(context.values, source, table[source], prop, report) if prop else table[source]
        return replace(copy, aliases=column.aliases)
    if rule.op in ("set_value", "conditional"):
        conditions = [(one.conditional, settled(one.value, name, context)) for one in rule.conditions]
        default = settled(rule.value if rule.op == "set_value" else rule.default, name, context)
        return context.evaluator.choose(table, column, conditions, default, report, name)
    if rule.op == "concatenate":
        column = _concatenate([table[input_column(table, part, name)] for part in rule.fields], rule.separator, column)
    else:
        if rule.op == "regex_replace":
            require_quick(rule.find, column.text, title, name, context.limits)
        column = _edit_text(column, rule)
    too_long = (column.text.str.len_bytes() > context.limits.cell_bytes).fill_null(False)
    message = f"{title} makes the cell longer than the limit of {context.limits.cell_bytes:,} bytes."
    report.add_rows(RULE_FAILED, table.rows.filter(too_long), message, column=column.header or name, name=name)
    return column.put(too_long, None, Kind.REFUSED)


def _copied_as(rule: TransformRule, name: str, context: Context) -> Property | None:
    """Cells that join those of another column are read first, while their own notation and unit are known."""
    prop = context.attributes.live(name)
    return prop if rule.when and prop and prop.type in WITH_NOTATION else None


def _concatenate(parts: list[Column], separator: str, column: Column) -> Column:
    def any_part(test: Callable[[Column], pl.Series]) -> pl.Series:
        return pl.select(pl.any_horizontal(pl.lit(test(part)) for part in parts)).to_series()

    text = pl.select(pl.concat_str([pl.lit(part.shown()) for part in parts], separator=separator, ignore_nulls=True))
    # A number that has been read once must not be read again in the file's notation.
    was_read = any_part(methodcaller("is_kind", Kind.CANONICAL, Kind.TYPED, Kind.NUMBER))
    joined = Column.of(text.to_series().replace("", None))
    stated = any_part(lambda part: ~part.is_kind(Kind.ABSENT, Kind.REFUSED))
    return column.overlay(stated, joined.put(was_read, joined.text, Kind.CANONICAL))


def _edit_text(column: Column, rule: TransformRule) -> Column:
    edit, text = _TEXT_EDITS[rule.op], pl.lit(column.text)
    edited = edit(text, rule).str.strip_chars()
    if (is_list := column.is_kind(Kind.LIST)).any():
        members = text.str.split(MEMBER_SEPARATOR).list.eval(edit(pl.element(), rule).replace("", None))
        edited = pl.when(pl.lit(is_list)).then(members.list.join(MEMBER_SEPARATOR)).otherwise(edited)
    filled = column.text.is_not_null()
    result = column.put(filled, pl.select(edited.replace("", None)).to_series())
    differs = result.text.ne_missing(column.text)
    result = result.put(differs & column.is_kind(Kind.NUMBER), result.text, Kind.CANONICAL)
    result = result.put(differs & column.is_kind(Kind.BOOLEAN), result.text, Kind.RAW).tidied()
    return result.marked(filled, Mark.OWN_CASE) if rule.op in _CHOOSE_CASE else result
