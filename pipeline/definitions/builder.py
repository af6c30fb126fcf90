"""Writes conditions and results from a person's choices, and reads back exactly what it would write."""

import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from pipeline.core.table import Scalar, literal_cell
from pipeline.core.units import UNITS, find_unit
from pipeline.definitions.base import FieldError
from pipeline.expressions.placeholders import columns_named, is_expression


class Operator(NamedTuple):
    """One way to compare a cell: its words in the form, and its JavaScript."""

    label: str
    code: str  # COLUMN stands for the cell, and each other word in capitals for what it is compared with


_CASELESS = "String(COLUMN).toLowerCase()"
OPERATORS = {
    "equals": Operator("is", "isSame(COLUMN, TEXT)"),
    "differs": Operator("is not", "!isSame(COLUMN, TEXT)"),
    "one_of": Operator("is one of", "isOneOf(COLUMN, LIST)"),
    "none_of": Operator("is none of", "!isOneOf(COLUMN, LIST)"),
    "contains": Operator("contains", f"{_CASELESS}.includes(PART)"),
    "lacks": Operator("does not contain", f"!{_CASELESS}.includes(PART)"),
    "starts": Operator("starts with", f"{_CASELESS}.startsWith(PART)"),
    "ends": Operator("ends with", f"{_CASELESS}.endsWith(PART)"),
    "empty": Operator("is empty", 'COLUMN === ""'),
    "filled": Operator("is not empty", 'COLUMN !== ""'),
    "above": Operator("is more than", "asNumber(COLUMNUNIT) > NUMBER"),
    "at_least": Operator("is at least", "asNumber(COLUMNUNIT) >= NUMBER"),
    "below": Operator("is less than", "asNumber(COLUMNUNIT) < NUMBER"),
    "at_most": Operator("is at most", "asNumber(COLUMNUNIT) <= NUMBER"),
    "before": Operator("is a date before", "asDate(COLUMN) < DATE"),
    "after": Operator("is a date after", "asDate(COLUMN) > DATE"),
}
JOINS = {"all": " && ", "any": " || "}

_STRING = r'"(?:[^"\\]|\\.)*"'
_SLOTS = {
    "COLUMN": rf"(?P<column>\{{(?:{_STRING}|[^{{}}]+)\}})",
    "TEXT": rf"(?P<value>{_STRING})",
    "PART": rf"(?P<value>{_STRING}(?:\.toLowerCase\(\))?)",
    "LIST": rf"(?P<value>\[{_STRING}(?:, {_STRING})*\])",
    "DATE": rf"(?P<value>{_STRING})",
    "UNIT": r'(?:, "(?P<unit>[A-Za-z°²³]+)")?',
    "NUMBER": r"(?P<value>-?[0-9.]+)",
}
_SLOT = re.compile("|".join(_SLOTS))
_PATTERNS = {
    key: re.compile(_SLOT.sub(lambda slot: _SLOTS[slot[0]], re.escape(operator.code)))
    for key, operator in OPERATORS.items()
}
_PLAIN_NAME = re.compile(r'(?![0-9,]*\Z)[^{}"\\\r\n]+')
_NUMBER = re.compile(r"([-+]?)0*([0-9]+(?:\.[0-9]+)?) ?(\D*)")


class ColumnComparison(NamedTuple):
    """One line of a condition, such as: price, is more than, 100."""

    column: str
    operator: str
    value: str = ""  # for a list, one value on each line


def write_comparison(comparison: ColumnComparison) -> str:
    """One comparison as JavaScript. Raises `FieldError` for the part that is missing or unfit."""
    column = write_column(comparison.column)
    if comparison.operator not in OPERATORS:
        raise FieldError("Choose a comparison.", "operator")
    value = _typed(comparison.value)
    writers: dict[str, Callable[[str], str]] = {
        "COLUMN": lambda _: column,
        "TEXT": _text,
        "PART": lambda text: _text(text) + (".toLowerCase()" if text != text.lower() else ""),
        "LIST": _list,
        "DATE": _date,
        "NUMBER": lambda text: _quantity(text)[0],
        "UNIT": lambda text: _quantity(text)[1],
    }
    return _SLOT.sub(lambda slot: writers[slot[0]](value), OPERATORS[comparison.operator].code)


def write_condition(join: str, comparisons: Sequence[ColumnComparison]) -> str:
    return JOINS[join].join(map(write_comparison, comparisons))


