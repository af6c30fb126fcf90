"""XML, read twice: once for its shape, and once for its rows."""

import re
from collections.abc import Iterator, Set
from functools import cached_property
from typing import Any
from xml.parsers import expat

from pipeline.core.codes import BROKEN_FILE
from pipeline.core.issues import Report, StopLoad
from pipeline.core.limits import Limits
from pipeline.core.names import fold, listing
from pipeline.formats.document import DocumentReading, Record, check_entries, record_too_large, too_deep
from pipeline.formats.nested.entries import ListEntry, Lists, enclosing_paths
from pipeline.formats.nested.places import report_places
from pipeline.formats.reading import FileStart, too_many_columns
from pipeline.formats.xml.doctype import WithoutDoctype, uses_entity
from pipeline.formats.xml.outline import Element, column_at, name_columns, row_elements
from pipeline.formats.xml.parser import XmlEvents, XmlParser
from pipeline.formats.xml.uniform import UniformRun, columns_of

_XML_START = re.compile(rb"<\?xml|<!--|<!DOCTYPE|<[\w:.-]+(\s+[\w:.-]+\s*=|\s*/?>\s*<)")
_NAMES_PER_COLUMN = 20  # room in the outline for what lies outside the rows


class XmlReading(DocumentReading):
    """XML whose repeated elements are the rows."""

    format = "xml"
    title = "XML"
    suffixes = (".xml",)
    names_its_encoding = True

    @classmethod
    def recognises(cls, start: FileStart) -> bool:
        may_be_xml = b"<" in start.text or not start.text
        return bool(_XML_START.match(start.text)) or (start.suffix in cls.suffixes and may_be_xml)

    @cached_property
    def _document(self) -> Element:
        return self._outline()

    @cached_property
    def _row_elements(self) -> list[Element]:
        """The elements that are rows, with their columns named."""
        elements = row_elements(self._document, self._known)
        known = {fold(path) for name in self._known for path in (name, *enclosing_paths(name))}
        for row in elements:
            row.column = row.tag
            name_columns(row, known, self.limits)
            self._lists.update(node.column for node in row.below() if node.repeats)
        return elements

    def _as_in_file(self, path: str) -> str:
        for known_part in (path, *reversed(enclosing_paths(path))):
            for row in self._row_elements:
                if column := column_at(row, known_part):
                    return column + path.removeprefix(known_part)
        return path

    def _records(self, report: Report, paths: Set[str]) -> Iterator[Record]:
        if not (elements := self._row_elements):
            return
        self.used["element"] = listing(list(dict.fromkeys(row.tag for row in elements)))
        if len(elements) > 1:
            report_places([row.group().path for row in elements], report)
        wanted = {node for row in elements for node in row.below() if fold(node.column) in paths}
        rows = _Rows(self._document, set(elements), wanted, self.limits)
        for _ in self._parse(rows):
            self.progress = (1 + self._file.share_read) / 2
            yield from rows.take()

    def _outline(self) -> Element:
        outline = _Outliner(self.limits)
        for _ in self._parse(outline):
            self.progress = self._file.share_read / 2
            if outline.names > self.limits.columns * _NAMES_PER_COLUMN:
                raise too_many_columns(self.limits, None)
        return outline.document

    def _parse(self, events: XmlEvents) -> Iterator[None]:
        """Feed a parser, pausing after each piece."""
        parser = XmlParser(events)
        text = WithoutDoctype(self.pieces(), self.limits)
        try:
            for piece in text:
                parser.feed(piece)
                if parser.held_bytes > self.limits.record_bytes:
                    raise record_too_large(self.limits, None)
                yield
            parser.close()
            yield
        except expat.ExpatError as error:
            place = f"line {error.lineno:,}, character {error.offset + 1:,}"
            if text.had_doctype and expat.ErrorString(error.code) == expat.errors.XML_ERROR_UNDEFINED_ENTITY:
                raise uses_entity(error.lineno) from None
            advice = "Mend it there (& is written &amp; and < is &lt;), or export the file again."
            message = f"The XML is broken on {place}: {expat.ErrorString(error.code)}. {advice}"
            raise StopLoad(BROKEN_FILE, message) from None


