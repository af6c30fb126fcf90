"""Stacked bars, which `common/chart.html` draws without a script."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Series(NamedTuple):
    """`tone` is good, bad, warn, info or plain."""

    label: str
    tone: str


class ChartBar(NamedTuple):
    """`tick` stands below it, `title` is read out, and `counts` follow the chart's series."""

    tick: str
    title: str
    counts: Sequence[int]


@dataclass(frozen=True)
class Chart:
    """With `shows_totals`, its legend adds up all bars. Otherwise that has the last one's figures."""

    title: str
    series: Sequence[Series]
    bars: Sequence[ChartBar]
    shows_totals: bool = False

    @property
    def most(self) -> int:
        return max([1, *(sum(bar.counts) for bar in self.bars)])

    @property
    def legend(self) -> list[tuple[Series, int]]:
        counted = self.bars if self.shows_totals else self.bars[-1:]
        return [(series, sum(bar.counts[place] for bar in counted)) for place, series in enumerate(self.series)]

    @property
    def stacks(self) -> list[tuple[ChartBar, int, list[tuple[Series, int]]]]:
        """Each bar with its total and its parts."""
        return [(bar, sum(bar.counts), list(zip(self.series, bar.counts, strict=True))) for bar in self.bars]
