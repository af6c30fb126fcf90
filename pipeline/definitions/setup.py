"""A set-up file: any number of definitions, to be applied together."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

from pydantic import model_validator

from pipeline.core.names import caseless, quote
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.base import Definition, Invalid, Path, Problem
from pipeline.definitions.entity_types import (
    AssortmentDefinition,
    EntityTypeDefinition,
    OptionSetDefinition,
    ProjectDefinition,
    refuse_repeats,
)
from pipeline.definitions.export import ExportDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.lookup import LookupDefinition
from pipeline.definitions.notice import NoticeDefinition

MOST_PROBLEMS = 50
# The keys by which people know an entry, the most telling first.
_NAMING_KEYS = ("slug", "path", "identifier", "key", "toProperty", "field", "name")


class Setup(Definition):
    """The lists of a set-up file."""

    option_sets: list[OptionSetDefinition] = []
    entity_types: list[EntityTypeDefinition] = []
    lookups: list[LookupDefinition] = []
    adapters: list[AdapterDefinition] = []
    projects: list[ProjectDefinition] = []
    assortments: list[AssortmentDefinition] = []
    loader_configs: list[LoaderDefinition] = []
    exports: list[ExportDefinition] = []
    notices: list[NoticeDefinition] = []

    @model_validator(mode="after")
    def _each_is_defined_once(self) -> Self:
        refuse_repeats([entry.slug for entry in self.option_sets], "optionSets", "slug")
        refuse_repeats([entry.path for entry in self.entity_types], "entityTypes", "path")
        refuse_repeats([caseless(entry.name) for entry in self.lookups], "lookups", "name")
        refuse_repeats([entry.name for entry in self.adapters], "adapters", "name")
        refuse_repeats([entry.identifier for entry in self.projects], "projects", "identifier")
        refuse_repeats([entry.identifier for entry in self.assortments], "assortments", "identifier")
        refuse_repeats([entry.name for entry in self.loader_configs], "loaderConfigs", "name")
        refuse_repeats([entry.name for entry in self.exports], "exports", "name")
        refuse_repeats([entry.name for entry in self.notices], "notices", "name")
        return self

    @classmethod
    def parse(cls, data: Any) -> Self:
        if not isinstance(data, dict):
            finding = "The file is empty. " if data is None else ""
            raise Invalid.at(f"{finding}A set-up file holds lists under keys such as entityTypes and loaderConfigs.")
        try:
            return super().parse(data)
        except Invalid as error:
            raise naming_entries(error.problems, data) from None


def naming_entries(problems: Sequence[Problem], data: dict[str, Any]) -> Invalid:
    """Add to each problem the names of the entries that it is in, so that nobody has to count to the 14th."""
    named = []
    for problem in problems[:MOST_PROBLEMS]:
        names = " > ".join(_names_along(problem.path, data))
        named.append(Problem(problem.path, f"{problem.message} (in {names})") if names else problem)
    if len(problems) > MOST_PROBLEMS:
        named.append(Problem((), f"There are {len(problems) - MOST_PROBLEMS:,} more problems."))
    return Invalid(*named)


def _names_along(path: Path, data: Any) -> Iterator[str]:
    for part in path:
        try:
            data = data[part]
        except (LookupError, TypeError):
            return
        if isinstance(part, int) and isinstance(data, dict):
            names = [data[key] for key in _NAMING_KEYS if data.get(key) and isinstance(data[key], str)]
            yield from map(quote, names[:1])
