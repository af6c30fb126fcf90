"""Which of a JSON or XML file's other records are rows too, and which are categories, brands and the like."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from pipeline.core.codes import NESTED_RECORDS, SEVERAL_LISTS
from pipeline.core.issues import Report, StopLoad
from pipeline.core.names import fold, listing, quote
from pipeline.formats.header import id_names

Keys = tuple[str, ...]

# A record of any kind may have these, so they do not show it to be a product.
_COMMON_FIELD = re.compile(
    "_?id|uu?id|guid|key|code|number|no|nr|slug|handle|name|title|label|description|url|link|image|picture|"
    "active|enabled|status|type|position|currency|language|date|version"
)
_COMMON_RECORD = re.compile("(?:item|row|record|element|node|object|value|result|list)s?|entry|entries|data")
_WITHDRAWN = re.compile("delet|remov|discontinu|archiv|inactive|obsolete")
_MOSTLY = 0.75


@dataclass(frozen=True)
class Group:
    """The records at one place in the file."""

    path: Keys
    fields: frozenset[str]  # folded
    is_list: bool


def row_places(rows: Group, groups: Iterable[Group], known: Collection[str]) -> list[Keys]:
    """Where `rows` and its like are. Outer groups must come first. Raises `StopLoad` where one is in doubt."""
    ids, names = _outer_names(id_names(known)), _outer_names(known)
    found: dict[Keys, bool] = {}
    for group in groups:
        path = group.path
        if path == rows.path:
            found[path] = True
        elif path == rows.path[: len(path)] or any(path[:end] in found for end in range(len(path))):
            continue  # a wrapper around the rows, or a part of one such as its variants
        elif (is_alike := _is_alike(group, rows, ids & rows.fields, names)) is not None:
            found[path] = is_alike
    if not all(found.values()):
        message = f"The records in {_places(list(found))} may all be products, but do not seem to be of one kind."
        raise StopLoad(SEVERAL_LISTS, f"{message} {SEVERAL_LISTS.advice}")
    return list(found)


def _is_alike(group: Group, rows: Group, ids: set[str], known: set[str]) -> bool | None:
    """None for records of another kind, and False for a doubt. Without `ids` there is no load yet to put in doubt."""
    shared = group.fields & rows.fields
    is_same = group.fields == rows.fields
    # A list that shares only the id refers to products, and holds none.
    if not shared or (ids and not ids & shared) or (len(shared) == 1 and not is_same):
        return None
    telling = {name for name in (shared & known if ids else shared) if not _COMMON_FIELD.fullmatch(name)}
    name = fold(group.path[-1])
    is_namesake = name == fold(rows.path[-1]) and bool(telling or not _COMMON_RECORD.fullmatch(name))
    is_close = bool(telling & ids) and len(shared) >= _MOSTLY * len(group.fields | rows.fields)
    if is_namesake or is_close or (is_same and telling):
        is_withdrawn = any(_WITHDRAWN.search(fold(key)) for key in {*group.path} ^ {*rows.path})
        return None if is_withdrawn and not ids else not is_withdrawn
    return False if ids and (telling or (is_same and group.is_list)) else None


def _outer_names(names: Iterable[str]) -> set[str]:
    """As a record's own fields: `cost.net` lies in `cost`, and `@id` and `g:id` are `id`."""
    return {form for name in names for form in (fold(name), field_name(name.partition(".")[0]))}


def field_name(name: str) -> str:
    return fold(name.rpartition(":")[2].removeprefix("@"))


def report_places(paths: Sequence[Keys], report: Report) -> None:
    lists = "list" if len(paths) == 1 else "lists"
    report.add(NESTED_RECORDS, f"The rows are taken from the {lists} {_places(paths)}, and the rest is passed over.")


def _places(paths: Sequence[Keys]) -> str:
    return listing([quote(".".join(path).encode(errors="replace").decode()) for path in paths])
