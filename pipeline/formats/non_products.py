"""The rows of a table that are no product: totals, headings, footnotes and the header again."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from pipeline.core.codes import NO_DATA, NO_PRODUCT
from pipeline.core.issues import Report, StopLoad
from pipeline.core.names import fold, listing, quote
from pipeline.core.sheets import Sheets, sheet_of_row
from pipeline.core.table import Column, Kind, Table, is_one_of, only, repeated
from pipeline.definitions.source import Source
from pipeline.formats.carried import CarriedCells
from pipeline.formats.grid import GridReading
from pipeline.formats.header_again import headers_again
from pipeline.formats.reading import Reading

_NARROWEST_WITH_HEADINGS = 3
_ROWS_LISTED = 20
_LONGER_THAN_A_UNIT = r"\p{L}{4}"
_ONE_ITEM = r"^1(?: \S+)?$"
_PAGE_NUMBER = (
    r"(?i)^(?:page|seite|p[aá]gina|sida|side|sivu|strona|strana|sayfa|страница|стр\.):? "
    r"\d+(?: ?/ ?| \p{L}{1,3} )\d+$"
)
_FOOTNOTE = r"^\*+[^*]+$"
_WORDS = (
    "totals?|totaal|totale|totali|totalt|totaux|sum|summa|summe|suma|somme|soma|gesamt|insgesamt|gesamtsumme|"
    "gesamtbetrag|gesamtwert|zwischensumme|endsumme|eindtotaal|delsumma|delsum|i alt|yhteensä|välisumma|kokku|razem|"
    "łącznie|ogółem|celkem|součet|mezisoučet|spolu|összesen|ukupno|skupaj|kopā|iš viso|toplam|σύνολο|итого|итог|всего|"
    "подытог|разом|всього|усього|общо|合計|小計|総計|合计|小计|总计|합계|소계|"
    # The labels of pivot tables and of the Subtotal command.
    "gesamtergebnis|teilergebnis|ergebnis|totalsumma|slutsumma|totalsum|hovedtotal|hovedsum|kaikki yhteensä|"
    "loppusumma|üldkokkuvõte|celkový součet|celkový súčet|medzisúčet|súčet|végösszeg|részösszeg|összeg|ukupni zbroj|"
    "sveukupno|skupna vsota|gala summa|bendroji suma|συνολο|γενικ[όο] (?:άθροισμα|σ[ύυ]νολο)|άθροισμα|"
    "промежуточный итог|(?:загальний |проміжний )?підсумок|обща сума|總計|總和|加總|汇总|集計|총계|총합계|부분합|요약|"
    'tổng cộng|jumlah|ผลรวมทั้งหมด|ผลรวม|รวมทั้งหมด|รวม|الإجمالي|المجموع|סכום כולל|סה["״]כ'
)
_WORD = rf"(?:(?:sub|grand|sous|sotto|genel|ara|alt|общий)[ -]?)?(?:{_WORDS})"
# TOTAL-5W30 is a code.
TOTAL_LABEL = rf"(?i)^[*=\s-]*{_WORD}(?:$|[\s:：(*=]|\.$)"
BARE_LABEL = rf"(?i)^[*=\s-]*{_WORD}[\s:：*=.-]*$"
# Kitchen Total, but also Colgate Total.
TRAILING_LABEL = rf"(?i) (?:{_WORDS})$"
_EARLIER_STARTS = 50
_HALF_A_CENT = 0.0051


class RunningSums:
    """Adds up a file's columns, under both decimal marks. Few files need it, so it reads no further than asked."""

    def __init__(self, chunks: Iterator[tuple[Table, pl.Series, pl.Series]]) -> None:
        """Each chunk comes with the masks of its rows that are labelled as totals, and of those that begin a group."""
        self._chunks = chunks
        self._last_row = 0
        self._totals: dict[tuple[str, str], float] = {}
        self._counts: dict[tuple[str, str], int] = {}
        # What each total and its count of numbers stood at where a group began.
        self._starts: dict[tuple[str, str], list[tuple[float, int]]] = {}
        self._sheet_starts: dict[tuple[str, str], tuple[float, int]] = {}
        self._summed: dict[int, int] = {}

    def rows_summed(self, row: int) -> int:
        """How many numbers above it one of the row's is the sum of, at most."""
        while self._last_row < row:
            self._add(*next(self._chunks))
        return self._summed.get(row, 0)

    def _add(self, table: Table, labelled: pl.Series, begins_group: pl.Series) -> None:
        if sheet_of_row(table.rows[0]) != sheet_of_row(self._last_row):
            for key, total in self._totals.items():
                self._sheet_starts[key] = (total, self._counts[key])
        self._last_row = table.rows[-1]
        for name, column in table.columns.items():
            for mark in ".,":
                numbers = _numbers(column, mark)
                if numbers.null_count() == len(numbers) and (name, mark) not in self._totals:
                    continue
                terms = numbers.fill_null(0).set(labelled, 0)
                totals = terms.cum_sum() + self._totals.get((name, mark), 0)
                counts = (numbers.is_not_null() & ~labelled).cum_sum() + self._counts.get((name, mark), 0)
                self._totals[name, mark], self._counts[name, mark] = totals[-1], counts[-1]
                starts = self._starts.setdefault((name, mark), [])
                rows = pl.DataFrame(
                    {"row": table.rows, "number": numbers, "total": totals, "count": counts, "labelled": labelled}
                )
                for row, number, total, count, is_labelled in rows.filter(labelled | begins_group).iter_rows():
                    if is_labelled and number:
                        for start, before in [self._sheet_starts.get((name, mark), (0, 0)), *starts[-_EARLIER_STARTS:]]:
                            if abs(number - (total - start)) < _HALF_A_CENT:
                                self._summed[row] = max(self._summed.get(row, 0), count - before)
                    starts.append((total, count))


