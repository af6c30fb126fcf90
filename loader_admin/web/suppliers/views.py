"""The list of suppliers, a supplier's overview, and the report on one of its files."""

from typing import Any

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import formats, timezone

from loader_admin.infra.downloads import download
from loader_admin.models import LoaderConfig, LoaderProcess
from loader_admin.services.processes.figures import LoadFigures, figures_of, report_name, report_on, whole_files
from loader_admin.services.reports.suppliers import suppliers
from loader_admin.services.rules.schema import current_schema
from loader_admin.web.catalog.lists import completeness_panel
from loader_admin.web.common.charts import Chart, ChartBar, Series
from loader_admin.web.common.tables import in_asked_order
from loader_admin.web.common.views import PageRequest, Routes
from pipeline.inspect.defects.report import MOST_ROWS

FILES_CHARTED = 16
ROWS_PRINTED = 200
_SORT_KEYS = {
    "name": lambda one: one.config.name.casefold(),
    "last": lambda one: one.last and one.last.created_at,
    "fetch": lambda one: one.schedule and one.schedule.due_at,
    "products": lambda one: one.completeness.products,
    "clean": lambda one: one.figures.clean_percent if one.figures else None,
    "complete": lambda one: one.completeness.percent,
}

urlpatterns = Routes()


@urlpatterns.page("loaders/", "config-list")
def supplier_list(request: PageRequest) -> HttpResponse:
    found = suppliers(list(LoaderConfig.objects.all()), current_schema())
    return render(request, "suppliers/list.html", {"suppliers": in_asked_order(request, found, _SORT_KEYS)})


@urlpatterns.page("loaders/<int:pk>/overview/", "supplier-detail", of=LoaderConfig)
def overview(request: PageRequest, config: LoaderConfig) -> HttpResponse:
    (supplier,) = suppliers([config], current_schema())
    latest = whole_files().filter(config=config).select_related("feed")[: 3 * FILES_CHARTED]
    # Of a file that was run again, only the last run counts.
    by_feed = {load.feed_id: load for load in reversed(latest)}
    loads = sorted(by_feed.values(), key=lambda load: load.pk)[-FILES_CHARTED:]
    files = [(load, figures_of(load)) for load in loads]
    context: dict[str, Any] = {"config": config, "supplier": supplier, "files": files[::-1], "charts": _charts(files)}
    context["completeness"] = completeness_panel(
        supplier.completeness, supplier.properties, type=supplier.root, loader=config.name, show="stated"
    )
    return render(request, "suppliers/overview.html", context)


def _charts(files: list[tuple[LoaderProcess, LoadFigures]]) -> list[Chart]:
    def chart(title: str, series: list[Series], counts: list[tuple[int, ...]]) -> Chart:
        days = [timezone.localtime(load.created_at) for load, _ in files]
        bars = [
            ChartBar(formats.date_format(day, "j M"), f"{load.feed}", own)
            for day, (load, _), own in zip(days, files, counts, strict=True)
        ]
        return Chart(title, series, bars)

    rows = [Series("clean", "good"), Series("with warnings", "warn"), Series("with errors", "bad")]
    return [
        chart(
            "Rows",
            rows,
            [(one.clean_rows, max(0, one.rows - one.clean_rows - one.error_rows), one.error_rows) for _, one in files],
        ),
        chart("Rows with errors", rows[2:], [(one.error_rows,) for _, one in files]),
        chart(
            "New and missing products",
            [Series("new", "info"), Series("missing", "warn")],
            [(load.counts.get("created", 0), one.missing) for load, one in files],
        ),
        chart(
            "Price moves",
            [Series("down", "info"), Series("up", "warn")],
            [(one.lowered, one.raised) for _, one in files],
        ),
    ]


@urlpatterns.page("processes/<int:pk>/report/", "supplier-report", of=LoaderProcess.objects.exclude(feed=None))
def report_page(request: PageRequest, load: LoaderProcess) -> HttpResponse:
    context: dict[str, Any] = {"process": load, "most_rows": MOST_ROWS}
    if report := report_on(load):
        defects = report.defects
        context |= {
            "report": report,
            "sheets": defects.results.sheets,
            "kinds": [(defect, report.novelty(defect)) for defect in defects.kinds],
            "rows": [
                (row, [(one, row.cells.get(one.column)) for one in row.defects]) for row in defects.rows(ROWS_PRINTED)
            ],
            "faulty": len(defects.faulty_rows),
            "total": defects.results.height(defects.source),
        }
    return render(request, "suppliers/report.html", context)


@urlpatterns.page("processes/<int:pk>/report.xlsx", "supplier-workbook", of=LoaderProcess.objects.exclude(feed=None))
def report_workbook(request: PageRequest, load: LoaderProcess) -> HttpResponseBase:
    report = report_on(load)
    if report is None:
        raise Http404
    return download(report.workbook(), report_name(load))
