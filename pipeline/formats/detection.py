"""Tells a file's format by its content, and by its name only where the content leaves it open."""

import re
import zipfile
from pathlib import Path, PurePath

from pipeline.core.codes.reading import BROKEN_FILE, UNSUPPORTED_FILE
from pipeline.core.issues import StopLoad
from pipeline.core.limits import Limits, size_text
from pipeline.formats.reading import over_limit

_BY_SUFFIX = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt"], "csv"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "spreadsheet"),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], "json"),
    ".xml": "xml",
}
_OTHER_FILES = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*": "an image",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd": "a compressed archive",
    rb"\{\\rtf": "a text document",
}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x19]")
_JSON_START = re.compile(rb'(\[\s*)*\{\s*("(?:[^"\\]|\\.)*"\s*:|\})|\[\s*\]\s*\Z')
_XML_START = re.compile(rb"<\?xml|<!--|<!DOCTYPE|<[\w:.-]+(\s+[\w:.-]+\s*=|\s*/?>\s*<)")
_WEB_PAGE = re.compile(rb"<(!doctype\s+html|html|table)[\s>]", re.IGNORECASE)


def file_format(path: Path, filename: str) -> str:
    """One of `csv`, `spreadsheet`, `json` and `xml`."""
    with path.open("rb") as file:
        start = file.read(4096)
    if start.startswith(_OLD_OFFICE):
        return "spreadsheet"
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        _check_workbook(path)
        return "spreadsheet"
    for signature, what in _OTHER_FILES.items():
        if re.match(signature, start, re.DOTALL):
            raise unsupported(what)
    if _is_binary(start):
        raise unsupported("binary data")
    text = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    named = _named_format(filename)
    if _WEB_PAGE.match(text) and not (named == "xml" and text.lower().startswith(b"<table")):
        raise unsupported("a web page (HTML)")
    if _JSON_START.match(text) or (named == "json" and (b"{" in text or text[:1] in b"[")):
        return "json"
    if _XML_START.match(text) or (named == "xml" and (b"<" in text or not text)):
        return "xml"
    return "csv"


def check_size(size: int, filename: str, limits: Limits) -> None:
    """Refuse an upload by its name. Reading checks again, by its content."""
    check_format_size(size, _named_format(filename) or "csv", limits)


def check_format_size(size: int, found: str, limits: Limits) -> None:
    most, what = {
        "csv": (limits.csv_bytes, "CSV"),
        "spreadsheet": (limits.spreadsheet_bytes, "a spreadsheet"),
        "json": (limits.document_bytes, "JSON"),
        "xml": (limits.document_bytes, "XML"),
    }[found]
    if size > most:
        raise over_limit("The file is larger", f"{size_text(most)} for {what}")


def unsupported(what: str) -> StopLoad:
    return StopLoad(UNSUPPORTED_FILE, f"The file is {what}, not a table. {UNSUPPORTED_FILE.advice}")


def damaged_spreadsheet() -> StopLoad:
    message = "The file is damaged, cut short or not a spreadsheet. Open it in a spreadsheet program and save it again."
    return StopLoad(BROKEN_FILE, message)


def _named_format(filename: str) -> str | None:
    return _BY_SUFFIX.get(PurePath(filename).suffix.lower())


def _is_binary(start: bytes) -> bool:
    """Control bytes all over. UTF-16 has them too, but only in every other place or behind its byte order mark."""
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return False
    return all(len(_CONTROL_BYTES.findall(half)) > 2 + len(half) // 30 for half in (start[::2], start[1::2]))


def _check_workbook(path: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            parts = {name.replace("\\", "/").lower() for name in archive.namelist()}
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        raise damaged_spreadsheet() from None
    if not parts & _WORKBOOK_PARTS:
        raise unsupported("a ZIP archive or another program's document")
