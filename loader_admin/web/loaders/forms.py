"""The forms of a loader, and what their fields offer."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.conf import settings

from loader_admin import models
from loader_admin.infra.secrets import secrets_for
from loader_admin.services.processes.priorities import waiting_priorities
from loader_admin.services.rules.loaders import definition_of
from loader_admin.services.rules.schema import current_schema
from loader_admin.web.editors import choices
from loader_admin.web.editors.forms import DefinitionForm, YamlForm
from pipeline.definitions.base import Invalid
from pipeline.definitions.entity_types import NUMERIC_TYPES, ROOTS
from pipeline.definitions.loader import LoaderDefinition, MissingValues
from pipeline.definitions.preprocessor import Preprocessor
from pipeline.definitions.schema import BUILT_IN_COLUMNS, FEDERATED_ID, TYPE_PATH, root_of

NEW_LOADER = {"loadType": ["ITEM"], "federatedMappings": {FEDERATED_ID: None, TYPE_PATH: None}}
LOAD_TYPES = {
    "ITEM": "Items",
    "ITEM PROJECT_ITEM": "Items, into a project",
    "ITEM ASSORTMENT": "Items, into assortments",
    "ITEM PROJECT_ITEM ASSORTMENT": "Items, into a project and its assortments",
    "COLOR": "Colors",
    "CUSTOM_ENTITY": "Custom entities",
    "SIZE_RANGE_TEMPLATE": "Size range templates",
}

# The first of each is what a config without the key does.
_CHOICES = choices.SOURCE_CHOICES | {
    "load_types": LOAD_TYPES,
    "row_errors": {
        "stop": "Stop, and load nothing",
        "skip": "Skip the row, and load the rest",
        "skipCell": "Skip only the cell, where possible",
    },
    "duplicates": {
        "error": "Treat them as errors",
        "first": "Use the first row",
        "last": "Use the last row",
        "merge": "Merge the rows",
    },
    "empty_cells": {"clear": "Clear the stored value", "keep": "Keep the stored value"},
    "when_missing": {"keep": "Keep it as it is", "values": "Give it the values below", "delete": "Delete it"},
}
_MISSING_VALUES = MissingValues.model_fields["values"].annotation
SECRET_LABELS = {"bearer_token": "bearer token", "api_key": "API key"}
KEYS = ("bearerToken", "apiKey")

# Patterns, since the text may be refused for not being YAML at all. An empty value stays: it asks for a removal.
_KEY = r"""["']?(?:bearer[ _-]?token|api[ _-]?key)["']?[ \t]*[:=](?![ \t]*(?:""|''|null)[ \t]*(?:[,}\r\n]|$))"""
_QUOTED = r""" "(?:\\.|[^"\\])*" | '(?:''|[^'])*' """
_SECRET = re.compile(
    rf"""(?P<key>^(?P<indent>[ \t]*){_KEY}) (?![ \t]*(?:{_QUOTED})) .* (?:\s*\n(?P=indent)[ \t]+(?!\w+:\s).*)*
    | (?P<inline_key>{_KEY}) \s* (?:{_QUOTED} | [^,}}\n]*)""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


class ConfigForm(DefinitionForm[LoaderDefinition]):
    """A loader as fields. Its load types are one choice, and a preprocessor counts only with an address."""

    model = LoaderDefinition

    def shown(self, data: dict[str, Any]) -> dict[str, Any]:
        if isinstance(data.get("whenMissing"), dict):
            self.fill_rows("missingValues", _MISSING_VALUES, data["whenMissing"]["values"])
            data = data | {"whenMissing": "values"}
        return choices.with_visible_delimiter(data) | {"loadType": " ".join(data["loadType"])}

    def meant(self, data: dict[str, Any]) -> dict[str, Any]:
        if data.get("whenMissing") == "values":
            values = self._read(self.root.at("missingValues"), _MISSING_VALUES, ("whenMissing", "values"))
            if not values:
                raise Invalid.at("Add a value to state, or choose something else above.", "whenMissing", "values")
            data = data | {"whenMissing": {"values": values}}
        elif self.root.at("missingValues").is_filled and not isinstance(self.stored.get("whenMissing"), dict):
            raise Invalid.at("Choose to give it the values below, or remove them.", "whenMissing")
        return data | {"loadType": self.root.at("loadType").text.split(), "preprocessor": self._preprocessor(data)}

    def parse_for_trial(self) -> LoaderDefinition:
        """The saved loader with the fields that decide what is sent, so that an unfinished form can be tested."""
        data = self.meant(self._read(self.root, self.model, ()))
        if not data["preprocessor"]:
            raise Invalid.at("Fill in the address of the service first.")
        saved = self.stored if "name" in self.stored else {"name": "New loader", "loadType": ["ITEM"]}
        unsaved = {key: data.get(key) for key in ("source", "adapter", "preprocessor")}
        return self.model.parse(saved | unsaved | {"name": data.get("name", saved["name"])})

    def _preprocessor(self, data: dict[str, Any]) -> dict[str, Any] | None:
        if not self.root.at("preprocessor.endpoint").text.strip():
            return None
        removed = {key: "" for key in KEYS if self.root.at(f"remove.{key}").text}
        return removed | data["preprocessor"]


class ConfigYamlForm(YamlForm[LoaderDefinition]):
    """A loader as YAML. Secrets that were typed are never shown again."""

    model = LoaderDefinition

    def __init__(self, stored: dict[str, Any], posted: Mapping[str, Any] | None = None) -> None:
        super().__init__(stored, posted)
        if posted is not None:
            self.shown = without_secrets(self.text)


def offers(config: models.LoaderConfig) -> dict[str, Any]:
    """The `choices` of the form's lists and the `suggestions` of its text boxes, and what its notes need."""
    schema = current_schema()
    # A new loader may yet load anything.
    roots = {definition_of(config).root, "project-item", "assortment-item"} if config.pk else set(ROOTS)
    types = [
        kind for kind in schema.types.values() if not schema.is_archived(kind.path) and root_of(kind.path) in roots
    ]
    removed = config.definition.get("propertiesToRemove", [])
    properties = [prop for kind in types for prop in kind.properties if not prop.archived]
    headers = dict.fromkeys(choices.latest_headers(models.LoaderProcess.objects.filter(config=config.pk or 0)), "")
    targets = BUILT_IN_COLUMNS | {prop.slug: prop.title for prop in properties}
    named = {
        "adapters": {"": "None"} | {name: name for name in models.Adapter.objects.values_list("name", flat=True)},
        "projects": {"": "None"} | {row.identifier: row.name for row in schema.projects},
        "assortments": {"": "Choose an assortment"} | {row.identifier: row.name for row in schema.assortments},
    }
    suggestions = {
        "headers": headers,
        "targets": targets,
        "columns": headers | targets,
        "inputs": {name: label for name, label in (headers | targets).items() if name not in removed},
        "types": {kind.path: kind.label or "" for kind in choices.loadable_types(schema)} | headers,
        "properties": {prop.slug: prop.title for prop in properties},
        "numbers": {prop.slug: prop.title for prop in properties if prop.type in NUMERIC_TYPES},
    }
    return {
        "stored_secrets": list(secrets_of(config)),
        "waiting_priorities": waiting_priorities(config),
        "on_loopback": settings.ON_LOOPBACK,
        "choices": _CHOICES | named,
        "suggestions": choices.SOURCE_SUGGESTIONS | suggestions,
    }


class ImportForm(forms.Form):
    """A file with loaders to import."""

    file = forms.FileField(help_text="YAML or JSON that holds one loader, or a set-up file with loaderConfigs.")
    replace = forms.BooleanField(
        label="Replace loaders that have the same name", help_text="Their earlier versions are kept.", required=False
    )


def without_secrets(yaml: str) -> str:
    """The text with null for each secret. Saving that keeps the stored one."""
    return _SECRET.sub(lambda found: f"{found['key'] or found['inline_key']} null", yaml)


def secrets_of(config: models.LoaderConfig) -> dict[str, str]:
    """The loader's secrets in plain text, by their names."""
    service = config.stored.get("preprocessor")
    return secrets_for(Preprocessor.parse(service), config.secrets) if service else {}
