"""What the words of a header, or of a cell, hint at. Case and accents do not count."""

import re

from pipeline.suggest.headers import plain

_SHORTEST_ENDING = 4


def words_of(header: str) -> list[str]:
    """A header's words. A remark in brackets is left out, since it is no part of what the column is."""
    without_remarks = re.sub(r"(?<=.)[(\[].*?[)\]]", " ", header)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)", " ", without_remarks)
    return [plain(word) for word in re.findall(r"[^\W_]+", spaced)]


class Hint:
    """Words of one meaning. The longer ones also count at the end of a compound, as in `Nettogewicht`."""

    def __init__(self, words: str) -> None:
        self._words = set(map(plain, words.split()))
        self._endings = tuple(word for word in self._words if len(word) >= _SHORTEST_ENDING)

    def within(self, header: str) -> bool:
        return any(map(self._has, words_of(header)))

    def starts(self, header: str) -> bool:
        return not self._words.isdisjoint(words_of(header)[:1])

    def ends(self, header: str) -> bool:
        return any(map(self._has, [word for word in words_of(header) if not word.isdigit()][-1:]))

    def _has(self, word: str) -> bool:
        return any(form in self._words or form.endswith(self._endings) for form in (word, word.removesuffix("s")))


BARCODE = Hint("ean gtin upc isbn barcode")
CODE = Hint(
    "id sku mpn asin code kode kod codigo codice ref reference referencia no nr num number nummer numero key zip "
    "plz phone tariff taric"
)
# As in `Code postal`. `No of doors` begins with a word for a code too, and is a number.
CODE_FIRST = Hint("code codigo codice kod")
PRODUCT = Hint("product part item article artikel art produkt produit producto articulo prodotto vare variant")
NAME = Hint("name navn namn naam nom nombre nome nazwa nimi title titel titre titulo bezeichnung benamning")
PROSE = Hint(
    "description desc beschreibung descripcion descrizione descricao omschrijving beskrivelse beskrivning opis "
    "note comment remark bemerkung summary"
)
FAMILY = Hint("parent master family style model modell modele modelo modello handle group vater eltern padre")
VARIANT = Hint("color colour farbe couleur colore cor kleur farge farve farg kolor size größe taille talla taglia maat")
SIZE = Hint("size größe groesse taille talla taglia maat størrelse storlek rozmiar")
CHOICE = Hint(
    "material materialien materiale materiaal matière category categories kategorie kategori categoria tag type typ "
    "tipo brand marke marque marca merk manufacturer hersteller vendor supplier lieferant country land pays país "
    "origin region gender season status class group gruppe collection pattern finish style district distrikt "
    "werkstoff matériau catégorie famille condition availability currency währung"
)
TIER = Hint("min minimum from ab tier staffel")
UNIT = Hint("unit uom einheit unité unidad unità eenheid enhet")
# What a file's name says besides whose it is.
FILE_KIND = Hint(
    "price pricelist list product item article catalog catalogue feed export stock data final copy week kw preisliste "
    "artikel katalog tarif prijslijst prisliste prislista listino"
)
MONEY = Hint("price preis prix precio prezzo preço prijs pris cena цена ár fiyat hinta cost msrp rrp uvp amount")
QUANTITY = Hint(
    "qty quantity count stock inventory menge anzahl bestand cantidad quantité aantal antall min max limit days "
    "position rank order sort pack moq vat tax discount"
)
DATE = Hint("date datum dato fecha data launch release until since created updated")
FLAG_START = Hint("is has can use allow enable manage show ist hat")
FLAG = Hint(
    "active aktiv actif activo enabled published online visible available featured new sale taxable discontinued "
    "organic flag"
)
DIMENSIONS = {
    "weight": Hint("weight wt gewicht poids peso vekt vikt vægt waga paino"),
    "length": Hint(
        "length width height depth diameter thickness länge breite höhe tiefe durchmesser longueur largeur hauteur "
        "profondeur largo ancho alto altura lunghezza larghezza altezza lengte breedte hoogte diepte lengde bredde "
        "høyde längd bredd höjd"
    ),
    "volume": Hint("volume volum volumen volym inhalt inhoud contenance"),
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
