"""Whether rows are variants, and of which family."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from pipeline.core.table import is_one_of
from pipeline.suggest.proposals import words
from pipeline.suggest.proposals.identity import ids_of
from pipeline.suggest.proposals.plan import PARENT, SHARED, STEM, FilePlan
from pipeline.suggest.proposals.profile import FileProfile

_MOSTLY = 0.9
_LARGEST_USUAL_FAMILY = 60
# Variants stand together in a file, so its top shows how their ids are made.
_ROWS_FOR_CUTS = 3000


@dataclass(frozen=True)
class Cut:
    """A way to make a family's id of a variant's: `TEE-RED-S` gives `TEE` with 1 part, and `TEE-RED` with -1."""

    separator: str
    parts: int

    def stems(self, ids: pl.Series) -> pl.Series:
        """Each id as it is cut, and null for one that is left whole."""
        other = f"[^{self.separator}]"
        kept = ".*" if self.parts < 0 else f"(?:{other}*[{self.separator}]){{{self.parts - 1}}}{other}*"
        return ids.str.extract(f"(?s)^({kept})[{self.separator}]").str.strip_chars().replace("", None)

    def expression(self, name: str) -> str:
        """The expression that cuts ids in a load, where an id that is left whole gives itself or nothing."""
        return f"{{{name}}}.split('{self.separator}').slice(0, {self.parts}).join('{self.separator}')"


CUTS = {f"{separator}{parts}": Cut(separator, parts) for separator in "-._/" for parts in (1, 2, 3, -1)}


class Families:
    """A file's rows, grouped by the family that `named` gives for each. A row that names itself is no variant."""

    def __init__(self, file: FileProfile, ids: pl.Series, named: pl.Series) -> None:
        self._file = file
        self._row_ids = ids
        self._named = pl.select(pl.when(named != ids).then(named)).to_series()
        self.ids = self._named.drop_nulls().unique()
        self.variants = self._named.count()
        self._is_own_row = is_one_of(ids, self.ids).fill_null(False)
        self.without_row = int((~is_one_of(self.ids, ids)).sum())
        self.nested = ids.filter(self._is_own_row & self._named.is_not_null())  # both a variant and a family

    @classmethod
    def of(cls, file: FileProfile, plan: FilePlan) -> "Families | None":
        if not plan.id_columns or not (plan.family or plan.cut):
            return None
        ids = ids_of(file, plan.id_columns)
        return cls(file, ids, CUTS[plan.cut].stems(ids) if plan.cut else file.cells([plan.family])[0])

    @property
    def example(self) -> tuple[str, str]:
        """The first variant's id, and its family's."""
        first = int(self._named.is_not_null().arg_true()[0])
        return self._row_ids[first], self._named[first]

    @property
    def have_rows(self) -> bool:
        """Whether most families have a row of their own, beside those of their variants."""
        return self.without_row <= len(self.ids) * (1 - _MOSTLY)

    @property
    def are_usual(self) -> bool:
        """Whether these groups have the size and the shape of real families."""
        if self.ids.is_empty() or len(self.nested):
            return False
        return self.have_rows or (len(self.ids) > 1 and 1.2 <= self.variants / len(self.ids) <= _LARGEST_USUAL_FAMILY)

    @property
    def begin_ids(self) -> bool:
        return self._row_ids.str.starts_with(pl.lit(self._named)).sum() >= self.variants * _MOSTLY

    def differing(self, header: str) -> int:
        """How many families have more than one value in a column."""
        return _differing(self._values(header))

    def share(self, header: str) -> bool:
        """Whether each family has one value in a column. One that only a later variant has is that variant's own."""
        values = self._values(header)
        given = values.drop_nulls()["family"].n_unique()
        return given > 0 and values.filter("leads")["value"].count() == given and not _differing(values)

    def told_apart_by(self, headers: Sequence[str]) -> int:
        """How many of the variants have other values in these columns than the earlier ones of their family."""
        cells = {str(place): self._cells(header) for place, header in enumerate(headers)}
        return pl.DataFrame({"family": self._named, **cells}).drop_nulls("family").n_unique()

    def only_lead(self, header: str) -> bool:
        """Whether a column is filled on no row of a family but the one that leads it."""
        given = self._values(header).drop_nulls("value")
        return bool(given.height and given["leads"].all())

    def begin_alike(self, header: str) -> bool:
        """Whether the values in most families begin alike, as `Runner, 41` and `Runner, 42` do."""
        value = pl.col("value")
        ends = self._values(header).drop_nulls().group_by("family").agg(low=value.min(), high=value.max())
        beginnings = ends["low"].str.head(ends["low"].str.len_chars() // 2)
        return ends["high"].str.starts_with(pl.lit(beginnings)).sum() >= ends.height * _MOSTLY

    def in_ids(self, header: str) -> bool:
        """Whether the variants' ids spell out a column's values."""
        values = self._cells(header).str.to_lowercase().filter(self._named.is_not_null())
        ids = self._row_ids.str.to_lowercase().filter(self._named.is_not_null())
        return ids.str.ends_with(pl.lit(values)).sum() >= self.variants * _MOSTLY

    def _cells(self, header: str) -> pl.Series:
        return self._file.cells([header])[0].head(len(self._row_ids))

    @cached_property
    def _rows(self) -> pl.DataFrame:
        """Each row's family, and whether it leads it. A family is led by its own row, or else by its first."""
        rows = pl.DataFrame({"family": self._row_ids.zip_with(self._is_own_row, self._named), "own": self._is_own_row})
        place = pl.int_range(pl.len())
        return rows.with_columns(leads=(place == pl.col("own").arg_max()).over("family"))

    def _values(self, header: str) -> pl.DataFrame:
        return self._rows.with_columns(value=self._cells(header)).drop_nulls("family")


def _differing(values: pl.DataFrame) -> int:
    return int(values.select("family", "value").drop_nulls().unique()["family"].unique_counts().gt(1).sum())


def propose_families(plan: FilePlan, file: FileProfile, name: str | None) -> None:
    """Sets how the plan finds families: by a part of a joined id, by a column, or by cutting the ids."""
    if len(plan.id_columns) > 1:
        plan.variants = SHARED
        plan.family_column = plan.id_columns[0]
        return
    ids = ids_of(file, plan.id_columns)
    for header, column in file.columns.items():
        if header in (*plan.id_columns, name) or not column.filled or not words.FAMILY.within(column.name):
            continue
        families = Families(file, ids, file.cells([header])[0])
        if families.are_usual and (families.have_rows or families.begin_ids or _is_named(families, header, name)):
            plan.variants = PARENT if families.have_rows else SHARED
            plan.family_column = header
            return
    traits = [header for header, column in file.columns.items() if column.filled and words.VARIANT.within(column.name)]
    for key, families in possible_cuts(file, ids).items():
        if not name or not families.are_usual:
            continue
        is_marked = families.have_rows or any(map(families.in_ids, traits))
        have_one_name = families.begin_alike(name) if is_marked else families.share(name)
        if have_one_name:
            plan.variants = STEM
            plan.id_cut = key
            return


def _is_named(families: Families, header: str, name: str | None) -> bool:
    """Whether names show that groups are families. A mere category's may begin alike too, but it has no code."""
    return bool(name and (families.share(name) or (words.CODE.ends(header) and families.begin_alike(name))))


def possible_cuts(file: FileProfile, ids: pl.Series) -> dict[str, Families]:
    """The first rows' families under each cut that gives some."""
    top = ids.head(_ROWS_FOR_CUTS)
    found: dict[str, pl.Series] = {}
    for key, cut in CUTS.items():
        stems = cut.stems(top)
        if stems.count() and not any(map(stems.equals, found.values())):
            found[key] = stems
    return {key: Families(file, top, stems) for key, stems in found.items()}
