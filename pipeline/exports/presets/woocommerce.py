"""WooCommerce's product CSV: a `simple` row, or a `variable` one that is followed by its `variation`s."""

from collections.abc import Iterable, Iterator
from typing import Any

from pipeline.definitions.schema import FEDERATED_ID, NAME
from pipeline.exports.presets.base import PRICES, Preset, Row, ShopColumn
from pipeline.exports.presets.cells import ADDRESSES, AMOUNT, COUNT, MARKUP, MEMBERS, TRUTH, measured_in
from pipeline.exports.products import Product

_ATTRIBUTES = ("Attribute 1", "Attribute 2", "Attribute 3")
_ATTRIBUTE_PARTS = ("name", "value(s)", "visible", "global")
_OF_PRODUCT = ("Name", "Short description", "Description")
_LISTS = ("Categories", "Tags", "Brands", "Images")
_FLAGS = ("Published", "In stock?")


class WooCommerce(Preset):
    """Weights and lengths are in the units that a new shop has, kilograms and centimetres."""

    title = "WooCommerce"
    shop_columns = (
        ShopColumn("SKU", built_in=FEDERATED_ID, is_required=True),
        ShopColumn("Name", built_in=NAME, is_required=True),
        ShopColumn("GTIN, UPC, EAN, or ISBN", means=("gtin",)),
        ShopColumn("Published", TRUTH, ("active",)),
        ShopColumn("Short description", MARKUP, ("short description",)),
        ShopColumn("Description", MARKUP, ("description",)),
        ShopColumn("In stock?", TRUTH, ("available", "stock")),
        ShopColumn("Stock", COUNT, ("stock",)),
        ShopColumn("Weight (kg)", measured_in("kg", 3), ("weight",)),
        ShopColumn("Length (cm)", measured_in("cm", 2), ("length", "depth")),
        ShopColumn("Width (cm)", measured_in("cm", 2), ("width",)),
        ShopColumn("Height (cm)", measured_in("cm", 2), ("height",)),
        ShopColumn("Sale price", AMOUNT, ("offer price",)),
        ShopColumn("Regular price", AMOUNT, PRICES, is_required=True),
        ShopColumn("Categories", MEMBERS, ("category",)),
        ShopColumn("Tags", MEMBERS, ("tags",)),
        ShopColumn("Brands", MEMBERS, ("brand", "manufacturer")),
        ShopColumn("Images", ADDRESSES, ("picture",)),
        ShopColumn("Attribute 1 value(s)", means=("color",)),
        ShopColumn("Attribute 2 value(s)", means=("size",)),
        ShopColumn("Attribute 3 value(s)"),
    )
    axis_headers = tuple(f"{attribute} value(s)" for attribute in _ATTRIBUTES)
    laid_out = ("Type", "Parent", *(f"{one} {part}" for one in _ATTRIBUTES for part in ("name", "visible", "global")))

    def headers(self) -> list[str]:
        filled = [header for header in self.columns.sources if header not in self.axis_headers]
        axes = max(1, len(self.columns.sources) - len(filled))
        attributes = [f"{attribute} {part}" for attribute in _ATTRIBUTES[:axes] for part in _ATTRIBUTE_PARTS]
        return ["Type", "SKU", "Name", *filled, "Parent", *attributes]

    def rows_of(self, product: Product) -> Iterator[Row]:
        if not product.is_family:
            cells = product.variants[0].cells
            described = [(self.axis_name(header), [cells[header]]) for header in self.axis_headers if cells.get(header)]
            yield self._spelled_row(cells) | {"Type": "simple"} | _attributes(described)
            return
        axes = self.axes_of(product)
        shared = {header: product.first(header) for header in _OF_PRODUCT}
        shared |= {header: product.gathered(header) for header in _LISTS}
        shared |= {header: _unless_all_are_off(product, header) for header in _FLAGS}
        yield self._spelled_row(shared) | {"Type": "variable", "SKU": product.id} | _attributes(axes)
        for position, variant in enumerate(product.variants):
            chosen = [(axis.name, [axis.values[position]]) for axis in axes]
            own = {header: cell for header, cell in variant.cells.items() if header not in (*_OF_PRODUCT, *_LISTS)}
            own["Images"] = (variant.cells.get("Images") or [])[:1]
            name = f"{shared['Name']} - {', '.join(axis.values[position] for axis in axes)}"
            placed = {"Type": "variation", "Name": name, "Parent": product.id}
            yield self._spelled_row(own) | placed | _attributes(chosen)

    def _spelled_row(self, cells: dict[str, Any]) -> Row:
        """An empty flag would be read as a no."""
        row = {header: _listed(cell) if isinstance(cell, list) else cell for header, cell in cells.items()}
        flags = {header: "0" if cells.get(header) == "false" else "1" for header in _FLAGS}
        return row | flags | dict.fromkeys(self.axis_headers)


def _unless_all_are_off(product: Product, header: str) -> str:
    return "false" if all(variant.cells.get(header) == "false" for variant in product.variants) else "true"


def _attributes(named: Iterable[tuple[str, list[str]]]) -> Row:
    row: Row = {}
    for attribute, (name, values) in zip(_ATTRIBUTES, named, strict=False):
        cells = (name, _listed(values), "1", "0")
        row |= {f"{attribute} {part}": cell for part, cell in zip(_ATTRIBUTE_PARTS, cells, strict=True)}
    return row


def _listed(members: Iterable[str]) -> str | None:
    return ", ".join(member.replace(",", "\\,") for member in dict.fromkeys(members)) or None
