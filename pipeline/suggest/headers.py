"""The one header matcher: how alike two headers are, and which property a column is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache

import polars as pl
from rapidfuzz.distance import OSA

from pipeline.context.vocabulary import Labels
from pipeline.core.issues import Report
from pipeline.core.names import nearest
from pipeline.core.table import Column
from pipeline.definitions.entity_types import SELECT_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.schema import Schema
from pipeline.definitions.source import Source
from pipeline.values.reader import ValueReader

# Common product columns in English, German, French, Spanish, Italian and Dutch, one meaning each.
SYNONYMS = (
    "federated id, sku, item number, item no, article number, product code, part number, artikelnummer, artikelnr, "
    "art nr, référence, réf, code article, referencia, código de artículo, codice articolo, artikelcode",
    "name, product name, item name, title, bezeichnung, artikelbezeichnung, artikelname, produktname, nom, "
    "désignation, libellé, nombre del producto, nome, nome prodotto, naam, productnaam",
    "description, long description, beschreibung, langtext, descriptif, descripción, descrizione, omschrijving, "
    "beschrijving",
    "brand, marke, marque, marca, merk",
    "manufacturer, hersteller, fabricant, fabricante, produttore, fabrikant",
    "supplier, vendor, lieferant, fournisseur, proveedor, fornitore, leverancier",
    "category, product group, kategorie, warengruppe, catégorie, categoría",
    "barcode, ean, ean13, gtin, upc, strichcode, code barres, código de barras, codice a barre, streepjescode",
    "price, unit price, preis, prix, precio, prezzo, prijs",
    "retail price, msrp, rrp, uvp, verkaufspreis, prix de vente, pvp, prezzo di vendita, adviesprijs, verkoopprijs",
    "cost, purchase price, einkaufspreis, ek, prix d'achat, coste, costo, inkoopprijs",
    "currency, währung, devise, moneda, valuta",
    "stock, units in stock, inventory, on hand, qty on hand, bestand, lagerbestand, existencias, giacenza, voorraad",
    "color, colour, farbe, couleur, colore, kleur",
    "material, materials, materialien, werkstoff, matière, matériau, materiale, materiali, materiaal",
    "size, größe, groesse, taille, talla, taglia, maat",
    "weight, wt, gewicht, poids, peso",
    "width, breite, largeur, ancho, anchura, larghezza, breedte",
    "height, höhe, hoehe, hauteur, alto, altura, altezza, hoogte",
    "length, länge, laenge, longueur, longitud, lunghezza, lengte",
    "depth, tiefe, profondeur, profundidad, profondità, diepte",
    "diameter, durchmesser, diamètre, diámetro",
    "volume, capacity, volumen, inhalt, contenance, capacidad, capacità, inhoud",
    "origin, country of origin, made in, herkunft, herkunftsland, ursprungsland, origine, pays d'origine, origen, "
    "país de origen, paese di origine, herkomst, land van herkomst",
    "active, aktiv, actif, activo, attivo, actief",
    "available, in stock, lieferbar, verfügbar, disponible, disponibile, leverbaar, beschikbaar",
    "launch date, release date, available from, lieferbar ab, verfügbar ab, erscheinungsdatum, date de lancement, "
    "fecha de lanzamiento, data di lancio, introductiedatum",
    "season, saison, temporada, stagione, seizoen",
    "image, image url, picture, photo, bild, imagen, immagine, foto, afbeelding",
    "link, url, product url, product page, website, lien, enlace",
)
_SHORTEST_SLIP = 4
_SHORTEST_PART = 3
_LEAST_SIMILARITY = 75
_UNIT = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|[\s_](?:in[\s_])?(?:mm|cm|kg|g|ml|lbs?|oz|eur|usd|gbp)$", re.IGNORECASE)
_NOTATIONS = (Source(decimal_separator=".", date_order="MDY"), Source(decimal_separator=",", date_order="DMY"))


class Likeness(IntEnum):
    """How much two names have in common, from the least to the most."""

    NONE = 0
    SIMILAR = 1  # `Net` and `Net price`, but also `Height` and `Weight`: never enough by itself
    SLIP = 2
    SYNONYM = 3
    SAME = 4


@lru_cache(maxsize=16_384)
def plain(name: str) -> str:
    """Only the letters and digits of a name, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


