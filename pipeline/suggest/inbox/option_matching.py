"""Which option a refused value is likely to mean. Where in doubt, none."""

from collections.abc import Sequence

from pipeline.core.names import caseless
from pipeline.definitions.entity_types import OptionDefinition
from pipeline.suggest.headers.likeness import is_slip, plain


class OptionMatcher:
    """Suggests one of a property's options for a value."""

    def __init__(self, options: Sequence[OptionDefinition]) -> None:
        self._options = [(option, caseless(option.title), plain(option.title)) for option in options]

    def key_for(self, value: str) -> str | None:
        """The key of the only option with that code, else the only one a slip away, else the only to begin so."""
        words = caseless(value)
        letters = plain(value)
        keys = (
            [option.key for option, _, _ in self._options if option.code and caseless(option.code) == words]
            or [option.key for option, _, bare in self._options if is_slip(letters, bare)]
            or [option.key for option, title, _ in self._options if title.startswith(f"{words} ")]
        )
        return keys[0] if len(keys) == 1 else None
