"""Option sets as trees: each option's path, and what lies below it."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from pydantic import Field

from pipeline.core.names import quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.entity_types import OptionDefinition

STEP = " > "
DEEPEST = 12
# Not the sign in `>5 kg` or `size > 40`.
_BETWEEN_STEPS = re.compile(r"(?<=[^\s,])\s?[>›»]\s?(?=[^\s\d=])")


class PlacedOption(OptionDefinition):
    """An option that knows its ancestors, and so has its path as its title."""

    above: tuple[OptionDefinition, ...] = Field(default=(), exclude=True)

    @property
    def title(self) -> str:
        return STEP.join(option.label or option.key for option in (*self.above, self))


def steps_of(path: str) -> list[str]:
    return _BETWEEN_STEPS.split(" ".join(path.split()))


def placed(options: Sequence[OptionDefinition]) -> list[OptionDefinition]:
    """The options, with a `PlacedOption` for each that has a parent."""
    if not any(option.parent for option in options):
        return list(options)
    by_key = {option.key: option for option in options}
    return [_placed(option, _ancestors(option, by_key)) if option.parent else option for option in options]


def _placed(option: OptionDefinition, above: tuple[OptionDefinition, ...]) -> PlacedOption:
    fields: dict[str, Any] = dict(option) | {"above": above}
    return PlacedOption.model_construct(**fields)


def _ancestors(option: OptionDefinition, by_key: dict[str, OptionDefinition]) -> tuple[OptionDefinition, ...]:
    """The root first. A circle ends after `DEEPEST` of them."""
    found: list[OptionDefinition] = []
    while option.parent in by_key and len(found) < DEEPEST:
        option = by_key[option.parent or ""]
        found.append(option)
    return tuple(reversed(found))


def with_descendants(keys: Collection[str], options: Sequence[OptionDefinition]) -> set[str]:
    below = (one for one in placed(options) if isinstance(one, PlacedOption))
    return {*keys, *(one.key for one in below if any(ancestor.key in keys for ancestor in one.above))}


def check_parent(option: OptionDefinition, by_key: dict[str, OptionDefinition]) -> None:
    if option.parent and option.parent not in by_key:
        raise Invalid.at(f"The set has no option with the key {quote(option.parent)}.", "parent")
    above = [ancestor.key for ancestor in _ancestors(option, by_key)]
    if option.key in above:
        raise Invalid.at(f"{quote(option.title)} cannot lie below itself.", "parent")
    if len(above) == DEEPEST:
        raise Invalid.at(f"A tree has at most {DEEPEST} levels.", "parent")