@dataclass
class ProductRows:
    """A file's chunks without those rows. `ids` and `names` are the headers, folded, that may give a row those."""

    open: Callable[[], Reading]
    ids: Collection[str]
    names: Collection[str]
    stored_ids: Callable[[pl.Series], pl.Series]
    source: Source
    columns: list[str] = field(default_factory=list)  # final once `chunks` is exhausted

    def chunks(self, reading: Reading) -> Iterator[tuple[Table, Report]]:
        """The products, with what the settings carry down to them from headings and from the rows above."""
        passed = _PassedRows(reading.sheets)
        carried = CarriedCells(reading, self.source, self.ids, self._heads_each_group)
        kept = 0
        for table, report in reading.chunks():
            unwanted = self._totals(table)
            if isinstance(reading, GridReading):
                unwanted |= self._page_footers(table) | headers_again(table, report, reading.head, self.ids)
                alone = self._headings(table) & ~unwanted & ~carried.are_products(table, reading.head)
                headings = carried.headings_among(self._lone_cells(table, alone), reading.head)
                unwanted |= alone
                passed.add(table, unwanted & headings.is_null())
                table = carried.down(table, report, reading.head, headings, unwanted & ~alone)
            else:
                passed.add(table, unwanted)
            if unwanted.any():
                table, report = table.filter(~unwanted), report.without_rows(table.rows.filter(unwanted))
            kept += table.height
            yield table, report
        self.columns = carried.with_added(reading.columns)
        if passed.count:
            yield Table.from_text([], {}), passed.warning()
        if not kept:
            raise StopLoad(NO_DATA, f"The file has no rows of products. {NO_DATA.advice}")

    def _lone_cells(self, table: Table, alone: pl.Series) -> pl.Series:
        """The text of each row that may be a heading."""
        if not self.source.headings or not alone.any():
            return repeated(None, table.height)
        cells = only(_first_filled(_texts(table), table.height), alone)
        return only(cells, may_be_headings(cells))

    def _heads_each_group(self, row: int, title: str) -> bool:
        """Whether the title above this row's header is a heading: below other such cells, the header comes again."""
        return bool(self._cells_above_headers.get(sheet_of_row(row), set()) - {title})

    @cached_property
    def _cells_above_headers(self) -> dict[int | None, set[str]]:
        """By sheet. Few files need this, so it reads them again."""
        reading = self.open()
        assert isinstance(reading, GridReading)
        found: dict[int | None, set[str]] = {}
        last = None
        for table, report in reading.chunks():
            cells = self._lone_cells(table, self._headings(table))
            again = headers_again(table, report, reading.head, self.ids)
            above = cells.shift(1, fill_value=last).filter(again).drop_nulls()
            found.setdefault(sheet_of_row(table.rows[0]), set()).update(above)
            last = cells[-1]
        return found

    def _cells(self, table: Table, headers: Collection[str]) -> list[pl.Series]:
        return [column.text for name, column in table.columns.items() if fold(name) in headers]

    def _labels(self, table: Table) -> pl.Series:
        """Each row's id or, with none, its first text."""
        every_cell = [column.text for column in table.columns.values()]
        ids = _first_filled(self._cells(table, self.ids) or every_cell, table.height)
        if not ids.has_nulls():
            return ids
        texts = [text.set(~text.str.contains(r"\p{L}").fill_null(False), None) for text in every_cell]
        return _first_filled([ids, *texts], table.height)

    def _totals(self, table: Table) -> pl.Series:
        labels = self._labels(table)
        labelled = _are_labelled(table, labels)
        if not labelled.any():
            return labelled
        rows, labels = table.filter(labelled), labels.filter(labelled)
        is_bare = labels.str.contains(BARE_LABEL)
        may_be_total = is_bare | ~is_one_of(labels, self.stored_ids(labels))
        is_named = self._are_named(rows, labels, is_bare)
        needs_a_sum = is_named | ~labels.str.contains(TOTAL_LABEL)
        # Neighbours often cost the same, so `SUM 001, Summer dress` must add up two rows to be a total.
        counts_one = _any([text.str.contains(_ONE_ITEM) for text in self._cells(rows, self.names)], rows.height)
        fewest = needs_a_sum.cast(pl.Int8) + (is_named & ~is_bare & ~counts_one).cast(pl.Int8)
        totals = [
            row
            for row, needed in zip(rows.rows.filter(may_be_total), fewest.filter(may_be_total), strict=True)
            if not needed or self._sums.rows_summed(row) >= needed
        ]
        return is_one_of(table.rows, totals)

    def _are_named(self, rows: Table, labels: pl.Series, is_bare: pl.Series) -> pl.Series:
        """Whether each row has a name beside its label. Before a loader says which column that is, any word will do."""
        if not self._cells(rows, self.ids):
            return _have_other_words(rows, labels)
        is_named = _any([text != labels for text in self._cells(rows, self.names)], rows.height)
        id_is_name = _any([text == labels for text in self._cells(rows, {*self.ids} & {*self.names})], rows.height)
        return is_named | (id_is_name & ~is_bare)

    @cached_property
    def _sums(self) -> RunningSums:
        tables = (table for table, _ in self.open().chunks())
        return RunningSums((table, _are_labelled(table, self._labels(table)), _has_one_cell(table)) for table in tables)

    def _headings(self, table: Table) -> pl.Series:
        alone = _has_one_cell(table, 2 if self.source.headings else _NARROWEST_WITH_HEADINGS)
        if not alone.any():
            return alone
        ids = _first_filled(self._cells(table, self.ids), table.height)
        is_entity = is_one_of(ids, self.stored_ids(ids.filter(alone).drop_nulls()))
        # A row with another delimiter than the rest is a product to mend.
        cell, gaps = _first_filled(_texts(table), table.height), len(table.columns) - 1
        is_unsplit = [
            (cell.str.count_matches(mark, literal=True) == gaps) & ~cell.str.contains(f"{mark} ", literal=True)
            for mark in ",;\t|"
        ]
        return alone & ~is_entity & ~_any(is_unsplit, table.height)

    def _page_footers(self, table: Table) -> pl.Series:
        """`Page 1 of 2` and one more cell, which is no code."""
        texts = _texts(table)
        if len(texts) < _NARROWEST_WITH_HEADINGS or sum(not text.has_nulls() for text in texts) > 2:
            return is_one_of(table.rows, [])
        rows = table.filter(_filled_cells(texts) == 2)
        rows = rows.filter(_any([text.str.contains(_PAGE_NUMBER) for text in _texts(rows)], rows.height))
        ids = _first_filled(self._cells(rows, self.ids), rows.height)
        is_entity = ~ids.str.contains(" ").fill_null(True) | is_one_of(ids, self.stored_ids(ids.drop_nulls()))
        return is_one_of(table.rows, rows.rows.filter(~is_entity))


