"""How good a supplier's file was. Pruning stores a load's figures in its row before it removes their sources."""

from contextlib import suppress
from functools import lru_cache
from pathlib import PurePath
from typing import Any, NamedTuple

import polars as pl
from django.db.models import QuerySet

from loader_admin.models import LoaderProcess, Status
from loader_admin.models.processes import LOAD
from loader_admin.services.processes.stored import changes_of, context_from, results_of
from pipeline.core.issues import ERROR, ISSUE_SCHEMA
from pipeline.definitions.base import Invalid
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.inspect.defects.finding import Defects
from pipeline.inspect.defects.report import SupplierReport
from pipeline.results.issue_list import IssueList
from pipeline.suggest.meanings import PRICES
from pipeline.suggest.proposals.usual import meaning_of_property

_RAN = (Status.COMPLETED, Status.FAILED, Status.AWAITING_REVIEW)


class LoadFigures(NamedTuple):
    """A clean row has no error and no warning. `raised` and `lowered` count prices."""

    rows: int = 0
    clean_rows: int = 0
    error_rows: int = 0
    missing: int = 0
    raised: int = 0
    lowered: int = 0
    # The keys of its defects.
    defects: list[str] | None = None

    @property
    def clean_percent(self) -> int | None:
        return 100 * self.clean_rows // self.rows if self.rows else None


def whole_files() -> QuerySet[LoaderProcess]:
    """The loads that have run, without those of mended parts. The newest first."""
    return LoaderProcess.objects.filter(kind=LOAD, status__in=_RAN, part_of=None)


def figures_of(load: LoaderProcess) -> LoadFigures:
    return LoadFigures(**load.figures) if load.figures else _worked_out(load, load.results, load.changes)


def keep_figures(load: LoaderProcess) -> None:
    if load.kind == LOAD and load.status in _RAN and not load.figures:
        LoaderProcess.objects.filter(pk=load.pk).update(figures=figures_of(load)._asdict())


def report_on(load: LoaderProcess) -> SupplierReport | None:
    """None unless it is a load that has run, and its step results are still there."""
    defects = _defects_of(load) if load.kind == LOAD and load.status in _RAN else None
    if defects is None:
        return None
    last = whole_files().filter(config=load.config_id, feed__lt=load.feed_id).order_by("-feed_id", "-pk").first()
    return SupplierReport(
        defects, figures_of(last).defects if last and load.config_id else None, load.status == Status.FAILED
    )


def report_name(load: LoaderProcess) -> str:
    return f"{PurePath(str(load.feed)).stem[:100]}-report.xlsx"


def _defects_of(load: LoaderProcess) -> Defects | None:
    try:
        results = results_of(load)
        return Defects(results, context_from(load.snapshot)) if results.steps else None
    except (FileNotFoundError, Invalid):  # pruned just now, or run under rules that this release no longer takes
        return None


@lru_cache(maxsize=2_000)
def _worked_out(load: LoaderProcess, *files: str) -> LoadFigures:
    """`files` only keep an answer from outlasting what it was read from."""
    figures: dict[str, Any] = {"error_rows": load.counts.get("skipped", 0)}
    defects = _defects_of(load)
    if defects:
        results = defects.results
        rows = results.height(defects.source)
        frames = [frame.select("row", "severity").drop_nulls() for frame in IssueList(results).frames()]
        issues = pl.concat([ISSUE_SCHEMA.to_frame().select("row", "severity"), *frames])
        # A file that was stopped as a whole has no row that is known to be clean.
        is_stopped = any(step.general and step.general.errors for step in results.steps) and issues.is_empty()
        figures = {
            "rows": rows,
            "clean_rows": 0 if is_stopped else max(0, rows - issues["row"].n_unique()),
            "error_rows": issues.filter(severity=ERROR)["row"].n_unique(),
            "defects": [defect.key for defect in defects.kinds],
        }
    with suppress(FileNotFoundError):
        if changes := changes_of(load):
            properties = defects.context.vocabulary.labels().properties if defects else {}
            moved = [
                tally for slug, tally in changes.summary.get("moved", {}).items() if _is_price(properties.get(slug))
            ]
            figures |= {way: sum(tally.get(way, 0) for tally in moved) for way in ("raised", "lowered")}
            figures["missing"] = changes.summary.get("missing", 0)
    return LoadFigures(**figures)


def _is_price(prop: PropertyDefinition | None) -> bool:
    meaning = prop and meaning_of_property(prop)
    return bool(prop and prop.currency) or bool(meaning and meaning.thing in PRICES)
