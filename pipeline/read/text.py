"""A file's bytes as text, a piece at a time."""

import codecs
from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_bytes

from pipeline.codes.reading import ASSUMED_ENCODING, UNDECODABLE
from pipeline.issues import Report, StopLoad
from pipeline.limits import MIB

SAMPLE_BYTES = 32 * MIB
# With ASCII among them, the library settles on tidy UTF-8 without weighing the others.
_CANDIDATES = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_MOST_MESS = 1.0  # the library's default, made for prose, refuses tables full of codes and symbols
_WINDOWS = "windows-1252"


def choose_encoding(path: Path, stated: str | None, report: Report) -> str:
    if stated:
        return _name(stated)
    match = from_bytes(_sample(path), cp_isolation=_CANDIDATES, threshold=_MOST_MESS, preemptive_behaviour=False).best()
    if match is None:
        message = f"The file cannot be read as UTF-8, UTF-16 or Windows-1252. {UNDECODABLE.advice}"
        raise StopLoad(UNDECODABLE, message)
    encoding = _name(match.encoding)
    if encoding == _WINDOWS:
        report.add(ASSUMED_ENCODING, f"The file is read as Windows-1252 (cp1252). {ASSUMED_ENCODING.advice}")
    return encoding


def _sample(path: Path) -> bytes:
    """The file's first whole lines, or whole values where JSON or XML is all on one line."""
    with path.open("rb") as file:
        sample = file.read(SAMPLE_BYTES)
    if len(sample) < SAMPLE_BYTES:
        return sample
    end = max(map(sample.rfind, b"\n\r,>"))
    return sample[: end + end % 2]  # UTF-16 comes in pairs of bytes


def _name(encoding: str) -> str:
    name = codecs.lookup(encoding).name
    return {"ascii": "utf-8", "cp1252": _WINDOWS}.get(name, name)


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
