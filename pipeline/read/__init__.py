"""Reads a user's file as chunks of text columns. Each format's module is imported only when it is needed."""

from collections.abc import Collection
from pathlib import Path

from pipeline.config.source import Source
from pipeline.limits import Limits
from pipeline.read.clean import clean_headers, clean_text
from pipeline.read.formats import check_format_size, check_size, file_format
from pipeline.read.reading import Peek, Reading

__all__ = ["Peek", "Reading", "check_size", "clean_headers", "clean_text", "file_format", "peek", "read_file"]


def read_file(path: Path, filename: str, source: Source, known: Collection[str], limits: Limits) -> Reading:
    """`known` holds the column names that the config and the schema know, by which the header is recognised."""
    found = file_format(path, filename)
    check_format_size(path.stat().st_size, found, limits)
    if found == "spreadsheet":
        from pipeline.read.spreadsheet import SpreadsheetReading

        return SpreadsheetReading(path, source, known, limits)
    if found == "json":
        from pipeline.read.json_file import JsonReading

        return JsonReading(path, source, known, limits)
    if found == "xml":
        from pipeline.read.xml_file import XmlReading

        return XmlReading(path, source, known, limits)
    from pipeline.read.csv_file import CsvReading

    return CsvReading(path, source, known, limits)


def peek(path: Path, filename: str, source: Source, known: Collection[str], limits: Limits, rows: int = 25) -> Peek:
    """The file's first rows as they stand, titles included, and how it would be read."""
    return read_file(path, filename, source, known, limits).peek(rows)
