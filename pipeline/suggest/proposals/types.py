"""Which type a column's values are of. The parsers that a load uses decide what fits."""

import re
from collections import Counter
from collections.abc import Callable

import polars as pl

from pipeline.core.currencies import USUAL_CODES, codes_of, currency_in_header
from pipeline.core.issues import Report
from pipeline.core.table import MEMBER_SEPARATOR, Column
from pipeline.core.units import find_unit, unit_in_header
from pipeline.definitions.entity_types import PropertyDefinition, PropertyType
from pipeline.definitions.schema import Schema
from pipeline.definitions.source import Source
from pipeline.suggest.lexicon import plain
from pipeline.suggest.meanings import PRICES, meaning_of, thing_of
from pipeline.suggest.proposals import words
from pipeline.suggest.proposals.profile import ColumnProfile, Values
from pipeline.suggest.proposals.words import words_of
from pipeline.values.constraints import is_gtin
from pipeline.values.dates import written_date
from pipeline.values.measurements import quantity
from pipeline.values.money import CurrencyRule
from pipeline.values.numbers import amounts
from pipeline.values.reader import ValueReader
from pipeline.values.texts import split_cells

MOST_OPTIONS = 5000
_MANY_OPTIONS = 500
_FITS = 0.9
_FITS_ITS_HEADER = 0.6
_FEW_OPTIONS = 60
_GTINS_CHECKED = 20
_VALID_GTINS = 0.8
_LONG_TEXT = 80
_FILE_NAME = r"(?i)\.(?:jpe?g|png|gif|webp|svg|tiff?|pdf)$"
_SEPARATOR = r"[,;|\r\n\x00]"
_FLAG_WORD = re.compile(r"[^\W\d_]{3,20}!?")
_READER = ValueReader(Source(), Schema(), words.YES, words.NO)


def propose_type(profile: ColumnProfile) -> tuple[PropertyType, str]:
    """A column's type, and for a measurement its unit, which is empty where the file does not tell it."""
    if not len(profile.sample):
        return PropertyType.STRING, ""
    if profile.has_lists:
        are_options = _text_type(profile) == PropertyType.MULTI_SELECT
        return PropertyType.MULTI_SELECT if are_options else PropertyType.LIST, ""
    if _is_boolean(profile) or flag_word(profile):
        return PropertyType.BOOLEAN, ""
    if _is_date(profile):
        return PropertyType.DATE, ""
    if is_code(profile):
        return PropertyType.SINGLE_SELECT if _are_few_words(profile) else PropertyType.STRING, ""
    if (unit := _unit(profile)) is not None:
        return PropertyType.MEASUREMENT, unit
    return PropertyType.NUMBER if _is_number(profile) else _text_type(profile), ""


def is_code(profile: ColumnProfile) -> bool:
    """Whether a column holds codes, whose digits are no number."""
    header = profile.name
    is_hinted = words.BARCODE.within(header) or words.CODE.ends(header) or words.CODE_FIRST.starts(header)
    if is_hinted or profile.has_padded_digits:
        return True
    return profile.sample.matching(r"^[0-9]{8,}$") >= _FITS and not words.MONEY.within(header)


def are_gtins(profile: ColumnProfile) -> bool:
    """Whether most values have the check digit of one. Of other numbers, a tenth do."""
    texts = profile.sample.column.text[:_GTINS_CHECKED]
    valid = pl.select(is_gtin(pl.lit(texts)).sum()).item()
    return valid >= max(len(texts) * _VALID_GTINS, 1 if words.BARCODE.within(profile.name) else 3)


def _are_few_words(profile: ColumnProfile) -> bool:
    """Whether a column of codes has only a few, without digits, such as those of countries."""
    return profile.distinct <= min(_FEW_OPTIONS, profile.filled / 10) and not profile.sample.matching("[0-9]")


def dimension_of(header: str) -> str | None:
    """The family of units that a header speaks of."""
    if words.MONEY.within(header):
        return None
    header = thing_of(header) or header
    return next((family for family, hint in words.DIMENSIONS.items() if hint.within(header)), None)


def written_units(values: Values, family: str | None) -> Counter[str]:
    """How many rows are in each unit. Bare numbers are under the empty one."""
    units: Counter[str] = Counter()
    for text, count in zip(values.column.text, values.counts, strict=True):
        if found := quantity(text, family):
            units[found.unit.symbol if found.unit else ""] += count
    return units


