"""What all edits of definitions share."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Manager, Model, QuerySet

from loader_admin.infra.errors import Refused
from loader_admin.infra.locks import catalog_lock, lock
from loader_admin.services.rules.changes import is_same
from pipeline.core.names import did_you_mean, quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.entity_types import EntityTypeDefinition, OptionDefinition, PropertyDefinition

Row = TypeVar("Row", bound=Model)


# The outermost of the two contexts below that the caller is in.
_outermost: ContextVar[str] = ContextVar("outermost", default="")


@contextmanager
def editing(purpose: str = "rules") -> Iterator[None]:
    """Make the edits inside it all or nothing, and keep them apart from other edits. It waits for no load."""
    token = _outermost.set(_outermost.get() or purpose)
    try:
        with lock("rules"), transaction.atomic():
            yield
    finally:
        _outermost.reset(token)


@contextmanager
def editing_schema() -> Iterator[None]:
    """`editing` for what could strand stored values, which must also keep apart from a load's commit."""
    assert _outermost.get() != "rules", "Taken in this order, the two locks can deadlock."
    with catalog_lock(), editing("schema"):
        yield


def find(rows: Manager[Row] | QuerySet[Row], field: str, name: str, *path: str | int) -> Row:
    """The row that the setting at `path` of a definition names. Raises `Invalid` there."""
    row = rows.filter(**{field: name}).first()
    if row is None:
        raise Invalid.at(_missing(rows, name) + did_you_mean(name, rows.values_list(field, flat=True)), *path)
    return row


def existing(rows: Manager[Row], field: str, name: str) -> Row:
    """The row that is to be removed. Raises `Refused` if it is gone."""
    row = rows.filter(**{field: name}).first()
    if row is None:
        raise Refused(_missing(rows, name))
    return row


def _missing(rows: Manager[Row] | QuerySet[Row], name: str) -> str:
    return f"There is no {rows.model._meta.verbose_name} {quote(name)}."


def label_and_archived(definition: EntityTypeDefinition | PropertyDefinition | OptionDefinition) -> dict[str, Any]:
    """The label and the archived flag, as far as a definition gives them. The others stay as they are."""
    return definition.model_dump(include={"label", "archived"}, exclude_unset=True, exclude_none=True)


def update(row: Model, **values: Any) -> None:
    """Save the row if it is new or the values differ from its own."""
    if row.pk is None or any(not _is_equal(getattr(row, field), value) for field, value in values.items()):
        for field, value in values.items():
            setattr(row, field, value)
        row.save(update_fields=values if row.pk else None)


def _is_equal(stored: Any, given: Any) -> bool:
    return is_same(stored, given) if isinstance(given, dict) else stored == given
