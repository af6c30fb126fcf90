"""Sending a file that is made piece by piece."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import PurePath

from django.http import HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header

from loader_admin.infra.errors import Refused
from pipeline.formats.spreadsheet.writer import TooLarge

_CONTENT_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".json": "application/json",
    ".jsonl": "application/x-ndjson",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".xml": "application/xml",
    ".yaml": "application/yaml",
}


def download(pieces: Iterable[bytes], filename: str) -> HttpResponseBase:
    """Streams a file to be saved. One that does not fit its format gets a page that says so."""
    try:
        content = started(pieces)
    except Refused as error:
        return HttpResponse(render_to_string("common/no_download.html", {"reason": error}), status=400)
    name = "".join(letter if letter.isprintable() and letter not in '/\\:*?"<>|' else "-" for letter in filename)
    return StreamingHttpResponse(
        content,
        content_type=content_type_of(name),
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def content_type_of(filename: str) -> str:
    return _CONTENT_TYPES.get(PurePath(filename).suffix.lower(), "application/octet-stream")


def started(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Makes a file's first piece at once, so that a refusal comes before anything is sent or overwritten."""
    rest = iter(pieces)
    try:
        return chain([next(rest, b"")], rest)
    except TooLarge as error:
        raise Refused(str(error)) from None
