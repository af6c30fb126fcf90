"""A database or a storage that is away, a full disk or a missing file gets a plain answer, and one line in the log."""

import errno
import logging
import sys
from http import HTTPStatus

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

NO_ROOM = "This could not be stored, because the server's disk is full. Try again once room has been made."
NO_DATABASE = "The database does not answer, or has no room. Try again in a minute; the server's log has the cause."
NO_FILE = "A stored file is missing. If it has just been cleared away, try again; the server's log has its name."
NO_STORAGE = "The file storage cannot be used just now. Try again in a minute; the server's log has the cause."


class StorageOutage(OSError):
    """The storage is away, or refuses."""

    def __str__(self) -> str:
        return NO_STORAGE


def is_disk_full(error: BaseException | None) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _outage(error: BaseException | None) -> tuple[HTTPStatus, str] | None:
    """The status and the words for an error that is an outage rather than a bug."""
    if is_disk_full(error):
        return HTTPStatus.INSUFFICIENT_STORAGE, NO_ROOM
    if isinstance(error, StorageOutage):
        return HTTPStatus.SERVICE_UNAVAILABLE, NO_STORAGE
    if isinstance(error, FileNotFoundError):
        return HTTPStatus.SERVICE_UNAVAILABLE, NO_FILE
    if isinstance(error, OperationalError | InterfaceError):
        return HTTPStatus.SERVICE_UNAVAILABLE, NO_DATABASE
    return None


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`, which unlike a middleware also sees what other middleware raises."""
    outage = _outage(sys.exception())
    if outage is None:
        return defaults.server_error(request)
    status, detail = outage
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status)
    return HttpResponse(render_to_string("unavailable.html", {"detail": detail}), status=status)


class WithoutTraceback(logging.Filter):
    """Shortens the log record of an outage to one line."""

    def filter(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        is_about_broker = record.name.startswith("celery.worker.consumer") and record.levelno < logging.ERROR
        if error and (_outage(error) or is_about_broker):
            cause = str(error).partition("\n")[0]
            record.msg, record.args, record.exc_info = "%s (%s)", (record.getMessage(), cause), None
        return True


def first_line(error: BaseException) -> str:
    """An error's cause, to be quoted inside a sentence."""
    return (getattr(error, "strerror", None) or str(error)).partition("\n")[0].rstrip(".")
