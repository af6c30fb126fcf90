"""The form of a loader config, and what its fields offer."""

from typing import Any

from django import forms

from loader_admin import models
from loader_admin.forms.definitions import DefinitionForm
from loader_admin.services.schema import current_schema
from pipeline.config.loader import LoaderConfig
from pipeline.config.schema import NUMERIC_TYPES, ROOTS
from pipeline.schema import BUILT_IN_COLUMNS, FEDERATED_ID, TYPE_PATH, root_of
from pipeline.values.units import UNITS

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

_AUTOMATIC = {"": "Work it out from the file"}
# The first of each is what a config without the key does.
_CHOICES = {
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
    "decimal_marks": _AUTOMATIC | {".": "Point: 1,234.56", ",": "Comma: 1.234,56"},
    "date_orders": _AUTOMATIC | {"DMY": "Day first: 30/03/2026", "MDY": "Month first: 03/30/2026"},
    "units": {"": "Choose a unit"} | {symbol: f"{symbol} ({unit.family})" for symbol, unit in UNITS.items()},
}
_SUGGESTIONS = {
    "delimiters": {",": "Comma", ";": "Semicolon", "tab": "Tab", "|": "Bar"},
    "encodings": {"utf-8": "Unicode", "utf-16": "Excel's Unicode text", "cp1252": "Western European Windows"},
}


class ConfigForm(DefinitionForm[LoaderConfig]):
    model = LoaderConfig
    kept = ("adapter",)

    def shown(self, data: dict[str, Any]) -> dict[str, Any]:
        source = data.get("source", {})
        if source.get("delimiter") == "\t":
            source = source | {"delimiter": "tab"}
        return data | {"loadType": " ".join(data["loadType"]), "source": source}

    def meant(self, data: dict[str, Any]) -> dict[str, Any]:
        return data | {"loadType": self.root.at("loadType").text.split()}


def offers(config: models.LoaderConfig) -> dict[str, Any]:
    """The `choices` of the form's lists and the `suggestions` of its text boxes, as labels by value."""
    schema = current_schema()
    types = [kind for kind in schema.types.values() if not kind.archived]
    properties = [prop for kind in types for prop in kind.properties if not prop.archived]
    headers = dict.fromkeys(_latest_headers(config), "")
    targets = BUILT_IN_COLUMNS | {prop.slug: prop.title for prop in properties}
    loadable = [kind for kind in types if not root_of(kind.path).endswith("-item")]
    loadable.sort(key=lambda kind: (kind.path in ROOTS, root_of(kind.path) != "item"))
    return {
        "choices": _CHOICES
        | {
            "projects": {"": "None"} | {row.identifier: row.name or row.identifier for row in schema.projects},
            "assortments": {"": "Choose an assortment"}
            | {row.identifier: row.name or row.identifier for row in schema.assortments},
        },
        "suggestions": _SUGGESTIONS
        | {
            "headers": headers,
            "targets": targets,
            "columns": headers | targets,
            "types": {kind.path: kind.label or "" for kind in loadable} | headers,
            "numbers": {prop.slug: prop.title for prop in properties if prop.type in NUMERIC_TYPES},
        },
    }


def _latest_headers(config: models.LoaderConfig) -> list[str]:
    """Those of the last file that could be read."""
    recent = models.LoaderProcess.objects.filter(config=config.pk or 0).values_list("headers", flat=True)[:20]
    return next(filter(None, recent), [])


class ImportForm(forms.Form):
    file = forms.FileField(help_text="YAML or JSON that holds one loader, or a set-up file with loaderConfigs.")
    replace = forms.BooleanField(
        label="Replace loaders that have the same name", help_text="Their earlier versions are kept.", required=False
    )