_MEANINGS = {plain(name): number for number, names in enumerate(SYNONYMS) for name in names.split(",")}


def likeness(header: str, name: str) -> Likeness:
    """How alike a header is to a name. A header that is a known word is never a slip for another."""
    header, name = plain(header), plain(name)
    if not header or not name:
        return Likeness.NONE
    if header == name:
        return Likeness.SAME
    if header in _MEANINGS and _MEANINGS[header] == _MEANINGS.get(name):
        return Likeness.SYNONYM
    if header not in _MEANINGS and is_slip(header, name):
        return Likeness.SLIP
    shorter, longer = sorted((header, name), key=len)
    is_part = len(shorter) >= _SHORTEST_PART and shorter in longer
    return Likeness.SIMILAR if is_part or nearest(header, [name], _LEAST_SIMILARITY) else Likeness.NONE


def is_slip(typed: str, meant: str) -> bool:
    """Whether a word is one letter off. Not its first, nor a digit, nor in a short word: `Height`, `Price 2`, `XXL`."""
    return (
        OSA.distance(typed, meant, score_cutoff=1) <= 1
        and min(len(typed), len(meant)) >= _SHORTEST_SLIP
        and typed[0] == meant[0]
        and re.findall(r"\d", typed) == re.findall(r"\d", meant)
    )


def clear_pairs(scores: Mapping[tuple[str, str], int]) -> dict[str, str]:
    """The pairs whose two members are each other's only best partner. A tie or a score of zero pairs nothing."""
    by_left: dict[str, list[int]] = defaultdict(list)
    by_right: dict[str, list[int]] = defaultdict(list)
    scored = {pair: score for pair, score in scores.items() if score}
    for (left, right), score in scored.items():
        by_left[left].append(score)
        by_right[right].append(score)
    return {
        left: right
        for (left, right), score in scored.items()
        if _is_only_best(score, by_left[left]) and _is_only_best(score, by_right[right])
    }


def _is_only_best(score: int, scores: list[int]) -> bool:
    return score == max(scores) and scores.count(score) == 1


def match_columns(
    samples: Mapping[str, Sequence[str]], slugs: Collection[str], labels: Labels, schema: Schema
) -> dict[str, str]:
    """One of `slugs` for some of the headers, given a few distinct values of each. No slug is given twice."""
    readers = [ValueReader(source, schema) for source in _NOTATIONS]
    pairs = [(header, slug) for header in samples for slug in slugs]
    return clear_pairs(
        {(header, slug): _score(header, samples[header], slug, labels, readers) for header, slug in pairs}
    )


def _score(header: str, values: Sequence[str], slug: str, labels: Labels, readers: list[ValueReader]) -> Likeness:
    """How alike a column is to a property: by its header, as long as its values do not speak against it."""
    score = max(likeness(_UNIT.sub("", header), name) for name in (slug, labels.titles[slug]))
    if score < Likeness.SLIP:
        score = Likeness.NONE
    prop = labels.live(slug)
    if prop is None or not values:
        return score
    if prop.type in SELECT_TYPES:
        # A supplier's own words for the options are no reason to doubt the header.
        if not score and len(values) > 1 and _share_taken(values, prop, readers[0]) >= 0.8:
            return Likeness.SIMILAR
        return score
    least = 1 if prop.type == PropertyType.BOOLEAN else 0.5
    return score if score and any(_share_taken(values, prop, reader) >= least for reader in readers) else Likeness.NONE


def _share_taken(values: Sequence[str], prop: PropertyDefinition, reader: ValueReader) -> float:
    parsed = reader.read(prop.slug, Column.of(pl.Series(values, dtype=pl.String)), prop, Report())
    return (parsed.faults.null_count() - parsed.unknown["index"].n_unique()) / len(values)
