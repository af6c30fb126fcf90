from collections.abc import Iterable
from pathlib import PurePath

from django.http import HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header

from loader_admin.services.errors import Refused
from loader_admin.services.exports import started

_CONTENT_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".json": "application/json",
    ".jsonl": "application/x-ndjson",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".yaml": "application/yaml",
}


def download(pieces: Iterable[bytes], filename: str) -> HttpResponseBase:
    """Streams a file to be saved. One that does not fit its format gets a page that says so."""
    try:
        content = started(pieces)
    except Refused as error:
        return HttpResponse(render_to_string("catalog/no_download.html", {"reason": error}), status=400)
    name = "".join(letter if letter.isprintable() and letter not in '/\\:*?"<>|' else "-" for letter in filename)
    return StreamingHttpResponse(
        content,
        content_type=_CONTENT_TYPES.get(PurePath(name).suffix.lower(), "application/octet-stream"),
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )
