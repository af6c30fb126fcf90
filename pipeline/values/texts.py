"""Reads ids, web addresses, lists and other text, which is stored as it was typed."""

import re
import unicodedata
from collections.abc import Callable

import polars as pl
from pydantic import ConfigDict, TypeAdapter, ValidationError

from pipeline.core.issues import quoted
from pipeline.core.names import SPACES
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, map_distinct, only, spread
from pipeline.values.cells import SEVERAL_VALUES, Parsed

_URL = r"^(?i:https?)://[^\s/?#\x00]+(?:[/?#][^\r\n\x00]*)?$"
# Long codes that a spreadsheet has turned into numbers like 4.00638E+12, also as members of a list.
_SHORTENED = r"(?:^|\x00)[0-9](?:(?:[.,][0-9]+)?[eE]\+|[.,][0-9]+[eE])[0-9]{2,3}(?:\x00|$)"
# The same after a rule has joined or edited them. No stated figure has this many digits before its exponent.
_LONG_MANTISSA = r"[0-9][.,][0-9]{4,}[eE]\+?[0-9]{2}|[0-9]{5}[eE]\+[0-9]{2}|[0-9]-[0-9]{5}e-1[0-9](?:-|\x00|$)"
# With fewer, a string may state a figure such as 1.5E+10 CFU or >1E+12, so all the rest must look like a code.
_IN_CODE = (
    r"(?:^|\x00)(?:[\w|/.:#-]*[0-9][.,][0-9]+|(?:[\w|/.:#-]*[_|/:#-])?[0-9]+)"
    r"[eE]\+[0-9]{2}(?:[_|-][\w|/.:#-]*)?(?:\x00|$)"
)
# An id states no figures. CAT5E+10M is a code.
_IN_ID = r"[0-9][.,][0-9]+[eE]\+[0-9]{2}|(?:^|[\W_])[0-9]+[eE]\+[0-9]{2}(?:[\W_]|$)"
# All of these hold it, and it is quick to look for.
_EXPONENT = r"[0-9][eE][-+]?[0-9]{2}"
_DATE_CELL = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}"
_AS_TEXT = "Format the column as text in the spreadsheet, enter the codes again and save it anew."
# A cell is split on the first of these that it holds, so that a member may hold a later one.
_SEPARATORS = (r"\|", ";", r"[\r\n]", ",")
# The comma of `…/w_100,h_100/a.jpg` is part of the address. One before a space or another address is not.
_AFTER_ADDRESS = r"\s*,[\s,]*(https?://|$)|\s*,+\s[\s,]*"
# A member can hold any of them in a cell that is a JSON array of strings, which starts so.
JSON_LIST = r'^\[\s*"'
_STRINGS = TypeAdapter(list[str], config=ConfigDict(defer_build=True))
_BLANK = f"[{SPACES}]"
# A step of a path such as `Bags > Handbags`. In `light, >5 kg` and `size > 40` there is none.
_PATH = re.compile(r"[^\s,]\s?[>›»]\s?[^\s\d=]")
_STEP = re.compile("[>›»]")
# WooCommerce writes a comma within a name as `\,`.
_COMMA = re.compile(r"(?<!\\),")
_AND = re.compile(r" (?:&|\+|and|und|et|en|og|och|ja|ve|és|și|ir|un|in|[aeiyиі]|та|και) ")


def read_single(column: Column) -> Parsed:
    """Reads text that is one value, so that a list of several is a fault."""
    is_list = column.is_kind(Kind.LIST)
    if not is_list.any():
        return Parsed.faultless(column)
    several = column.text.str.contains(MEMBER_SEPARATOR, literal=True).fill_null(False)
    unlisted = column.put(is_list & ~several, column.text, Kind.RAW)
    return _refusing(Parsed.faultless(unlisted), several, SEVERAL_VALUES)


def read_url(column: Column) -> Parsed:
    # A list has a fault of its own.
    wrong = ~column.text.str.contains(f"{_URL}|\\x00").fill_null(True)
    problem = "is not a web address. Give one address that starts with http:// or https://."
    return _refusing(read_single(column), wrong, problem)


def read_id(column: Column) -> Parsed:
    """Reads ids, and refuses those that a spreadsheet has turned into a date or a rounded number."""
    is_date = column.is_kind(Kind.TYPED)
    if is_date.any():
        is_date &= column.text.str.contains(_DATE_CELL).fill_null(False)
    problem = f"is a date, which a spreadsheet may have made of a code such as 3-10. {_AS_TEXT}"
    return _refusing(without_shortened_codes(read_single(column), _IN_ID), is_date, problem)


