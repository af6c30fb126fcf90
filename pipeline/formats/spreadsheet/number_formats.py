"""What a spreadsheet's number format adds to a number: leading zeros, a percent sign, a unit, a currency or a mask.

A format never rounds here. Whatever is only decoration, such as grouping, colours and `0 "pcs"`, is left out.
"""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from pipeline.core.currencies import LOCAL_SIGNS, is_currency
from pipeline.core.table import Kind, number_text
from pipeline.core.units import find_unit

_LONGEST_CODE = 1000
_SHORTENED_DIGITS = 6  # what a spreadsheet shows of a long number, and so all that its CSV keeps

_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"?|\\(?P<escaped>.)|(?P<gap>[_*].)'
    r"|\[\$(?P<currency>[^\]-]*)[^\]]*\]"
    r"|\[(?P<comparison><=|>=|<>|[<>=])\s*(?P<bound>-?\d+(?:\.\d+)?)\]|\[[^\]]*\]"
    r"|(?P<sign>General|E[+-][0#]+|(?<=[0#?])/(?:[0#?]+|\d+)|[0#?.,%@;])|(?P<other>.)",
    re.IGNORECASE | re.DOTALL,
)
_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne,
}  # fmt: skip
_PLACEHOLDERS = ("0", "#", "?")
# `#\ ##0` and `#'##0`, with `_` for each literal.
_GROUPED_BY_HAND = re.compile(r"#+(_[#0]{3})+")
_GROUP_MARKS = {"", ".", ",", "'", "’"}
_AROUND_LABEL = " \xa0\u202f()-+"
_WORD_BREAK = re.compile(r"[\s/()]+|^[.,]?[-–]+")
# No measurement is read in these. Dropped as decoration, they would leave the number to take another unit.
_OTHER_UNITS = re.compile(r"(?i)t|to|tons?|tonnes?|т|yd|yds|gal|qt|fl\.? ?oz|hl|dm|[µμ]m|[千毫]?[克升]|[毫厘]?米|公斤")
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")


@dataclass(frozen=True)
class _Literal:
    text: str


_Token = str | _Literal


@dataclass(frozen=True)
class _Section:
    """How a format shows its positive numbers, its negative ones or zero."""

    suffix: str = ""  # `%`, or a space and a unit or a currency
    power: int = 0  # of ten, by which the shown number differs from the value
    least_digits: int = 0
    least_decimals: int = 0
    is_scientific: bool = False
    mask: tuple[_Token, ...] = ()  # of a code, such as `000-000`

    def show(self, text: str) -> tuple[str, Kind]:
        if self.power:
            text = number_text(Decimal(text).scaleb(self.power))
        if self.is_scientific:
            text = _with_exponent(text)
        if self.mask and text.isdigit():
            code = _masked(text, self.mask)
            return code, Kind.TYPED if _PLAIN_NUMBER.fullmatch(code) else Kind.RAW
        if self.least_digits > 1 and "E" not in text:
            text = _padded(text, self.least_digits, self.least_decimals)
        return text + self.suffix, Kind.TYPED


_Test = tuple[Callable[[float, float], bool], float]


def shown_number(text: str, code: str) -> tuple[str, Kind]:
    """A number cell under its format: `420` in `00000` is `00420`, and `0.125` in `0%` is `12.5%`."""
    tested, otherwise = _parse(code)
    for (compare, bound), section in tested:
        if compare(float(text), bound):
            return section.show(text)
    return otherwise.show(text)


@lru_cache(maxsize=1024)
def _parse(code: str) -> tuple[list[tuple[_Test, _Section]], _Section]:
    """The sections for the values that pass a test, and the section for all others."""
    parts = [(test, tokens) for test, tokens in _split(code[:_LONGEST_CODE]) if "@" not in tokens][:3]
    sections = [_section(tokens) for _, tokens in parts]
    # A section without digits, such as a dash for zero, says nothing about the unit.
    usual = next(filter(None, sections), _Section())
    by_sign: list[_Test] = [(operator.gt if len(parts) == 3 else operator.ge, 0), (operator.lt, 0)]
    tested = [
        (test or sign_test, section or usual)
        for (test, _), sign_test, section in zip(parts[:-1], by_sign, sections, strict=False)
    ]
    last = (sections[-1] if sections else None) or usual
    if parts and (last_test := parts[-1][0]):
        return [*tested, (last_test, last)], _Section()
    return tested, last


def _split(code: str) -> list[tuple[_Test | None, list[_Token]]]:
    """Each section's stated test and its tokens, with neighbouring literals joined."""
    sections = []
    test: _Test | None = None
    tokens: list[_Token] = []
    for token in _TOKEN.finditer(code + ";"):
        literal = token["quoted"] or token["escaped"] or token["currency"] or token["other"]
        if token["sign"] == ";":
            sections.append((test, tokens))
            test, tokens = None, []
        elif token["comparison"]:
            test = (_COMPARISONS[token["comparison"]], float(token["bound"]))
        elif token["sign"]:
            tokens.append("#" if token["sign"].lower() == "general" else token["sign"].upper())
        elif literal or token["gap"]:
            earlier = tokens.pop() if tokens and isinstance(tokens[-1], _Literal) else _Literal("")
            tokens.append(_Literal(_text([earlier]) + (literal or " ")))
    return sections


