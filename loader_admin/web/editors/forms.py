"""The forms for any `Definition`: as fields, or as one box of YAML.

A field is named by its path, such as `conditionalColumns.0.default`.
A list is rows, in the order in which they are posted. So is a dict, whose rows have a `key` and a `value`.
A blank field is not given, and a blank row is passed over. The `fields` tag library draws them.
"""

import re
from collections.abc import Iterator, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Generic, TypeVar, Union, get_args, get_origin

from django.conf import settings
from django.utils.text import capfirst

from loader_admin.web.editors import builders
from loader_admin.web.editors.nodes import FieldNode, read_value, spell_value
from loader_admin.web.editors.secrets import without_secrets
from pipeline.core.names import quote
from pipeline.core.table import Scalar
from pipeline.definitions.base import Definition, Invalid, Path, Problem
from pipeline.definitions.yaml_text import read_yaml, write_yaml

Model = TypeVar("Model", bound=Definition)
# Below this, a tick for a write-only field asks to remove the stored secret.
_REMOVING = "remove"
# Where a key's own words are not those of the page.
_WORDS = {
    "conditionalColumns": "conditional column",
    "conditions": "condition",
    "conditional": "if",
    "default": "otherwise",
    "federatedMappings": "mapping",
    "op": "what to do",
    "rows": "comparison",
    "toProperty": "property to set",
    "transformRules": "rule",
}


class _TextOrList:
    """The shape of a key that takes one text or several: a field, with rows below it."""


class DefinitionForm(Generic[Model]):
    """Shows the `stored` definition, or reads the one that was `posted`. A subclass names its `model`."""

    model: type[Model]

    def __init__(self, stored: dict[str, Any], posted: Mapping[str, Any] | None = None) -> None:
        self.stored = stored
        self.root = FieldNode()
        self.is_refused = False
        self._places: dict[Path, FieldNode] = {}
        self._problems: list[Problem] = []
        if posted is None:
            _fill(self.root, self.model, self.shown(stored))
        for name, text in (posted or {}).items():
            self.root.at(name).text = text.replace("\r\n", "\n")
        self._unfinished = builders.write_fields(self.root)

    def fill_rows(self, name: str, annotation: Any, data: Any) -> None:
        """Show data in rows that are no key of the model."""
        _fill(self.root.at(name), annotation, data)

    def shown(self, data: dict[str, Any]) -> dict[str, Any]:
        """A stored definition as the fields show it. Override this and `meant` where they differ from its keys."""
        return data

    def meant(self, data: dict[str, Any]) -> dict[str, Any]:
        """What the fields hold, as a definition's keys."""
        return data

    def typed(self) -> dict[str, Any]:
        """The definition's keys as they stand, however unfinished. Raises `Invalid` only where `meant` does."""
        return self.meant(self._read(self.root, self.model, ()))

    def parse(self) -> Model:
        """The definition that the fields spell. Raises `Invalid`, which `refuse` puts beside them."""
        self._problems = []
        if self._unfinished:
            raise Invalid(*(self._builder_problem(node, message) for node, message in self._unfinished))
        try:
            definition = self.model.parse(self.typed())
        except Invalid as error:
            raise Invalid(*self._problems, *error.problems) from None
        if self._problems:
            raise Invalid(*self._problems)
        return definition

    def refuse(self, error: Invalid) -> None:
        """Put each problem beside its field, or in `root.errors` if it belongs to none."""
        self.is_refused = True
        for problem in error.problems:
            if node := self._place_of(problem):
                node.errors.append(problem.message)
            else:
                self.root.errors.append(str(problem))

    def describe(self, problem: Problem) -> tuple[str, str]:
        """The problem with its place in words, and the id of its field."""
        parts = (f" {part + 1}" if isinstance(part, int) else f", {_in_words(part)}" for part in problem.path)
        place = capfirst("".join(parts).removeprefix(", "))
        node = self._place_of(problem)
        return f"{place}: {problem.message}".removeprefix(": "), node.name if node else ""

    def _place_of(self, problem: Problem) -> FieldNode | None:
        """The field of the problem, or of the nearest group around it."""
        paths = (problem.path[:length] for length in range(len(problem.path), 0, -1))
        return next((self._places[path] for path in paths if path in self._places), None)

    def _builder_problem(self, node: FieldNode, message: str) -> Problem:
        """A builder's fault as a problem, whose path counts rows as the page shows them."""
        path: Path = ()
        group = self.root.at(builders.PREFIX)
        for part in node.name.split(".")[1:]:
            is_row = part.isdecimal() and part in group.children
            path = (*path, list(group.children).index(part) if is_row else part)
            group = group.at(part)
        self._places[path] = node
        return Problem(path, message)

    def _read(self, node: FieldNode, annotation: Any, path: Path) -> Any:
        """The data that a node holds. Notes the node as the place of the problems at `path`."""
        kind, members = _shape(annotation)
        if _is_definition(kind):
            return self._read_definition(node, kind, path)
        self._places[path] = node
        if kind is _TextOrList:
            rows = [self._read(row, str, (*path, index)) for index, row in enumerate(node.filled_rows())]
            own = self._read(node, str, path)
            return [*([own] if own else []), *rows] if rows else own
        if kind in (list, tuple):
            return [self._read(row, members[0], (*path, index)) for index, row in enumerate(node.filled_rows())]
        if kind is dict:
            return self._read_entries(node, members[1], path)
        return read_value(node.text, typed=kind is Scalar) if node.text else None

    def _read_definition(self, node: FieldNode, model: type[Definition], path: Path) -> dict[str, Any]:
        data = {}
        for key, annotation, is_required in _keys(model):
            value = self._read(node.at(key), annotation, (*path, key))
            # A group's own problem is shown at its first field.
            self._places.setdefault(path, self._places[*path, key])
            # A blank value that is required but may be anything is null.
            if node.at(key).is_filled or (is_required and _shape(annotation)[0] is Scalar):
                data[key] = value
            elif self.root.at(f"{_REMOVING}.{node.at(key).name}").text:
                data[key] = {} if _shape(annotation)[0] is dict else ""
        return data

    def _read_entries(self, node: FieldNode, annotation: Any, path: Path) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        may_be_blank = _shape(annotation)[0] in (Scalar, dict)
        for index, row in enumerate(node.filled_rows()):
            key = str(read_value(row.at("key").text.strip(), typed=False))
            lacks_value = not may_be_blank and not row.at("value").is_filled
            self._places[*path, index] = row.at("value" if key and lacks_value else "key")
            if not key or lacks_value:
                self._problems.append(Problem((*path, index), "Fill this in, or remove the row."))
            elif key in entries:
                self._problems.append(Problem((*path, index), f"{quote(key)} is listed twice."))
            else:
                entries[key] = self._read(row.at("value"), annotation, (*path, key))
        return entries


