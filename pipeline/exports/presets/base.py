"""What the presets share: their target's columns, the products that have what those require, and variants' options."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, ClassVar, NamedTuple

import polars as pl

from pipeline.core.limits import Limits
from pipeline.core.names import fold, quote
from pipeline.core.table import MEMBER_SEPARATOR, Column, Scalar
from pipeline.definitions.base import Invalid
from pipeline.definitions.export import ExportDefinition
from pipeline.definitions.schema import Schema, root_of
from pipeline.exports.layouts import EXPRESSION_FAILS, ExportLayout
from pipeline.exports.presets.cells import MARKUP, TEXT, CellKind
from pipeline.exports.products import Product, Variant
from pipeline.formats.writing import write_table

Row = dict[str, str | None]
PRICES = ("selling price", "price", "retail price")


class ShopColumn(NamedTuple):
    """A column that the user can fill. `means` are the meanings to propose for it, the best first."""

    header: str
    kind: CellKind = TEXT
    means: tuple[str, ...] = ()
    built_in: str = ""
    is_required: bool = False


class Axis(NamedTuple):
    """One way in which a product's variants differ, with the value of each."""

    name: str
    values: list[str]


class Preset(ExportLayout):
    """A subclass lists its columns, and lays out one product in `rows_of`."""

    title: ClassVar[str]
    shop_columns: ClassVar[Sequence[ShopColumn]]
    # The columns that the layout fills, and those of `shop_columns` by which variants may differ.
    laid_out: ClassVar[Sequence[str]]
    axis_headers: ClassVar[Sequence[str]] = ()
    name_header = "Name"
    suffix = "csv"

    def __init__(self, export: ExportDefinition, schema: Schema, limits: Limits) -> None:
        if root_of(export.type_path) != "item":
            raise Invalid.at(f"A file for {self.title} holds items. Choose item, or one of its subtypes.", "typePath")
        super().__init__(export, schema, limits)
        known = {column.header: column for column in self.shop_columns}
        self._filled = [known.get(header) or ShopColumn(header) for header in self.columns.sources]
        self._required = [column.header for column in self.shop_columns if column.is_required]
        self.header = list(dict.fromkeys(self.headers()))

    @classmethod
    def own_header(cls, header: str) -> str:
        """The header as the target spells it."""
        return next((column.header for column in cls.shop_columns if fold(column.header) == fold(header)), header)

    def sources(self) -> dict[str, Scalar]:
        for header in self.export.columns:
            if fold(header) in map(fold, self.laid_out):
                raise Invalid.at(f"The preset fills {quote(header)} itself. Remove it here.", "columns", header)
        given = self.export.columns.items()
        return {self.own_header(header): source for header, source in given if source not in (None, "")}

    def headers(self) -> list[str]:
        """Those of the file. An empty column would wipe what the shop has, so one without a source is left out."""
        raise NotImplementedError

    def rows_of(self, product: Product) -> Iterable[Row]:
        raise NotImplementedError

    def rows(self, records: pl.DataFrame) -> pl.DataFrame:
        rows = [
            [row.get(header) for header in self.header] for one in self._products(records) for row in self.rows_of(one)
        ]
        return pl.DataFrame(rows, dict.fromkeys(map(str, range(len(self.header))), pl.String), orient="row")

    def write(self, frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
        # Marked as numbers, negative ones keep their sign bare.
        return write_table(self.suffix, self.header, frames, list(map(str, range(len(self.header)))))

    def axes_of(self, product: Product) -> list[Axis]:
        """The columns that all of its variants have, if those tell them apart. Otherwise their names or ids."""
        variants = product.variants
        shared = [header for header in self.axis_headers if all(variant.cells.get(header) for variant in variants)]
        by_columns = [Axis(self.axis_name(header), [one.cells[header] for one in variants]) for header in shared]
        by_name = [Axis("Variant", [_own_name(variant, self.name_header) for variant in variants])]
        for axes in (by_columns, by_name):
            combinations = zip(*(map(str.casefold, axis.values) for axis in axes), strict=True)
            if len(set(combinations)) == len(variants) and len({axis.name for axis in axes}) == len(axes):
                return axes
        return [Axis("Variant", [variant.id for variant in variants])]

    def axis_name(self, header: str) -> str:
        operands = self.columns.operands_of(header)
        return operands[0].title if operands else f"Option {self.axis_headers.index(header) + 1}"

    def _products(self, records: pl.DataFrame) -> Iterator[Product]:
        records = records.filter(~pl.col("is_family"))
        columns, failures = self.columns.cells(records)
        spelled = {column.header: self._spelled(column, columns[column.header]) for column in self._filled}
        given = {one.header: columns[one.header].is_filled().to_list() for one in self._filled if one.kind.must_fit}
        sound = []
        for position, (federated_id, name, parent) in enumerate(records.select("id", "name", "parent").iter_rows()):
            cells = {header: values[position] for header, values in spelled.items()}
            needed = [*self._required, *(header for header, is_given in given.items() if is_given[position])]
            if position in failures:
                self.left_out.add(federated_id, EXPRESSION_FAILS, failures[position])
            elif lacking := [header for header in needed if not cells.get(header)]:
                self.left_out.add(federated_id, f"No usable value for {', '.join(lacking)}")
            else:
                sound.append((parent, Variant(federated_id, name, cells)))
        for (federated_id, is_family), own in groupby(sound, lambda pair: (pair[0] or pair[1].id, bool(pair[0]))):
            yield Product(federated_id, is_family, [variant for _, variant in own])

    def _spelled(self, column: ShopColumn, cells: Column) -> list[Any]:
        prop = self.columns.property_in(column.header)
        labels = {option.key: option.title for option in self.schema.options(prop)} if prop else {}
        # Whoever writes an expression for such a column writes the HTML.
        kind = TEXT if column.kind is MARKUP and self.columns.is_computed(column.header) else column.kind
        texts = cells.text.to_list()
        spellings = {
            text: kind.spell(MEMBER_SEPARATOR.join(labels.get(key, key) for key in text.split(MEMBER_SEPARATOR)))
            for text in set(texts) - {None}
        }
        return list(map(spellings.get, texts))


def _own_name(variant: Variant, header: str) -> str:
    """Without the product's name, which shops put before it themselves."""
    own = re.sub(rf"^{re.escape(variant.cells.get(header) or '')}\s*[-–,:/]\s*", "", variant.name)
    return own or variant.name or variant.id
