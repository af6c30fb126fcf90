"""What the words of a header, or of a cell, hint at. Case and accents do not count."""

import re

from pipeline.suggest.lexicon import Word, look_up, plain, split_words

_SHORTEST_ENDING = 4


def words_of(header: str) -> list[str]:
    return split_words(_without_remarks(header))


def _without_remarks(header: str) -> str:
    """A remark in brackets is no part of what the column is."""
    return re.sub(r"(?<=.)[(\[].*?[)\]]", " ", header)


def is_unnamed(header: str) -> bool:
    """Whether a header is one that a program gave to a column without any."""
    return bool(re.fullmatch(r"(?:Column|Unnamed:) [0-9]+", header))


class Hint:
    """Words of one meaning: those of some `senses` of the lexicon, and its own.

    The longer ones also count at the end of a compound, as in `Nettogewicht`.
    """

    def __init__(self, words: str = "", senses: str = "") -> None:
        self._words = set(map(plain, words.split()))
        self._endings = tuple(word for word in self._words if len(word) >= _SHORTEST_ENDING)
        self._senses = set(senses.split())

    def within(self, header: str) -> bool:
        return any(map(self._has, words_of(header))) or any(map(self._has_sense, look_up(_without_remarks(header))))

    def starts(self, header: str) -> bool:
        return not self._words.isdisjoint(words_of(header)[:1])

    def ends(self, header: str) -> bool:
        last = [word for word in words_of(header) if not word.isdigit()][-1:]
        looked_up = [word for word in look_up(_without_remarks(header)) if not word.text.isdigit()][-1:]
        return any(map(self._has, last)) or any(map(self._has_sense, looked_up))

    def _has(self, word: str) -> bool:
        return any(form in self._words or form.endswith(self._endings) for form in (word, word.removesuffix("s")))

    def _has_sense(self, word: Word) -> bool:
        return word.sense in self._senses


BARCODE = Hint(senses="gtin")
CODE = Hint("mpn asin key zip plz phone tariff taric", "code sku")
# As in `Code postal`. `No of doors` begins with a word for a code too, and is a number.
CODE_FIRST = Hint("code codigo codice kod kodas kods cod код κωδικός šifra")
PRODUCT = Hint(senses="product")
NAME = Hint(senses="name")
PROSE = Hint("note comment remark bemerkung summary", "description")
FAMILY = Hint("group", "parent")
VARIANT = Hint(senses="color size")
SIZE = Hint(senses="size")
CHOICE = Hint(
    "region gender status class collection pattern finish style district distrikt condition availability",
    "material category type brand manufacturer supplier country origin season group currency",
)
TAGS = Hint(senses="tags")
CATEGORY = Hint("collection department tag", "category group type")
LINK = Hint(senses="link picture")
PICTURE = Hint(senses="picture")
TIER = Hint("min minimum from ab tier staffel")
UNIT = Hint("unit uom einheit unité unidad unità eenheid enhet")
# What a file's name says besides whose it is.
FILE_KIND = Hint(
    "price pricelist list product item article catalog catalogue feed export stock data final copy week kw preisliste "
    "artikel katalog tarif prijslijst prisliste prislista listino"
)
MONEY = Hint("msrp rrp uvp pvp vk amount", "price cost")
QUANTITY = Hint("min max limit days position rank order sort pack moq discount", "quantity stock vat")
DATE = Hint("date datum dato fecha data launch release until since created updated")
FLAG_START = Hint("is has can use allow enable manage show ist hat")
FLAG = Hint(
    "active aktiv actif activo enabled published online visible available featured new sale taxable discontinued "
    "organic flag neu neuheit nouveau nuevo nuovo novo nieuw nowość novinka новинка nyhet uutuus bio "
    "veröffentlicht publié publicado pubblicato gepubliceerd opublikowany"
)
DIMENSIONS = {
    "weight": Hint(senses="weight"),
    "length": Hint("thickness", "length width height depth diameter"),
    "volume": Hint(senses="volume"),
}

# Whole cells, in lower case.
PLACEHOLDERS = (
    "-", "--", "---", "–", "—", "?", "n/a", "n.a.", "na", "null", "none", "nan", "unknown", "tbd", "tba", "tbc",
    "poa", "on request", "not available", "k.a.", "k. a.", "unbekannt", "auf anfrage", "inconnu", "n/c", "nc",
    "sur demande", "desconocido", "n/d", "n.d.", "consultar", "sconosciuto", "onbekend", "n.v.t.", "op aanvraag",
    "ukjent", "ukendt", "okänd", "brak",
)  # fmt: skip
# Beyond those that every load knows.
YES = ("x", "✓", "✔", "j", "tak", "ano", "igen", "kyllä", "evet", "da", "да", "так", "ναι", "是", "はい", "예", "vero")
NO = ("nei", "nie", "ne", "nem", "ei", "hayır", "nu", "нет", "ні", "όχι", "否", "いいえ", "아니요", "falso")
