"""Opens a user's file in the format that its content shows. An archive stands for the feed inside it."""

import weakref
from collections.abc import Collection
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import partial
from pathlib import Path, PurePath

from pipeline.core.issues import Report, StopLoad
from pipeline.core.limits import MIB, Limits, size_text
from pipeline.definitions.source import Source
from pipeline.formats.archives.members import ZIP_STARTS
from pipeline.formats.archives.unpacking import ARCHIVE_SUFFIXES, PlainFile, SizeLimit, unpacked_start, unpacked_within
from pipeline.formats.csv.reader import CsvReading
from pipeline.formats.document import DocumentReading
from pipeline.formats.json.reader import JsonReading
from pipeline.formats.reading import FileStart, Peek, Reading, over_limit
from pipeline.formats.spreadsheet.markup import MarkupReading
from pipeline.formats.spreadsheet.reader import SpreadsheetReading
from pipeline.formats.text import TextFile, choose_encoding, declared_encoding, guess_encoding
from pipeline.formats.xml.reader import XmlReading

_USUAL_LIMITS = Limits()
# The first that recognises a file reads it. CSV takes any text.
FORMATS: tuple[type[Reading], ...] = (SpreadsheetReading, MarkupReading, JsonReading, XmlReading, CsvReading)


def format_of(path: Path, filename: str) -> type[Reading]:
    """The reader for a file that is no archive. Raises `StopLoad` for one that is no table."""
    start = FileStart(path, filename)
    return next(reader for reader in FORMATS if reader.recognises(start))


def unpacked(path: Path, filename: str, source: Source, limits: Limits) -> AbstractContextManager[PlainFile]:
    """The file itself or, for as long as the block lasts, a copy of the feed in an archive. Raises `StopLoad`."""
    return unpacked_within(path, filename, source.member, limits, partial(_limit_by_start, limits=limits))


def read_file(path: Path, filename: str, source: Source, known: Collection[str], limits: Limits) -> Reading:
    """Opens a file. `known` holds the names in the loader and the schema, by which the header is recognised."""
    with ExitStack() as stack:
        reading = _open(stack.enter_context(unpacked(path, filename, source, limits)), source, known, limits)
        # An archive's copy lasts as long as its reader.
        weakref.finalize(reading, stack.pop_all().close)
    return reading


def peek(path: Path, filename: str, source: Source, known: Collection[str], limits: Limits, rows: int = 25) -> Peek:
    """The file's first rows as they stand, titles included, and how it would be read."""
    with unpacked(path, filename, source, limits) as plain:
        return _open(plain, source, known, limits).peek(rows)


def _open(plain: PlainFile, source: Source, known: Collection[str], limits: Limits) -> Reading:
    reader = format_of(plain.path, plain.filename)
    _check_size(plain.path.stat().st_size, _limit_of(reader, limits))
    reading = reader(plain.path, source, known, limits)
    if plain.member:
        reading.used["member"] = plain.member
    return reading


def check_size(size: int, filename: str, limits: Limits) -> None:
    """Refuses an upload that is too large for the format of its name. Reading checks again, by its content."""
    suffix = PurePath(filename).suffix.lower()
    if suffix in ARCHIVE_SUFFIXES:
        _check_size(size, SizeLimit(limits.upload_bytes, "an archive"))
    else:
        _check_size(size, _limit_of(next((one for one in FORMATS if suffix in one.suffixes), CsvReading), limits))


def _check_size(size: int, limit: SizeLimit) -> None:
    if size > limit.most:
        raise over_limit("The file is larger", f"{size_text(limit.most)} for {limit.title}")


def _limit_of(reader: type[Reading], limits: Limits) -> SizeLimit:
    return SizeLimit(getattr(limits, reader.size_limit), reader.title)


def _limit_by_start(start: PlainFile, limits: Limits) -> SizeLimit:
    """The limit for a file of which only the start is there. Whether it is a table is left for the whole to show."""
    if FileStart(start.path, start.filename).data.startswith(ZIP_STARTS):
        return _limit_of(SpreadsheetReading, limits)
    with suppress(StopLoad):
        return _limit_of(format_of(start.path, start.filename), limits)
    # What is no text may still prove to be a spreadsheet.
    return _limit_of(SpreadsheetReading, limits)


def document_start(path: Path, filename: str, source: Source | None = None) -> bytes | None:
    """The first text of JSON or XML, and None for any other file. One that cannot be read is left for `read_file`."""
    with suppress(StopLoad), unpacked_start(path, filename, source.member if source else None) as start:
        if issubclass(format_of(start.path, start.filename), DocumentReading):
            return FileStart(start.path, start.filename).text
    return None


def is_document(path: Path, filename: str, source: Source | None = None) -> bool:
    """Whether it is JSON or XML."""
    return document_start(path, filename, source) is not None


def has_doubtful_encoding(
    path: Path, filename: str, source: Source | None = None, limits: Limits = _USUAL_LIMITS
) -> bool:
    """Whether its encoding can only be guessed. A file that cannot be read is left for `read_file` to refuse."""
    with suppress(StopLoad), unpacked(path, filename, source or Source(), limits) as plain:
        return not format_of(plain.path, plain.filename).names_its_encoding and not guess_encoding(plain.path).is_sure
    return False


def read_text(path: Path, source: Source, report: Report) -> str:
    """A whole JSON or XML file that is no archive, decoded as its reader would."""
    encoding = choose_encoding(path, source.encoding or declared_encoding(path), report)
    return "".join(TextFile(path, encoding).pieces(MIB))
