"""The parts of the schema: entity types, properties, option sets, projects and assortments."""

import re
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

import polars as pl
from pydantic import AfterValidator, Field, PlainSerializer, model_validator
from pydantic.alias_generators import to_camel

from pipeline.core.currencies import check_currency
from pipeline.core.names import quote
from pipeline.core.units import check_unit
from pipeline.definitions.base import Definition, FieldError, Name

ROOTS = {
    "item": "Item",
    "color": "Color",
    "custom-entity": "Custom entity",
    "size-range-template": "Size range template",
    "project-item": "Project item",
    "assortment-item": "Assortment item",
}
_SLUG = re.compile(r"\w[\w.-]*")


class PropertyType(StrEnum):
    """What a property's values are."""

    STRING = "string"
    TEXT = "text"
    URL = "url"
    NUMBER = "number"
    BOOLEAN = "boolean"
    DATE = "date"
    MEASUREMENT = "measurement"
    SINGLE_SELECT = "single_select"
    MULTI_SELECT = "multi_select"
    REFERENCE = "reference"
    LIST = "list"
    SIZE_RANGE = "size_range"


TEXT_TYPES = frozenset({PropertyType.STRING, PropertyType.TEXT, PropertyType.URL})
SELECT_TYPES = frozenset({PropertyType.SINGLE_SELECT, PropertyType.MULTI_SELECT})
LIST_TYPES = frozenset({PropertyType.MULTI_SELECT, PropertyType.LIST, PropertyType.SIZE_RANGE})
NUMERIC_TYPES = frozenset({PropertyType.NUMBER, PropertyType.MEASUREMENT})
_CODE_TYPES = frozenset({PropertyType.STRING, PropertyType.LIST})
# The rules for values, each with the types that can have it.
RULE_TYPES = {
    "min": NUMERIC_TYPES,
    "max": NUMERIC_TYPES,
    "max_length": TEXT_TYPES | _CODE_TYPES,
    "pattern": TEXT_TYPES | _CODE_TYPES,
    "format": _CODE_TYPES,
    "unique": frozenset({PropertyType.STRING, PropertyType.URL, PropertyType.NUMBER}),
}
OPTIONAL_SETTING_TYPES = RULE_TYPES | {"picture": frozenset({PropertyType.URL, PropertyType.LIST})}


def _slug(text: str) -> str:
    if not _SLUG.fullmatch(text):
        raise ValueError(f"{quote(text)} cannot be a slug. Use letters, digits, hyphens, dots and underscores.")
    return text


def _type_path(path: str) -> str:
    root, *below = path.split(":")
    if root not in ROOTS:
        raise ValueError(f"A type's path starts with one of: {', '.join(ROOTS)}.")
    for part in below:
        _slug(part)
    return path


def check_pattern(pattern: str) -> str:
    """Polars runs it, in a time that grows only with the text's length."""
    try:
        pl.Series([""]).str.contains(pattern)
    except pl.exceptions.PolarsError as error:
        reasons = re.findall(r"error: (.+)", str(error)) or ["it is too large"]
        raise ValueError(f"This is not a usable regular expression: {reasons[-1]}.") from None
    return pattern


def _whole_value_pattern(pattern: str) -> str:
    check_pattern(f"^(?:{check_pattern(pattern)})$")
    return pattern


Bound = Annotated[
    float, Field(ge=-1e15, le=1e15), PlainSerializer(lambda bound: int(bound) if bound % 1 == 0 else bound)
]
Label = Annotated[Name, Field(max_length=200)]
Slug = Annotated[Label, AfterValidator(_slug)]
TypePath = Annotated[Label, AfterValidator(_type_path)]
UnitSymbol = Annotated[Name, AfterValidator(check_unit)]


def refuse_repeats(keys: list[str], list_name: str, key_name: str) -> None:
    """Raise `FieldError` at the first entry of a list whose key an earlier one has."""
    seen: set[str] = set()
    for index, key in enumerate(keys):
        if key in seen:
            raise FieldError(f"{quote(key)} is listed twice.", list_name, index, key_name)
        seen.add(key)


class OptionDefinition(Definition):
    """One choice of an option set. Entities store its key."""

    key: Label
    label: Label | None = None
    aliases: tuple[Label, ...] = ()
    code: Label | None = None
    parent: Label | None = None
    archived: bool = False

    @property
    def title(self) -> str:
        return self.label or self.key


