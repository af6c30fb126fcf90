"""The builders of conditions and results, whose fields are posted as `build.<the field that they write>.<part>`.

Their `mode` says which parts count. In the mode `code`, the field is taken as it was typed.
"""

from loader_admin.web.editors.nodes import Node
from loader_admin.web.editors.spelling import read_value, spell_value
from pipeline.definitions import builder
from pipeline.definitions.base import FieldError

PREFIX = "build"
_EMPTY = spell_value("", typed=True)


def write_fields(root: Node) -> list[tuple[Node, str]]:
    """Give each field what its builder says. Returns the parts that are unfinished, each with a message."""
    faults: list[tuple[Node, str]] = []
    for parts in root.at(PREFIX).holding("mode"):
        if (text := _written(parts, faults)) is not None:
            root.at(parts.name.removeprefix(f"{PREFIX}.")).text = text
    return faults


def written_fields(root: Node) -> dict[str, str]:
    names = (parts.name.removeprefix(f"{PREFIX}.") for parts in root.at(PREFIX).holding("mode"))
    return {name: root.at(name).text for name in names}


def condition_parts(root: Node, field: Node, is_optional: bool) -> Node:
    """As they were posted, or else read from the field."""
    parts = root.at(f"{PREFIX}.{field.name}")
    if not parts.at("mode").text:
        mode, comparisons = builder.read_condition(field.text) or ("code", [])
        parts.at("mode").text = "blank" if is_optional and not field.text else mode
        for index, comparison in enumerate(comparisons):
            for part, text in comparison._asdict().items():
                parts.at(f"rows.{index}.{part}").text = text
    if not parts.at("rows").children:
        parts.at("rows.0")
    return parts


def result_parts(root: Node, field: Node, is_optional: bool) -> Node:
    parts = root.at(f"{PREFIX}.{field.name}")
    if not parts.at("mode").text:
        value = read_value(field.text, typed=True)
        if not field.text:
            mode = "blank" if is_optional else "text"
        elif field.text == _EMPTY:
            mode = "empty"
        else:
            readings = {"text": builder.read_text(value), "column": builder.read_column(value)}
            mode = next((mode for mode, text in readings.items() if text), "code")
            parts.at(mode).text = readings.get(mode) or ""
        parts.at("mode").text = mode
    return parts


def _written(parts: Node, faults: list[tuple[Node, str]]) -> str | None:
    mode = parts.at("mode").text
    if mode in builder.JOINS:
        known_faults, comparisons = len(faults), _finished_comparisons(parts, faults)
        # Written as nothing, it would let a rule change every row.
        if parts.name.endswith(".when") and not comparisons and len(faults) == known_faults:
            faults.append((parts.at("mode"), 'Add a comparison, or choose "Always".'))
        return builder.write_condition(mode, comparisons)
    if mode == "text":
        value = builder.write_text(parts.at("text").text)
        return "" if value == "" else spell_value(value, typed=True)
    if mode == "column":
        try:
            return builder.write_column(parts.at("column").text)
        except FieldError as error:
            faults.append((parts.at("column"), str(error)))
            return ""
    return {"blank": "", "empty": _EMPTY}.get(mode)


def _finished_comparisons(parts: Node, faults: list[tuple[Node, str]]) -> list[builder.Comparison]:
    finished = []
    for row in parts.at("rows").children.values():
        comparison = builder.Comparison(*(row.at(part).text for part in builder.Comparison._fields))
        if comparison.column or comparison.value:
            try:
                builder.write_comparison(comparison)
            except FieldError as error:
                faults.append((row.at(str(error.path[0])), str(error)))
            else:
                finished.append(comparison)
    return finished
