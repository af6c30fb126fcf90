"""The steps that tidy any text: Whitespace Cleanup, HTML Stripping and Case Normalization."""

import html
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from html.entities import html5

import polars as pl

from pipeline.context.context import Context
from pipeline.context.mapping import placing_columns, properties
from pipeline.core.issues import Report
from pipeline.core.names import SPACES
from pipeline.core.sheet_errors import is_sheet_error
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, Mark, Table, only, spread
from pipeline.core.trail import Owner, Place
from pipeline.definitions.entity_types import PropertyType
from pipeline.definitions.schema import NAME, OPTION_NAME

_SPACE = r"[\t\p{Zs}]"
_UNTIDY = rf"{_SPACE}{{2}}|[{_SPACE}--[ ]]|^\s|\s$"

_BLOCKS = (
    "address|article|aside|blockquote|body|br|caption|center|dd|details|div|dl|dt|fieldset|figcaption|figure|footer|"
    "form|h[1-6]|head|header|hr|html|li|main|nav|ol|option|p|pre|section|summary|table|tbody|td|tfoot|th|thead|title|"
    "tr|ul"
)
_INLINE = (
    "a|abbr|b|big|button|code|col|del|em|embed|font|i|iframe|img|input|ins|label|link|mark|meta|nobr|small|source|"
    "span|strike|strong|sub|sup|svg|u|video|wbr"
)
_NAME = "[a-z][a-z0-9:-]*"
# Within one branch a quote has one meaning. If it had two, every tag of a crafted cell could be scanned to its end.
_REST = r"""(?:(?:"[^"]*"|'[^']*'|[^<>"'])*|[^<>]*)>"""
_CODE = "|".join(rf"<{tag}(?:\s[^<>]*)?>.*?(?:</{tag}\s*>|$)" for tag in ("script", "style"))
_HIDDEN = rf"(?is)<!--.*?(?:-->|$)|<!\[CDATA\[(.*?)(?:\]\]>|$)|<(?:!\[?|\?)[a-z][^<>]*>|{_CODE}"
_CLOSING = rf"(?i)</{_NAME}\s*>"
# Where nothing shows a cell to be HTML, `a<b and c>d` and `Mug <tall>` are text.
_SURE_ENDING = rf"(?:\s*/?>|\s+(?i-u:{_NAME})\s*={_REST})"
_ANY_ENDING = rf"(?:/?>|\s{_REST})"
# Stands for a block tag. It has brackets, so that a `<` in one paragraph and a `>` in the next do not make a tag.
_BREAK = "<\x01>"
_ENTITY = r"&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,7}|[a-zA-Z][a-zA-Z0-9]{1,31});"
_WORD = re.compile(r"(?<!\S)([^\w\s]*)(\w\S*)")
_KEEPS_ITS_FORM = re.compile(r"\d|://|^www\.|\w@\w", re.IGNORECASE)


def clean_whitespace(table: Table, context: Context, report: Report) -> Table:
    """Trims each value and turns runs of spaces and tabs into one space."""
    tidied = _rewritten(table, _UNTIDY, _tidy)
    if report.trail:
        report.trail.say_of_all(tidied, "Runs of spaces and tabs become one space.")
    return table.with_columns(tidied)


def strip_html(table: Table, context: Context, report: Report) -> Table:
    """Takes out HTML tags and keeps their text, unless the adapter keeps HTML."""
    if context.rules.keep_html:
        return table
    stripped = _rewritten(table, f"<[a-zA-Z/!?]|{_ENTITY}", _plain_text)
    if report.trail:
        text = "HTML is turned into plain text, since the adapter does not keep it."
        report.trail.say_of_all(stripped, text, Place(Owner.ADAPTER, ("keep_html",)))
    return table.with_columns(stripped)


def _rewritten(table: Table, pattern: str, change: Callable[[pl.Series], pl.Series]) -> dict[str, Column]:
    """The columns in which any cell matches, with those cells changed."""
    changed = {}
    for name, where in table.matching(pattern).items():
        column = table[name]
        text = change(column.text.filter(where)).replace("", None)
        rewritten = column.put(where, column.text.clone().scatter(where.arg_true(), text))
        changed[name] = replace(rewritten.tidied(), links=column.links)
    return changed


def _tidy(text: pl.Series) -> pl.Series:
    text = text.str.replace_all(rf"{_SPACE}{{2,}}|[{_SPACE}--[ ]]", " ").str.strip_chars(SPACES)
    if _any_contains(text, MEMBER_SEPARATOR):  # a list's members are trimmed like cells, and the empty ones go
        text = text.str.replace_all(r"\s*\x00[\s\x00]*", MEMBER_SEPARATOR).str.strip_chars(MEMBER_SEPARATOR)
    return text


def _plain_text(text: pl.Series) -> pl.Series:
    is_html = text.str.contains(_CLOSING)
    if _any_contains(text, "(?i)<(?:[!?]|script|style)"):
        text = text.str.replace_all(_HIDDEN, "$1")
    if is_html.any():
        text = _without_tags(text, _NAME, _ANY_ENDING).zip_with(is_html, text)
    if not is_html.all():
        text = text.zip_with(is_html, _without_tags(text, _INLINE, _SURE_ENDING))
    found = text.str.extract_all(_ENTITY).explode().drop_nulls().unique()
    # Only whole names: `html.unescape` alone would read the start of `&copyright;`.
    if entities := [entity for entity in found if entity[1] == "#" or entity[1:] in html5]:
        text = text.str.replace_many(entities, [html.unescape(entity) for entity in entities])
    return _tidy(text.str.normalize("NFC") if _any_contains(text, r"[^\x00-\u02ff]") else text)


def _without_tags(text: pl.Series, inline: str, ending: str) -> pl.Series:
    blocks = text.str.replace_all(rf"(?i-u:</?(?:{_BLOCKS})){ending}", _BREAK)
    return blocks.str.replace_all(rf"(?i-u:</?(?:{inline})){ending}", "").str.replace_all(rf"\s*(?:{_BREAK}\s*)+", " ")


def _any_contains(text: pl.Series, pattern: str) -> bool:
    """Whether any cell matches. A search costs far less than a replacement that finds nothing."""
    return bool(text.str.contains(pattern).any())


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
        titled = spread(text, distinct, title_case(distinct, set(context.rules.keep_words)))
        changed[name] = replace(column.put(where, titled), links=column.links)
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
