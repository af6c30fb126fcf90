"""Parses XML piece by piece, into single events and into whole runs of uniform elements."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NoReturn
from xml.parsers import expat

from pipeline.core.codes import BROKEN_FILE
from pipeline.core.issues import StopLoad
from pipeline.formats.xml.outline import Element
from pipeline.formats.xml.uniform import UniformRun, may_be_uniform


class XmlEvents(ABC):
    """Follows one pass over a file. `node` is the innermost open element."""

    node: Element
    text: Callable[[str], object] | None = None
    # Whether an earlier pass has checked the file.
    is_well_formed = False

    @abstractmethod
    def start(self, tag: str, attributes: dict[str, str]) -> None: ...

    @abstractmethod
    def end(self, tag: str) -> None: ...

    @abstractmethod
    def takes_runs_of(self, node: Element) -> bool: ...

    @abstractmethod
    def run(self, run: UniformRun) -> None:
        """Stands for all the events of these elements."""


class XmlParser:
    """Raises `ExpatError` for broken XML."""

    def __init__(self, events: XmlEvents) -> None:
        self._events = events
        self._expat = expat.ParserCreate("utf-8")
        self._expat.buffer_text = True
        self._expat.StartDoctypeDeclHandler = _refuse_doctype
        self._listen()
        self._fed = 0

    @property
    def held_bytes(self) -> int:
        """Expat holds an unfinished tag whole."""
        return self._fed - self._expat.CurrentByteIndex

    def feed(self, piece: str) -> None:
        if not self._fed:
            piece = piece.lstrip()  # nothing may stand before the declaration
        nearby = (child for node in (self._events.node, *self._events.node.above()) for child in node.children.values())
        uniform = (node for node in nearby if may_be_uniform(node) and self._events.takes_runs_of(node))
        node = max(uniform, key=lambda node: node.count, default=None)
        self._parse(self._after_run(node, piece) if node else piece)

    def close(self) -> None:
        if self._fed:
            self._expat.Parse("", True)

    def _after_run(self, node: Element, piece: str) -> str:
        """Parse up to the end of one such element, take the run that follows it, and return the rest of the piece."""
        last_texts, end_tag, rest = piece.partition(f"</{node.tag}>")
        self._parse(last_texts)
        was_open = self._events.node is node and not self.held_bytes
        self._parse(end_tag)
        # Otherwise that was no tag, but stood in a comment or the like. What it ended may have had a list, too.
        if not (was_open and self._events.node is node.parent and may_be_uniform(node)):
            return rest
        run = UniformRun(node, rest)
        if not self._events.is_well_formed:
            self._expat.StartElementHandler = self._expat.EndElementHandler = self._expat.CharacterDataHandler = None
            self._parse(rest[: run.end])
            self._listen()
        self._events.run(run)
        return rest[run.end :]

    def _listen(self) -> None:
        self._expat.StartElementHandler = self._events.start
        self._expat.EndElementHandler = self._events.end
        self._expat.CharacterDataHandler = self._events.text

    def _parse(self, text: str) -> None:
        data = text.encode()
        self._fed += len(data)
        self._expat.Parse(data)


def _refuse_doctype(*_: object) -> NoReturn:
    """A sound one was taken out before."""
    raise StopLoad(BROKEN_FILE, "The XML's DOCTYPE is broken. Take it out, or export the file again.")