def may_be_headings(cells: pl.Series) -> pl.Series:
    """Of cells that stand alone in their rows, those that are no sum, total, page number or footnote."""
    is_other = [cells.str.contains(pattern) for pattern in (BARE_LABEL, _PAGE_NUMBER, _FOOTNOTE)]
    return cells.str.contains(r"\p{L}").fill_null(False) & ~_any(is_other, len(cells))


def _are_labelled(table: Table, labels: pl.Series) -> pl.Series:
    labelled = labels.str.contains(TOTAL_LABEL).fill_null(False)
    if labels.str.contains(" ", literal=True).any():
        trailing = labels.str.contains(TRAILING_LABEL).fill_null(False)
        if trailing.any():
            return labelled | (trailing & ~_have_other_words(table, labels))
    return labelled


def _have_other_words(table: Table, labels: pl.Series) -> pl.Series:
    return _any([text.str.contains(_LONGER_THAN_A_UNIT) & (text != labels) for text in _texts(table)], table.height)


def _has_one_cell(table: Table, narrowest: int = _NARROWEST_WITH_HEADINGS) -> pl.Series:
    texts = _texts(table)
    if len(texts) < narrowest or sum(not text.has_nulls() for text in texts) > 1:
        return is_one_of(table.rows, [])
    return _filled_cells(texts) == 1