def _section(tokens: list[_Token]) -> _Section | None:
    places = [place for place, token in enumerate(tokens) if token in _PLACEHOLDERS]
    if not places:
        return None
    before, digits, after = tokens[: places[0]], tokens[places[0] : places[-1] + 1], tokens[places[-1] + 1 :]
    prefix, suffix = _text(before).lstrip(), _text(after).rstrip()
    thousands = len(after) - len(_shape(after).lstrip(","))
    signs = _shape(tokens)
    if "%" in signs:
        return _Section("%", power=2 * signs.count("%") - 3 * thousands)

    whole, _, decimals = _shape(digits).partition(".")
    is_quantity = bool(set(",E/") & set(signs)) or _is_grouped_by_hand(digits)
    zeros = 0 if is_quantity else whole.count("0")
    label = _label(prefix, suffix)
    if not is_quantity and "." not in signs and _is_code(prefix, whole, suffix, has_label=bool(label)):
        return _Section(mask=(_Literal(prefix), *digits, _Literal(suffix)))
    # `0.0,"kg"` shows grams as kilos, but in `$0.0,"k"` and `0.0,,"M"` the letter stands for the zeros.
    shows_label_alone = (prefix + suffix).strip(_AROUND_LABEL) == label.strip()
    is_millions = thousands > 1 and label.strip().lower() in ("m", "mm")
    return _Section(
        suffix="" if is_millions else label,
        power=-3 * thousands if label and shows_label_alone and not is_millions else 0,
        least_digits=0 if label else zeros,
        least_decimals=decimals.count("0"),
        is_scientific="E" in signs,
    )


def _text(tokens: list[_Token]) -> str:
    return "".join(token.text for token in tokens if isinstance(token, _Literal))


def _shape(tokens: list[_Token]) -> str:
    """One character for each token, `_` for a literal."""
    return "".join("_" if isinstance(token, _Literal) else token[0] for token in tokens)


def _is_grouped_by_hand(digits: list[_Token]) -> bool:
    marks = {token.text.strip() for token in digits if isinstance(token, _Literal)}
    return marks <= _GROUP_MARKS and bool(_GROUPED_BY_HAND.fullmatch(_shape(digits).partition(".")[0]))


def _label(prefix: str, suffix: str) -> str:
    """The percent sign, unit or currency that the literals around a number name, as it is typed after one."""
    before, after = prefix.strip(_AROUND_LABEL), suffix.strip(_AROUND_LABEL)
    if "%" in (before, after):
        return "%"
    words = (LOCAL_SIGNS.get(word, word) for word in _WORD_BREAK.split(f"{after} {before}"))
    if currency := next(filter(is_currency, words), None):
        return f" {currency}"
    # In `0"-A"`, the letter is a part of a code.
    if (find_unit(after) and not (len(after) == 1 and suffix.startswith("-"))) or _OTHER_UNITS.fullmatch(after):
        return f" {after}"
    # In `"M"0` and `"L "0`, the letter is a size.
    if not after and len(before) > 1 and prefix[-1].isspace() and find_unit(before):
        return f" {before}"
    return ""


def _is_code(prefix: str, whole: str, suffix: str, has_label: bool) -> bool:
    """Whether the literals are a part of the value, as in `000-000` and `"SKU-"0`, and no words about it."""
    if "_" in whole:
        return True
    touching = (prefix[-1:] + suffix[:1]).strip()
    if whole.count("0") > 1 and any(map(str.isalnum, prefix + (suffix if touching else ""))):
        return bool(touching) or not has_label
    is_prefixed = not prefix[-1:].isspace() and any(map(str.isalnum, prefix))
    is_suffixed = bool(re.match(r"\d|[-_]\w", suffix))
    return not has_label and (is_prefixed or is_suffixed)


def _masked(digits: str, mask: tuple[_Token, ...]) -> str:
    """Digits fill the placeholders from the right, and the first takes all that are left."""
    first = next(place for place, token in enumerate(mask) if token in _PLACEHOLDERS)
    shown = ""
    for place, token in reversed(list(enumerate(mask))):
        if isinstance(token, _Literal):
            shown = token.text + shown
            continue
        taken = digits if place == first else digits[-1:]
        digits = digits.removesuffix(taken)
        shown = (taken or ("0" if token == "0" else "")) + shown
    return shown


def _padded(text: str, least_digits: int, least_decimals: int) -> str:
    sign = "-" if text.startswith("-") else ""
    whole, _, decimals = text.removeprefix("-").partition(".")
    decimals = decimals.ljust(least_decimals, "0")
    return sign + whole.zfill(least_digits) + ("." + decimals if decimals else "")


def _with_exponent(text: str) -> str:
    """A whole number whose last digits are only the exponent's zeros keeps that exponent: it may have been a code."""
    number = Decimal(text).normalize()
    _, digits, exponent = number.as_tuple()
    if len(digits) > _SHORTENED_DIGITS or int(exponent) <= 0:
        return text
    mantissa, _, power = format(number, "E").partition("E+")
    return f"{mantissa}E+{power:0>2}"
