"""Values that enter a column after the steps that go by type have read the rest of it."""

from pipeline.context.context import Context
from pipeline.context.mapping import WITH_NOTATION
from pipeline.core.issues import Report
from pipeline.core.table import Column, Scalar
from pipeline.definitions.entity_types import PropertyDefinition, PropertyType
from pipeline.definitions.source import Source
from pipeline.values.reader import ValueReader


def caught_up(reader: ValueReader, name: str, column: Column, prop: PropertyDefinition, report: Report) -> Column:
    """The cells in the form that those steps give, or as they are where they cannot be read."""
    read = reader.extract_units if prop.type == PropertyType.NUMBER else reader.read
    return read(name, column, prop, report).column


def settled(value: Scalar, name: str, context: Context) -> Scalar:
    """A default, a mapped value or a rule's value, read without regard to the file's notation and units."""
    value = value.strip() if isinstance(value, str) else value
    prop = context.attributes.live(name)
    if not prop or prop.type not in {*WITH_NOTATION, PropertyType.BOOLEAN} or value == "":
        return value
    if prop.type == PropertyType.NUMBER and not isinstance(value, str):
        return value  # still a number to later expressions
    reader = ValueReader(Source(), context.schema, context.booleans.truthy, context.booleans.falsy)
    return caught_up(reader, name, Column.constant(value, 1), prop, Report()).values()[0]