def read_condition(source: str) -> tuple[str, list[ColumnComparison]] | None:
    """The join and the comparisons for which `write_condition` gives this JavaScript, letter for letter."""
    comparisons = []
    position = 0
    with suppress(ValueError):
        while position < len(source):
            comparison, end = _read_comparison(source, position)
            comparisons.append(comparison)
            position = end + len(JOINS["all"])
        for join in JOINS:
            if write_condition(join, comparisons) == source:
                return join, comparisons
    return None


def _read_comparison(source: str, position: int) -> tuple[ColumnComparison, int]:
    """The comparison that starts at the position, and where it ends. Raises ValueError."""
    for operator, pattern in _PATTERNS.items():
        if found := pattern.match(source, position):
            written = found.groupdict().get("value", "")
            value = "\n".join(map(_unquoted, re.findall(_STRING, written))) or written
            if unit := found.groupdict().get("unit"):
                value += f" {unit}"
            return ColumnComparison("".join(columns_named(found["column"])), operator, value), found.end()
    raise ValueError("This is no comparison of the builder's.")


def in_words(source: str) -> str | None:
    """A condition in the form's words, if the builder can read it."""
    join, comparisons = read_condition(source) or ("all", [])
    parts = (f"{column} {OPERATORS[key].label} {', '.join(value.splitlines())}" for column, key, value in comparisons)
    return (" and " if join == "all" else " or ").join(map(str.rstrip, parts)) or None


def write_column(name: str) -> str:
    """The placeholder by which JavaScript names a column."""
    name = _typed(name).strip()
    if not name:
        raise FieldError("Choose a column.", "column")
    return f"{{{name if _PLAIN_NAME.fullmatch(name) else _quoted(name)}}}"


def read_column(value: Scalar) -> str | None:
    """The column's name, if the value is nothing but its placeholder."""
    with suppress(ValueError):
        name = "".join(columns_named(str(value)))
        return name if write_column(name) == value else None
    return None


def write_text(text: str) -> Scalar:
    """The value that puts this very text in a cell. It is a number, true or false where that spells the same."""
    text = _typed(text).strip()
    if is_expression(text):
        return _string(text)
    if re.fullmatch(r"true|false|-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?", text):
        value: Scalar = json.loads(text)
        return value if literal_cell(value)[0] == text else text
    return text


def read_text(value: Scalar) -> str | None:
    """The text for which `write_text` gives this value, if there is one."""
    with suppress(ValueError):
        text = _unquoted(str(value)) if is_expression(value) else literal_cell(value)[0] or ""
        written = write_text(text)
        return text if written == value and type(written) is type(value) else None
    return None


def _typed(text: str) -> str:
    """Typed text, in the form in which a definition keeps it."""
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text.encode().decode().replace("\x00", "")))


def _quoted(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    # Saving would join an accent to the last letter of an escape before it.
    return quoted if unicodedata.is_normalized("NFC", quoted) else json.dumps(text)


def _string(text: str) -> str:
    """Text as a JavaScript string. A bare brace would name a column, even between quotes."""
    return _quoted(text).replace("{", r"\{")


def _unquoted(string: str) -> str:
    if not re.fullmatch(_STRING, string):
        raise ValueError("This is not one string.")
    return str(json.loads(re.sub(r"\\.", lambda escape: "{" if escape[0] == r"\{" else escape[0], string)))


def _text(text: str) -> str:
    if not text:
        raise FieldError('Fill this in, or choose "is empty".', "value")
    return _string(text)


def _list(lines: str) -> str:
    members = [member for line in lines.split("\n") if (member := line.strip())]
    return f"[{', '.join(map(_text, members or ['']))}]"


def _date(text: str) -> str:
    try:
        return _string(date.fromisoformat(text.strip()).isoformat())
    except ValueError:
        raise FieldError("Write a date with its year first: 2026-03-30.", "value") from None


def _quantity(text: str) -> tuple[str, str]:
    """The JavaScript of a number, and that of its unit as a further argument."""
    found = _NUMBER.fullmatch(text.strip())
    sign, digits, written_unit = found.groups() if found else ("", "", "")
    unit = UNITS.get(written_unit) or find_unit(written_unit)
    if not digits or (written_unit and not unit):
        raise FieldError("Write a number such as 1200.5, or a measurement such as 40 cm.", "value")
    return sign.strip("+") + digits, f', "{unit.symbol}"' if unit else ""
