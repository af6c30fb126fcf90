"""Posted fields as a tree, by their dotted names."""

from dataclasses import dataclass, field

_DEEPEST_NAME = 12


@dataclass
class FieldNode:
    """One field, or a group of them."""

    name: str = ""
    text: str = ""
    errors: list[str] = field(default_factory=list)
    children: dict[str, "FieldNode"] = field(default_factory=dict)

    def at(self, path: str) -> "FieldNode":
        """The node at a dotted path below this one. It is added, blank, if it was not there."""
        node = self
        for part in path.split(".", _DEEPEST_NAME) if path else ():
            node = node.children.setdefault(part, FieldNode(f"{node.name}.{part}".removeprefix(".")))
        return node

    @property
    def is_filled(self) -> bool:
        return bool(self.text) or any(child.is_filled for child in self.children.values())

    def filled_rows(self) -> list["FieldNode"]:
        return [row for row in self.children.values() if row.is_filled]

    def holding(self, part: str) -> list["FieldNode"]:
        """The outermost groups below this one that have such a field."""
        if part in self.children:
            return [self]
        return [group for child in self.children.values() for group in child.holding(part)]
