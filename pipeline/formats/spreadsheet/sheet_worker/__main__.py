"""The child's side of its exchange with the reader.

It takes a JSON request and writes marshalled (tag, content) messages. After `candidates` it waits for a line with the
place of the chosen one, and then sends `sheet`, and `rows` until `end`. A `fault` may come in place of any of them.
"""

import json
import marshal
import resource
import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, PasswordError

from .notes import Fault, Notes
from .rows import extent, has_data, rows_of
from .workbook import Workbook, cap

_CPU_SECONDS = 900
_BATCH_CELLS = 100_000
_BATCH_CHARACTERS = 4_000_000


def send(tag: str, content: Any) -> None:
    data = marshal.dumps((tag, content))
    sys.stdout.buffer.write(len(data).to_bytes(8) + data)
    sys.stdout.buffer.flush()


def candidates(workbook: Workbook, wanted: str | None, all_visible: bool) -> Iterator[str]:
    """The sheets that may be read: the wanted one, else the first with data or every visible one with data."""
    if wanted is not None:
        yield workbook.find(wanted)
        return
    visible = with_data(workbook, workbook.visible)
    first = next(chain(visible, with_data(workbook, workbook.hidden)), None)
    if first is None:
        raise Fault("empty")
    yield first
    if all_visible:
        yield from visible


def with_data(workbook: Workbook, names: list[str]) -> Iterator[str]:
    for name in names:
        if any(map(has_data, rows_of(workbook.sheet(name), Notes()))):
            yield name


def top_rows(workbook: Workbook, name: str, first_row: int, count: int) -> list[tuple[int, list[str]]]:
    rows = (row for row in rows_of(workbook.sheet(name), Notes()) if row[0] >= first_row and has_data(row))
    return [(number, cells) for number, cells, _, _ in islice(rows, count)]


def send_sheet(workbook: Workbook, name: str) -> None:
    sheet = workbook.sheet(name)
    notes = workbook.notes(name)
    hidden = []
    if notes.hidden_rows:
        hidden = [row[0] for row in rows_of(sheet, notes) if row[0] in notes.hidden_rows and has_data(row)]
    facts = {
        "last_row": extent(sheet, notes)[0],
        "merges": notes.merges,
        "hidden_rows": hidden,
        "days_from_1904": notes.days_from_1904,
        "has_values_only": notes.has_values_only,
    }
    send("sheet", facts)
    batch, cells, characters = [], 0, 0
    for row in rows_of(sheet, notes):
        batch.append(row)
        cells += len(row[1])
        characters += sum(map(len, row[1]))
        if cells > _BATCH_CELLS or characters > _BATCH_CHARACTERS:
            send("rows", batch)
            batch, cells, characters = [], 0, 0
    send("rows", batch)


def main(request: dict[str, Any]) -> None:
    cap(resource.RLIMIT_CORE, 0)
    cap(resource.RLIMIT_CPU, _CPU_SECONDS)
    workbook = Workbook(Path(request["path"]), request["unpacked"], request["cells"])
    offered = [
        (name, top_rows(workbook, name, request["first_row"], request["top_rows"]))
        for name in candidates(workbook, request["sheet"], request["all_visible"])
    ]
    send("candidates", (workbook.names, offered))
    chosen, _ = offered[int(sys.stdin.readline())]
    send_sheet(workbook, chosen)
    send("end", None)


if __name__ == "__main__":
    try:
        main(json.loads(sys.argv[1]))
    except Fault as fault:
        send("fault", fault.args)
    except PasswordError:
        send("fault", ("password",))
    except MemoryError:
        send("fault", ("cells",))
    except CalamineError as error:
        if "limit exceeded" not in str(error):
            raise
        send("fault", ("cells",))
