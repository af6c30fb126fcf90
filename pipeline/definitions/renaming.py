"""A loader or an adapter with some of the names in its rules replaced."""

import json
import re
from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from pipeline.core.table import literal_cell
from pipeline.definitions.clauses import Clause
from pipeline.definitions.references import Reference, Use
from pipeline.expressions import is_expression


def renamed(rules: dict[str, Any], new_names: Iterable[tuple[Reference, str]]) -> dict[str, Any]:
    """The dumped rules with each of these references replaced."""
    rules = deepcopy(rules)
    # Keys come last, since the paths of other references lead through them.
    for reference, name in sorted(new_names, key=lambda pair: pair[0].is_key):
        *outer, last = reference.path
        table: Any = rules
        for part in outer:
            table = table[part]
        if reference.is_key:
            _rename_key(table, reference.name, name)
        else:
            table[last] = _with_name(table[last], reference, name)
    return rules


def _rename_key(table: dict[str, Any], old: str, new: str) -> None:
    """Keep the entry in its place. Where the new key has one already, that wins."""
    entries = list(table.items())
    existing = table.get(new, table.get(old))
    merged = table[old] | existing if isinstance(table.get(old), dict) else existing
    table.clear()
    table.update((new, merged) if key in (old, new) else (key, value) for key, value in entries)


def _with_name(value: Any, reference: Reference, name: str) -> Any:
    old = reference.name
    if reference.path[:2] == ("filters", "where"):
        clause = Clause.parse(value)
        values = tuple(name if one == old else one for one in clause.values)
        return str(clause._replace(values=values) if reference.use == Use.OPTION else clause._replace(slug=name))
    if isinstance(value, list):
        return [name if member == old else member for member in value]
    if reference.use == Use.OPTION:
        return "|".join(name if member.strip() == old else member for member in str(literal_cell(value)[0]).split("|"))
    if reference.use == Use.TESTED_FOR:
        # A brace is escaped, or the text would be taken for a column.
        text = json.dumps(name, ensure_ascii=False).replace("{", "\\x7b")
        return re.sub(rf"""(["'`]){re.escape(old)}\1""", lambda _: text, value)
    if value != old and is_expression(value):
        spellings = "|".join(map(re.escape, (old, json.dumps(old), json.dumps(old, ensure_ascii=False))))
        return re.sub(rf"\{{(?:{spellings})\s*\}}", lambda _: f"{{{name}}}", value)
    return name if value == old else value
