"""The child's side of its exchange with the reader.

It takes a JSON request and writes marshalled (tag, content) messages. After `candidates` it waits for a line with the
places of the chosen ones. For each it sends `sheet`, and then `rows` up to an empty batch. Last comes `end`. A `fault`
may come in place of any of them.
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

from .book import Book, cap, cap_memory
from .excel_xml import excel_xml_book
from .html_tables import html_book
from .links import work_out_links
from .notes import Fault, Notes
from .parsed_book import pieces
from .protection import has_password
from .rows import extent, has_data, rows_of
from .workbook import Workbook

_CPU_SECONDS = 900
_BATCH_CELLS = 100_000
_BATCH_CHARACTERS = 4_000_000
_TOP_CELL_CHARACTERS = 1000
_TEXT_FORMATS = {"html": html_book, "xml": excel_xml_book}


def send(tag: str, content: Any) -> None:
    data = marshal.dumps((tag, content))
    sys.stdout.buffer.write(len(data).to_bytes(8) + data)
    sys.stdout.buffer.flush()


def open_book(request: dict[str, Any]) -> Book:
    path = Path(request["path"])
    if request["markup"]:
        cap_memory(request["cells"], path.stat().st_size)
        return _TEXT_FORMATS[request["markup"]](pieces(path, request["encoding"]), request["cells"])
    return Workbook(path, request["unpacked"], request["cells"], request["slice"])


def candidates(book: Book, wanted: list[str] | None, all_visible: bool) -> Iterator[str]:
    """The sheets that may be read: the wanted ones, else the first with data or every visible one with data."""
    if wanted:
        found = {name: book.find(name) for name in wanted}
        if missing := [name for name, sheet in found.items() if sheet is None]:
            raise Fault("no sheet", book.worksheets, missing)
        yield from dict.fromkeys(filter(None, found.values()))
        return
    visible = with_data(book, book.visible)
    first = next(chain(visible, with_data(book, book.hidden)), None)
    if first is None:
        raise Fault("empty")
    yield first
    if all_visible:
        yield from visible


def with_data(book: Book, names: list[str]) -> Iterator[str]:
    for name in names:
        if any(map(has_data, rows_of(book.sheet(name), Notes()))):
            yield name


def top_of(book: Book, name: str, first_row: int, count: int) -> tuple[str, list[Any], list[Any]]:
    """A sheet's name, its first filled rows, and the merged ranges that begin among them."""
    rows = (row for row in rows_of(book.sheet(name), Notes()) if row[0] >= first_row and has_data(row))
    top = [(row, [cell[:_TOP_CELL_CHARACTERS] for cell in cells]) for row, cells, *_ in islice(rows, count)]
    return name, top, [merge for merge in book.merges(name) if top and merge[0] <= top[-1][0]]


def send_sheet(book: Book, name: str) -> None:
    sheet = book.sheet(name)
    notes = book.notes(name)
    work_out_links(sheet, notes)
    hidden = []
    if notes.hidden_rows:
        hidden = [row[0] for row in rows_of(sheet, notes) if row[0] in notes.hidden_rows and has_data(row)]
    last_row, width = extent(sheet, notes)
    facts = {
        "last_row": last_row,
        "width": width,
        "merges": notes.merges,
        "links": dict(notes.links),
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
    if batch:
        send("rows", batch)
    send("rows", [])


def main(request: dict[str, Any]) -> None:
    cap(resource.RLIMIT_CORE, 0)
    cap(resource.RLIMIT_CPU, _CPU_SECONDS)
    try:
        send_book(open_book(request), request)
    except Exception:
        # Encrypted content may seem to be damaged, empty or without the wanted sheet.
        if not request["markup"] and has_password(Path(request["path"])):
            raise Fault("password") from None
        raise


def send_book(book: Book, request: dict[str, Any]) -> None:
    names = candidates(book, request["sheets"], request["all_visible"])
    offered = [top_of(book, name, request["first_row"], request["top_rows"]) for name in names]
    send("candidates", (book.names, offered))
    for place in sys.stdin.readline().split():
        send_sheet(book, offered[int(place)][0])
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
