"""An XML file's shape: which elements it has, which of them is a row, and what their columns are called."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from pipeline.core.limits import Limits
from pipeline.core.names import fold
from pipeline.core.selectors import outer_name
from pipeline.formats.clean import clean_name
from pipeline.formats.document import check_nested_name
from pipeline.formats.nested.places import CONVINCING, Group, field_name, main_group, row_places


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
    if not (ranked := _likeliest_first(document, known)):
        return []
    groups = {node.group(): node for node in document.below() if node is ranked[0] or node.fields()}
    candidates = [*(node.group() for node in ranked if node.fields()), *(one for one in groups if len(one.path) == 1)]
    places = set(row_places(main_group(ranked[0].group(), candidates, known), groups, known))
    return [node for group, node in groups.items() if group.path in places]


def _likeliest_first(document: Element, known: Collection[str]) -> list[Element]:
    """The outermost repeated element comes first, unless the `known` names point to another."""
    known = {fold(form) for name in known for form in (name, outer_name(name))}

    def names_known(node: Element) -> int:
        return sum(fold(name) in known or fold(_local(name)) in known for name in node.fields())

    def rank(node: Element) -> tuple[int, ...]:
        names = names_known(node)
        convincing = names >= CONVINCING
        nesting = sum(outer.repeats for outer in node.above())
        leaves = sum(not child.children for child in node.children.values()) + len(node.attributes)
        only_a_list = not node.attributes and len(node.children) == 1 and next(iter(node.children.values())).repeats
        has_fields = bool(node.fields()) and (node.repeats or not only_a_list)
        return convincing, has_fields, convincing or node.repeats, -nesting, names, node.repeats, node.count, leaves

    candidates = [
        node
        for node in document.below()
        if (names_known(node) >= CONVINCING if node.parent is document else node.repeats or node.fields())
    ]
    return sorted(candidates, key=rank, reverse=True)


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


def column_at(row: Element, path: str) -> str | None:
    """The column within a named row that a path means, whether or not it spells out prefixes and `@`."""
    node: Element | None = row
    column = ""
    for name in path.split("."):
        if node is None:
            return None
        # An element comes before an attribute of its name.
        named = [(tag, child.column, child) for tag, child in node.children.items()]
        attributes = [(spelled, own, None) for key, own in node.attributes.items() for spelled in (key, f"@{key}")]
        if not (found := _called(name, [*named, *attributes])):
            return None
        column, node = found
    return column


def _called(name: str, fields: list[tuple[str, str, Element | None]]) -> tuple[str, Element | None] | None:
    forms: list[Callable[[str], str]] = [str, fold, lambda written: fold(_local(written))]
    matches = ((column, node) for form in forms for own, column, node in fields if form(own) == form(name))
    return next(matches, None)


def _local(name: str) -> str:
    return name.rpartition(":")[2] or name
