"""Which columns give a row its id, its name and its family."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from pipeline.inbox.column_matching import plain
from pipeline.proposals import words
from pipeline.proposals.plan import PARENT, SHARED
from pipeline.proposals.profile import FileProfile, Profile
from pipeline.proposals.types import is_code
from pipeline.table import is_one_of

_MOSTLY = 0.9
_LARGEST_USUAL_FAMILY = 60


@dataclass(frozen=True)
class IdCounts:
    distinct: pl.Series
    empty: int
    repeated: int  # rows whose id an earlier row has
    repeats: list[str]  # the first few such ids

    @classmethod
    def of(cls, ids: pl.Series) -> "IdCounts":
        given = ids.drop_nulls()
        is_first = given.is_first_distinct()
        again = given.filter(~is_first)
        return cls(
            given.filter(is_first), ids.null_count(), len(again), again.unique(maintain_order=True)[:3].to_list()
        )


def ids_of(file: FileProfile, headers: Sequence[str]) -> pl.Series:
    """Each row's id. Several parts are joined as `joining_expression` joins them in a load."""
    parts = file.cells(headers)
    if len(parts) == 1:
        return parts[0]
    escaped = [part.fill_null("").str.replace_all(r"[\\|]", r"\$0") for part in parts]
    return pl.select(pl.concat_str(escaped, separator="|")).to_series().replace("|" * (len(parts) - 1), None)


def joining_expression(names: Sequence[str]) -> str:
    """A `|` within a part is escaped, so different parts never give the same id."""
    parts = f"[{', '.join(f'{{{name}}}' for name in names)}]"
    return rf"{parts}.join('') && {parts}.map(part => String(part).replace(/[\\|]/g, '\\$&')).join('|')"


def propose_id(file: FileProfile) -> list[str]:
    """The likeliest column and, if its values repeat, the colour and size that tell its rows apart."""
    best = max(file.columns.values(), key=lambda column: _id_score(column, file.height))
    chosen = [best.header]
    if best.distinct < best.filled * _MOSTLY:
        for column in file.columns.values():
            if column is not best and column.distinct > 1 and words.VARIANT.within(column.header):
                chosen.append(column.header)
                if not IdCounts.of(ids_of(file, chosen)).repeated:
                    return chosen
    return [best.header]


def _id_score(column: Profile, height: int) -> float:
    header = column.header
    if plain(header) in words.ID_HEADERS or "sku" in words.words_of(header):
        by_name = 1.0
    elif words.BARCODE.within(header):
        by_name = 0.4
    elif words.CODE.ends(header) or words.PRODUCT.ends(header) or words.FAMILY.ends(header):
        by_name = 0.8 if words.PRODUCT.within(header) else 0.7
    else:
        by_name = 0.2 * is_code(column) - words.MONEY.within(header) - words.QUANTITY.within(header)
    looks_like_one = column.sample.matching(r"^\S{1,40}$") - column.sample.matching(r"^\d+[.,]\d\d?$|://")
    return (1 + by_name + looks_like_one) * column.filled / height + column.distinct / height


def propose_name(columns: Sequence[Profile], height: int) -> str | None:
    """Of some columns of text."""
    scores = {column.header: _name_score(column, height) for column in columns if column.filled >= height / 2}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= 1 else None


def _name_score(column: Profile, height: int) -> float:
    header, variety = column.header, column.distinct / height
    if plain(header) in words.NAME_HEADERS:
        return 3 + variety
    is_of_product = words.PRODUCT.within(header) or words.FAMILY.within(header)
    if words.NAME.within(header) and (is_of_product or not words.CHOICE.within(header)):
        return 0.8 + is_of_product + variety
    is_hinted = words.PROSE.within(header) or words.PRODUCT.ends(header)
    reads_like_one = column.sample.matching(r"^.{0,100}\p{L}{3}.{0,100}$") * (not column.has_markup)
    return reads_like_one * (0.6 * is_hinted + 0.4 * column.sample.matching(" ") + 0.8 * variety)


def propose_family(file: FileProfile, id_columns: Sequence[str], name: str | None) -> tuple[str, str]:
    """SHARED or PARENT and its column, or two empty texts."""
    if len(id_columns) > 1:
        return SHARED, id_columns[0]
    ids = ids_of(file, id_columns)
    for header, column in file.columns.items():
        if header in (*id_columns, name) or not column.filled or not words.FAMILY.within(header):
            continue
        (families,) = file.cells([header])
        others = families.filter(families != ids)
        if len(others) and is_one_of(others, ids).sum() >= len(others) * _MOSTLY:
            return PARENT, header
        if column.distinct > 1 and 1.2 <= column.filled / column.distinct <= _LARGEST_USUAL_FAMILY:
            begins_ids = ids.str.starts_with(families).sum() >= column.filled * _MOSTLY
            if begins_ids or (name and not Families(file, header, id_columns).differing(name)):
                return SHARED, header
    return "", ""


class Families:
    """The rows that have a family, and those that others name as theirs."""

    def __init__(self, file: FileProfile, header: str, id_columns: Sequence[str]) -> None:
        self._file = file
        (named,) = file.cells([header])
        ids = ids_of(file, id_columns)
        self.ids = named.drop_nulls().unique()
        self.variants = int(named.ne_missing(ids).filter(named.is_not_null()).sum())
        self.without_row = int((~is_one_of(self.ids, ids)).sum())
        self._keys = ids.zip_with(named.is_null() & is_one_of(ids, self.ids), named)

    def differing(self, header: str) -> int:
        """How many families have more than one value in a column."""
        return int(self._pairs(header).unique()["family"].unique_counts().gt(1).sum())

    def share(self, header: str) -> bool:
        return not self._pairs(header).is_empty() and not self.differing(header)

    def _pairs(self, header: str) -> pl.DataFrame:
        return pl.DataFrame({"family": self._keys, "value": self._file.cells([header])[0]}).drop_nulls()
