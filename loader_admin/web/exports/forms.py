"""The form of a saved export, and what its fields offer."""

from typing import Any

from loader_admin import models
from loader_admin.services.catalog.query import SHOWN
from loader_admin.services.rules.exports import definition_of
from loader_admin.services.rules.schema import current_schema
from loader_admin.web.editors import choices
from loader_admin.web.editors.forms import DefinitionForm, YamlForm
from loader_admin.web.transfers.forms import remote_in, remote_offers, show_timing
from pipeline.definitions.base import Invalid
from pipeline.definitions.export import ExportDefinition
from pipeline.definitions.remote import DeliverDefinition
from pipeline.definitions.schema import BUILT_IN_COLUMNS
from pipeline.exports.columns import BUILT_IN
from pipeline.exports.presets import PRESETS

FORMATS = {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSON Lines"} | {key: one.title for key, one in PRESETS.items()}


class SavedExportForm(DefinitionForm[ExportDefinition]):
    """An export as fields. A delivery counts only with an address."""

    model = ExportDefinition

    def shown(self, data: dict[str, Any]) -> dict[str, Any]:
        show_timing(self.root, data.get("deliver", {}).get("when"))
        return {"typePath": "item"} | data

    def meant(self, data: dict[str, Any]) -> dict[str, Any]:
        former = PRESETS.get(self.stored.get("format", ""))
        if former and data.get("format") != self.stored["format"]:
            # They were that shop's, and would be strays in another's file.
            headers = {column.header for column in former.shop_columns}
            data = data | {"columns": {key: one for key, one in data.get("columns", {}).items() if key not in headers}}
        return data | {"deliver": remote_in(self.root, data, "deliver", "when")}

    def parse_for_trial(self) -> DeliverDefinition:
        remote = self.typed()["deliver"]
        if not remote:
            raise Invalid.at("Fill in the address first.")
        return DeliverDefinition.parse(remote)

    def parse_for_preview(self) -> ExportDefinition:
        """The file does not depend on its name or on where it goes."""
        self.root.children.pop("deliver", None)
        return self.model.parse(self.typed() | {"name": "Preview"})


class SavedExportYamlForm(YamlForm[ExportDefinition]):
    """An export as YAML."""

    model = ExportDefinition


def offers(export: models.SavedExport) -> dict[str, Any]:
    """The `choices` of the form's lists and the `suggestions` of its text boxes."""
    schema = current_schema()
    types = choices.loadable_types(schema)
    properties = {
        prop.slug: prop.title for kind in schema.types.values() for prop in kind.properties if not prop.archived
    }
    loaders = models.LoaderConfig.objects.values_list("name", flat=True)
    lists = {
        "formats": FORMATS,
        "types": {kind.path: f"{kind.label or kind.path} ({kind.path})" for kind in types},
        "loaders": {"": "Any loader"} | {name: name for name in loaders},
        "properties": {"": "None"} | properties,
        "shown": SHOWN,
        "projects": {"": "Any"} | {row.identifier: row.name for row in schema.projects},
        "assortments": {"": "Any"} | schema.assortment_titles(),
    }
    suggestions = {
        "sources": {slug: BUILT_IN_COLUMNS[slug] for slug in BUILT_IN} | properties,
        "headers": {column.header: preset.title for preset in PRESETS.values() for column in preset.shop_columns},
    }
    remote = definition_of(export).deliver if export.pk else None
    return {"choices": lists, "suggestions": suggestions} | remote_offers(remote, export.secrets, follows_changes=True)
