"""The step Case Normalization."""

import re
from collections.abc import Collection

import polars as pl

from pipeline.context.context import Context
from pipeline.context.mapping import placing_columns, properties
from pipeline.core.issues import Report
from pipeline.core.sheet_errors import is_sheet_error
from pipeline.core.table import Kind, Mark, Table, only, spread
from pipeline.core.trail import Owner, Place
from pipeline.definitions.entity_types import PropertyType
from pipeline.definitions.schema import NAME, OPTION_NAME

_WORD = re.compile(r"(?<!\S)([^\w\s]*)(\w\S*)")
_KEEPS_ITS_FORM = re.compile(r"\d|://|^www\.|\w@\w", re.IGNORECASE)


def normalize_case(table: Table, context: Context, report: Report) -> Table:
    """Gives each word of a name or a short text a capital first letter."""
    if context.rules.text_case == "keep":
        return table
    texts = [name for name, prop in properties(table, context, {PropertyType.STRING}).items() if not prop.keep_case]
    present = {NAME, OPTION_NAME, *texts} & table.columns.keys()
    changed = {}
    for name in present - placing_columns(table, context, in_expressions=True):
        column = table[name]
        where = column.is_kind(Kind.RAW, Kind.CANONICAL) & ~column.has_mark(Mark.OWN_CASE)
        where &= ~is_sheet_error(column.text)
        text = only(column.text, where)
        distinct = text.drop_nulls().unique()
        changed[name] = column.put(where, spread(text, distinct, title_case(distinct, set(context.rules.keep_words))))
    if report.trail:
        place = Place(Owner.ADAPTER, ("text_case",))
        report.trail.say_of_all(changed, "The adapter gives each word a capital first letter.", place)
    return table.with_columns(changed)


def title_case(text: pl.Series, keep_words: Collection[str]) -> pl.Series:
    """A text in capitals has all its words capitalised, and any other only those in small letters."""
    letters = text.str.replace_all("ß", "", literal=True)  # it stays small among capitals
    is_capitals = letters == letters.str.to_uppercase()
    for shouted in is_capitals.unique():
        where = is_capitals == shouted
        text = text.clone().scatter(where.arg_true(), _capitalised(text.filter(where), keep_words, shouted))
    return text


def _capitalised(text: pl.Series, keep_words: Collection[str], shouted: bool) -> pl.Series:
    def capitalise(found: re.Match[str]) -> str:
        opening, word = found.groups()
        keeps_form = _KEEPS_ITS_FORM.search(word) or word in keep_words or word.rstrip(".,;:!?)]\"'") in keep_words
        is_due = shouted or word.islower()
        return opening + word.capitalize() if is_due and not keeps_form else found[0]

    # Values are many and their words are few, once those with digits are set aside.
    pieces = text.str.split(" ")
    distinct = pieces.explode().unique()
    distinct = distinct.filter(~distinct.str.contains(r"^\S*\d\S*$"))
    answers = pl.Series([_WORD.sub(capitalise, piece) for piece in distinct], dtype=pl.String)
    return pieces.list.eval(pl.element().replace(distinct, answers)).list.join(" ")
