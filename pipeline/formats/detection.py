"""What a format recognises its files by: their content, and their name only where that leaves it open."""

import re
from functools import cached_property
from pathlib import Path, PurePath

from pipeline.core.codes import UNSUPPORTED_FILE
from pipeline.core.issues import StopLoad

_OTHER_FILES = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*": "an image",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd": "a compressed archive",
    rb"\{\\rtf": "a text document",
}
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x19]")
_WEB_PAGE = re.compile(rb"<(!doctype\s+html|html|table)[\s>]", re.IGNORECASE)


class FileStart:
    """A file's first bytes, and the ending of its name."""

    def __init__(self, path: Path, filename: str) -> None:
        self.path = path
        self.suffix = PurePath(filename).suffix.lower()
        with path.open("rb") as file:
            self.data = file.read(4096)

    @cached_property
    def text(self) -> bytes:
        """The bytes from the first visible one, without NULs. Raises `StopLoad` unless they may be a table's text."""
        for signature, what in _OTHER_FILES.items():
            if re.match(signature, self.data, re.DOTALL):
                raise unsupported(what)
        if _is_binary(self.data):
            raise unsupported("binary data")
        text = self.data.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
        is_xml_table = self.suffix == ".xml" and text.lower().startswith(b"<table")
        if _WEB_PAGE.match(text) and not is_xml_table:
            raise unsupported("a web page (HTML)")
        return text


def unsupported(what: str) -> StopLoad:
    return StopLoad(UNSUPPORTED_FILE, f"The file is {what}, not a table. {UNSUPPORTED_FILE.advice}")


def _is_binary(start: bytes) -> bool:
    """Control bytes all over. UTF-16 has them too, but only in every other place or behind its byte order mark."""
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return False
    return all(len(_CONTROL_BYTES.findall(half)) > 2 + len(half) // 30 for half in (start[::2], start[1::2]))
