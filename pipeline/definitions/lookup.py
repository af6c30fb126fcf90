"""A lookup: a table of values by key, which all rules share."""

import re
from functools import cached_property
from typing import Self

from pydantic import model_validator

from pipeline.core.names import caseless, quote
from pipeline.core.table import Scalar
from pipeline.definitions.base import Definition, FieldError, Name, Value
from pipeline.definitions.entity_types import Label

MOST_ROWS = 20_000


class LookupDefinition(Definition):
    """Keys match in any case. Without a `default`, a key that has no row is an error."""

    name: Label
    rows: dict[Name, Value] = {}
    default: Value = None

    @model_validator(mode="after")
    def _each_key_has_one_value(self) -> Self:
        if len(self.rows) > MOST_ROWS:
            raise FieldError(f"A lookup has at most {MOST_ROWS:,} rows.", "rows")
        seen: dict[str, str] = {}
        for key, value in self.rows.items():
            if seen.setdefault(caseless(key), key) != key:
                raise FieldError(f"{quote(key)} is listed twice, since keys match in any case.", "rows", key)
            if value is None:
                raise FieldError(f"{quote(key)} needs a value.", "rows", key)
        return self

    @cached_property
    def by_key(self) -> dict[str, Scalar]:
        """The rows by their `caseless` keys."""
        return {caseless(key): value for key, value in self.rows.items()}


def typed_value(typed: str) -> Scalar:
    """What a person typed or pasted as a row's value. Raises ValueError for a number that has two readings."""
    text = typed.replace("\0", "").strip()
    if not text:
        raise ValueError("Type the value for this row.")
    if re.fullmatch(r"-?[1-9][0-9]{0,2},[0-9]{3}", text):
        raise ValueError(
            f"{quote(text)} can be read in two ways. Write {text.replace(',', '.')} or {text.replace(',', '')}."
        )
    if not re.fullmatch(r"-?(0|[1-9][0-9]{0,8})([.,][0-9]{1,6})?", text):
        return text
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() else number
