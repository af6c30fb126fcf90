"""Handing out an export's latest file."""

from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils.cache import get_conditional_response

from loader_admin.infra.downloads import content_type_of
from loader_admin.infra.errors import Refused
from loader_admin.models import SavedExport
from loader_admin.services.delivery.making import filename_of
from loader_admin.services.rules.exports import definition_of


def pull_address(request: HttpRequest, export: SavedExport, secret: str) -> str:
    """The secret is a parameter, because a path is written to the log when a request fails."""
    path = reverse("api:pull", args=[export.pk, filename_of(definition_of(export))], query={"key": secret})
    return request.build_absolute_uri(path)


def latest_file(request: HttpRequest, export: SavedExport) -> HttpResponseBase:
    if not export.file:
        raise Refused("This export has no file yet.")
    etag = f'"{export.checksum}"'
    response = get_conditional_response(request, etag) or FileResponse(
        default_storage.open(export.file),
        as_attachment=True,
        filename=export.filename,
        content_type=content_type_of(export.filename),
    )
    response["ETag"] = etag
    response["Cache-Control"] = "private, no-cache"
    return response
