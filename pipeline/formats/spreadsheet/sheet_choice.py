"""Tells a sheet of entities from a cover, notes or a legend, by its top rows."""

from collections.abc import Collection

from pipeline.core.names import fold
from pipeline.formats.header import find_header, id_names
from pipeline.formats.reading import Row


def has_id_column(top_rows: list[Row], header_row: int | None, known: Collection[str]) -> bool:
    """Whether the header names the id, and there are rows below it."""
    head = find_header(top_rows, header_row, known)
    if not head.header:
        return False
    number, names = head.header
    ids = id_names(known)
    place = next((place for place, name in enumerate(names) if fold(name) in ids), None)
    if place is None or number == head.rows[-1][0]:
        return False
    # A legend lists the columns downwards, so that `name` and `price` stand below `sku`.
    other_names = {fold(name) for name in known} - ids - {""}
    column = [fold(cells[place]) for _, cells in head.rows if place < len(cells) and cells[place]]
    is_legend = head.known_names == 1 and bool(other_names.intersection(column))
    return not is_legend
