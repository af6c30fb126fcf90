"""Workbooks that are text: Excel 2003 XML, and web pages with tables. Programs save both under the name `.xls`."""

import codecs
import re
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from pipeline.core.limits import MIB
from pipeline.formats.reading import FileStart
from pipeline.formats.spreadsheet.process import Markup
from pipeline.formats.spreadsheet.reader import SpreadsheetReading
from pipeline.formats.spreadsheet.sheet_choice import SheetTop, largest
from pipeline.formats.text import TextFile, choose_encoding, declared_encoding

HTML, EXCEL_XML = "html", "xml"
_START_BYTES = 64 * 1024
_PROLOG = rb"[\xef\xbb\xbf\xff\xfe]*+(?:\s++|<\?[^>]*+>|<!--.*?-->)*+"
_WORKBOOK = re.compile(_PROLOG + rb"<(?:\w+:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet", re.DOTALL)
_PAGE = re.compile(_PROLOG + rb"<(?:!doctype\s+html|html)[\s>]", re.DOTALL | re.IGNORECASE)
# Many programs write only a piece of a page.
_PIECE_OF_A_PAGE = re.compile(
    _PROLOG + rb"<(?P<tag>table|head|meta|title|style|link|body|div|center|span|font|p|br?|h[1-6]|strong|img)[\s/>]",
    re.DOTALL | re.IGNORECASE,
)
_CELL = re.compile(rb"<t[dh][\s>]", re.IGNORECASE)
_CHARSET = re.compile(rb"""<meta[^<>]*charset\s*=\s*["']?\s*([\w.-]+)""", re.IGNORECASE)


class MarkupReading(SpreadsheetReading):
    """A workbook that is text. Each table of a web page that holds data is a sheet."""

    names_its_encoding = False

    @classmethod
    def recognises(cls, start: FileStart) -> bool:
        return b"<" in start.data and _markup_of(start.path, start.suffix) is not None

    def _markup(self, path: Path) -> Markup:
        start = _start(path)
        declared = declared_encoding(path) or _declared_charset(start)
        encoding = choose_encoding(path, self._source.encoding or declared, self._general)
        deque(TextFile(path, encoding).pieces(MIB), maxlen=0)  # names the line of a byte that cannot be read
        self.used["encoding"] = encoding
        self._is_page = not _WORKBOOK.match(start)
        return Markup(HTML if self._is_page else EXCEL_XML, encoding)

    def _unnamed_choice(self, tops: Sequence[SheetTop]) -> SheetTop:
        """A page begins with the tables of its letterhead."""
        return largest(tops) if self._is_page else super()._unnamed_choice(tops)


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_START_BYTES).replace(b"\0", b"")


def _markup_of(path: Path, suffix: str) -> str | None:
    start = _start(path)
    if _WORKBOOK.match(start):
        return EXCEL_XML
    if _PAGE.match(start):
        return HTML
    piece = _PIECE_OF_A_PAGE.match(start)
    if not piece or (suffix == ".xml" and piece["tag"].lower() != b"table"):
        return None
    return HTML if _CELL.search(start) or suffix == ".xls" else None


def _declared_charset(start: bytes) -> str | None:
    """As for XML, a declaration of UTF-8 does not count: programs write one without meaning it."""
    declared = _CHARSET.search(start)
    try:
        name = codecs.lookup(declared[1].decode()).name if declared else "utf-8"
        "<".encode(name)
    except (LookupError, UnicodeError):
        return None
    # Browsers read these as the larger code pages that grew out of them.
    larger = {"iso8859-1": "cp1252", "iso8859-9": "cp1254", "gb2312": "gb18030", "shift_jis": "cp932"}
    return None if name.startswith(("utf", "ascii")) else larger.get(name, name)
