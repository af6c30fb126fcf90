"""Walks JSON text without holding more of it than one value."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from pipeline.core.codes import BROKEN_FILE
from pipeline.core.issues import StopLoad
from pipeline.core.limits import Limits
from pipeline.formats.document import record_too_large, too_deep

_NEXT = re.compile(r"[^ \t\r\n]")
_DIGITS_OF_A_LONG_CODE = 11
_LONGEST_TOKEN = 16  # a fault this near the end of a piece may be only the cut


def _decimal(digits: str) -> bytes | str:
    """Without an exponent, unless the zeros would stand for digits that a long code has lost, or are too many."""
    exponent = digits.lower().partition("e")[2]
    if len(exponent.lstrip("+-0")) > 2:
        return digits
    if not exponent:
        return digits.encode()
    number = Decimal(digits)
    is_shortened = int(number.as_tuple().exponent) > 0 and number.adjusted() >= _DIGITS_OF_A_LONG_CODE
    return format(number, "E" if is_shortened else "f").encode()


# An object becomes a tuple of pairs, so that a repeated key is not lost, and a number the bytes of its digits.
_DECODER = json.JSONDecoder(
    object_pairs_hook=tuple, parse_int=str.encode, parse_float=_decimal, parse_constant=str, strict=False
)


class JsonCursor:
    def __init__(self, pieces: Iterator[str], limits: Limits) -> None:
        self._pieces = pieces
        self._limits = limits
        self._text = ""
        self._at = 0
        self._lines_before = 0
        self.row: int | None = None  # the record that a fault is reported on

    def ahead(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while not (found := _NEXT.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._fill():
                return ""
        self._at = found.start()
        return found[0]

    def value(self) -> tuple[Any, int]:
        """The next value and its length."""
        self.ahead()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _LONGEST_TOKEN
                if cut and self._fill():
                    continue
                raise self._broken(error.msg.removesuffix(" at").removesuffix(" starting"), error.pos) from None
            except RecursionError:
                raise too_deep(self._limits, self.row) from None
            if type(value) is tuple or end < len(self._text) - _LONGEST_TOKEN or not self._fill():
                length, self._at = end - self._at, end
                return value, length

    def items(self, closing: str) -> Iterator[None]:
        """Enter the array or object ahead, and stop before each of its items, which the caller consumes."""
        self.ahead()
        self._at += 1
        if self.ahead() != closing:
            yield
            while self.ahead() != closing:
                self._expect(",")
                yield
        self._at += 1

    def members(self) -> Iterator[str]:
        """Enter the object ahead, and stop before each of its values."""
        for _ in self.items("}"):
            if self.ahead() != '"':
                raise self._broken("Expecting a name in double quotes", self._at)
            key = self.value()[0]
            self._expect(":")
            yield key

    def _expect(self, mark: str) -> None:
        if self.ahead() != mark:
            raise self._broken(f"Expecting '{mark}'", self._at)
        self._at += 1

    def _fill(self) -> bool:
        """At least double what is unread. At the end of the file nothing changes."""
        unread = self._text[self._at :]
        if len(unread) > self._limits.record_bytes:
            raise record_too_large(self._limits, self.row)
        added = ""
        for piece in self._pieces:
            added += piece
            if len(added) >= len(unread):
                break
        if added:
            self._lines_before += self._text.count("\n", 0, self._at)
            self._text, self._at = unread + added, 0
        return bool(added)

    def _broken(self, what: str, at: int) -> StopLoad:
        line = self._lines_before + self._text.count("\n", 0, at) + 1
        what = "it ends too early" if at >= len(self._text) else what[0].lower() + what[1:]
        message = f"The JSON is broken on line {line:,}: {what}. Mend it there, or export the file again."
        return StopLoad(BROKEN_FILE, message, row=self.row)
