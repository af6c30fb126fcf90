"""Calamine reads error cells, and formulas without a saved value, as empty. This finds them in the file itself."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO

# Respelled as a text cell, an error reads as what the sheet shows. The look-ahead keeps a match inside a tag.
_SPELLINGS = {
    re.compile(rb' t="e"(?=[^<>]*>)'): b' t="str"',
    re.compile(rb' office:string-value="" calcext:value-type="error"(?=[^<>]*>)'): b"",
}
_UNSAVED_FORMULA = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")

_XLS_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
_XLS_SHEET_START = b"\x09\x08\x10\x00\x00\x06\x10\x00"
# A BOOLERR and a FORMULA record that hold an error: the row, the column and the error's number.
_XLS_ERROR_RECORDS = [
    re.compile(rb"\x05\x02\x08\x00(..)(.)\x00..(.)\x01", re.DOTALL),
    re.compile(rb"\x06\x00..(..)(.)\x00..\x02\x00(.)\x00\x00\x00\xff\xff", re.DOTALL),
]


def xls_errors(content: bytes, sheet_index: int) -> dict[int, dict[int, str]]:
    """One worksheet's errors, by row number and then by column index."""
    errors: dict[int, dict[int, str]] = {}
    for sheet in content.split(_XLS_SHEET_START)[1:][sheet_index : sheet_index + 1]:
        for pattern in _XLS_ERROR_RECORDS:
            for row, column, error in pattern.findall(sheet):
                if text := _XLS_ERRORS.get(error[0]):
                    errors.setdefault(int.from_bytes(row, "little") + 1, {})[column[0]] = text
    return errors


def _whole_rows(part: IO[bytes]) -> Iterator[bytes]:
    """XML in pieces that end with a row, where there is one."""
    rest = b""
    while data := part.read(1 << 20):
        piece, row_end, rest = (rest + data).rpartition(b"row>")
        if not row_end:
            piece, rest = rest, b""
        yield piece + row_end
    yield rest


def _is_sheet(part: zipfile.ZipInfo) -> bool:
    return part.filename == "content.xml" or ("worksheets" in part.filename and part.filename.endswith(".xml"))


def inspect(archive: zipfile.ZipFile) -> tuple[bool, bool]:
    """Whether the sheets hold error cells, and whether they hold formulas without a saved value."""
    errors = unsaved = False
    for part in archive.infolist():
        with archive.open(part) as opened:  # reading to the end proves the declared size, by the checksum
            for piece in _whole_rows(opened):
                if _is_sheet(part):
                    errors = errors or any(spelling.search(piece) for spelling in _SPELLINGS)
                    unsaved = unsaved or any(
                        b't="str"' not in piece[piece.rfind(b"<c ", 0, formula.start()) : formula.start()]
                        for formula in _UNSAVED_FORMULA.finditer(piece)
                    )
    return errors, unsaved


def with_errors_as_text(archive: zipfile.ZipFile) -> io.BytesIO:
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        for part in archive.infolist():
            with archive.open(part) as original, target.open(part.filename, "w") as written:
                for piece in _whole_rows(original):
                    for spelling, as_text in _SPELLINGS.items() if _is_sheet(part) else ():
                        piece = spelling.sub(as_text, piece)
                    written.write(piece)
    copy.seek(0)
    return copy
