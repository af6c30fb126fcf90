"""Exporting the catalog: a small one at once, and a large one in the background."""

from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from loader_admin.infra.access import Role
from loader_admin.infra.downloads import download
from loader_admin.infra.errors import Refused
from loader_admin.models import Download
from loader_admin.services.catalog.exports import FORMATS, export
from loader_admin.services.catalog.records import one_moment
from loader_admin.services.delivery.downloads import FEWEST_IN_BACKGROUND, discard, start_download
from loader_admin.services.processes.filtering import catalog_filter
from loader_admin.services.rules.schema import current_schema
from loader_admin.web.catalog.grid import entity_list
from loader_admin.web.common.views import PageRequest, Routes
from pipeline.formats.spreadsheet.writer import SHEET_ROWS

urlpatterns = Routes(Download)


@urlpatterns.page("export/", "entity-export", Role.VIEWER)
def entity_export(request: PageRequest) -> HttpResponseBase:
    format = request.GET.get("format", "csv")
    if format not in FORMATS:
        raise Http404
    with one_moment():
        form = catalog_filter(request.GET, current_schema())
        total = form.selection.total() if form.is_valid() else None
        content = export(form.selection, format) if total is not None and total < FEWEST_IN_BACKGROUND else None
    if total is None:
        return entity_list(request)
    selection = form.selection
    filename = f"{selection.assortment or selection.project or selection.type_path}.{format}"
    if content is not None:
        return download(content, filename)
    is_too_long = format == "xlsx" and total >= SHEET_ROWS
    if request.method != "POST" or is_too_long:
        context = {"grid": form, "filename": filename, "total": total, "most": is_too_long and SHEET_ROWS - 1}
        return render(request, "catalog/large_export.html", context)
    try:
        start_download(request.user, request.GET.urlencode(), filename, total)
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("download-list")


@urlpatterns.page("downloads/", "download-list")
@never_cache
def download_list(request: PageRequest) -> HttpResponse:
    downloads = list(Download.objects.filter(user=request.user))
    is_live = not all(one.is_finished for one in downloads)
    return render(request, "catalog/downloads.html", {"downloads": downloads, "is_live": is_live})


@urlpatterns.page("downloads/<int:pk>/", "download-file")
def download_file(request: PageRequest, made: Download) -> HttpResponseBase:
    if made.user != request.user or not made.file:
        raise Http404
    response = download(default_storage.open(made.file).chunks(), made.filename)
    response["Content-Length"] = made.size
    return response


@urlpatterns.button("downloads/<int:pk>/discard/", "download-discard", Role.VIEWER)
def download_discard(request: PageRequest, made: Download) -> HttpResponse:
    if made.user != request.user:
        raise Http404
    discard(made)
    return redirect("download-list")
