"""An XML file's shape: which elements it has, which of them is a row, and what their columns are called."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from pipeline.core.limits import Limits
from pipeline.core.names import fold
from pipeline.formats.clean import clean_name
from pipeline.formats.document import Group, check_nested_name, field_name, row_places

_CONVINCING = 2  # known names that mark an element as a row whether or not it repeats


@dataclass(eq=False, slots=True)
class Element:
    """All the elements that share one path from the root."""

    tag: str = ""
    parent: Element | None = None
    children: dict[str, Element] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)  # each one's column, once the nodes are named
    count: int = 0
    repeats: bool = False  # within one parent element
    last_parent: int = -1
    column: str = ""

    def below(self) -> Iterator[Element]:
        for child in self.children.values():
            yield child
            yield from child.below()

    def above(self) -> Iterator[Element]:
        if self.parent:
            yield self.parent
            yield from self.parent.above()

    def fields(self) -> list[str]:
        return [*filter(is_data, self.attributes), *self.children]

    def group(self) -> Group:
        path = [node.tag for node in (self, *self.above()) if node.parent]
        return Group(tuple(reversed(path)), frozenset(map(field_name, self.fields())), self.repeats)


def is_data(attribute: str) -> bool:
    return not attribute.startswith(("xmlns", "xsi:"))


def row_elements(document: Element, known: Collection[str]) -> list[Element]:
    """The elements that are rows, wherever they stand."""
    if (main := _main_element(document, {fold(name) for name in known})) is None:
        return []
    groups = {node.group(): node for node in document.below() if node is main or node.fields()}
    places = set(row_places(main.group(), groups, known))
    return [node for group, node in groups.items() if group.path in places]


def _main_element(document: Element, known: Collection[str]) -> Element | None:
    """The outermost repeated element, unless the `known` names (folded) point to another."""
    known = {*known, *(name.partition(".")[0] for name in known)}

    def names_known(node: Element) -> int:
        return sum(fold(name) in known or fold(_local(name)) in known for name in node.fields())

    def rank(node: Element) -> tuple[int, ...]:
        names = names_known(node)
        convincing = names >= _CONVINCING
        nesting = sum(outer.repeats for outer in node.above())
        leaves = sum(not child.children for child in node.children.values()) + len(node.attributes)
        only_a_list = not node.attributes and len(node.children) == 1 and next(iter(node.children.values())).repeats
        has_fields = bool(node.fields()) and (node.repeats or not only_a_list)
        return convincing, has_fields, convincing or node.repeats, -nesting, names, node.repeats, node.count, leaves

    candidates = [
        node
        for node in document.below()
        if (names_known(node) >= _CONVINCING if node.parent is document else node.repeats or node.fields())
    ]
    return max(candidates, key=rank, default=None)


def name_columns(node: Element, known: Collection[str], limits: Limits, prefix: str = "") -> None:
    """Name what lies within a row. `g:price` is `price`, unless that is taken or the longer name is the known one."""
    if node.fields():
        check_nested_name(prefix, limits, None)
    uses = Counter(_local(name) for name in node.fields())

    def column(name: str) -> str:
        short = uses[_local(name)] == 1 and fold(prefix + name) not in known
        return prefix + clean_name(_local(name) if short else name)

    node.attributes = {
        name: f"{prefix}@{name}" if name in node.children else column(name) for name in node.attributes if is_data(name)
    }
    for tag, child in node.children.items():
        child.column = column(tag)
        name_columns(child, known, limits, f"{child.column}.")


def _local(name: str) -> str:
    return name.rpartition(":")[2] or name
