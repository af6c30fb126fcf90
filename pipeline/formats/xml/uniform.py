"""A short cut for elements that all have the same fields in the same order, as those of a database's export do.

One regular expression reads them far faster than the parser's events do. What it does not match is left to those.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from pipeline.formats.xml.outline import Element

_SPACE = r"[ \t\r\n]"
_MOST_FIELDS = 500
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}
# These may give an `&`, so they come last and in one pass.
_REFERENCE = re.compile(r"&(?:amp|#([0-9]+)|#x([0-9a-fA-F]+));")


class UniformRun:
    """The elements that a text starts with, as long as they have just what the outline has for `node`."""

    def __init__(self, node: Element, text: str) -> None:
        self.node = node
        self.end = 0
        self._found = []
        match = re.compile(_pattern(node)).match
        while element := match(text, self.end):
            self._found.append(element)
            self.end = element.end()

    def __len__(self) -> int:
        return len(self._found)

    def values(self) -> Iterator[tuple[dict[str, Any], int]]:
        """Each element's texts by column, and its size. The run must be known to be well-formed."""
        columns = list(columns_of(self.node))
        written = "\0".join(chain.from_iterable(element.groups("") for element in self._found))
        texts = iter(_unescaped(written).split("\0"))
        for element in self._found:
            yield dict(zip(columns, texts, strict=False)), element.end() - element.start()


def may_be_uniform(node: Element) -> bool:
    """Whether it is a repeated record without a list in it."""
    if not (node.repeats and node.children):
        return False
    below = list(node.below())
    return not any(inner.repeats for inner in below) and sum(len(one.attributes) + 1 for one in below) <= _MOST_FIELDS


def columns_of(node: Element) -> Iterator[str]:
    """One for each group of the node's pattern."""
    yield from node.attributes.values()
    if not node.children:
        yield node.column
    for child in node.children.values():
        yield from columns_of(child)


def _pattern(node: Element) -> str:
    tag = re.escape(node.tag)
    # A parser turns the tabs and line breaks in an attribute into spaces.
    attributes = "".join(rf'{_SPACE}++{re.escape(name)}="([^"<\t\r\n]*+)"' for name in node.attributes)
    if not node.children:
        return rf"{_SPACE}*+<{tag}{attributes}(?:>([^<]*+)</{tag}>| ?/>)"
    return rf"{_SPACE}*+<{tag}{attributes}>{''.join(map(_pattern, node.children.values()))}{_SPACE}*+</{tag}>"


def _unescaped(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    for entity, character in _ENTITIES.items():
        text = text.replace(entity, character)
    return _REFERENCE.sub(_character, text) if "&#" in text else text.replace("&amp;", "&")


def _character(reference: re.Match[str]) -> str:
    decimal, hexadecimal = reference.groups()
    if decimal:
        return chr(int(decimal.lstrip("0")))
    return chr(int(hexadecimal, 16)) if hexadecimal else "&"
