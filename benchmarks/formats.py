"""The same rows in each format, and ten times as many where the format's limit allows it."""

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
from pipeline.core.limits import Limits

ROWS = 100_000
_SHEETS = 10
_OFFICE = "urn:schemas-microsoft-com:office:spreadsheet"
_OF_A_FAMILY = ("Style Name", "Description", "Brand")
_IN_A_LIST = ("Colour", "Region", "Width", "Height")


def _gzip(feed: Path, path: Path) -> None:
    with feed.open("rb") as plain, gzip.open(path, "wb", compresslevel=6) as packed:
        shutil.copyfileobj(plain, packed)


def _zip(feed: Path, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(feed, "feed.csv")


def _xlsx(feed: Path, path: Path, sheets: int = 1) -> None:
    rows = _rows(feed)
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as workbook:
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
    """A format whose limit is less than a million rows is compared with a tenth of the rows instead."""
    for name, variant in VARIANTS.items():
        path = _written(workload, variant, ROWS)
        usual = median([_load(workload, variant, path, ROWS) for _ in range(3)])
        yield f"{ROWS:,} rows, {name}, {path.stat().st_size / 1e6:,.0f} MB", usual.describe(ROWS)
        rows = ROWS * 10 if path.stat().st_size * 10.2 < variant.limit else ROWS // 10
        other = _load(workload, variant, _written(workload, variant, rows), rows)
        ratio = max(other.seconds, usual.seconds) / min(other.seconds, usual.seconds)
        yield f"{rows:,} rows, {name}", f"{other.describe(rows)}; ten times the rows take {ratio:.1f} times as long"


def _written(workload: Workload, variant: Variant, rows: int) -> Path:
    path = workload.scratch / f"saved{variant.suffix}"
    variant.write(workload.feed(rows), path)
    return path


def _load(workload: Workload, variant: Variant, path: Path, rows: int) -> Run:
    setup = workload.setup()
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
    shutil.rmtree(site.folder)
    if run.process["counts"]["created"] < rows:
        raise RuntimeError(f"{path.name} gave only {run.process['counts']}")
    return run
