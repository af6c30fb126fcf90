"""A file's bytes as text, a piece at a time."""

import codecs
import math
from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_bytes
from charset_normalizer.utils import identify_sig_or_bom

from pipeline.codes.reading import ASSUMED_ENCODING, UNDECODABLE
from pipeline.issues import Report, StopLoad
from pipeline.limits import MIB

SAMPLE_BYTES = 32 * MIB
_WINDOWS = "windows-1252"


def choose_encoding(path: Path, stated: str | None, report: Report) -> str:
    """A byte order mark decides, then the stated encoding, then the bytes."""
    with path.open("rb") as file:
        sample = file.read(4)
        if marked := identify_sig_or_bom(sample)[0]:
            return _name(marked)
        if stated and _name(stated) != "utf-16":
            return _name(stated)
        file.seek(0)
        sample = file.read(SAMPLE_BYTES)
    # Given the choice, the library takes many short 8-bit files for UTF-16. Real UTF-16 is full of NULs.
    start = sample[:256].rstrip(b"\0")
    wide = bool(stated) or start.count(0) * 5 > len(start)
    if len(sample) == SAMPLE_BYTES:
        sample = sample[: 4096 if wide else max(sample.rfind(b"\n"), sample.rfind(b"\r"), sample.rfind(b",")) + 1]
    candidates = ["utf_16_le", "utf_16_be"] if wide else ["utf_8", "cp1252"]
    matches = from_bytes(sample, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False)
    fitting = [name for match in matches for name in match.could_be_from_charset] or candidates[-1:]
    encoding = _name("utf_8" if "utf_8" in fitting else fitting[0])
    if encoding == _WINDOWS:
        message = "The file is not UTF-8, so it is read as Windows-1252 (cp1252)."
        report.add(ASSUMED_ENCODING, f"{message} {ASSUMED_ENCODING.advice}")
    return encoding


def _name(encoding: str) -> str:
    name = codecs.lookup(encoding).name
    return _WINDOWS if name == "cp1252" else name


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
