"""The parts of the schema: entity types, properties, option sets, projects and assortments."""

import re
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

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
        return self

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
