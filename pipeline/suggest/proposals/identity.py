"""Which columns give a row its id and its name."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from pipeline.definitions.schema import FEDERATED_ID, NAME
from pipeline.suggest.headers import Confirmed, Likeness, likeness
from pipeline.suggest.lexicon import plain
from pipeline.suggest.meanings import thing_of
from pipeline.suggest.proposals import words
from pipeline.suggest.proposals.derived import array_of
from pipeline.suggest.proposals.profile import ColumnProfile, FileProfile
from pipeline.suggest.proposals.types import are_gtins, is_code

_MOSTLY = 0.9
_MOST_ID_PARTS = 4
_CLEAR_HINT = 0.5
_READS_LIKE_A_NAME = r"^.{0,100}\p{L}{3}.{0,100}$"
_ROW_COUNTERS = {
    "",
    "no",
    "nr",
    "n",
    "pos",
    "position",
    "lp",
    "lfdnr",
    "row",
    "line",
    "index",
    "noпп",
    "пп",
    "sira",
    "sirano",
}


@dataclass(frozen=True)
class IdCounts:
    """How well some ids tell a file's rows apart."""

    distinct: pl.Series
    empty: int
    repeated: int  # rows whose id an earlier row has
    repeats: list[str]  # the first few such ids

    @classmethod
    def of(cls, ids: pl.Series) -> "IdCounts":
        given = ids.drop_nulls()
        is_first = given.is_first_distinct()
        again = given.filter(~is_first)
        repeats = again.unique(maintain_order=True)[:3].to_list()
        return cls(given.filter(is_first), ids.null_count(), len(again), repeats)


def ids_of(file: FileProfile, headers: Sequence[str]) -> pl.Series:
    """Each row's id. Several parts are joined as `joining_expression` joins them in a load."""
    parts = file.cells(headers)
    if len(parts) == 1:
        return parts[0]
    escaped = [part.fill_null("").str.replace_all(r"[\\|]", r"\$0") for part in parts]
    joined = pl.select(pl.concat_str(escaped, separator="|")).to_series()
    return joined.replace("|" * (len(parts) - 1), None)


def joining_expression(names: Sequence[str]) -> str:
    """The expression that joins columns into an id. A `|` is escaped, so different parts give different ids."""
    parts = array_of(names)
    return rf"{parts}.join('') && {parts}.map(part => String(part).replace(/[\\|]/g, '\\$&')).join('|')"


def propose_id(file: FileProfile, confirmed: Confirmed) -> list[str]:
    """The likeliest id column and, if its values repeat, those that tell its rows apart."""
    best = max(file.columns.values(), key=lambda column: _id_score(column, file, confirmed))
    if best.distinct >= best.filled * _MOSTLY or merged_column(file, [best.header]):
        return [best.header]
    others = [column for column in file.columns.values() if column is not best and column.distinct > 1]
    parts = [column for column in others if words.VARIANT.within(column.name) or words.TIER.starts(column.name)]
    if _id_hint(best, confirmed) < _CLEAR_HINT:
        parts += [column for column in others if column not in parts and _may_be_part(column)]
    chosen = [best.header]
    repeated = best.filled - best.distinct
    for column in parts:
        left = IdCounts.of(ids_of(file, [*chosen, column.header])).repeated
        if left < repeated and len(chosen) < _MOST_ID_PARTS:
            chosen.append(column.header)
            repeated = left
        if not repeated:
            return chosen
    return [best.header]


def counts_rows(column: ColumnProfile, file: FileProfile) -> bool:
    """Whether a column only numbers the rows, under no header or one such as `No.`. It says nothing of a product."""
    is_so_called = words.is_unnamed(column.name) or plain(column.name) in _ROW_COUNTERS
    if not is_so_called or column.distinct < max(file.height, 3) or column.sample.matching("^(0|[1-9][0-9]*)[.]?$") < 1:
        return False
    numbers = file.cells([column.header])[0].str.strip_chars(".").cast(pl.Int64, strict=False)
    return numbers[0] in (0, 1) and (numbers.diff()[1:] == 1).sum() >= (file.height - 1) * _MOSTLY


def merged_column(file: FileProfile, id_columns: Sequence[str]) -> str | None:
    """The category in which alone the rows of each repeated id differ, so that they are one product in several."""
    ids = ids_of(file, id_columns)
    repeats = ids.is_duplicated() & ids.is_not_null()
    if not repeats.any():
        return None
    ids = ids.filter(repeats)
    differing = []
    for header, column in file.columns.items():
        if column.filled and not counts_rows(column, file):
            rows = pl.DataFrame({"id": ids, "cell": file.cells([header])[0].filter(repeats)})
            if rows.n_unique() > ids.n_unique():
                differing.append(column)
        if len(differing) > 1:
            return None
    return differing[0].header if differing and words.CATEGORY.within(differing[0].name) else None


