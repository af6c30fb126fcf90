"""The forms of an adapter, and what their fields offer."""

from contextlib import suppress
from typing import Any

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.assist import live_feeds
from loader_admin.services.assist.feed_reading import rows_of
from loader_admin.services.rules.adapters import feeds_of
from loader_admin.services.rules.schema import current_schema
from loader_admin.web.editors import choices
from loader_admin.web.editors.forms import DefinitionForm, YamlForm
from pipeline.definitions.adapter import KEEP_WORDS, AdapterDefinition
from pipeline.definitions.rules import KEYS
from pipeline.definitions.schema import BUILT_IN_COLUMNS

_CHOICES = choices.SOURCE_CHOICES | {
    "ops": {
        "": "Choose what to do",
        "set_value": "Set a value",
        "copy": "Copy another column",
        "copy_link": "Take the address of a column’s link",
        "split": "Take one part of a column",
        "concatenate": "Join columns",
        "prepend": "Add text at the start",
        "append": "Add text at the end",
        "find_replace": "Find and replace",
        "regex_replace": "Replace by regular expression",
        "uppercase": "Write in capitals",
        "lowercase": "Write in lower case",
        "slugify": "Make a slug, like oak-dining-chair",
        "truncate": "Shorten",
        "math": "Calculate",
        "lookup": "Look it up",
        "conditional": "Choose a value by conditions",
    },
    "operations": {
        "": "None",
        "add": "Add",
        "subtract": "Subtract",
        "multiply": "Multiply by",
        "divide": "Divide by",
        "percentage_add": "Add a percentage",
        "round": "Round to decimals",
        "ceil": "Round up to a whole number",
        "floor": "Round down to a whole number",
        "ending": "Round up to an ending, like 0.99",
        "at_least": "Raise to at least",
    },
    "text_cases": {"title": "Capitalise each word: Oak Dining Chair", "keep": "Keep the supplier's capitals"},
}
_DATE_FORMATS = {"Y-m-d": "2026-03-30", "d.m.Y": "30.03.2026", "m/d/Y": "03/30/2026", "j F Y": "30 March 2026"}


class AdapterForm(DefinitionForm[AdapterDefinition]):
    """An adapter as fields. The usual words to keep in capitals are shown as rows, so no rows means no words."""

    model = AdapterDefinition

    def shown(self, data: dict[str, Any]) -> dict[str, Any]:
        return {"keepWords": KEEP_WORDS} | choices.with_visible_delimiter(data)

    def meant(self, data: dict[str, Any]) -> dict[str, Any]:
        return {"keepWords": []} | data


class AdapterYamlForm(YamlForm[AdapterDefinition]):
    """An adapter as YAML."""

    model = AdapterDefinition


def offers(adapter: models.Adapter) -> dict[str, Any]:
    """The `choices` and `suggestions` of the form's fields, and the operations that use each key of a rule."""
    schema = current_schema()
    within = schema.properties_within(adapter.definition.get("typePath", "item"))
    properties = [prop for prop in within.values() if not prop.archived]
    headers = dict.fromkeys(_headers(adapter) if adapter.pk else [], "")
    targets = BUILT_IN_COLUMNS | {prop.slug: prop.title for prop in properties}
    types = {
        kind.path: f"{kind.label} ({kind.path})" if kind.label else kind.path for kind in choices.loadable_types(schema)
    }
    options = {
        f"options-{prop.slug}": {option.key: option.title for option in schema.options(prop) if not option.archived}
        for prop in properties
        if prop.option_set
    }
    columns = targets | headers
    names = {"headers": headers, "targets": targets, "columns": columns, "inputs": columns, "dates": _DATE_FORMATS}
    ops_with: dict[str, list[str]] = {}
    for op, (needed, optional) in KEYS.items():
        for key in (*needed, *optional):
            ops_with.setdefault(key, []).append(op)
    return {
        "choices": _CHOICES
        | {
            "types": {"": "Choose a type"} | types,
            "lookups": {"": "Choose a lookup"} | {one.name: one.name for one in schema.lookups},
        },
        "suggestions": choices.SOURCE_SUGGESTIONS | options | names,
        "ops_with": {key: " ".join(ops) for key, ops in ops_with.items()},
    }


def _headers(adapter: models.Adapter) -> list[str]:
    """The headers of the adapter's latest file."""
    feeds = feeds_of(adapter)
    # A feed without a loader has no process that has read its headers.
    if (feed := feeds.first()) and not feed.config_id:
        with suppress(Refused):
            return rows_of(feed, live_feeds.rules_for(feed)).headers
    return choices.latest_headers(models.LoaderProcess.objects.filter(feed__in=feeds))
