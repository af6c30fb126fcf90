"""The same rows in each format, ten times as many, and a workbook at the size limit."""

import gzip
import json
import shutil
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import polars as pl
import xlsxwriter

from benchmarks.harness import Run, Workload, median
from pipeline.core.limits import MIB, Limits

ROWS = 100_000
_SHEETS = 10
_MOST_WORKBOOK_ROWS = 735_000
_OFFICE = "urn:schemas-microsoft-com:office:spreadsheet"
_OF_A_FAMILY = ("Style Name", "Description", "Brand")
_IN_A_LIST = ("Colour", "Region", "Width", "Height")


def _gzip(feed: Path, path: Path) -> None:
    with feed.open("rb") as plain, gzip.open(path, "wb", compresslevel=6) as packed:
        shutil.copyfileobj(plain, packed)


def _zip(feed: Path, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(feed, "feed.csv")


def _xlsx(feed: Path, path: Path, sheets: int = 1, shares_texts: bool = False) -> None:
    rows = _rows(feed)
    with xlsxwriter.Workbook(path, {"constant_memory": not shares_texts}) as workbook:
        for part in rows.iter_slices(rows.height // sheets):
            sheet = workbook.add_worksheet()
            for number, row in enumerate([rows.columns, *part.iter_rows()]):
                sheet.write_row(number, 0, row)


def _cells(feed: Path, path: Path, around: tuple[str, str], row: str, cell: str) -> None:
    rows = _rows(feed)
    with path.open("w") as file:
        file.write(around[0])
        for texts in [rows.columns, *rows.iter_rows()]:
            file.write(row.format("".join(cell.format(escape(text)) for text in texts)))
        file.write(around[1])


def _html(feed: Path, path: Path) -> None:
    _cells(feed, path, ("<html><body><table>", "</table></body></html>"), "<tr>{}</tr>\n", "<td>{}</td>")


def _excel_2003(feed: Path, path: Path) -> None:
    start = f'<?xml version="1.0"?><Workbook xmlns="{_OFFICE}" xmlns:ss="{_OFFICE}"><Worksheet ss:Name="A"><Table>'
    cell = '<Cell><Data ss:Type="String">{}</Data></Cell>'
    _cells(feed, path, (start, "</Table></Worksheet></Workbook>"), "<Row>{}</Row>\n", cell)


def _json(feed: Path, path: Path) -> None:
    _rows(feed).write_json(path)


def _nested_json(feed: Path, path: Path) -> None:
    with path.open("w") as file:
        for number, family in enumerate(_rows(feed).iter_slices(4)):
            record = family.select(_OF_A_FAMILY).row(0, named=True) | {"variants": family.drop(_OF_A_FAMILY).to_dicts()}
            file.write(("," if number else '{"products": [') + json.dumps(record))
        file.write("]}")


def _xml(feed: Path, path: Path, listed: tuple[str, ...] = ()) -> None:
    def element(header: str, text: str) -> str:
        if header in listed:
            return f"<param name={quoteattr(header)}>{escape(text)}</param>"
        return "<{0}>{1}</{0}>".format(header.replace(" ", ""), escape(text))

    with path.open("w") as file:
        file.write("<items>")
        for row in _rows(feed).iter_rows(named=True):
            file.write(f"<item>{''.join(map(element, row, row.values()))}</item>\n")
        file.write("</items>")


def _rows(feed: Path) -> pl.DataFrame:
    return pl.read_csv(feed, infer_schema=False)


class Variant(NamedTuple):
    """One way to save the feed. `renamed` says what the loader must call a header then."""

    suffix: str
    write: Callable[[Path, Path], object]
    limit: int
    renamed: Callable[[str], str] = str
    source: dict[str, str] | None = None


_LIMITS = Limits()
VARIANTS = {
    "CSV": Variant(".csv", shutil.copy, _LIMITS.csv_bytes),
    "CSV in gzip": Variant(".csv.gz", _gzip, _LIMITS.csv_bytes),
    "CSV in zip": Variant(".zip", _zip, _LIMITS.csv_bytes),
    "xlsx": Variant(".xlsx", _xlsx, _LIMITS.spreadsheet_bytes),
    f"xlsx of {_SHEETS} sheets": Variant(
        ".xlsx", partial(_xlsx, sheets=_SHEETS), _LIMITS.spreadsheet_bytes, source={"sheet": "*"}
    ),
    "HTML table": Variant(".xls", _html, _LIMITS.spreadsheet_bytes),
    "Excel 2003 XML": Variant(".xls", _excel_2003, _LIMITS.spreadsheet_bytes),
    "JSON": Variant(".json", _json, _LIMITS.document_bytes),
    "JSON with nested variants": Variant(
        ".json", _nested_json, _LIMITS.document_bytes, lambda name: name if name in _OF_A_FAMILY else f"variants.{name}"
    ),
    "XML": Variant(".xml", _xml, _LIMITS.document_bytes),
    "XML with selectors": Variant(
        ".xml",
        partial(_xml, listed=_IN_A_LIST),
        _LIMITS.document_bytes,
        lambda name: f"param[name={name}]" if name in _IN_A_LIST else name,
    ),
}


def formats(workload: Workload) -> Iterator[tuple[str, str]]:
    """In turns, so that a slow spell of the machine falls on all of them."""
    rounds = [[_load(workload, name, ROWS) for name in VARIANTS] for _ in range(3)]
    runs = [median(list(of_format)) for of_format in zip(*rounds, strict=True)]
    for name, run in zip(VARIANTS, runs, strict=True):
        yield f"{ROWS:,} rows, {name}", f"{run.describe(ROWS)}; {run.seconds / runs[0].seconds:.2f} times as long"


def ten_times_the_rows(workload: Workload) -> Iterator[tuple[str, str]]:
    """A format whose limit is less than a million rows is compared with a tenth of the rows instead."""
    for name, variant in VARIANTS.items():
        fewer = ROWS if _written(workload, name, ROWS).stat().st_size * 10.2 < variant.limit else ROWS // 10
        small, large = (_load(workload, name, rows) for rows in (fewer, fewer * 10))
        yield f"{name}, {fewer * 10:,} rows against {fewer:,}", f"{large.seconds / small.seconds:.1f} times as long"


def largest_workbook(workload: Workload) -> Iterator[tuple[str, str]]:
    """With a table of shared texts, as Excel saves it, which takes more memory than texts in their cells."""
    path = workload.kept("largest.xlsx", partial(_xlsx, workload.feed(_MOST_WORKBOOK_ROWS), shares_texts=True))
    run = workload.site().load(path)
    rows = run.process["counts"]["created"]
    yield f"A workbook of {path.stat().st_size / MIB:.0f} MiB, {rows:,} rows", f"{run.describe(rows)}; {run.phases()}"


def _written(workload: Workload, name: str, rows: int) -> Path:
    variant = VARIANTS[name]
    return workload.kept(f"{name}-{rows}{variant.suffix}", partial(variant.write, workload.feed(rows)))


def _load(workload: Workload, name: str, rows: int) -> Run:
    variant, path, setup = VARIANTS[name], _written(workload, name, rows), workload.setup()
    (adapter,) = setup["adapters"]
    mappings = adapter["columnMappings"]
    headers = pl.read_csv(workload.feed(rows), n_rows=0).columns
    if variant.renamed is not str:
        adapter["columnMappings"] = {variant.renamed(header): mappings.get(header, header) for header in headers}
    adapter["source"] = adapter.get("source", {}) | (variant.source or {})
    site = workload.site(setup)
    # Excel 2003 XML is so wordy that these rows are past the default limit.
    site.environment["LOADER_LIMIT_SPREADSHEET_BYTES"] = str(max(_LIMITS.spreadsheet_bytes, path.stat().st_size))
    run = site.load(path)
    site.close()
    if run.process["counts"]["created"] < rows:
        raise RuntimeError(f"{path.name} gave only {run.process['counts']}")
    return run