def _may_be_part(column: ColumnProfile) -> bool:
    """Whether a column can be part of an id. Prices, stock and prose change from week to week, so they cannot."""
    is_short_word = column.sample.matching(r"^.{0,20}\p{L}.{0,20}$") == 1 and not words.PROSE.within(column.name)
    return not column.has_gaps and not words.MONEY.within(column.name) and (is_code(column) or is_short_word)


def _is_confirmed(column: ColumnProfile, slug: str, confirmed: Confirmed) -> bool:
    return slug in confirmed.get(plain(column.name), ())[:1]


def _id_hint(column: ColumnProfile, confirmed: Confirmed) -> float:
    """How much a column's header speaks for its being the id, or below zero against it."""
    header = column.name
    if words.words_of(header)[-1:] == ["id"] and thing_of(header) == "id" and column.sample.matching("^[0-9]+$") == 1:
        return 0.8  # a shop's own number, beside which there may be an article number
    if likeness(header, "federated id") >= Likeness.SYNONYM or "sku" in words.words_of(header):
        return 1.0
    if words.BARCODE.within(header):
        return 0.5
    if _is_confirmed(column, FEDERATED_ID, confirmed):
        return 0.9
    if words.CHOICE.within(header) and not words.FAMILY.within(header) and words.CODE.ends(header):
        return 0.4  # a category's code, or a manufacturer's
    if thing_of(header) == "code":
        return 0.75
    if (
        words.CODE.ends(header)
        or words.CODE_FIRST.starts(header)
        or words.PRODUCT.ends(header)
        or words.FAMILY.ends(header)
    ):
        return 0.8 if words.PRODUCT.within(header) else 0.7
    against = (words.MONEY, words.QUANTITY, words.VARIANT, words.CHOICE, words.DATE, *words.DIMENSIONS.values())
    if words.PROSE.within(header):
        return -0.5
    if are_gtins(column):
        return 0.1
    if words.is_unnamed(header) and column.sample.matching(r"^\S*[0-9]\S*$") == 1:
        return 0.2
    return 0.2 * (is_code(column) or words.NAME.within(header)) - 1.5 * any(hint.within(header) for hint in against)


def _id_score(column: ColumnProfile, file: FileProfile, confirmed: Confirmed) -> float:
    looks_like_one = column.sample.matching(r"^\S{1,40}$") - column.sample.matching(r"^\d+[.,]\d\d?$|://")
    hint = -1 if counts_rows(column, file) else _id_hint(column, confirmed)
    return (1 + hint + looks_like_one) * column.filled_share + column.distinct / file.height


def propose_name(columns: Sequence[ColumnProfile], height: int, confirmed: Confirmed) -> str | None:
    """The header of the one among some columns of text that holds the rows' names, if any does."""
    # Some shops name only the first row of each family.
    full = (column for column in columns if column.filled >= height / (20 if _is_called_name(column) else 2))
    scores = {column.header: _name_score(column, height, confirmed) for column in full}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= 1 else None


def _is_called_name(column: ColumnProfile) -> bool:
    return likeness(column.name, "name") >= Likeness.SYNONYM


def _name_score(column: ColumnProfile, height: int, confirmed: Confirmed) -> float:
    header = column.name
    variety = column.distinct / height
    if _is_called_name(column):
        return 3 + variety
    if _is_confirmed(column, NAME, confirmed) and not column.has_markup:
        return 2 + variety
    if thing_of(header) == "short description" and column.sample.matching(_READS_LIKE_A_NAME) == 1:
        return 1.5 + variety
    if thing_of(header) not in ("", "description", "short description", "parent", "id", "code"):
        return 0
    is_of_product = words.PRODUCT.within(header) or words.FAMILY.within(header)
    if words.NAME.within(header) and (is_of_product or not words.CHOICE.within(header)):
        return 0.8 + is_of_product + variety
    is_hinted = words.PROSE.within(header) or words.PRODUCT.ends(header)
    reads_like_one = column.sample.matching(_READS_LIKE_A_NAME) * (not column.has_markup)
    return reads_like_one * (0.6 * is_hinted + 0.4 * column.sample.matching(" ") + 0.8 * variety)
