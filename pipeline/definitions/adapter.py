"""An adapter: one supplier's saved rules."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from pipeline.core.names import quote
from pipeline.definitions.base import Definition, FieldError, Name, Value
from pipeline.definitions.entity_types import Label, TypePath
from pipeline.definitions.rules import TransformRule
from pipeline.definitions.source import Source

KEEP_WORDS = ["XXS", "XS", "XL", "XXL", "XXXL", "USB", "LED", "LCD", "OLED", "HDMI", "TV", "HD", "MDF", "PVC", "UV"]
_DATE_PARTS = {"Y": "%Y", "y": "%y", "m": "%m", "n": "%-m", "M": "%b", "F": "%B", "d": "%d", "j": "%-d"}
ISO_DATE = "Y-m-d"
# As a value mapping's target: the cell says nothing, so it neither changes nor clears what is stored.
KEEP_STORED = "(keep stored)"


def _joined(value: Any) -> Any:
    is_members = isinstance(value, list) and all(isinstance(member, str | int | float) for member in value)
    return "|".join(map(str, value)) if is_members else value


# A list stands for the cell that holds its members.
Cell = Annotated[Value, BeforeValidator(_joined)]


class Booleans(Definition):
    """A supplier's own words for yes and no."""

    truthy: list[Name] = []
    falsy: list[Name] = []

    @model_validator(mode="after")
    def _no_word_is_both(self) -> Self:
        truthy = {word.casefold() for word in self.truthy}
        for index, word in enumerate(self.falsy):
            if word.casefold() in truthy:
                raise FieldError(f"{quote(word)} cannot mean both yes and no.", "falsy", index)
        return self


class AdapterDefinition(Definition):
    """The rules that translate one supplier's headers and words into the catalog's."""

    name: Label
    type_path: TypePath
    source: Source = Field(default_factory=Source)
    keep_html: bool = False
    column_mappings: dict[Name, Name] = {}
    ignored_columns: list[Name] = []
    booleans: Booleans = Field(default_factory=Booleans)
    date_format: Name = ISO_DATE
    value_mappings: dict[Name, dict[Name, Cell]] = {}
    transform_rules: list[TransformRule] = []
    defaults: dict[Name, Cell] = {}
    text_case: Literal["title", "keep"] = "title"
    keep_words: list[Name] = KEEP_WORDS

    @field_validator("date_format")
    @classmethod
    def _names_a_whole_date(cls, pattern: str) -> str:
        letters = re.sub(r"[ ./,-]", "", pattern)
        has_each_part = all(set(letters) & set(part) for part in ("Yy", "mnMF", "dj"))
        if len(letters) != 3 or not has_each_part:
            raise ValueError(
                "Give a year (Y or y), a month (m, n, M or F) and a day (d or j), "
                "with spaces or . / , - between them, as in d.m.Y."
            )
        return pattern

    @property
    def strftime(self) -> str:
        """The date format as Polars writes it."""
        return "".join(_DATE_PARTS.get(letter, letter) for letter in self.date_format)
