"""The rules that edit a cell's text."""

from collections.abc import Callable

import polars as pl

from pipeline.core.sheet_errors import is_sheet_error
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, Mark, is_one_of, literal_cell, only
from pipeline.definitions.rules import TransformRule

TEXT_EDITS: dict[str, Callable[[pl.Expr, TransformRule], pl.Expr]] = {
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


def edit_text(column: Column, rule: TransformRule) -> Column:
    """Edit each filled cell, or each member of a list."""
    edit, text = TEXT_EDITS[rule.op], pl.lit(column.text)
    edited = edit(text, rule).str.strip_chars()
    if (is_list := column.is_kind(Kind.LIST)).any():
        members = text.str.split(MEMBER_SEPARATOR).list.eval(edit(pl.element(), rule).replace("", None))
        edited = pl.when(pl.lit(is_list)).then(members.list.join(MEMBER_SEPARATOR)).otherwise(edited)
    filled = column.text.is_not_null() & ~_errors_left_alone(column, rule)
    result = column.put(filled, pl.select(edited.replace("", None)).to_series())
    # An edited number or boolean is text again.
    differs = result.text.ne_missing(column.text)
    result = result.put(differs & column.is_kind(Kind.NUMBER), result.text, Kind.CANONICAL)
    result = result.put(differs & column.is_kind(Kind.BOOLEAN), result.text, Kind.RAW).tidied()
    return result.marked(filled, Mark.OWN_CASE) if rule.op in _CHOOSE_CASE else result


def _errors_left_alone(column: Column, rule: TransformRule) -> pl.Series:
    """The spreadsheet errors that the rule does not replace by name. Once edited, they would pass for values."""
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