class OptionSetDefinition(Definition):
    """The choices that select properties take their values from."""

    slug: Slug
    name: Label | None = None
    options: list[OptionDefinition] = []

    @model_validator(mode="after")
    def _distinct_keys(self) -> Self:
        refuse_repeats([option.key for option in self.options], "options", "key")
        return self


class PropertyDefinition(Definition):
    """One value that the entities of a type can have."""

    slug: Slug
    label: Label | None = None
    aliases: tuple[Label, ...] = ()
    type: PropertyType
    option_set: Slug | None = None
    unit: UnitSymbol | None = None
    currency: Annotated[Name, AfterValidator(check_currency)] | None = None
    precision: int | None = Field(default=None, ge=0, le=12)
    target: TypePath | None = None
    required: bool = False
    archived: bool = False
    keep_case: bool = False
    level: Literal["family", "option"] = "option"
    recommended: bool = False
    picture: bool = False
    min: Bound | None = None
    max: Bound | None = None
    max_length: int | None = Field(default=None, ge=1, le=1_000_000)
    pattern: Annotated[Name, Field(max_length=500), AfterValidator(_whole_value_pattern)] | None = None
    format: Literal["gtin"] | None = None
    unique: bool = False

    @model_validator(mode="after")
    def _settings_fit_type(self) -> Self:
        for key, value, noun, applies in (
            ("optionSet", self.option_set, "option set", self.type in SELECT_TYPES),
            ("unit", self.unit, "unit", self.type == PropertyType.MEASUREMENT),
            ("target", self.target, "target type", self.type == PropertyType.REFERENCE),
        ):
            if applies and value is None:
                raise FieldError(f"A {self.type} property needs its {noun}.", key)
            if value is not None and not applies:
                raise FieldError(f"A {self.type} property has no {noun}.", key)
        if self.precision is not None and self.type not in NUMERIC_TYPES:
            raise FieldError("Only numbers and measurements have a precision.", "precision")
        if self.currency and self.type != PropertyType.NUMBER:
            raise FieldError("Only numbers have a currency.", "currency")
        for name, types in OPTIONAL_SETTING_TYPES.items():
            if self._is_set(name) and self.type not in types:
                raise FieldError(f"This is only for these types: {', '.join(sorted(types))}.", to_camel(name))
        if self.min is not None and self.max is not None and self.min > self.max:
            raise FieldError("This must not be below the lowest value (min).", "max")
        return self

    def _is_set(self, name: str) -> bool:
        return getattr(self, name) is not None and getattr(self, name) is not False

    @property
    def rules(self) -> dict[str, Any]:
        """Those that it has for its values."""
        return {name: getattr(self, name) for name in RULE_TYPES if self._is_set(name)}

    def without_rules(self) -> Self:
        return self.model_copy(update={name: type(self).model_fields[name].default for name in RULE_TYPES})

    @property
    def is_wanted(self) -> bool:
        """Whether it counts toward completeness."""
        return (self.required or self.recommended) and not self.archived

    @property
    def title(self) -> str:
        return self.label or self.slug

    @property
    def marked_title(self) -> str:
        """The title for a page, which says if it is archived."""
        return f"{self.title} (archived)" if self.archived else self.title

    @property
    def storage(self) -> tuple[str | None, ...]:
        """What gives a stored value its meaning. It is the same for a slug throughout a root."""
        return self.type, self.unit, self.option_set, self.target


class EntityTypeDefinition(Definition):
    """A type of entity with its own properties. It inherits those of the types along its path."""

    path: TypePath
    label: Label | None = None
    archived: bool = False
    properties: list[PropertyDefinition] = []

    @model_validator(mode="after")
    def _distinct_slugs(self) -> Self:
        refuse_repeats([prop.slug for prop in self.properties], "properties", "slug")
        return self


class ProjectDefinition(Definition):
    """A set of items, such as a season, that can hold assortments."""

    identifier: Label
    name: Label | None = None


class AssortmentDefinition(Definition):
    """A set of items that have values of their own in it."""

    identifier: Label
    name: Label | None = None
    project: Label | None = None
