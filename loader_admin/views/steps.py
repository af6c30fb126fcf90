"""A step's result, and the downloads that are made from step results."""

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import path

from loader_admin.access import requires
from loader_admin.models import LoaderProcess
from loader_admin.services.storage import results_of
from loader_admin.views.downloads import download
from pipeline.results.step_file import step_file, step_filename


@requires()
def step_json(request: HttpRequest, pk: int, number: int = 1) -> HttpResponseBase:
    results = results_of(get_object_or_404(LoaderProcess, pk=pk))
    if not 1 <= number <= len(results.steps):
        raise Http404
    return download(step_file(results, number - 1), step_filename(results.steps[number - 1].name))


urlpatterns = [
    path("<int:pk>/steps/<int:number>/", step_json, name="step-detail"),
    path("<int:pk>/steps/<int:number>/file/", step_json, name="step-file"),
    path("<int:pk>/error-rows/", step_json, name="process-error-rows"),
]
