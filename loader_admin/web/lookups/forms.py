"""The form of a lookup: a grid of rows, and a box for rows that are pasted from a spreadsheet."""

import csv
import io
from collections.abc import Container
from typing import Any

from loader_admin.web.editors.forms import DefinitionForm, YamlForm
from pipeline.core.names import caseless, quote
from pipeline.core.table import Scalar, literal_cell
from pipeline.definitions.base import Invalid, Problem
from pipeline.definitions.lookup import LookupDefinition, typed_value

# More are shown in the box, since a form holds only so many fields.
MOST_IN_GRID = 500
_MOST_PROBLEMS = 10


class LookupForm(DefinitionForm[LookupDefinition]):
    """A pasted row replaces the grid's row of that key."""

    model = LookupDefinition

    def shown(self, data: dict[str, Any]) -> dict[str, Any]:
        rows = data.get("rows", {})
        if len(rows) <= MOST_IN_GRID:
            return data
        self.root.at("pasted").text = "".join(f"{_quoted(key)}\t{_quoted(value)}\n" for key, value in rows.items())
        return data | {"rows": {}}

    def meant(self, data: dict[str, Any]) -> dict[str, Any]:
        problems: list[Problem] = []
        stored = self.stored.get("rows", {})

        def read(value: Scalar, before: Scalar, place: str) -> Scalar:
            """What was not touched stays exactly as it is."""
            if before is not None and literal_cell(value)[0] == literal_cell(before)[0]:
                return before
            try:
                return typed_value(value) if isinstance(value, str) and value else value
            except ValueError as error:
                problems.append(Problem((), f"{place}: {error}"))
                return value

        pasted = _pasted_rows(self.root.at("pasted").text, stored, problems)
        replaced = set(map(caseless, pasted))
        typed = {key: value for key, value in data.get("rows", {}).items() if caseless(key) not in replaced} | pasted
        rows = {key: read(value, stored.get(key), quote(key)) for key, value in typed.items()}
        default = read(data.get("default"), self.stored.get("default"), "The default")
        if problems:
            raise Invalid(*problems[:_MOST_PROBLEMS])
        return data | {"rows": rows, "default": default}


class LookupYamlForm(YamlForm[LookupDefinition]):
    """A lookup as YAML."""

    model = LookupDefinition


def _quoted(value: Scalar) -> str:
    text = literal_cell(value)[0] or ""
    return '"{}"'.format(text.replace('"', '""')) if set(text) & set('"\t\r\n') else text


def _pasted_rows(text: str, stored: Container[str], problems: list[Problem]) -> dict[str, str]:
    """A first row that has a word where all others have numbers is a header, unless it is stored already."""
    delimiter = next((mark for mark in "\t;" if mark in text), ",")
    try:
        lines = [
            [cell.strip() for cell in cells]
            for cells in csv.reader(io.StringIO(text, newline=None), delimiter=delimiter)
        ]
    except csv.Error:
        problems.append(Problem((), "The pasted rows cannot be read. Copy two columns: the keys and their values."))
        return {}
    numbered = [(number, cells) for number, cells in enumerate(lines, 1) if any(cells)]
    has_digits = [any(map(str.isdigit, "".join(cells[1:]))) for _, cells in numbered]
    has_header = len(numbered) > 1 and not has_digits[0] and all(has_digits[1:]) and numbered[0][1][0] not in stored
    rows: dict[str, tuple[str, str]] = {}
    for number, cells in numbered[has_header:]:
        if len(cells) < 2 or not cells[0] or not cells[1] or any(cells[2:]):
            problems.append(Problem((), f"Pasted line {number} needs just two cells: a key and its value."))
        elif rows.setdefault(caseless(cells[0]), (cells[0], cells[1]))[1] != cells[1]:
            problems.append(Problem((), f"Pasted line {number} gives {quote(cells[0])} a second value."))
    return dict(rows.values())
