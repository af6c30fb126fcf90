"""Currency signs and codes. A sign such as $ stands for several codes."""

import re
from collections.abc import Iterable
from functools import cache

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP BRL UYU DOP BSD BBD BMD BZD BND FJD JMD KYD NAD TTD XCD"
_CODES = {
    "$": _DOLLARS, "US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "S$": "SGD",
    "HK$": "HKD", "NT$": "TWD", "MX$": "MXN", "R$": "BRL", "€": "EUR", "£": "GBP EGP GIP FKP SHP", "¥": "JPY CNY",
    "￥": "JPY CNY", "₹": "INR", "₽": "RUB", "₩": "KRW", "₺": "TRY", "₪": "ILS", "₴": "UAH", "₫": "VND", "฿": "THB",
    "₱": "PHP", "₦": "NGN", "₸": "KZT", "₾": "GEL", "₼": "AZN", "₡": "CRC", "₲": "PYG", "₵": "GHS", "₮": "MNT",
    "KR": "DKK NOK SEK ISK", "ZŁ": "PLN", "KČ": "CZK", "RMB": "CNY", "NIS": "ILS", "LEI": "RON", "DKR": "DKK",
    "NKR": "NOK", "SKR": "SEK", "SFR": "CHF",
}  # fmt: skip
# Those that a header is searched for. Rarer codes are also words: ALL, TOP, CUP.
USUAL_CODES = frozenset({
    "EUR", "USD", "GBP", "CHF", "JPY", "CNY", "RMB", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "ISK", "PLN", "CZK",
    "HUF", "RON", "BGN", "TRY", "RUB", "UAH", "INR", "BRL", "MXN", "ZAR", "SGD", "HKD", "KRW", "AED", "SAR", "ILS",
    "THB",
})  # fmt: skip

_SIGN = r"[A-Z]{0,2}\$|[£¥฿￥\u20a0-\u20c0]"
# The shape of a currency. `is_currency` tells EUR from PCS.
CURRENCY = rf"(?:{_SIGN}|[A-Z]{{3}}|[kK]r\.?|zł|Kč)"
_HEADER_PART = re.compile(rf"{_SIGN}|[^\W\d_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_HEADER_WORDS = {
    "euro": "EUR", "euros": "EUR", "zł": "PLN", "kč": "CZK", "kr": "kr", "dollar": "$", "dollars": "$",
    "руб": "RUB", "рублях": "RUB", "грн": "UAH", "лв": "BGN", "円": "JPY", "元": "CNY", "원": "KRW", "kroner": "kr",
    "kronor": "kr", "yen": "JPY", "yuan": "CNY", "forint": "HUF", "rupees": "INR", "franken": "CHF",
}  # fmt: skip
# Signs that number formats and headers have for money. Elsewhere they may be words or units.
LOCAL_SIGNS = {
    "Ft": "HUF", "lei": "RON", "р.": "RUB", "руб.": "RUB", "грн": "UAH", "грн.": "UAH", "лв.": "BGN", "Fr.": "CHF",
    "fr.": "CHF", "SFr.": "CHF", "TL": "TRY", "Rp": "IDR", "Euro": "EUR", "EURO": "EUR", "円": "JPY", "元": "CNY",
    "원": "KRW", "Rs": "INR", "Rs.": "INR", "Lei": "RON",
}  # fmt: skip
_SET_APART = re.compile(r"(?:[(\[]|, )([^\s()\[\]]+)(?:[)\]]|$)")


@cache
def _is_iso_code(code: str) -> bool:
    if code in USUAL_CODES:
        return True
    from babel.numbers import list_currencies

    return code in list_currencies()


def is_currency(text: str) -> bool:
    """Whether a text is a sign or a code of money."""
    if re.fullmatch("[A-Z]{3}", text) and text not in _CODES:
        return _is_iso_code(text)
    return bool(re.fullmatch(CURRENCY, text))


def check_currency(text: str) -> str:
    """The code that a setting names. Raises `ValueError` for anything else."""
    codes = codes_of(text)
    if len(codes) != 1 or not _is_iso_code(min(codes)):
        raise ValueError("A currency is given by its code of three letters, such as EUR or USD.")
    return min(codes)


@cache
def codes_of(currency: str) -> frozenset[str]:
    """The codes that a sign or a code can stand for."""
    spelling = currency.upper().removesuffix(".")
    return frozenset(_CODES.get(spelling, spelling).split())


def are_one_currency(currencies: Iterable[str]) -> bool:
    """Whether all these signs and codes can mean the same money, as € and EUR do."""
    codes = [codes_of(currency) for currency in currencies]
    return not codes or bool(frozenset.intersection(*codes))


def clearest(currencies: Iterable[str]) -> str:
    """The clearest of some spellings of one currency: its code, or else the sign that leaves the least open."""
    best = min(sorted(currencies), key=lambda currency: len(codes_of(currency)))
    return min(codes_of(best)) if len(codes_of(best)) == 1 else best


def currency_in_header(header: str) -> str | None:
    """The one currency in `Price (USD)`, `price_eur` or `Preis in €`."""
    found = [code for code in re.findall(r"[(\[]([A-Z]{3})[)\]]", header) if code != "ALL" and is_currency(code)]
    found += [LOCAL_SIGNS[sign] for sign in _SET_APART.findall(header) if sign in LOCAL_SIGNS]
    for part in _HEADER_PART.findall(_HUMP.sub(" ", header)):
        if part.upper() in USUAL_CODES:
            found.append(part.upper())
        elif part.lower() in _HEADER_WORDS:
            found.append(_HEADER_WORDS[part.lower()])
        elif re.fullmatch(_SIGN, part):
            found.append(part)
    return clearest(found) if found and are_one_currency(found) else None