class _Outliner(XmlEvents):
    """Turns the parser's events into the file's shape."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.document = self.node = Element()
        self.names = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        parent = self.node
        if (node := parent.children.get(tag)) is None:
            if len(list(parent.above())) >= self._limits.document_depth:
                raise too_deep(self._limits, None)
            node = parent.children[tag] = Element(tag, parent)
            self.names += 1
        if attributes:
            self.names += len(attributes.keys() - node.attributes.keys())
            node.attributes |= attributes
        if node.last_parent == parent.count:
            node.repeats = True
        node.last_parent = parent.count
        node.count += 1
        self.node = node

    def end(self, tag: str) -> None:
        self.node = self.node.parent or self.node

    def takes_runs_of(self, node: Element) -> bool:
        return True

    def run(self, run: UniformRun) -> None:
        for node in (run.node, *run.node.below()):
            node.count += len(run)


class _Rows(XmlEvents):
    """Turns the parser's events into records."""

    is_well_formed = True

    def __init__(self, document: Element, rows: set[Element], wanted: set[Element], limits: Limits) -> None:
        """`wanted` are the elements within the rows that are handed over as entries too."""
        self._limits = limits
        self.texts: list[str] = []  # of the open row, in order
        self.text = self.texts.append
        self._rows = rows
        self._wanted = wanted
        self._entries: list[tuple[int, Lists]] = [(0, {})]  # of the row and each open entry: its first cell and lists
        self._entry_count = 0
        self.node = document
        self._open: list[list[int]] = []  # each one's first text, first cell, and whether it has text of its own
        self._last_tag = 0  # how many texts came before it
        self._cells: list[tuple[str, str]] = []
        self._done: list[Record] = []
        self._number = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        node = self.node = self.node.children[tag]
        if not self._open:
            if node not in self._rows:
                return
            self.texts.clear()
        elif len(self.texts) > self._last_tag and self._has_text_since_tag():
            self._open[-1][2] = True
        if node in self._wanted:
            self._entries.append((len(self._cells), {}))
        if attributes:
            self._cells += [(node.attributes[key], text) for key, text in attributes.items() if key in node.attributes]
        self._last_tag = len(self.texts)
        self._open.append([self._last_tag, len(self._cells), False])

    def end(self, tag: str) -> None:
        node = self.node
        self.node = node.parent or node
        if not self._open:
            return
        first_text, first_cell, has_text = self._open.pop()
        text = "".join(self.texts[first_text:])
        if not self._open:
            self._finish_row(node, "" if node.children else text.strip(), len(text))
        elif not node.children:
            self._cells.append((node.column, text))
        elif has_text or self._has_text_since_tag():  # text with markup in it is one value
            self._cells[first_cell:] = [(node.column, text)]
        if node in self._wanted:
            self._finish_entry(node)
        self._last_tag = len(self.texts)

    def takes_runs_of(self, node: Element) -> bool:
        columns = list(columns_of(node))
        return node in self._rows and self._wanted.isdisjoint(node.below()) and len(set(columns)) == len(columns)

    def run(self, run: UniformRun) -> None:
        for values, size in run.values():
            self._number += 1
            self._done.append((self._number, values, size, None))

    def _has_text_since_tag(self) -> bool:
        return bool("".join(self.texts[self._last_tag :]).strip())

    def take(self) -> list[Record]:
        if not self._open:
            self.texts.clear()
        elif sum(map(len, self.texts)) + len(self._cells) > self._limits.record_bytes:
            raise record_too_large(self._limits, self._number + 1)
        done, self._done = self._done, []
        return done

    def _finish_entry(self, node: Element) -> None:
        self._entry_count += 1
        check_entries(self._entry_count, self._limits, self._number + 1)
        first_cell, lists = self._entries.pop()
        ListEntry(node.column, _by_column(self._cells[first_cell:]), lists).add_to(self._entries[-1][1])

    def _finish_row(self, row: Element, own_text: str, size: int) -> None:
        if own_text:
            self._cells.append((row.column, own_text))
        self._number += 1
        size = max(size, sum(len(text) for _, text in self._cells))
        lists = self._entries[0][1] or None
        self._done.append((self._number, _by_column(self._cells), size, lists))
        self._cells = []
        if lists:
            self._entries, self._entry_count = [(0, {})], 0


def _by_column(cells: list[tuple[str, str]]) -> dict[str, Any]:
    values = dict(cells)
    if len(values) == len(cells):
        return values
    lists: dict[str, list[str]] = {name: [] for name in values}
    for name, text in cells:
        lists[name].append(text)
    return {name: texts if len(texts) > 1 else texts[0] for name, texts in lists.items()}
