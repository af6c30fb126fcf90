"""Currency signs and codes. A sign such as $ stands for several codes."""

from collections.abc import Iterable

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP"
_CODES = {
    "$": _DOLLARS, "US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "S$": "SGD",
    "HK$": "HKD", "R$": "BRL", "€": "EUR", "£": "GBP", "¥": "JPY CNY", "￥": "JPY CNY", "₹": "INR", "₽": "RUB",
    "₩": "KRW", "₺": "TRY", "₪": "ILS", "₴": "UAH", "₫": "VND", "฿": "THB", "₱": "PHP", "₦": "NGN",
    "KR": "DKK NOK SEK ISK", "ZŁ": "PLN", "KČ": "CZK",
}  # fmt: skip

CURRENCY = r"(?:[A-Z]{0,2}\$|[A-Z]{3}|[£¤¥฿￥\u20a0-\u20c0]|[kK]r\.?|zł|Kč)"


def _codes(currency: str) -> set[str]:
    spelling = currency.upper().removesuffix(".")
    return set(_CODES.get(spelling, spelling).split())


def are_one_currency(currencies: Iterable[str]) -> bool:
    """Whether all these signs and codes can mean the same money, as € and EUR do."""
    codes = [_codes(currency) for currency in currencies]
    return not codes or bool(set.intersection(*codes))
