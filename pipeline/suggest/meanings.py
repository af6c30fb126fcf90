"""What a header means, such as a net price, where all of its words are known."""

from functools import lru_cache
from typing import NamedTuple

from pipeline.core.units import find_unit
from pipeline.suggest.lexicon import Word, look_up

NET, GROSS = "net", "gross"
PRICES = (
    "price",
    "selling price",
    "trade price",
    "list price",
    "retail price",
    "price per unit",
    "cost",
    "offer price",
    "old price",
)
_LONGEST_HEADER = 80
_BARCODE_LENGTHS = {"8", "12", "13", "14"}
_SIDES = {"length", "width", "height", "depth", "diameter"}
_INITIALS = {"l": "length", "w": "width", "b": "width", "h": "height", "t": "depth"}  # as in `H (cm)`
_PRICE_KINDS = {
    "offer": "offer price",
    "old": "old price",
    "retail": "retail price",
    "purchase": "cost",
    "cost": "cost",
    "trade": "trade price",
    "list": "list price",
    "selling": "selling price",
    "price": "price",
}
# The senses that together mean one thing. A sense on its own means itself.
_COMBINED = {
    frozenset(senses.split()): thing
    for thing, choices in {
        "id": ("sku", "sku code", "supplier sku", "supplier code"),
        "manufacturer's code": ("manufacturer code", "manufacturer sku"),
        "gtin": ("gtin code",),
        "name": ("short name",),
        "short description": ("short description",),
        "brand": ("brand name", "brand manufacturer"),
        "manufacturer": ("manufacturer name",),
        "supplier": ("supplier name",),
        "stock": ("stock quantity", "stock available", "quantity available", "stock quantity available"),
        "category": ("category name", "category group"),
        "group": ("group name",),
        "picture": ("picture link", "picture name"),
        "further picture": ("picture further", "picture link further", "picture number", "picture link number"),
        "color": ("color name",),
        "parent": ("parent link", "parent code", "parent sku", "group code"),
        "origin": ("origin country", "manufacturer country"),
        "currency": ("currency code", "price currency"),
    }.items()
    for senses in choices
}
_NO_THING = {
    "net",
    "gross",
    "vat",
    "with",
    "without",
    "short",
    "further",
    "special",
    "offer",
    "old",
    "total",
    "number",
    "value",
    "money",
}
# Two suppliers seldom mean the same by these.
VAGUE = ("type", "group", "code", "parent", "unit")
# Where a type has no property for a thing, or another column takes it: the others that it can go to, the best first.
STANDS_IN = {
    "selling price": ("price", "retail price"),
    "trade price": ("price", "cost"),
    "list price": ("price", "retail price"),
    "price per unit": ("price",),
    "price": ("selling price", "list price", "trade price"),
    "code": ("id",),
    "manufacturer": ("brand",),
    "brand": ("manufacturer",),
    "short description": ("description",),
    "quantity": ("stock",),
    "available": ("stock",),
    "stock": ("available",),
    "group": ("category",),
    "type": ("category",),
    "country": ("origin",),
    "origin": ("country",),
    "further picture": ("picture",),
}


class Meaning(NamedTuple):
    """What a column holds. `basis` is NET or GROSS where its header says so."""

    thing: str
    basis: str = ""

    def has_basis_like(self, other: "Meaning") -> bool:
        """Net and gross stay apart. What names neither is taken as net, but for a price that a consumer pays."""
        usual = GROSS if "retail price" in (self.thing, other.thing) else NET
        return (self.basis or usual) == (other.basis or usual)


@lru_cache(maxsize=16_384)
def meaning_of(header: str) -> Meaning | None:
    """None for a header with a word that is unknown, since `Seat height` is not the height."""
    words = look_up(header)
    if len(words) == 2 and words[0].text in _INITIALS and _sense(words[1]) == "unit of length":
        return Meaning(_INITIALS[words[0].text])
    senses = {_sense(word) for word in words} - {"filler"}
    # `Unit price` and `Price per unit` are prices, and `Price unit` is none.
    if [word.sense for word in words[-1:]] != ["unit"] or "per" in (word.text for word in words):
        senses.discard("unit")
    if None in senses:
        return None
    known = {sense for sense in senses if sense}
    numbers = {word.text for word in words if word.text.isdigit()}
    units = {sense for sense in known if sense.startswith("unit of ")}
    is_of_product = "product" in known
    known = _with_tax_as_basis(known - units - {"product"}, numbers)
    if ("picture" in known and numbers <= {"1"}) or ("gtin" in known and numbers <= _BARCODE_LENGTHS):
        known.discard("number")
    bases = known & {NET, GROSS}
    if len(bases) > 1:
        return None
    thing = _thing(known - bases, units, has_basis=bool(bases))
    if is_of_product and thing == "code":
        thing = "id"
    return Meaning(thing, *bases) if thing else None


def _sense(word: Word) -> str | None:
    if word.text.isdigit():
        return "number"
    unit = None if word.sense else find_unit(word.text)
    return f"unit of {unit.family}" if unit else word.sense


def _with_tax_as_basis(senses: set[str], numbers: set[str]) -> set[str]:
    """`excl. VAT` and `alv 0 %` are net, and `inkl. 19 % MwSt` is gross."""
    if "vat" not in senses:
        return senses - {"with"}
    rest = senses - {"vat", "with", "without", "number"}
    is_price = bool(rest & _PRICE_KINDS.keys())
    if "without" in senses or (is_price and numbers == {"0"}):
        return rest | {NET}
    if "with" in senses or (is_price and numbers):
        return rest | {GROSS}
    return rest if rest & {NET, GROSS} else senses


def _thing(senses: set[str], units: set[str], *, has_basis: bool) -> str | None:
    is_money = "money" in senses
    senses = senses - {"money"}
    if len(senses) > 1:
        senses -= {"value"}
    if len(senses & _SIDES) == 1:
        senses -= {"dimensions", "size", "total"}  # `Dimensions Width`, `Overall length`
    if not senses:
        if units == {"unit of weight"} and not is_money:
            return "weight"
        senses = {"price"} if is_money or has_basis else set()
    if senses - {"offer", "old"} and senses <= _PRICE_KINDS.keys():
        kind = next(kind for sense, kind in _PRICE_KINDS.items() if sense in senses)
        return "price per unit" if units and kind == "price" else kind
    if combined := _COMBINED.get(frozenset(senses)):
        return combined
    return next(iter(senses)) if len(senses) == 1 and senses.isdisjoint(_NO_THING) else None


def thing_of(header: str) -> str:
    """What a header means whatever its basis, or nothing."""
    meaning = meaning_of(header)
    return meaning.thing if meaning else ""


def senses_in(header: str) -> set[str]:
    """The senses of those of a header's words that are known."""
    return {word.sense for word in look_up(header) if word.sense}


def is_usual_header(cell: str) -> bool:
    """Whether a cell names a usual column. A unit or a currency on its own does not."""
    return len(cell) <= _LONGEST_HEADER and bool(meaning_of(cell) and senses_in(cell) - {"money", "filler"})


def is_qualified(header: str) -> bool:
    """Whether a word makes it another column than the usual one, as in `Old price` and `Box weight`."""
    return not senses_in(header).isdisjoint({"special", "offer", "old", "total"})
