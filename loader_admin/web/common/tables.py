"""Sorting a list that is in memory by one of its table's columns."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from django.http import HttpRequest

Row = TypeVar("Row")


def in_asked_order(request: HttpRequest, rows: Iterable[Row], keys: Mapping[str, Callable[[Row], Any]]) -> list[Row]:
    """`keys` are by the names that the `column` tags give as `sort`. Rows whose key is None come last."""
    sort = request.GET.get("sort", "")
    key = keys.get(sort.removeprefix("-"))
    listed = list(rows)
    if key is None:
        return listed
    ranked = sorted((row for row in listed if key(row) is not None), key=key, reverse=sort.startswith("-"))
    return ranked + [row for row in listed if key(row) is None]
