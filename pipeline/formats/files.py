"""Reads a user's file as chunks of text columns. Each format's module is imported only when it is needed."""

from collections.abc import Collection
from pathlib import Path

from pipeline.core.issues import Report, StopLoad
from pipeline.core.limits import MIB, Limits
from pipeline.definitions.source import Source
from pipeline.formats.clean import clean_headers, clean_text
from pipeline.formats.detection import check_format_size, check_size, file_format
from pipeline.formats.reading import Peek, Reading
from pipeline.formats.text import TextFile, choose_encoding, guess_encoding

__all__ = [
    "Peek",
    "Reading",
    "check_size",
    "clean_headers",
    "clean_text",
    "file_format",
    "has_doubtful_encoding",
    "is_document",
    "peek",
    "read_file",
    "read_text",
]


def read_file(path: Path, filename: str, source: Source, known: Collection[str], limits: Limits) -> Reading:
    """`known` holds the column names that the config and the schema know, by which the header is recognised."""
    found = file_format(path, filename)
    check_format_size(path.stat().st_size, found, limits)
    if found == "spreadsheet":
        from pipeline.formats.spreadsheet.reader import SpreadsheetReading

        return SpreadsheetReading(path, source, known, limits)
    if found == "json":
        from pipeline.formats.json.reader import JsonReading

        return JsonReading(path, source, known, limits)
    if found == "xml":
        from pipeline.formats.xml.reader import XmlReading

        return XmlReading(path, source, known, limits)
    from pipeline.formats.csv.reader import CsvReading

    return CsvReading(path, source, known, limits)


def peek(path: Path, filename: str, source: Source, known: Collection[str], limits: Limits, rows: int = 25) -> Peek:
    """The file's first rows as they stand, titles included, and how it would be read."""
    return read_file(path, filename, source, known, limits).peek(rows)


def is_document(path: Path, filename: str) -> bool:
    """Whether it is JSON or XML. A file of no known format is left for `read_file` to refuse."""
    try:
        return file_format(path, filename) in ("json", "xml")
    except StopLoad:
        return False


def has_doubtful_encoding(path: Path, filename: str) -> bool:
    """XML declares its own."""
    return file_format(path, filename) in ("csv", "json") and not guess_encoding(path).is_sure


def read_text(path: Path, source: Source, report: Report) -> str:
    """A whole JSON or XML file, decoded as its reader would."""
    from pipeline.formats.xml.reader import declared_encoding

    encoding = choose_encoding(path, source.encoding or declared_encoding(path), report)
    return "".join(TextFile(path, encoding).pieces(MIB))
