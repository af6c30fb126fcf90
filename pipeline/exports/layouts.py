"""How records become the rows of an export's file. `OwnLayout` is that of the formats without a preset."""

import json
from collections.abc import Iterable, Iterator

import polars as pl

from pipeline.catalog.export import ON_ONE_LINE
from pipeline.catalog.stored import text_fragment
from pipeline.core.limits import Limits
from pipeline.core.table import MEMBER_SEPARATOR, Column, Kind, Scalar
from pipeline.definitions.export import ExportDefinition
from pipeline.definitions.schema import Schema
from pipeline.exports.columns import BUILT_IN, ExportColumns, properties_of
from pipeline.exports.products import LeftOut
from pipeline.formats.writing import write_table

EXPRESSION_FAILS = "An expression fails"
_IS_NUMBER = "is a number: "


class ExportLayout:
    """Making one raises `Invalid` for a definition that it cannot follow."""

    header: list[str]

    def __init__(self, export: ExportDefinition, schema: Schema, limits: Limits) -> None:
        self.export = export
        self.schema = schema
        self.left_out = LeftOut()
        self.columns = ExportColumns(export, self.sources(), schema, limits)

    def sources(self) -> dict[str, Scalar]:
        """What fills each column."""
        raise NotImplementedError

    def rows(self, records: pl.DataFrame) -> pl.DataFrame:
        """The rows of some records, which are beside their families. Its first columns are those of `header`."""
        raise NotImplementedError

    def write(self, frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
        raise NotImplementedError


class OwnLayout(ExportLayout):
    """A row for each entity, under the user's own headers."""

    def __init__(self, export: ExportDefinition, schema: Schema, limits: Limits) -> None:
        super().__init__(export, schema, limits)
        self.header = list(self.columns.sources)

    def sources(self) -> dict[str, Scalar]:
        """Without columns of its own the file is the catalog's usual export, which these stand for in a preview."""
        live = [slug for slug, prop in properties_of(self.export, self.schema).items() if not prop.archived]
        return dict(self.export.columns) or {slug: slug for slug in [*list(BUILT_IN)[:3], *live]}

    def rows(self, records: pl.DataFrame) -> pl.DataFrame:
        columns, failures = self.columns.cells(records)
        for position, why in sorted(failures.items()):
            self.left_out.add(records["id"][position], EXPRESSION_FAILS, why)
        cells = [columns[header] for header in self.header]
        # By place, since Polars would take a header such as `^a.*$` for a pattern.
        frame = pl.DataFrame({str(place): self._texts(column) for place, column in enumerate(cells)})
        masks = {f"{_IS_NUMBER}{place}": column.is_kind(Kind.NUMBER) for place, column in enumerate(cells)}
        return frame.with_columns(**masks).filter(~pl.int_range(pl.len()).is_in(list(failures)))

    def write(self, frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
        if self.export.format == "jsonl":
            return map(self._json_lines, frames)
        numbers = [pl.col(f"{_IS_NUMBER}{place}").alias(str(place)) for place in range(len(self.header))]
        return write_table(self.export.format, self.header, frames, numbers)

    def _texts(self, column: Column) -> pl.Series:
        """As the format spells them."""
        if self.export.format != "jsonl":
            return column.text.str.replace_all(MEMBER_SEPARATOR, "|", literal=True)
        text = pl.lit(column.text)
        as_it_is = pl.when(column.is_kind(Kind.NUMBER, Kind.BOOLEAN)).then(text)
        as_list = as_it_is.when(column.is_kind(Kind.LIST)).then(text_fragment(text, "[", "]"))
        return pl.select(as_list.otherwise(text_fragment(text))).to_series()

    def _json_lines(self, frame: pl.DataFrame) -> bytes:
        members = [
            json.dumps(header) + ":" + pl.nth(place).fill_null("null") for place, header in enumerate(self.header)
        ]
        lines = frame.select(("{" + pl.concat_str(members, separator=",") + "}").str.replace_many(ON_ONE_LINE) + "\n")
        return lines.to_series().str.join("").item().encode()