def _reads_as(kind: PropertyType, values: Values) -> float:
    """The share of the rows that a property of this type could read."""
    return values.share(
        _READER.read("", values.column, PropertyDefinition(slug="any", type=kind), Report()).faults.is_null()
    )


def _is_boolean(profile: ColumnProfile) -> bool:
    header = profile.name
    values = profile.sample
    if _reads_as(PropertyType.BOOLEAN, values) < 1:
        return False
    if header.endswith("?") or words.FLAG_START.starts(header):
        return True
    if "status" in words_of(header) and values.matching("(?i)active"):
        return False  # `active`, beside which there will be `draft` and `archived`
    if values.matching("^[01]") < 1:
        # One letter on its own may be a gender or a size, unless it ticks some of the rows.
        is_tick = values.matching("^(?i:[xy])$") == 1 and (profile.has_gaps or words.FLAG.within(header))
        return len(values) > 1 or is_tick or values.matching("^[A-Za-z]$") == 0
    if is_code(profile) or dimension_of(header) or words.MONEY.within(header) or words.QUANTITY.within(header):
        return False
    return len(values) > 1 or words.FLAG.within(header) or (profile.has_gaps and values.matching("^1") == 1)


def flag_word(profile: ColumnProfile) -> str:
    """The one word, such as `new`, of a column that has it in some rows and nothing in the others."""
    texts = profile.sample.column.text.str.to_lowercase().unique()
    if len(texts) != 1 or not profile.has_gaps or profile.placeholders or not _FLAG_WORD.fullmatch(texts[0]):
        return ""
    word: str = texts[0]
    if plain(word) in words_of(profile.name) or words.FLAG.within(word):
        return word
    is_named = meaning_of(profile.name) or words.CHOICE.within(profile.name) or words.UNIT.ends(profile.name)
    is_rare = profile.filled > 1 and profile.filled_share <= 0.5
    is_other_word = words.PROSE.within(profile.name) or _reads_as(PropertyType.BOOLEAN, profile.sample)
    return word if is_rare and not is_named and not is_other_word and not find_unit(word) else ""


def _is_date(profile: ColumnProfile) -> bool:
    values = profile.sample
    is_hinted = words.DATE.within(profile.name)
    # Any number of five digits could be a spreadsheet's count of days.
    if not is_hinted and (values.matching(r"^[0-9]+(?:[.,][0-9]+)?$") > 0.5 or words.CODE.ends(profile.name)):
        return False
    fits = pl.Series(bool(found and found.readings) for found in map(written_date, values.column.text))
    return values.share(fits) >= (_FITS_ITS_HEADER if is_hinted else _FITS)


def _unit(profile: ColumnProfile) -> str | None:
    """The unit of a column of measurements: empty if the file does not tell it, and None for any other column."""
    header = profile.name
    family = dimension_of(header)
    units = written_units(profile.sample, family)
    if units.total() < profile.sample.total * (_FITS_ITS_HEADER if family else _FITS) or words.MONEY.within(header):
        return None
    bare = units.pop("", 0)
    unit = unit_in_header(profile.full_header, family)
    # `Sugar/l` is a ratio, and `Volume/l` a volume.
    if unit and (family or not re.search(r"/\s?\w+$", header)):
        return unit.symbol
    if units and (family or units.total() > bare):
        named = {unit.symbol for unit in map(find_unit, profile.endings) if unit}
        return "" if "" in profile.endings and len(named) > 1 else units.most_common(1)[0][0]
    has_other_unit = re.search(r"[(\[%³²/]", profile.full_header.replace(profile.header, header))
    return "" if family and not has_other_unit else None


def _is_number(profile: ColumnProfile) -> bool:
    header = profile.name
    is_hinted = words.MONEY.within(header) or words.QUANTITY.within(header) or thing_of(header) in PRICES
    if (words.SIZE.ends(header) or words.CHOICE.ends(header)) and not is_hinted:
        return False
    fits = pl.Series(map(_is_amount, profile.sample.column.text))
    return profile.sample.share(fits) >= (_FITS_ITS_HEADER if is_hinted else _FITS)


def shown_currency(profile: ColumnProfile) -> str:
    """The sign or the code that the header or most cells name."""
    cells: Counter[str] = Counter()
    for text, count in zip(profile.sample.column.text, profile.sample.counts, strict=True):
        cells[" ".join(amount.currency or "" for amount in amounts(text))] += count
    return CurrencyRule(of_header=currency_in_header(profile.full_header), cells=cells).shown or ""


