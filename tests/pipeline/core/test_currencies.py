import pytest

from pipeline.core.currencies import currency_in_header

IN_HEADERS = {
    "Price (USD)": "USD",
    "price_eur": "EUR",
    "Preis in €": "EUR",
    "Цена, руб.": "RUB",
    "Цена (руб)": "RUB",
    "Ціна, грн": "UAH",
    "Ár (Ft)": "HUF",
    "Fiyat (TL)": "TRY",
    "Preț (lei)": "RON",
    "価格（円）": "JPY",
    "价格(元)": "CNY",
    "Price (Rs)": "INR",
    "Price in dollars": "$",
    "Preis in Franken": "CHF",
}
WITHOUT = ["Area m²", "Grammatur g/m²", "Area (Sq Ft)", "Length (ft)", "Top speed", "Stock (ALL)", "单元", "TL code"]


@pytest.mark.parametrize(("header", "currency"), (IN_HEADERS | dict.fromkeys(WITHOUT)).items())
def test_the_currency_in_a_header(header, currency):
    assert currency_in_header(header) == currency
