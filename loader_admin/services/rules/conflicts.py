"""Two edits of one definition, setting by setting, for the later of their authors to choose between."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from loader_admin import models
from loader_admin.services.rules.changes import is_same

Settings = dict[str, Any]


@dataclass(frozen=True)
class Disagreement:
    """One setting in which the two differ. A value is None where the setting is not given."""

    path: tuple[str, ...]
    mine: Any
    theirs: Any
    is_my_change: bool
    is_their_change: bool


@dataclass(eq=False)
class ChangedMeanwhile(Exception):
    """Someone else has saved since an edit began. It carries both sets of values, and those that both began with."""

    began: Settings
    mine: Settings
    theirs: Settings
    latest: models.Version | None  # the version that holds `theirs`, for a page to name

    def disagreements(self) -> list[Disagreement]:
        return list(_disagreements((), self.began, self.mine, self.theirs))

    def settled(self, theirs_at: Collection[tuple[str, ...]]) -> Settings:
        """My values, with theirs at these paths."""
        return _settled((), self.mine, self.theirs, theirs_at)


def _disagreements(path: tuple[str, ...], began: Settings, mine: Settings, theirs: Settings) -> Iterator[Disagreement]:
    for key in mine | theirs:
        was, own, other = (_entry(values, key) for values in (began, mine, theirs))
        if _differ_by_key(own, other):
            yield from _disagreements((*path, key), *(_table(values.get(key)) for values in (began, mine, theirs)))
        elif not is_same(own, other):
            changes = not is_same(own, was), not is_same(other, was)
            yield Disagreement((*path, key), mine.get(key), theirs.get(key), *changes)


def _settled(
    path: tuple[str, ...], mine: Settings, theirs: Settings, theirs_at: Collection[tuple[str, ...]]
) -> Settings:
    settled = {}
    for key in mine | theirs:
        if _differ_by_key(_entry(mine, key), _entry(theirs, key)):
            if table := _settled((*path, key), _table(mine.get(key)), _table(theirs.get(key)), theirs_at):
                settled[key] = table
        else:
            settled |= _entry(theirs if (*path, key) in theirs_at else mine, key)
    return settled


def _entry(values: Settings, key: str) -> Settings:
    """A key with its value, or nothing. This tells a missing key from a null, which a value mapping can hold."""
    return {key: values[key]} if key in values else {}


def _table(value: Any) -> Settings:
    return value if isinstance(value, dict) else {}


def _differ_by_key(own: Settings, other: Settings) -> bool:
    """Whether they are tables that differ in more than their order. A list is one value: its rules work together."""
    values = [*own.values(), *other.values()]
    return own != other and any(values) and all(isinstance(value, dict) for value in values)
