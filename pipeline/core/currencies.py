"""Currency signs and codes. A sign such as $ stands for several codes."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP BRL UYU DOP BSD BBD BMD BZD BND FJD JMD KYD NAD TTD XCD"
_RUPEES = "INR PKR LKR NPR MUR"
_CODES = {
    "$": _DOLLARS, "US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "S$": "SGD",
    "HK$": "HKD", "NT$": "TWD", "MX$": "MXN", "R$": "BRL", "€": "EUR", "£": "GBP EGP GIP FKP SHP", "¥": "JPY CNY",
    "￥": "JPY CNY", "₹": "INR", "₽": "RUB", "₩": "KRW", "₺": "TRY", "₪": "ILS", "₴": "UAH", "₫": "VND", "฿": "THB",
    "₱": "PHP", "₦": "NGN", "₸": "KZT", "₾": "GEL", "₼": "AZN", "₡": "CRC", "₲": "PYG", "₵": "GHS", "₮": "MNT",
    "֏": "AMD", "؋": "AFN", "৳": "BDT", "៛": "KHR", "₭": "LAK", "₨": _RUPEES, "﷼": "SAR IRR QAR OMR YER", "U$S": "USD",
    "$U": "UYU", "RD$": "DOP", "J$": "JMD", "TT$": "TTD", "N$": "NAD", "SG$": "SGD", "CN¥": "CNY", "JP¥": "JPY",
    "E£": "EGP", "RUR": "RUB",
}  # fmt: skip
# Signs of letters, which count as they are written here or in capitals, with or without a dot.
_LETTER_SIGNS = {
    "DKK NOK SEK ISK": "kr Kr kroner kronor", "DKK": "dkr Dkr", "NOK": "nkr Nkr", "SEK": "skr Skr",
    "CHF": "Fr fr SFr sFr Sfr Franken", "EUR": "euro Euro euros Euros евро євро ευρώ", "PLN": "zł Zł zl",
    "CZK": "Kč kč Kc", "HUF": "Ft forint", "RON": "lei Lei", "BGN": "лв лева", "TRY": "TL tl Tl",
    "RUB": "руб Руб р рубль рубля рублей", "UAH": "грн Грн гривень", "KZT": "тг тенге", "RSD": "din дин", "MKD": "ден",
    "ALL": "Lek Lekë", "UZS": "сум", "KGS": "сом", "CNY": "RMB 元", "JPY": "円", "KRW": "원", "ILS": "NIS",
    "IDR": "Rp", "MYR": "RM", "THB": "baht Baht บาท", "VND": "đ VNĐ", "BDT": "Tk", "SAR": "SR ر.س", "QAR": "QR ر.ق",
    "KWD": "KD د.ك", "BHD": "BD", "JOD": "JD", "AED MAD": "Dh Dhs dh", "AED": "د.إ", "EGP": "LE ج.م", "TND": "DT",
    "KES": "KSh Ksh", "TZS": "TSh", "UGX": "USh", "XOF XAF": "CFA FCFA", "PEN": "S/", "PAB": "B/", "BOB VES": "Bs",
    "PYG": "Gs", "GHS": "GH₵", _RUPEES: "Rs",
}  # fmt: skip
_WRITTEN = {
    form: codes for codes, signs in _LETTER_SIGNS.items() for sign in signs.split() for form in (sign, sign.upper())
}
del _WRITTEN["FT"]  # feet
# These are also sizes, codes and units, so they count only beside an amount with two decimals.
SIGNS_WITH_CENTS = {"R": "ZAR", "KM": "BAM", "Q": "GTQ"}
_CODES |= SIGNS_WITH_CENTS | {sign.upper(): codes for sign, codes in _WRITTEN.items()}
# Those that a header is searched for. Rarer codes are also words: ALL, TOP, CUP.
USUAL_CODES = frozenset({
    "EUR", "USD", "GBP", "CHF", "JPY", "CNY", "RMB", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "ISK", "PLN", "CZK",
    "HUF", "RON", "BGN", "TRY", "RUB", "UAH", "INR", "BRL", "MXN", "ZAR", "SGD", "HKD", "KRW", "AED", "SAR", "ILS",
    "THB",
})  # fmt: skip

_SIGN = r"U\$S|\$U(?![A-Z])|[A-Z]{0,2}\$|(?:CN|JP)¥|E£|GH₵|[£¥฿￥֏؋৳៛﷼\u20a0-\u20c0]"
# The shape of a currency. `is_currency` tells EUR from PCS.
CURRENCY = rf"(?:{_SIGN}|[SB]/\.?|[رجد]\.[^\W\d_]|[^\W\d_]{{1,7}}\.?)"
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
_AFTER_PRICE = re.compile(r"(?i)\b(?:price|fiyat[ıi]?|ár|preț|pret|цена|harga)[ _](\S+)$")
_IN_HEADERS = ("SR", "RM", "KD", "Dhs", "KSh", "тг", "дин", "FCFA")


@cache
def _is_iso_code(code: str) -> bool:
    if code in USUAL_CODES:
        return True
    from babel.numbers import list_currencies

    return code in list_currencies()


@lru_cache(maxsize=1024)
def is_currency(text: str) -> bool:
    """Whether a text is a sign or a code of money."""
    if text.removesuffix(".") in _WRITTEN or text.upper() in USUAL_CODES:
        return True
    if re.fullmatch("[A-Z]{3}", text):
        return _is_iso_code(text)
    return bool(re.fullmatch(_SIGN, text))


def check_currency(text: str) -> str:
    """The code that a setting names. Raises `ValueError` for anything else."""
    codes = codes_of(text)
    if len(codes) != 1 or text.upper() in SIGNS_WITH_CENTS or not _is_iso_code(min(codes)):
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
    set_apart = [*_SET_APART.findall(header), *_AFTER_PRICE.findall(header)]
    found += [LOCAL_SIGNS.get(sign, sign) for sign in set_apart if sign in LOCAL_SIGNS or sign in _IN_HEADERS]
    for part in _HEADER_PART.findall(_HUMP.sub(" ", header)):
        if part.upper() in USUAL_CODES:
            found.append(part.upper())
        elif part.lower() in _HEADER_WORDS:
            found.append(_HEADER_WORDS[part.lower()])
        elif re.fullmatch(_SIGN, part):
            found.append(part)
    return clearest(found) if found and are_one_currency(found) else None
