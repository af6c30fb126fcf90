import polars as pl

from pipeline.core.issues import Report
from pipeline.core.table import Column, Kind
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.definitions.schema import Schema
from pipeline.definitions.source import Source
from pipeline.values.reader import ValueReader

OPTIONS = [
    {"key": "oak", "label": "Oak"},
    {"key": "oiled", "label": "Oak, oiled"},
    {"key": "steel", "label": "Stahl"},
    {"key": "iron", "label": "Steel"},
    {"key": "teak", "label": "Teak", "archived": True},
]
SCHEMA = Schema.parse({"optionSets": [{"slug": "material", "options": OPTIONS}]})


def prop(type, **settings):
    if type.endswith("select"):
        settings["optionSet"] = "material"
    return PropertyDefinition.parse({"slug": "value", "type": type, **settings})


def column_of(cells, kind=Kind.RAW, header="Header"):
    return Column.of(pl.Series(cells, dtype=pl.String), kind, header)


def reader_with(**source):
    return ValueReader(Source.parse(source), SCHEMA)


def read(cells, prop, kind=Kind.RAW, header="Header", report=None, **source):
    reader, column = reader_with(**source), column_of(cells, kind, header)
    reader.survey("value", column, prop)
    return reader.read("value", column, prop, Report() if report is None else report)


def texts(cells, prop, **settings):
    """The canonical texts of cells that must all be readable."""
    parsed = read(cells, prop, **settings)
    assert parsed.faults.drop_nulls().to_list() == []
    return parsed.column.text.to_list()


def fault(cells, prop, **settings):
    """Why the first cell, which must stay as typed, is unreadable."""
    parsed = read(cells, prop, **settings)
    assert parsed.column.text[0] == cells[0]
    assert parsed.faults[0] is not None
    return parsed.faults[0]
