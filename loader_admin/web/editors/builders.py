"""The builders of conditions and results, whose fields are posted as `build.<the field that they write>.<part>`.

Their `mode` says which parts count. In the mode `code`, the field is taken as it was typed.
"""

from loader_admin.web.editors.nodes import FieldNode, read_value, spell_value
from pipeline.definitions import builder
from pipeline.definitions.base import FieldError

PREFIX = "build"
_EMPTY = spell_value("", typed=True)


def write_fields(root: FieldNode) -> list[tuple[FieldNode, str]]:
    """Give each field what its builder says. Returns the parts that are unfinished, each with a message."""
    faults: list[tuple[FieldNode, str]] = []
    for parts in root.at(PREFIX).holding("mode"):
        if (text := _written(parts, faults)) is not None:
            root.at(parts.name.removeprefix(f"{PREFIX}.")).text = text
    return faults


def written_fields(root: FieldNode) -> dict[str, str]:
    """The text of each field that has a builder, by the field's name."""
    names = (parts.name.removeprefix(f"{PREFIX}.") for parts in root.at(PREFIX).holding("mode"))
    return {name: root.at(name).text for name in names}


def condition_parts(root: FieldNode, field: FieldNode, is_optional: bool) -> FieldNode:
    """The fields of a condition's builder: as they were posted, or else read from the field that it writes."""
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


def result_parts(root: FieldNode, field: FieldNode, is_optional: bool) -> FieldNode:
    """As `condition_parts`, for the builder of a result."""
    parts = root.at(f"{PREFIX}.{field.name}")
    if not parts.at("mode").text:
        mode, text = _read_result(field.text, is_optional)
        parts.at("mode").text = mode
        parts.at(mode).text = text
    return parts


def _read_result(written: str, is_optional: bool) -> tuple[str, str]:
    """The mode that writes this text, and what that mode's own field holds."""
    if not written:
        return "blank" if is_optional else "text", ""
    if written == _EMPTY:
        return "empty", ""
    value = read_value(written, typed=True)
    if text := builder.read_text(value):
        return "text", text
    if column := builder.read_column(value):
        return "column", column
    return "code", ""


def _written(parts: FieldNode, faults: list[tuple[FieldNode, str]]) -> str | None:
    """The text that a builder writes, or None if its field counts as it was typed. Adds to `faults`."""
    mode = parts.at("mode").text
    if mode in builder.JOINS:
        known_faults = len(faults)
        comparisons = _finished_comparisons(parts, faults)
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


def _finished_comparisons(parts: FieldNode, faults: list[tuple[FieldNode, str]]) -> list[builder.ColumnComparison]:
    finished = []
    for row in parts.at("rows").children.values():
        comparison = builder.ColumnComparison(*(row.at(part).text for part in builder.ColumnComparison._fields))
        if comparison.column or comparison.value:
            try:
                builder.write_comparison(comparison)
            except FieldError as error:
                faults.append((row.at(str(error.path[0])), str(error)))
            else:
                finished.append(comparison)
    return finished
