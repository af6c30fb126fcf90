"""Any `Definition` as one box of YAML, with the methods of a `DefinitionForm`."""

from collections.abc import Mapping
from typing import Any, Generic

from django.conf import settings

from loader_admin.web.editors.forms import Model
from pipeline.definitions.base import Invalid, Problem
from pipeline.definitions.yaml_text import read_yaml, write_yaml


class YamlForm(Generic[Model]):
    """One box that holds a whole definition. `text` is what was typed, and `shown` what the page gives back."""

    model: type[Model]

    def __init__(self, stored: dict[str, Any], posted: Mapping[str, Any] | None = None) -> None:
        self.stored = stored
        self.text = self.shown = write_yaml(stored) if posted is None else posted.get("yaml", "")
        self.errors: list[str] = []

    def parse(self) -> Model:
        return self.model.parse(read_yaml(self.text, settings.LIMITS))

    def describe(self, problem: Problem) -> tuple[str, str]:
        return str(problem), ""

    def refuse(self, error: Invalid) -> None:
        self.errors.extend(map(str, error.problems))
