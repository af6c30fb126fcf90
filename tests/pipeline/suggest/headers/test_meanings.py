import random
from collections import defaultdict

import pytest

from pipeline.suggest.lexicon import entries, look_up
from pipeline.suggest.meanings import Meaning, meaning_of

MEANINGS = {
    ("price", ""): "Preis (EUR); Variant Price; Hinta; Цена, руб.; Preis pro Stück; Unit price; price_amount; Τιμή",
    ("price", "net"): "Prix net HT; Cena bez DPH; Hinta alv 0 %; Preço s/ IVA; Nettó ár (Ft); Fiyat (KDV Hariç); Netto",
    ("price", "gross"): "Цена с НДС; Prix TTC; Preis inkl. 19 % MwSt.; Precio c/IVA; Cena ar PVN; Bruttopreis",
    ("retail price", ""): "UVP; P.V.P.; Adviesprijs; Vejl. udsalgspris; РРЦ; Cena detaliczna",
    ("old price", ""): "Variant Compare At Price; oldprice; Streichpreis",
    ("cost", ""): "Cost per item; Einkaufspreis; Prix d'achat; Alış Fiyatı",
    ("price per unit", ""): "Literpris; Price/kg",
    ("weight", ""): "Variant Grams; Вага, кг; Ağırlık; Weight value (grams)",
    ("weight", "net"): "Poids net; Nettogewicht (kg); Netto (kg)",
    ("weight", "gross"): "Bruttovikt; Peso lordo",
    ("name", ""): "Název; Tuotenimi; Ürün Adı; Artikelbezeichnung; DÉSIGNATION; Nazwa towaru",
    ("id", ""): "Art.-Nr.; Varenummer; Код товара; Variant SKU; SUPPLIER_AID",
    ("gtin", ""): "EAN-13; Code-barres; Штрихкод; Čárový kód",
    ("height", ""): "H (cm); Wysokość",
    ("picture", ""): "Image Src; Bild-URL; Zdjęcie 1",
    ("further picture", ""): "Image 2; additional_image_link",
}


@pytest.mark.parametrize("meaning", MEANINGS, ids=" ".join)
def test_headers_in_many_languages_have_one_meaning(meaning):
    headers = MEANINGS[meaning].split("; ")
    assert {header: meaning_of(header) for header in headers} == dict.fromkeys(headers, Meaning(*meaning))


@pytest.mark.parametrize(
    "header",
    ["Seat height", "Price 2", "Weight unit", "Package weight", "VAT", "Netto/Brutto", "?"],
)
def test_a_header_with_another_word_is_not_the_usual_column(header):
    assert meaning_of(header) is None


def test_no_word_has_two_senses():
    senses = defaultdict(set)
    for word in entries():
        senses[word.text].add(word.sense)
    assert {text: found for text, found in senses.items() if len(found) > 1 or not text} == {}


def test_a_header_of_known_words_loses_none_and_means_the_same_in_capitals():
    chance = random.Random(13)
    words = [word.text for word in entries()]
    for _ in range(300):
        header = " ".join(chance.sample(words, chance.randint(1, 4)))
        assert "".join(word.text for word in look_up(header)) == header.replace(" ", "")
        assert meaning_of(header.upper()) == meaning_of(header)
