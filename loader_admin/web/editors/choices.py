"""What the forms of loaders and adapters both offer in their lists and text boxes."""

from typing import Any

from django.db.models import QuerySet

from loader_admin import models
from pipeline.core.units import UNITS
from pipeline.definitions.entity_types import ROOTS, EntityTypeDefinition
from pipeline.definitions.schema import Schema, root_of

_AUTOMATIC = {"": "Work it out from the file"}
SOURCE_CHOICES = {
    "decimal_marks": _AUTOMATIC | {".": "Point: 1,234.56", ",": "Comma: 1.234,56"},
    "date_orders": _AUTOMATIC | {"DMY": "Day first: 30/03/2026", "MDY": "Month first: 03/30/2026"},
    "units": {"": "Choose a unit"} | {symbol: f"{symbol} ({unit.family})" for symbol, unit in UNITS.items()},
}
SOURCE_SUGGESTIONS = {
    "delimiters": {",": "Comma", ";": "Semicolon", "tab": "Tab", "|": "Bar"},
    "encodings": {"utf-8": "Unicode", "utf-16": "Excel's Unicode text", "cp1252": "Western European Windows"},
}


def with_visible_delimiter(data: dict[str, Any]) -> dict[str, Any]:
    """The definition with the word `tab` for a tab, which a text box cannot show."""
    source = data.get("source", {})
    return data | {"source": source | {"delimiter": "tab"}} if source.get("delimiter") == "\t" else data


def latest_headers(processes: QuerySet[models.LoaderProcess]) -> list[str]:
    """The headers of the last file that one of these processes could read."""
    return next(filter(None, processes.values_list("headers", flat=True)[:20]), [])


def loadable_types(schema: Schema) -> list[EntityTypeDefinition]:
    """The types that a file's rows can have, the likeliest first."""
    live = (kind for kind in schema.types.values() if not schema.is_archived(kind.path))
    types = (kind for kind in live if not root_of(kind.path).endswith("-item"))
    return sorted(types, key=lambda kind: (kind.path in ROOTS, root_of(kind.path) != "item"))
