"""What architecture.md promises a reader, beyond the layers that import-linter checks."""

import ast
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
MODULES = {
    str(path.relative_to(ROOT)): ast.parse(path.read_text())
    for package in ("pipeline", "loader_admin")
    for path in (ROOT / package).rglob("*.py")
    if "migrations" not in path.parts
}
NAMED_BY_DJANGO = {"Command", "Meta"}


def test_no_two_classes_share_a_name():
    classes = (node for module in MODULES.values() for node in ast.walk(module) if isinstance(node, ast.ClassDef))
    counts = Counter(node.name for node in classes)
    assert {name for name, count in counts.items() if count > 1} == NAMED_BY_DJANGO


def test_every_module_says_what_it_is_for():
    assert [name for name, module in MODULES.items() if not ast.get_docstring(module)] == []
