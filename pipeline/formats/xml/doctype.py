"""Takes the DOCTYPE out of XML. A parser that never sees an entity declared can neither expand nor fetch one."""

import re
from collections.abc import Iterator

from pipeline.core.codes import UNSUPPORTED_FILE
from pipeline.core.issues import StopLoad
from pipeline.core.limits import Limits, size_text
from pipeline.formats.reading import over_limit

_QUOTED = r""""[^"]*+"|'[^']*+'"""
_ASIDE = r"<!--.*?-->|<\?.*?\?>"
_BEFORE = re.compile(rf"(?:\s++|{_ASIDE})*+", re.DOTALL)
_DECLARATION = rf"""<![A-Z](?:[^"'<>]++|{_QUOTED})*+>"""
_SUBSET = rf"\[(?P<subset>(?:[^\]<]++|{_ASIDE}|{_DECLARATION})*+)\]"
_DOCTYPE = re.compile(rf"""<!DOCTYPE(?:[^"'\[<>]++|{_QUOTED})*+(?:{_SUBSET}\s*+)?>""", re.DOTALL)
_PARTS = re.compile(f"{_ASIDE}|{_DECLARATION}", re.DOTALL)
_DEFAULT = re.compile(r"""<!ATTLIST[^"']*+["']""")
_OPENINGS = ("<!DOCTYPE", "<!--", "<?")


class WithoutDoctype:
    """The pieces of an XML text, with only its line breaks left of the DOCTYPE."""

    def __init__(self, pieces: Iterator[str], limits: Limits) -> None:
        self._pieces = pieces
        self._limits = limits
        self.had_doctype = False

    def __iter__(self) -> Iterator[str]:
        head = ""
        while more := self._at_least(len(head)):
            head += more
            before = _BEFORE.match(head)
            at = before.end() if before else 0
            if doctype := _DOCTYPE.match(head, at):
                _refuse_defaults(doctype["subset"] or "")
                self.had_doctype = True
                head = head[:at] + "<!--" + "\n" * doctype[0].count("\n") + "-->" + head[doctype.end() :]
                break
            ahead = head[at : at + len(_OPENINGS[0])]
            if not any(ahead.startswith(opening) or opening.startswith(ahead) for opening in _OPENINGS):
                break
            if len(head) > self._limits.record_bytes:
                most = size_text(self._limits.record_bytes)
                raise over_limit("What stands before the XML's first element is longer", most, "Take it out.")
        if head:
            yield head
        yield from self._pieces

    def _at_least(self, length: int) -> str:
        """More text. Doubling the head keeps a long one from being searched over and over."""
        more = ""
        for piece in self._pieces:
            more += piece
            if len(more) >= length:
                break
        return more


def _refuse_defaults(subset: str) -> None:
    """A default is a value of the data, which would be lost with the DTD."""
    if any(_DEFAULT.match(part[0]) for part in _PARTS.finditer(subset)):
        message = "The XML's DTD gives defaults for attributes, which are not read. Export it with them written out."
        raise StopLoad(UNSUPPORTED_FILE, message)


def uses_entity(line: int) -> StopLoad:
    message = f"Line {line:,} uses DTD entities, which are never expanded. Export the XML with their text written out."
    return StopLoad(UNSUPPORTED_FILE, message)