def without_shortened_codes(parsed: Parsed, as_part: str = _IN_CODE) -> Parsed:
    """Adds a fault for each long code that a spreadsheet has rounded, as in `4.00638E+12`."""
    text = parsed.column.text
    if not text.str.contains(_EXPONENT).any():
        return parsed
    shortened = text.str.contains(f"{_SHORTENED}|{_LONG_MANTISSA}|{as_part}").fill_null(False)
    return _refusing(parsed, shortened, f"holds a long code whose last digits a spreadsheet has dropped. {_AS_TEXT}")


def _refusing(parsed: Parsed, wrong: pl.Series, problem: str) -> Parsed:
    if not wrong.any():
        return parsed
    faults = quoted(only(parsed.column.shown(), wrong)) + f" {problem}"
    return Parsed(parsed.column, faults.fill_null(parsed.faults))


def split_cells(column: Column, is_one_member: Callable[[str], bool] | None = None) -> Column:
    """Every filled cell as a LIST of trimmed members. One with nothing but separators is empty."""
    pending = column.text.is_not_null() & ~column.is_kind(Kind.LIST)
    if not pending.any():
        return column
    text = only(column.text, pending)
    distinct = text.drop_nulls().unique()
    members = _members(distinct)
    may_hold_path = distinct.str.contains(_PATH.pattern) & ~distinct.str.contains(rf"[|;\r\n]|{JSON_LIST}")
    if may_hold_path.any():
        paths = map_distinct(only(distinct, may_hold_path), lambda cell: _paths(cell, is_one_member))
        members = paths.fill_null(members)
    if is_one_member:
        members = distinct.zip_with(pl.Series(map(is_one_member, distinct.to_list()), dtype=pl.Boolean), members)
    lists = column.put(pending, spread(text, distinct, members), Kind.LIST)
    return lists.put(lists.text.eq_missing(""), None, Kind.RAW)


def _members(text: pl.Series) -> pl.Series:
    members = text
    for separator in reversed(_SEPARATORS):
        holds = text.str.contains(separator)
        if holds.any():
            parts = text.str.replace_all(rf"{_BLANK}*{separator}(?:{_BLANK}|{separator})*", MEMBER_SEPARATOR)
            members = parts.zip_with(holds, members)
    are_addresses = text.str.contains(r"^https?://[^|;\r\n]*,[^|;\r\n]*$")
    if are_addresses.any():
        members = text.str.replace_all(_AFTER_ADDRESS, MEMBER_SEPARATOR + "${1}").zip_with(are_addresses, members)
    members = members.str.strip_chars(MEMBER_SEPARATOR)
    may_be_json = text.str.contains(JSON_LIST)
    if not may_be_json.any():
        return members
    return map_distinct(only(text, may_be_json), _json_members).fill_null(members)


def _paths(text: str, is_option: Callable[[str], bool] | None) -> str:
    """The members of a cell with paths, whose names may hold commas."""
    pieces = [piece.replace("\\,", ",") for piece in _COMMA.split(text) if piece.strip(SPACES)]
    members = pieces[:1]
    for place, piece in enumerate(pieces[1:], start=1):
        are_options = is_option and is_option(members[-1].strip(SPACES)) and is_option(piece.strip(SPACES))
        if are_options or _starts_member(pieces[place : place + 3], members[-1]):
            members.append(piece)
        else:
            members[-1] += f",{piece}"
    return MEMBER_SEPARATOR.join(member.strip(SPACES) for member in members)


def _starts_member(pieces: list[str], previous: str) -> bool:
    """Whether the first of the pieces between commas is a member of its own, and not the rest of a name."""
    name, *steps = (step.strip(SPACES) for step in _STEP.split(pieces[0]))
    root, *earlier_steps = (step.strip(SPACES) for step in _STEP.split(previous))
    # `Clothing > Tshirts, Clothing > Hoodies`, also where the root is `Food, Wine & Beer`.
    if name == root.partition(",")[0]:
        return True
    # `Handbags, Wallets & Cases` and `Nuts, bolts`
    if _AND.search(name) or (name[:1].islower() and not root[:1].islower()):
        return not steps and not earlier_steps
    return bool(steps) or not earlier_steps


def _json_members(text: str) -> str | None:
    """The members of a JSON array of strings. None for any other text."""
    try:
        members = _STRINGS.validate_json(text)
    except ValidationError:
        return None
    trimmed = (member.replace(MEMBER_SEPARATOR, "").strip(SPACES) for member in members)
    return unicodedata.normalize("NFC", MEMBER_SEPARATOR.join(filter(None, trimmed)))
