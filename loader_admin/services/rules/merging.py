"""Putting two edits of one definition together, for the later of their authors to look over."""

from typing import Any

from loader_admin.services.rules.changes import is_same

_ABSENT = object()


def merge(began: Any, mine: Any, theirs: Any) -> Any:
    """Both sides' changes, and mine where they clash.

    A list of rules counts as one value: its order matters, and nothing says which rule is an edit of which.
    """
    if is_same(began, theirs) or is_same(mine, theirs):
        return mine
    if is_same(began, mine):
        return theirs
    # A stored definition leaves out its empty dicts and lists.
    sides = (began, mine, theirs)
    if all(side is _ABSENT or isinstance(side, dict) for side in sides):
        return _merge_keys(*({} if side is _ABSENT else side for side in sides))
    if all(side is _ABSENT or _is_list_of_names(side) for side in sides):
        return _merge_names(*([] if side is _ABSENT else side for side in sides))
    return mine


def _merge_keys(began: dict[str, Any], mine: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    merged = {}
    for key in mine | theirs:
        value = merge(began.get(key, _ABSENT), mine.get(key, _ABSENT), theirs.get(key, _ABSENT))
        if value is not _ABSENT:
            merged[key] = value
    return merged


def _merge_names(began: list[str], mine: list[str], theirs: list[str]) -> list[str]:
    kept = [name for name in mine if name in theirs or name not in began]
    added = [name for name in theirs if name not in began and name not in mine]
    return kept + added


def _is_list_of_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(member, str) for member in value)