def propose_currency(profile: ColumnProfile) -> str:
    """The column's currency, where its code is beyond doubt."""
    codes = codes_of(shown_currency(profile))
    return min(codes) if len(codes) == 1 else ""


def _is_amount(text: str) -> bool:
    """Whether a text is a number or a price. A rare currency's code is more often a word: `TOP 40` is no price."""
    return bool(amounts(text)) and USUAL_CODES.issuperset(re.findall("[A-Z]{3}", text))


def _text_type(profile: ColumnProfile) -> PropertyType:
    """The type of a column of words: addresses, a list, options, or short or long text."""
    values = profile.sample
    if values.matching("^(?i)https?://") >= _FITS:
        if values.matching(r"(?i)[,;|\n\x00]\s*https?://"):
            return PropertyType.LIST
        return PropertyType.URL if _reads_as(PropertyType.URL, values) == 1 else PropertyType.STRING
    lists = as_lists(values.column, profile).text.str.split(MEMBER_SEPARATOR)
    # The comma of `0,75 l` parts nothing.
    has_several = (lists.list.len() > 1).any() and not _has_only_decimal_commas(values)
    if values.matching(_FILE_NAME) >= _FITS:
        return PropertyType.LIST if has_several else PropertyType.STRING
    if profile.has_markup or words.PROSE.within(profile.name):
        return PropertyType.TEXT
    is_hinted = words.CHOICE.within(profile.name) or words.VARIANT.within(profile.name)
    is_wording = values.matching(r"=|\s.*\p{Ll}{3}[.!]$") > 0.3
    if not is_wording and has_several and _are_members(lists, profile, is_hinted):
        are_few = lists.explode().n_unique() <= _FEW_OPTIONS * (3 if is_hinted else 1)
        return PropertyType.MULTI_SELECT if are_few and not words.TAGS.ends(profile.name) else PropertyType.LIST
    if words.TAGS.ends(profile.name):
        return PropertyType.LIST
    if not is_wording and _are_options(profile, is_hinted):
        return PropertyType.SINGLE_SELECT
    is_long = values.share(values.column.text.str.len_chars() > _LONG_TEXT) > 0.1 or values.matching("\n")
    return PropertyType.TEXT if is_long else PropertyType.STRING


def as_lists(cells: Column, profile: ColumnProfile, is_option: Callable[[str], bool] | None = None) -> Column:
    """A column's cells as lists. A comma after a path parts two members if both also stand alone."""
    alone = set(cells.text.filter(~cells.text.str.contains(_SEPARATOR)))
    # WooCommerce writes `\,` for a comma in a name, so its other commas always part two members.
    is_escaped = profile.name == "Categories"

    def is_member(text: str) -> bool:
        return bool(is_option and is_option(text)) or text in alone or (is_escaped and not re.search(_SEPARATOR, text))

    return split_cells(cells, is_member)


def _has_only_decimal_commas(values: Values) -> bool:
    others = values.column.text.str.replace_all(r"(^|[^0-9,])[0-9]+,[0-9]+ ?[\p{L}%°]", "$1")
    return not others.str.contains(_SEPARATOR).any()


def _are_members(lists: pl.Series, profile: ColumnProfile, is_hinted: bool) -> bool:
    """Whether cells are lists. Their members come back in other company, as the parts of `Smith, Jones & Co` do not."""
    values = profile.sample
    members = lists.explode().drop_nulls()
    if members.is_empty() or not _are_short(members, is_hinted):
        return False
    if values.matching(r"[|\x00]|[,;]$") > 0.3:
        return True
    cells_with = members.unique_counts()
    is_usual = values.share((lists.list.len() > 1).fill_null(False)) >= 0.3
    recurring = (cells_with > 1).sum() / len(cells_with)
    is_likely = is_hinted and (is_usual or recurring > 0) and len(cells_with) <= 3 * _FEW_OPTIONS
    return recurring >= 0.3 or is_likely


def _are_options(profile: ColumnProfile, is_hinted: bool) -> bool:
    if not _are_short(profile.sample.column.text, is_hinted):
        return False
    if is_hinted:
        return profile.distinct <= min(_MANY_OPTIONS, max(profile.filled * 0.8, 10))
    most = max(min(_FEW_OPTIONS, profile.filled / 2), min(_MANY_OPTIONS, profile.filled / 10))
    return profile.distinct <= most and profile.filled > 3


def _are_short(texts: pl.Series, is_hinted: bool) -> bool:
    return (texts.str.len_chars() <= (150 if is_hinted else 50)).all()
