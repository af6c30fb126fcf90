"""How a row of totals shows itself: by its label, and by numbers that are the sums of those above."""

from collections.abc import Iterator

import polars as pl

from pipeline.core.table import Column, Kind, Table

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
        self._summed: dict[int, int] = {}

    def rows_summed(self, row: int) -> int:
        """How many numbers above it one of the row's is the sum of, at most."""
        while self._last_row < row:
            self._add(*next(self._chunks))
        return self._summed.get(row, 0)

    def _add(self, table: Table, labelled: pl.Series, begins_group: pl.Series) -> None:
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
                        for start, before in [(0, 0), *starts[-_EARLIER_STARTS:]]:
                            if abs(number - (total - start)) < _HALF_A_CENT:
                                self._summed[row] = max(self._summed.get(row, 0), count - before)
                    starts.append((total, count))


def _numbers(column: Column, mark: str) -> pl.Series:
    """Loosely, since they are only compared: whatever stands around a number's digits is left out."""
    digits = column.text.str.extract(r"^[^0-9-]{0,4}(-?[0-9][0-9.,'’\s]*)[^0-9]{0,5}$")
    written = digits.str.replace_all(f"[^0-9{mark}-]", "").str.replace(",", ".", literal=True)
    return digits.str.strip_chars().zip_with(column.is_kind(Kind.TYPED), written).cast(pl.Float64, strict=False)
