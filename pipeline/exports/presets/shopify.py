"""Shopify's product CSV: a row for each variant under its product's handle, and more rows for further pictures."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property

from pipeline.definitions.schema import FEDERATED_ID, NAME
from pipeline.exports.presets.base import PRICES, Axis, Preset, Row, ShopColumn
from pipeline.exports.presets.cells import ADDRESSES, AMOUNT, COUNT, MARKUP, MEMBERS, TRUTH, measured_in
from pipeline.exports.products import Product

MOST_VARIANTS = 2_048
_OPTIONS = ("Option1", "Option2", "Option3")
_OF_PRODUCT = ("Title", "Body (HTML)", "Vendor", "Product Category", "Type", "SEO Title", "SEO Description")
_STOCK, _IMAGES = "Variant Inventory Qty", "Image Src"
_ACTIVE, _DRAFT, _ARCHIVED = "active", "draft", "archived"
_STATUSES = {"true": _ACTIVE, "false": _DRAFT}
_IN_EVERY_VARIANT = {"Variant Inventory Policy": "deny", "Variant Fulfillment Service": "manual"}


def _status(text: str) -> str | None:
    return _ARCHIVED if text.lower() == _ARCHIVED else _STATUSES.get(str(TRUTH.spell(text)))


class Shopify(Preset):
    """Shopify would sell a variant without a price for nothing, so the price is required here."""

    title = "Shopify"
    name_header = "Title"
    shop_columns = (
        ShopColumn("Title", built_in=NAME, is_required=True),
        ShopColumn("Body (HTML)", MARKUP, ("description", "short description")),
        ShopColumn("Vendor", means=("brand", "manufacturer")),
        ShopColumn("Product Category"),
        ShopColumn("Type", means=("category",)),
        ShopColumn("Tags", MEMBERS, ("tags",)),
        ShopColumn("Option1 Value", means=("color",)),
        ShopColumn("Option2 Value", means=("size",)),
        ShopColumn("Option3 Value"),
        ShopColumn("Variant SKU", built_in=FEDERATED_ID),
        ShopColumn("Variant Grams", measured_in("g", 0), ("weight",)),
        ShopColumn(_STOCK, COUNT, ("stock",)),
        ShopColumn("Variant Price", AMOUNT, PRICES, is_required=True),
        ShopColumn("Variant Compare At Price", AMOUNT, ("old price",)),
        ShopColumn("Variant Barcode", means=("gtin",)),
        ShopColumn(_IMAGES, ADDRESSES, ("picture",)),
        ShopColumn("Cost per item", AMOUNT, ("cost",)),
        ShopColumn("SEO Title"),
        ShopColumn("SEO Description"),
        ShopColumn("Status", TRUTH._replace(spell=_status), ("active",)),
    )
    axis_headers = tuple(f"{option} Value" for option in _OPTIONS)
    laid_out = ("Handle", *(f"{option} Name" for option in _OPTIONS), "Image Position", "Variant Image")

    def headers(self) -> list[str]:
        filled = [header for header in self.columns.sources if header not in self.axis_headers]
        axes = max(1, len(self.columns.sources) - len(filled))
        options = [f"{option} {part}" for option in _OPTIONS[:axes] for part in ("Name", "Value")]
        stock = ["Variant Inventory Tracker"] if _STOCK in filled else []
        images = ["Image Position", "Variant Image"] if _IMAGES in filled else []
        return ["Handle", "Title", *options, *filled, *stock, *_IN_EVERY_VARIANT, *images]

    def rows_of(self, product: Product) -> Iterator[Row]:
        handle = _handle_of(product.id)
        if reason := self._why_unfit(product, handle):
            for variant in product.variants:
                self.left_out.add(variant.id, reason)
            return
        self._handles.add(handle)
        rows = list(self._variant_rows(product))
        for position, address in enumerate(product.gathered(_IMAGES)):
            if position == len(rows):
                rows.append({})
            rows[position] |= {_IMAGES: address, "Image Position": str(position + 1)}
        yield from (row | {"Handle": handle} for row in rows)

    @cached_property
    def _handles(self) -> set[str]:
        return set()

    def _why_unfit(self, product: Product, handle: str) -> str:
        if handle in self._handles:
            return "Another product's id differs from this one's only in case, which gives both the same handle"
        return (
            f"Shopify takes {MOST_VARIANTS:,} variants of one product" if len(product.variants) > MOST_VARIANTS else ""
        )

    def _variant_rows(self, product: Product) -> Iterator[Row]:
        axes = self.axes_of(product) if product.is_family else [Axis("Title", ["Default Title"])]
        of_product = self._product_cells(product)
        of_product |= {f"{option} Name": axis.name for option, axis in zip(_OPTIONS, axes, strict=False)}
        not_its_own = {*of_product, *self.axis_headers, _IMAGES}
        for position, variant in enumerate(product.variants):
            own = {header: cell for header, cell in variant.cells.items() if header not in not_its_own and cell}
            row: Row = {**_IN_EVERY_VARIANT, **own, **(of_product if position == 0 else {})}
            row |= {f"{option} Value": axis.values[position] for option, axis in zip(_OPTIONS, axes, strict=False)}
            if _STOCK in own:
                row["Variant Inventory Tracker"] = "shopify"
            if product.is_family and variant.cells.get(_IMAGES):
                row["Variant Image"] = variant.cells[_IMAGES][0]
            yield row

    def _product_cells(self, product: Product) -> Row:
        """Those that stand only in a product's first row."""
        statuses = {variant.cells.get("Status") or _ACTIVE for variant in product.variants}
        tags = ", ".join(product.gathered("Tags")) or None
        return {header: product.first(header) for header in _OF_PRODUCT} | {
            "Tags": tags,
            "Status": next(status for status in (_ACTIVE, _DRAFT, _ARCHIVED) if status in statuses),
        }


def _handle_of(federated_id: str) -> str:
    """A handle has only small letters, digits and hyphens. Where more than case is lost, a hash keeps ids apart."""
    letters = unicodedata.normalize("NFKD", federated_id.lower()).encode("ascii", "ignore").decode()
    handle = "-".join(re.findall("[a-z0-9]+", letters))[:200]
    if handle == federated_id.lower():
        return handle
    return f"{handle}-{hashlib.sha256(federated_id.encode()).hexdigest()[:6]}".removeprefix("-")
