"""Reading and respelling the XML parts of a packed workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from typing import IO
from xml.parsers import expat

PIECE_BYTES = 1 << 20
_PARSED_BYTES = 1 << 16

START, END, TEXT = "start", "end", "text"
Event = tuple[str, str, dict[str, str]]  # one of the three, a tag's name or the text, and a start tag's attributes
# Calamine reads error cells as empty. Respelled as text, they read as they show.
# The look-ahead keeps a match inside a tag.
_SPELLINGS = {
    re.compile(rb' t="e"(?=[^<>]*>)'): b' t="str"',
    re.compile(rb' office:string-value="" calcext:value-type="error"(?=[^<>]*>)'): b"",
}


def part_names(archive: zipfile.ZipFile) -> dict[str, str]:
    """Each part's name by its usual spelling, which not all writers keep to."""
    return {name.replace("\\", "/").lower(): name for name in archive.namelist()}


@lru_cache(maxsize=16_384)
def column_place(letters: bytes) -> int:
    """0 for `A`."""
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number - 1


def whole_rows(part: IO[bytes], size: int = PIECE_BYTES) -> Iterator[bytes]:
    """XML in pieces that end with a row, where there is one."""
    rest = b""
    while data := part.read(size):
        piece, row_end, rest = (rest + data).rpartition(b"row>")
        if not row_end:
            piece, rest = rest, b""
        yield piece + row_end
    yield rest


def events(archive: zipfile.ZipFile, name: str) -> Iterator[Event]:
    """A part's tags and texts in order, and none if it is missing. Tags lose their prefix, and attributes keep it."""
    stored_name = part_names(archive).get(name.lower())
    if stored_name is None:
        return
    found: list[Event] = []
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = lambda tag, attributes: found.append((START, local_name(tag), attributes))
    parser.EndElementHandler = lambda tag: found.append((END, local_name(tag), {}))
    parser.CharacterDataHandler = lambda text: found.append((TEXT, text, {}))
    parser.EntityDeclHandler = refuse_entity
    with archive.open(stored_name) as part:
        while data := part.read(_PARSED_BYTES):
            parser.Parse(data.replace(b"\0", b""))  # calamine lets NULs pass, though XML forbids them
            yield from found
            found.clear()
    parser.Parse(b"", True)
    yield from found


@lru_cache(maxsize=1024)
def local_name(tag: str) -> str:
    return tag.rpartition(":")[2]


def refuse_entity(*_: object) -> None:
    raise ValueError("A workbook declares no entities.")


def _is_sheet(part: zipfile.ZipInfo) -> bool:
    return part.filename == "content.xml" or ("worksheets" in part.filename and part.filename.endswith(".xml"))


def has_errors(archive: zipfile.ZipFile) -> bool:
    errors = False
    for part in archive.infolist():
        with archive.open(part) as opened:  # reading to the end proves the declared size, by the checksum
            for piece in whole_rows(opened):
                if _is_sheet(part) and not errors:
                    errors = any(spelling.search(piece) for spelling in _SPELLINGS)
    return errors


def errors_as_text(piece: bytes) -> bytes:
    for spelling, as_text in _SPELLINGS.items():
        piece = spelling.sub(as_text, piece)
    return piece


def with_errors_as_text(archive: zipfile.ZipFile) -> io.BytesIO:
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        for part in archive.infolist():
            with archive.open(part) as original, target.open(part.filename, "w") as written:
                for piece in whole_rows(original):
                    written.write(errors_as_text(piece) if _is_sheet(part) else piece)
    copy.seek(0)
    return copy
