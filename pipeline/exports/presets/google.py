"""Google Merchant Center's feed: RSS 2.0, with an item for each variant."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from xml.sax.saxutils import escape

import polars as pl
from stdnum import ean

from pipeline.core.limits import Limits
from pipeline.core.names import quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.export import ExportDefinition
from pipeline.definitions.schema import FEDERATED_ID, NAME, Schema
from pipeline.exports.presets.base import PRICES, Preset, Row, ShopColumn
from pipeline.exports.presets.cells import ADDRESSES, AMOUNT, TEXT, TRUTH, CellKind, measured_in
from pipeline.exports.products import Product, Variant

NAMESPACE = "http://base.google.com/ns/1.0"
_LONGEST_ID = 50
_LONGEST = {"title": 150, "description": 5_000, "brand": 70}
_MOST_FURTHER_IMAGES = 10
_FURTHER_IMAGES = "additional_image_link"
_AVAILABILITIES = {"true": "in_stock", "false": "out_of_stock"}
_AVAILABILITIES |= {word: word for word in ("in_stock", "out_of_stock", "preorder", "backorder")}
_ATTRIBUTE = re.compile(r"[a-z][a-z0-9_]*")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _availability(text: str) -> str | None:
    return _AVAILABILITIES.get(str(TRUTH.spell(text) or text.lower().replace(" ", "_")))


def _gtin(text: str) -> str | None:
    """Google refuses a whole item for a wrong one."""
    return ean.compact(text) if ean.is_valid(text) else None


class GoogleMerchant(Preset):
    """Texts are cut to Google's lengths. An id cannot be, so its item is left out."""

    title = "Google Merchant"
    suffix = "xml"
    shop_columns = (
        ShopColumn("id", built_in=FEDERATED_ID, is_required=True),
        ShopColumn("title", built_in=NAME, is_required=True),
        ShopColumn("description", means=("description", "short description"), is_required=True),
        ShopColumn("link", ADDRESSES, ("link",), is_required=True),
        ShopColumn("image_link", ADDRESSES, ("picture",), is_required=True),
        ShopColumn("availability", CellKind(_availability, TRUTH.takes), ("available", "stock"), is_required=True),
        ShopColumn("price", AMOUNT, PRICES, is_required=True),
        ShopColumn("sale_price", AMOUNT, ("offer price",)),
        ShopColumn("brand", means=("brand", "manufacturer")),
        ShopColumn("gtin", CellKind(_gtin, TEXT.takes), ("gtin",)),
        ShopColumn("mpn", means=("manufacturer's code",)),
        ShopColumn("condition"),
        ShopColumn("google_product_category"),
        ShopColumn("product_type", means=("category",)),
        ShopColumn("color", means=("color",)),
        ShopColumn("size", means=("size",)),
        ShopColumn("material", means=("material",)),
        ShopColumn("shipping_weight", measured_in("kg", 3), ("weight",)),
    )
    laid_out = ("item_group_id", _FURTHER_IMAGES)

    def __init__(self, export: ExportDefinition, schema: Schema, limits: Limits) -> None:
        super().__init__(export, schema, limits)
        for header in self.header:
            if not _ATTRIBUTE.fullmatch(header):
                message = f"{quote(header)} is no attribute of Google's, which look like custom_label_0."
                raise Invalid.at(message, "columns", header)

    def headers(self) -> list[str]:
        return ["id", *self.columns.sources, *self.laid_out]

    def rows_of(self, product: Product) -> Iterator[Row]:
        for variant in product.variants:
            if max(len(variant.cells["id"]), len(product.id) * product.is_family) > _LONGEST_ID:
                self.left_out.add(variant.id, f"Google takes ids of up to {_LONGEST_ID} characters")
            elif not self._currencies["price"]:
                self.left_out.add(variant.id, "The price has no currency", "Give its property one, or the export.")
            else:
                yield self._item(variant) | {"item_group_id": product.id if product.is_family else None}

    def write(self, frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
        yield f'<?xml version="1.0" encoding="UTF-8"?>\n<rss version="2.0" xmlns:g="{NAMESPACE}">\n<channel>\n'.encode()
        name = _element("title", self.export.name) + _element("description", self.export.name)
        yield f"{name}\n".encode()
        is_first = True
        for frame in filter(len, frames):
            if is_first:
                # RSS wants the address of the shop, which only its products' pages tell.
                shop = "/".join(frame[0, self.header.index("link")].split("/")[:3])
                yield f"{_element('link', shop)}\n".encode()
                is_first = False
            yield "".join(map(self._as_xml, frame.iter_rows())).encode()
        yield b"</channel>\n</rss>\n"

    @cached_property
    def _currencies(self) -> dict[str, str | None]:
        """Of each column of prices: the one that its properties have, or else the export's."""
        found = {}
        for header in {"price", "sale_price"} & self.columns.sources.keys():
            own = {prop.currency for prop in self.columns.operands_of(header) if prop.currency}
            is_converted = self.export.currency and self.columns.is_computed(header)
            found[header] = own.pop() if len(own) == 1 and not is_converted else self.export.currency
        return found

    def _item(self, variant: Variant) -> Row:
        cells = variant.cells
        image, *further = cells["image_link"]
        item: Row = {header: cell[: _LONGEST.get(header)] if cell else None for header, cell in cells.items()}
        item |= {"link": cells["link"][0], "image_link": image}
        item[_FURTHER_IMAGES] = " ".join(further[:_MOST_FURTHER_IMAGES]) or None
        for header, unit in {**self._currencies, "shipping_weight": "kg"}.items():
            item[header] = f"{cells[header]} {unit}" if cells.get(header) and unit else None
        return item

    def _as_xml(self, row: tuple[str | None, ...]) -> str:
        elements = []
        for header, cell in zip(self.header, row, strict=True):
            if cell:
                elements += [
                    _element(f"g:{header}", one) for one in (cell.split() if header == _FURTHER_IMAGES else [cell])
                ]
        return f"<item>{''.join(elements)}</item>\n"


def _element(name: str, text: str) -> str:
    return f"<{name}>{escape(_NOT_IN_XML.sub(' ', text))}</{name}>"
