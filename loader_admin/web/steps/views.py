"""A step's result, and the downloads that are made from step results."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from django import forms
from django.http import Http404, HttpResponseBase
from django.shortcuts import render

from loader_admin.infra.access import View
from loader_admin.infra.downloads import download
from loader_admin.models import LoaderProcess
from loader_admin.services.processes.mending import file_to_mend
from loader_admin.services.processes.stored import context_from, results_of
from loader_admin.web.common.row_filters import RowFilters
from loader_admin.web.common.views import PageRequest, Routes, page_of
from pipeline.core.files import NewerFormat
from pipeline.core.sheets import Sheets
from pipeline.engine.stages import description_of
from pipeline.results.error_file import has_error_file
from pipeline.results.grid import Grid
from pipeline.results.reader import Results
from pipeline.results.step_file import step_file, step_filename
from pipeline.results.step_rows import CHANGED, ISSUES, StepRows, changed_columns, find_column, removed_columns

# A wide table gets fewer rows on a page, to keep the page light.
_PAGE_CELLS, _FEWEST_ROWS, _MOST_ROWS = 1_500, 10, 50
_PRUNED = "The rows of older loads are cleared away to save space. Its counts are still on the load's page."

urlpatterns = Routes(LoaderProcess)


class StepFilters(RowFilters):
    """The filters of a step's page."""

    show = forms.ChoiceField(
        required=False, choices=[("", "All rows"), (CHANGED, "Changed rows"), (ISSUES, "Rows with issues")]
    )
    column = forms.CharField(required=False, strip=False, widget=forms.Select)
    id = forms.CharField(required=False)
    field_order = ["show", "column"]

    def __init__(self, data: dict[str, Any], columns: list[str], sheets: Sheets) -> None:
        """A column that the step lacks stays on offer, so that the form shows what was asked for."""
        super().__init__(data, sheets)
        names = dict.fromkeys(filter(None, [*columns, data.get("column")]))
        self.fields["column"].widget.choices = [("", "All columns"), *((name, name) for name in names)]


def _with_results(view: Callable[..., HttpResponseBase]) -> View:
    """Gives the view the process's results too, or says why there are none."""

    def opened(request: PageRequest, process: LoaderProcess, **kwargs: int) -> HttpResponseBase:
        try:
            results = results_of(process)
        except NewerFormat as error:
            return render(request, "steps/unavailable.html", {"process": process, "reason": error}, status=409)
        if process.steps and not results.steps:
            return render(request, "steps/unavailable.html", {"process": process, "reason": _PRUNED}, status=410)
        if not 1 <= kwargs.get("number", 1) <= len(results.steps):
            raise Http404
        return view(request, process, results, **kwargs)

    return opened


@urlpatterns.page("<int:pk>/steps/<int:number>/", "step-detail")
@_with_results
def step_detail(request: PageRequest, process: LoaderProcess, results: Results, number: int) -> HttpResponseBase:
    step = number - 1
    entry = results.steps[step]
    asked = request.GET.get("column", "")
    column = find_column(results, step, asked)
    sheets = results.sheets_at(step)
    form = StepFilters(request.GET.dict() | {"column": column or asked}, [one.name for one in entry.columns], sheets)
    headings = StepRows(results, step).headings
    context = {
        "process": process,
        "number": number,
        "sheets": sheets,
        "step": entry.summary(),
        "names": [other.name for other in results.steps],
        "description": description_of(entry.name),
        "general": results.issues(entry.general).sort("severity", maintain_order=True).to_dicts(),
        "height": results.height(step),
        "full_height": results.height(entry.origin),
        "changed": changed_columns(results, step),
        "added": [heading.name for heading in headings if heading.is_new],
        "renamed": [f"{heading.renamed_from} → {heading.name}" for heading in headings if heading.renamed_from],
        "removed": removed_columns(results, step),
        "form": form,
        "is_filtered": any(form.data.get(name) for name in form.fields if name != "sheet"),
        "missing_column": "" if column else asked,
    }
    if form.is_valid() and (column or not asked):
        chosen = form.cleaned_data
        rows = StepRows(results, step, chosen["show"], column, form.wanted_row, _ids(process, chosen["id"]))
        size = min(_MOST_ROWS, max(_FEWEST_ROWS, _PAGE_CELLS // max(1, len(rows.headings))))
        page = page_of(request, rows, size)
        context |= {"page": page, "grid": Grid(rows.headings, list(page))}
    return render(request, "steps/detail.html", context)


def _ids(process: LoaderProcess, typed: str) -> list[str]:
    """An id may be typed with or without the loader's prefix."""
    return [typed, (context_from(process.snapshot).config.id_prefix or "") + typed] if typed else []


@urlpatterns.page("<int:pk>/steps/<int:number>/file/", "step-file")
@_with_results
def step_json(request: PageRequest, process: LoaderProcess, results: Results, number: int) -> HttpResponseBase:
    return download(step_file(results, number - 1), step_filename(results.steps[number - 1].name))


@urlpatterns.page("<int:pk>/error-rows/", "process-error-rows")
@_with_results
def error_rows(request: PageRequest, process: LoaderProcess, results: Results) -> HttpResponseBase:
    if not process.feed or not has_error_file(results):
        raise Http404
    extension, content = file_to_mend(process, results)
    return download(content, f"{PurePath(process.feed.filename).stem}-errors.{extension}")