class YamlForm(Generic[Model]):
    """A `DefinitionForm`'s methods for one box. `text` is what was typed, and `shown` the same without secrets."""

    model: type[Model]

    def __init__(self, stored: dict[str, Any], posted: Mapping[str, Any] | None = None) -> None:
        self.stored = stored
        self.text = write_yaml(stored) if posted is None else posted.get("yaml", "")
        self.shown = self.text if posted is None else without_secrets(self.text)
        self.errors: list[str] = []

    def parse(self) -> Model:
        return self.model.parse(read_yaml(self.text, settings.LIMITS))

    def describe(self, problem: Problem) -> tuple[str, str]:
        return str(problem), ""

    def refuse(self, error: Invalid) -> None:
        self.errors.extend(map(str, error.problems))


def _in_words(key: str) -> str:
    return _WORDS.get(key) or re.sub("(?<=[a-z])[A-Z]", lambda capital: f" {capital[0].lower()}", key)


def _fill(node: FieldNode, annotation: Any, data: Any) -> None:
    """Write stored data into a node and the nodes below it."""
    kind, members = _shape(annotation)
    if _is_definition(kind):
        for key, member, _ in _keys(kind):
            if key in data:
                _fill(node.at(key), member, data[key])
    elif isinstance(data, list):
        for index, item in enumerate(data):
            _fill(node.at(str(index)), members[0], item)
    elif isinstance(data, dict):
        for index, (key, value) in enumerate(data.items()):
            _fill(node.at(f"{index}.key"), str, key)
            _fill(node.at(f"{index}.value"), members[1], value)
    else:
        node.text = spell_value(data, typed=kind is Scalar)


def _keys(model: type[Definition]) -> Iterator[tuple[str, Any, bool]]:
    """Each key of a definition, with its type and whether it is required."""
    return ((info.alias or name, info.annotation, info.is_required()) for name, info in model.model_fields.items())


def _is_definition(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Definition)


def _shape(annotation: Any) -> tuple[Any, tuple[Any, ...]]:
    """A type and its arguments, without `Annotated` and `| None`. A choice of types is `Scalar`."""
    origin, members = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _shape(members[0])
    if origin in (Union, UnionType):
        first, *others = (member for member in members if member is not NoneType)
        if len(others) == 1 and get_origin(others[0]) is tuple:
            return _TextOrList, (first,)
        return (Scalar, ()) if others else _shape(first)
    return origin or annotation, members
