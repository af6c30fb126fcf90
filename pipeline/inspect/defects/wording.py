"""A supplier's words for each defect. An issue's own message is for us: it names our settings and our catalog."""

from typing import NamedTuple

from pipeline.core import codes
from pipeline.core.names import listing
from pipeline.core.table import number_text
from pipeline.definitions.entity_types import PropertyDefinition, PropertyType
from pipeline.definitions.schema import Schema


class Wording(NamedTuple):
    """Without `wanted`, that follows from the column's property."""

    problem: str
    wanted: str = ""


# In place of an issue's code, for a cell that a rule has put right.
MENDED, FILLED_IN = "mended", "filled-in"
_UNUSABLE = Wording("The value cannot be used")
_NO_ANSWER = Wording("A value that we calculate with is empty or unusable", "Every figure of the row, filled in.")
_UNREADABLE_FILE = Wording("The file cannot be read", "The whole table as CSV, Excel, JSON or XML, without a password.")
_ROW_SHAPE = Wording("The row's cells do not fit the header", "One cell for each column, with any separator in quotes.")
_LOST_COLUMN = Wording("A column that we need is missing", "The same column headers in every file.")
_REPEATED = Wording("One id is on several rows", "Each product on one row, with an id of its own.")
_BY_KIND = {
    codes.UNREADABLE_VALUE: _UNUSABLE,
    codes.REFUSED_CELL: _UNUSABLE,
    codes.UNKNOWN_OPTION: Wording("The value is not on our list"),
    codes.BAD_ID: Wording("The id is empty or damaged", "An id on every row, stored as text."),
    codes.DUPLICATE_ID: _REPEATED,
    codes.REPEATED_ID: _REPEATED,
    codes.FAMILY_CONFLICT: Wording("The variants of one product disagree", "The same value on each of its rows."),
    codes.MISSING_VALUE: Wording("A new product lacks a value that we need"),
    codes.AMBIGUOUS_MATCH: Wording(
        "The row could be one of several products", "A barcode of its own for each product."
    ),
    codes.UNKNOWN_REFERENCE: Wording("It names something that we do not have", "An id that you have sent us."),
    codes.NO_ASSORTMENT: Wording("The value is not on our list", "One of the agreed values."),
    codes.RULE_FAILED: _NO_ANSWER,
    codes.EXPRESSION_FAILED: _NO_ANSWER,
    codes.EXTRA_CELLS: _ROW_SHAPE,
    codes.LOST_CELL: _ROW_SHAPE,
    codes.SHORT_ROW: _ROW_SHAPE,
    codes.TEXT_AFTER_QUOTE: _ROW_SHAPE,
    codes.UNCLOSED_QUOTE: Wording("A quotation mark is never closed", "Quotation marks in pairs."),
    codes.CUT_OFF: Wording("The file seems cut off", "The whole file."),
    codes.NO_DATA: Wording("The file has no rows", "A header, and a row for each product."),
    codes.UNDECODABLE: Wording("Some letters cannot be read", "The file saved as UTF-8."),
    codes.UNSUPPORTED_FILE: _UNREADABLE_FILE,
    codes.BROKEN_FILE: _UNREADABLE_FILE,
    codes.PROTECTED_FILE: _UNREADABLE_FILE,
    codes.OTHER_COLUMNS: Wording("A second header has other columns", "One table with one header."),
    codes.REPEATED_HEADER: Wording("Two columns have one header", "A header of its own for each column."),
    codes.UNNAMED_COLUMN: Wording("A column has no header", "A header for each column."),
    codes.MISSING_SOURCE: _LOST_COLUMN,
    codes.MISSING_INPUT: _LOST_COLUMN,
    codes.EXPRESSION_COLUMN_MISSING: _LOST_COLUMN,
    codes.COLUMN_GONE: Wording("A column of your last file is missing", _LOST_COLUMN.wanted),
    codes.UNIT_ASSUMED: Wording(
        "The numbers have no unit", "The unit in the header, as in Weight (kg), or in each cell."
    ),
}
# Any other issue is a matter of our own rules.
WORDINGS = {kind.code: wording for kind, wording in _BY_KIND.items()} | {
    MENDED: Wording("We had to correct the value"),
    FILLED_IN: Wording("The cell is empty, so we filled it in"),
}
_KINDS_OF_VALUE = {
    PropertyType.URL: "A web address that starts with https://",
    PropertyType.NUMBER: "A number such as 1234.50",
    PropertyType.BOOLEAN: "Yes or no",
    PropertyType.DATE: "A date such as 2026-03-30",
    PropertyType.REFERENCE: "An id",
    PropertyType.LIST: "Values with | between them",
}
_OPTIONS_NAMED = 15


def wanted_for(prop: PropertyDefinition | None, schema: Schema) -> str:
    if prop is None:
        return "One value in each cell."
    unit = f" {prop.unit}" if prop.unit else ""
    kind = _KINDS_OF_VALUE.get(prop.type, "One text")
    if prop.option_set:
        titles = [option.title for option in schema.options(prop) if not option.archived]
        kind = f"A value from our list: {listing(titles, _OPTIONS_NAMED)}"
    elif prop.unit:
        kind = f"A number with its unit, such as 12.5{unit}"
    elif prop.format:
        kind = "A barcode (GTIN) of 8, 12, 13 or 14 digits with the right check digit, stored as text"
    limits = [
        prop.currency and f"in {prop.currency}",
        prop.min is not None and f"at least {number_text(prop.min)}{unit}",
        prop.max is not None and f"at most {number_text(prop.max)}{unit}",
        prop.max_length and f"of at most {prop.max_length:,} characters",
        prop.pattern and f"in the form {prop.pattern}",
        prop.unique and "that no other product has",
    ]
    return ", ".join([kind, *map(str, filter(None, limits))]) + "."
