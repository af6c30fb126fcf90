"""Selectors: column names that pick from a list, such as `images[1].src` and `param[name=Color]`."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from pipeline.core.names import TESTED_VALUE

_BRACKET = re.compile(rf"\[\s*(?:(?P<position>[0-9]{{1,9}})\s*|(?P<field>[^\[\]=]+)=(?P<value>{TESTED_VALUE}))\]")
_NEXT_NAMES = re.compile(r"\.([^\[\]]+)")
_BEGUN = re.compile(r"[^\s\[\]]\[\s*(?:-?[0-9]+\s*(?:\]|$)|\*?\]|[^\[\]=]*=)")
_NEEDS_QUOTES = re.compile(r"""^["']|[\[\]]""")
_LONGEST = 2_000
HOW_TO_SELECT = "Write a position from 1, as in images[1].src, or a test, as in param[name=Color]."


class Pick(NamedTuple):
    """One pair of brackets: a position in the list at `path`, or a test of the entries' `field`."""

    path: str
    position: int = 0
    field: str = ""
    value: str = ""


@dataclass(frozen=True)
class Selector:
    """A selector as it was written, and taken apart. Paths are those of plain columns, without brackets."""

    name: str
    picks: tuple[Pick, ...]
    path: str  # the column that holds all the values, of which it takes some

    @property
    def entry(self) -> str:
        """The name up to its last bracket."""
        return self.name[: self.name.rindex("]") + 1]


@lru_cache(maxsize=16_384)
def parse_selector(name: str) -> Selector | None:
    """None for any other name, such as `Weight [g]` and `Season [2026]`."""
    at = name.find("[")
    path = name[:at].strip()
    if at < 1 or not path or "]" in path or len(name) > _LONGEST:
        return None
    picks = []
    while at < len(name):
        if bracket := _BRACKET.match(name, at):
            pick = _pick(path, bracket)
            if not pick or (pick.position and name[at - 1].isspace()):
                return None
            picks.append(pick)
            at = bracket.end()
        elif (names := _NEXT_NAMES.match(name, at)) and names[1].strip():
            path, at = f"{path}.{names[1].strip()}", names.end()
        else:
            return None
    return Selector(name, tuple(picks), path)


def _pick(path: str, bracket: re.Match[str]) -> Pick | None:
    if bracket["position"]:
        return Pick(path, int(bracket["position"])) if int(bracket["position"]) else None
    value = bracket["value"].strip()
    mark = value[:1]
    if mark in ('"', "'") and len(value) > 1 and value.endswith(mark):
        value = value[1:-1].replace(mark * 2, mark)
    field = bracket["field"].strip()
    # `!=`, `>=` and `==` would pass for tests that nothing meets.
    is_comparison = field.endswith(("!", "<", ">", "~", "^", "*", "$")) or mark == "="
    return Pick(path, 0, field, " ".join(value.split())) if field and not is_comparison else None


def is_faulty_selector(name: str) -> bool:
    """Whether it was meant as a selector and is none, like `images[0].src` and `param[name=Color`."""
    return parse_selector(name) is None and bool(_BEGUN.search(name))


def written_test(field: str, value: str) -> str:
    """The brackets that test for a value."""
    if _NEEDS_QUOTES.search(value) or value.startswith("="):
        value = '"' + value.replace('"', '""') + '"'
    return f"[{field}={value}]"


def outer_name(name: str) -> str:
    """The record's own field in which a column lies: `cost` for `cost.net`, and `param` for `param[1]`."""
    selector = parse_selector(name)
    return (selector.path if selector else name).partition(".")[0]


def parent_and_last(name: str) -> tuple[str, str]:
    """A name split at its last dot that is outside brackets. The parent is empty where there is none."""
    at = name.rfind(".", name.rfind("]") + 1)
    return (name[:at], name[at + 1 :]) if at > 0 else ("", name)


def with_first_entry(column: str, list_path: str) -> str:
    """The selector for the first of a column's values. `list_path` is the list in which they lie, if that is known."""
    if column.startswith(f"{list_path}."):
        return f"{list_path}[1]{column.removeprefix(list_path)}"
    return f"{column}[1]"
