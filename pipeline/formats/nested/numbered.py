"""Numbered fields that a list in the record names, as `options` names `option1` and `option2` in a shop's variants."""

from pipeline.core.names import fold
from pipeline.core.selectors import parent_and_last
from pipeline.formats.nested.cells import texts_of
from pipeline.formats.nested.entries import ListEntry

NAME_FIELD = "name"


def naming_list(path: str) -> str:
    """`options` for `variants.option`."""
    return f"{parent_and_last(path)[1]}s"


def add_numbered_list(record: ListEntry, path: str) -> None:
    """Makes a list of the fields `path` 1, 2 and so on, whose entries have a `name`. A real list there wins."""
    namers = record.lists.get(fold(naming_list(path)))
    if not namers or fold(path) in record.lists:
        return
    names = [_position_and_name(namer, place) for place, namer in enumerate(namers, 1)]
    parent = parent_and_last(path)[0]
    for owner in record.lists.get(fold(parent), []) if parent else [record]:
        for position, name in names[: len(owner.values)]:
            if name and (column := owner.column(f"{path}{position}")):
                entry = ListEntry(path, {path: owner.values[column], f"{path}.{NAME_FIELD}": name}, {})
                entry.add_to(owner.lists)
                if owner is not record:
                    entry.add_to(record.lists)


def _position_and_name(namer: ListEntry, place: int) -> tuple[str, str]:
    positions = namer.texts(f"{namer.path}.position") or [str(place)]
    names = namer.texts(f"{namer.path}.{NAME_FIELD}") or texts_of(namer.values.get(namer.path)) or [""]
    return positions[0], names[0]
