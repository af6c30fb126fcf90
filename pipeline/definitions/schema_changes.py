"""The changes to the schema that also change what is stored, as people ask for them."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from pipeline.core.units import check_unit
from pipeline.definitions.base import Definition, Name
from pipeline.definitions.entity_types import PropertyType, Slug, TypePath


class SchemaChange(Definition):
    """With `drop_unreadable`, a value that cannot be carried over is dropped. Otherwise it fails the whole change."""

    drop_unreadable: bool = False


class Conversion(SchemaChange):
    """Gives a property another kind, unit, level or precision. What is not given stays as it is."""

    type_path: TypePath
    slug: Name
    type: PropertyType | None = None
    option_set: Slug | None = None
    unit: Annotated[Name, AfterValidator(check_unit)] | None = None
    target: TypePath | None = None
    level: Literal["family", "option"] | None = None
    precision: int | None = Field(default=None, ge=0, le=12)


class OptionMerge(SchemaChange):
    """Makes the option `source` an alias of `target`."""

    option_set: Name
    source: Name
    target: Name


class PropertyMerge(SchemaChange):
    """Makes the property `source` an alias of `target`, which takes its values."""

    type_path: TypePath
    source: Name
    target: Name


class Move(SchemaChange):
    """Moves the entities of the type `source` into `target`."""

    source: TypePath
    target: TypePath
