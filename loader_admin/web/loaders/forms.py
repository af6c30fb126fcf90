"""The forms of a loader, and what their fields offer."""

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
from loader_admin.web.transfers.forms import remote_in, remote_offers, show_timing
from pipeline.definitions.base import Invalid
from pipeline.definitions.entity_types import NUMERIC_TYPES, ROOTS
from pipeline.definitions.loader import LoaderDefinition, MissingValues
from pipeline.definitions.remote import FetchDefinition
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


class ConfigForm(DefinitionForm[LoaderDefinition]):
    """A loader as fields. Its load types are one choice, and a preprocessor or a fetch counts only with an address."""

    model = LoaderDefinition

    def shown(self, data: dict[str, Any]) -> dict[str, Any]:
        show_timing(self.root, data.get("fetch", {}).get("schedule"))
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
        return data | {
            "loadType": self.root.at("loadType").text.split(),
            "preprocessor": data["preprocessor"] if self.root.at("preprocessor.endpoint").text.strip() else None,
            "fetch": remote_in(self.root, data, "fetch", "schedule"),
        }

    def parse_for_trial(self) -> LoaderDefinition:
        """The saved loader with the fields that decide what is sent, so that an unfinished form can be tested."""
        data = self.typed()
        if not data["preprocessor"]:
            raise Invalid.at("Fill in the address of the service first.")
        saved = self.stored if "name" in self.stored else {"name": "New loader", "loadType": ["ITEM"]}
        unsaved = {key: data.get(key) for key in ("source", "adapter", "preprocessor")}
        return self.model.parse(saved | unsaved | {"name": data.get("name", saved["name"])})

    def parse_fetch(self) -> FetchDefinition:
        """Only the address, so that an unfinished form can be tested."""
        remote = self.typed()["fetch"]
        if not remote:
            raise Invalid.at("Fill in the address first.")
        return FetchDefinition.parse(remote)


class ConfigYamlForm(YamlForm[LoaderDefinition]):
    """A loader as YAML."""

    model = LoaderDefinition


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
        "assortments": {"": "Choose an assortment"} | schema.assortment_titles(),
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
    saved = definition_of(config) if config.pk else None
    service = saved.preprocessor if saved else None
    return {
        **remote_offers(saved.fetch if saved else None, config.fetch_secrets),
        "stored_secrets": list(secrets_for(service, config.secrets)) if service else [],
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
