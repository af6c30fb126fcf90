"""Opens a user's file in the format that its content shows."""

from collections.abc import Collection
from pathlib import Path, PurePath

from pipeline.core.issues import Report, StopLoad
from pipeline.core.limits import MIB, Limits, size_text
from pipeline.definitions.source import Source
from pipeline.formats.csv.reader import CsvReading
from pipeline.formats.document import DocumentReading
from pipeline.formats.json.reader import JsonReading
from pipeline.formats.reading import FileStart, Peek, Reading, over_limit
from pipeline.formats.spreadsheet.markup import MarkupReading
from pipeline.formats.spreadsheet.reader import SpreadsheetReading
from pipeline.formats.text import TextFile, choose_encoding, declared_encoding, guess_encoding
from pipeline.formats.xml.reader import XmlReading

# The first that recognises a file reads it. CSV takes any text.
FORMATS: tuple[type[Reading], ...] = (SpreadsheetReading, MarkupReading, JsonReading, XmlReading, CsvReading)


def format_of(path: Path, filename: str) -> type[Reading]:
    """The reader for a file. Raises `StopLoad` for one that is no table."""
    start = FileStart(path, filename)
    return next(reader for reader in FORMATS if reader.recognises(start))


def read_file(path: Path, filename: str, source: Source, known: Collection[str], limits: Limits) -> Reading:
    """Opens a file. `known` holds the names in the loader and the schema, by which the header is recognised."""
    reader = format_of(path, filename)
    _check_size(path.stat().st_size, reader, limits)
    return reader(path, source, known, limits)


def peek(path: Path, filename: str, source: Source, known: Collection[str], limits: Limits, rows: int = 25) -> Peek:
    """The file's first rows as they stand, titles included, and how it would be read."""
    return read_file(path, filename, source, known, limits).peek(rows)


def check_size(size: int, filename: str, limits: Limits) -> None:
    """Refuses an upload that is too large for the format of its name. Reading checks again, by its content."""
    suffix = PurePath(filename).suffix.lower()
    _check_size(size, next((reader for reader in FORMATS if suffix in reader.suffixes), CsvReading), limits)


def _check_size(size: int, reader: type[Reading], limits: Limits) -> None:
    most = getattr(limits, reader.size_limit)
    if size > most:
        raise over_limit("The file is larger", f"{size_text(most)} for {reader.title}")


def is_document(path: Path, filename: str) -> bool:
    """Whether it is JSON or XML. A file of no known format is left for `read_file` to refuse."""
    try:
        return issubclass(format_of(path, filename), DocumentReading)
    except StopLoad:
        return False


def has_doubtful_encoding(path: Path, filename: str) -> bool:
    return not format_of(path, filename).names_its_encoding and not guess_encoding(path).is_sure


def read_text(path: Path, source: Source, report: Report) -> str:
    """A whole JSON or XML file, decoded as its reader would."""
    encoding = choose_encoding(path, source.encoding or declared_encoding(path), report)
    return "".join(TextFile(path, encoding).pieces(MIB))
