"""What people ask to have done to entities by hand."""

from typing import Self

from pydantic import model_validator

from pipeline.definitions.base import Definition, FieldError, Name, Text
from pipeline.definitions.entity_types import TypePath


class Entities(Definition):
    """Some entities of one scope by their ids, or all that a `filter` of the catalog matches."""

    scope: Name = "item"
    ids: list[Text] = []
    filter: Text | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.ids) == (self.filter is not None):
            raise FieldError("Give either ids or a filter.", "ids")
        return self

    def in_words(self) -> str:
        if self.filter is not None:
            return "all that a filter matches"
        return self.ids[0] if len(self.ids) == 1 else f"{len(self.ids):,} entities"


class Correction(Entities):
    """Each setting names properties, or `name`. With `create`, the one id is that of a new entity of this type."""

    # As they would stand in a file. An empty one says that there is no value.
    values: dict[Name, Text] = {}
    # By the key of the loader whose value becomes the correction.
    take: dict[Name, int] = {}
    release: list[Name] = []
    # Corrections that stay though a supplier has changed the value.
    keep: list[Name] = []
    create: TypePath | None = None

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not (self.values or self.take or self.release or self.keep):
            raise FieldError("Give a value to correct, or a correction to release.", "values")
        if self.create and len(self.ids) != 1:
            raise FieldError("Give the id of the one entity to create.", "ids")
        return self


class Unlinking(Entities):
    """Gives a loader's product its own entity again."""

    loader: int
