"""A file's bytes as text, a piece at a time."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pipeline.core.codes import ASSUMED_ENCODING, DOUBTFUL_ENCODING, UNDECODABLE
from pipeline.core.issues import Report, StopLoad
from pipeline.core.limits import MIB
from pipeline.core.names import listing, quote

SAMPLE_BYTES = MIB
UTF_8, WINDOWS_1252 = "utf-8", "windows-1252"
ENCODING_NAMES = {
    UTF_8: "UTF-8",
    "utf-16": "UTF-16",
    WINDOWS_1252: "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1257": "Baltic",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
}
# Each further candidate is one more that a short Western file can be mistaken for.
_CANDIDATES = "utf-16 utf-16-le utf-16-be cp1252 cp1250 cp1251 cp1253 cp1254 cp932 gb18030 big5hkscs cp949"
# The library's wrong answers on short files stay below this, and its usual right ones above.
_SURE = 0.1
_LEAD_BYTES = 1024
_TELLING_BYTE = re.compile(rb"[^\x01-\x7f]")
# None of these is ever part of another character.
_CELL_BOUNDS = re.compile(rb'[\n\t,;"<>]')
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_TELLING_WORD = re.compile(r"[\w'’-]{0,20}[^\x00-\x7f][^\s,;|\"<>]{0,20}")


class Guess(NamedTuple):
    encoding: str
    is_sure: bool


def choose_encoding(path: Path, stated: str | None, report: Report) -> str:
    sample = _sample(path)
    if stated:
        has_moved_on = not sample.isascii() and _utf_8_share(sample) == 1
        return UTF_8 if has_moved_on else _name(stated)
    encoding, is_sure = _guess(sample)
    if encoding.startswith("utf"):
        return encoding
    if is_sure or encoding == WINDOWS_1252:
        message = f"The file is read as {described(encoding)}. {ASSUMED_ENCODING.advice}"
        report.add(ASSUMED_ENCODING, message, value=encoding if is_sure else None)
    else:
        words = listing(list(map(quote, _telling_words(sample, encoding))))
        message = f"The file is read as {described(encoding)}, which is a guess. Its words then read {words}."
        report.add(DOUBTFUL_ENCODING, message, value=encoding)
    return encoding


def declared_encoding(path: Path) -> str | None:
    """The one in an XML declaration. Programs declare UTF-8 and UTF-16 without meaning it, so those do not count."""
    with path.open("rb") as file:
        declared = _DECLARED.match(file.read(200))
    if not declared:
        return None
    try:
        name = codecs.lookup(declared[1].decode()).name
        "<".encode(name)
    except (LookupError, UnicodeError):
        return None
    return None if name.startswith("utf") else "cp1252" if name == "iso8859-1" else name


def guess_encoding(path: Path) -> Guess:
    return _guess(_sample(path))


def words_by_encoding(path: Path) -> dict[str, list[str]]:
    """A few words as each encoding would read them, for a person to choose by."""
    sample = _sample(path)
    readings = {name: _telling_words(sample, name) for name in ENCODING_NAMES if not name.startswith("utf")}
    return {name: words for name, words in readings.items() if "\ufffd" not in "".join(words)}


def described(encoding: str) -> str:
    code_page = re.sub(r"^(?:cp|windows-)(?=125)", "Windows-", encoding)
    return f"{ENCODING_NAMES[encoding]} ({code_page})" if encoding in ENCODING_NAMES else code_page


def _guess(sample: bytes) -> Guess:
    # A few broken bytes make it no other encoding. Reading then names their line.
    if not sample or _utf_8_share(sample) >= 0.5:
        return Guess(UTF_8, is_sure=True)
    import chardet

    # Plain cells would drown the few that tell, and the answer would be Windows-1252. NULs show UTF-16.
    cells = [cell for cell in dict.fromkeys(_CELL_BOUNDS.split(sample)) if not cell.isascii()]
    telling = sample if b"\0" in sample else b"\n".join(cells)
    found = chardet.detect(telling, include_encodings=_CANDIDATES.split(), max_bytes=SAMPLE_BYTES, compat_names=False)
    encoding = _name(found["encoding"] or UTF_8)
    if sample.decode(encoding, "replace") == sample.decode(WINDOWS_1252, "replace"):
        encoding = UTF_8 if sample.isascii() else WINDOWS_1252
    return Guess(encoding, found["confidence"] > _SURE)


def _sample(path: Path) -> bytes:
    """From just before the first byte that is not plain ASCII, since only such bytes tell. Empty if there is none."""
    with path.open("rb") as file:
        while piece := file.read(MIB):
            if (not piece.isascii() or b"\0" in piece) and (found := _TELLING_BYTE.search(piece)):
                file.seek(max(0, file.tell() - len(piece) + found.start() - _LEAD_BYTES))
                return file.read(_LEAD_BYTES + SAMPLE_BYTES)
    return b""


def _utf_8_share(sample: bytes) -> float:
    """Of the characters beyond ASCII, those that are sound UTF-8. The sample's end may cut one in two."""
    text = codecs.getincrementaldecoder(UTF_8)("surrogateescape").decode(sample)
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    broken = len(text) - len(text.encode(UTF_8, "ignore").decode())
    return 1 - broken / beyond_ascii if beyond_ascii else 0


def _telling_words(sample: bytes, encoding: str) -> list[str]:
    text = sample[: 16 * _LEAD_BYTES].decode(encoding, "replace")
    return list(dict.fromkeys(_TELLING_WORD.findall(text)))[:3]


def _name(encoding: str) -> str:
    name = codecs.lookup(encoding).name
    return {"ascii": UTF_8, "cp1252": WINDOWS_1252}.get(name, name)


class TextFile:
    """Reads without NULs or a byte order mark, and leaves line ends as they are."""

    def __init__(self, path: Path, encoding: str) -> None:
        self.path = path
        self.encoding = encoding
        self.share_read = 0.0

    def pieces(self, size: int) -> Iterator[str]:
        """The text from its start, in pieces that are never empty and come from about `size` bytes."""
        decoder = codecs.getincrementaldecoder(self.encoding)()
        total = self.path.stat().st_size
        lines_before = 0
        at_start = True
        with self.path.open("rb") as file:
            while file.tell() < total and (data := file.read(size)):
                try:
                    text = decoder.decode(data, final=file.tell() >= total)
                    if self.encoding.endswith(("utf-7", "escape")):
                        text.encode()  # these codecs let half characters through
                except UnicodeError as error:
                    raise self._undecodable(error, lines_before) from None
                self.share_read = file.tell() / total
                lines_before += text.count("\n")
                text = text.replace("\0", "")
                if text := text.lstrip("\ufeff") if at_start else text:
                    at_start = False
                    yield text

    def _undecodable(self, error: UnicodeError, lines_before: int) -> StopLoad:
        what = "The file"
        if isinstance(error, UnicodeDecodeError):
            line = lines_before + error.object[: error.start].count(b"\n") + 1
            what = f"Byte 0x{error.object[error.start]:02X} on line {line:,}"
        return StopLoad(UNDECODABLE, f"{what} cannot be read as {self.encoding.upper()}. {UNDECODABLE.advice}")