def _filled_cells(texts: list[pl.Series]) -> pl.Series:
    return pl.select(pl.sum_horizontal(pl.lit(text).is_not_null() for text in texts)).to_series()


class _PassedRows:
    """Counts the rows that are passed over, and describes the first."""

    def __init__(self, sheets: Sheets) -> None:
        self.count = 0
        self._listed: list[str] = []
        self._sheets = sheets

    def add(self, table: Table, where: pl.Series) -> None:
        if not where.any():
            return
        self.count += int(where.sum())
        rows = table.filter(where).slice(0, _ROWS_LISTED - len(self._listed))
        for row, text in zip(rows.rows, _first_filled(_texts(rows), rows.height), strict=True):
            self._listed.append(f"{self._sheets.label(row)} ({quote(text or '')})")

    def warning(self) -> Report:
        more = self.count - len(self._listed)
        rows = listing([*self._listed, *[f"{more:,} more"] * (more > 0)], most=_ROWS_LISTED + 1)
        subject = f"Row {rows} is" if self.count == 1 else f"Rows {rows} are"
        report = Report()
        report.add(NO_PRODUCT, f"{subject} passed over as a total, a heading, a footnote or the header again.")
        return report


def _texts(table: Table) -> list[pl.Series]:
    return [column.text for column in table.columns.values()]


def _first_filled(texts: list[pl.Series], height: int) -> pl.Series:
    return pl.select(pl.coalesce(map(pl.lit, [*texts, repeated(None, height)]))).to_series()


def _any(masks: list[pl.Series], height: int) -> pl.Series:
    none = pl.repeat(False, height, eager=True)
    return pl.select(pl.any_horizontal(map(pl.lit, [none, *masks]))).to_series().fill_null(False)


def _numbers(column: Column, mark: str) -> pl.Series:
    """Loosely, since they are only compared: whatever stands around a number's digits is left out."""
    digits = column.text.str.extract(r"^[^0-9-]{0,4}(-?[0-9][0-9.,'’\s]*)[^0-9]{0,5}$")
    written = digits.str.replace_all(f"[^0-9{mark}-]", "").str.replace(",", ".", literal=True)
    return digits.str.strip_chars().zip_with(column.is_kind(Kind.TYPED), written).cast(pl.Float64, strict=False)
