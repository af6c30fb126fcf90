"""Makes every form act once. Sent again, as by a second click, it gets the first one's answer."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.contrib.sessions.backends.base import UpdateError
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

from loader_admin.infra.locks import lock

_LATEST = "latest-submission"
_REMEMBERED_SECONDS = 600
_REDIRECTS = ("Location", "HX-Redirect")


class ActOnce:
    """The middleware. It remembers a session's latest form that has acted, which is one that ended in a redirect.

    A page's CSRF token is masked anew each time that it is drawn, so only the same page sends the same fields.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        is_form = request.method == "POST" and not request.path.startswith("/api/") and request.user.is_authenticated
        if not is_form or "csrfmiddlewaretoken" not in request.POST:
            return self.get_response(request)
        fingerprint = _fingerprint(request)
        # A few shared locks, since each leaves a file behind.
        with lock(f"submission-{fingerprint[:2]}"):
            latest = request.session.load().get(_LATEST, {})
            if latest.get("fingerprint") == fingerprint and time.time() < latest["until"]:
                return _answer_again(request, latest)
            response = self.get_response(request)
            if request.user.is_authenticated and any(header in response for header in _REDIRECTS):
                _remember(request, fingerprint, response)
            return response


def _fingerprint(request: HttpRequest) -> str:
    digest = hashlib.sha256(repr([request.get_full_path(), *request.POST.lists()]).encode(errors="replace"))
    for _, files in request.FILES.lists():
        for file in files:
            digest.update(repr((file.name, file.size)).encode())
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
    return digest.hexdigest()


def _remember(request: HttpRequest, fingerprint: str, response: HttpResponseBase) -> None:
    said = [(message.level, str(message)) for message in messages.get_messages(request)]
    _say(request, said)
    was_modified = request.session.modified
    request.session[_LATEST] = {
        "fingerprint": fingerprint,
        "until": time.time() + _REMEMBERED_SECONDS,
        "status": response.status_code,
        "headers": {header: response[header] for header in _REDIRECTS if header in response},
        "said": said,
    }
    # Now, while the lock is held. The form has acted, so a full disk must not turn that into an error.
    with suppress(DatabaseError, UpdateError):
        request.session.save()
    request.session.modified = was_modified


def _answer_again(request: HttpRequest, latest: dict[str, Any]) -> HttpResponse:
    """The browser may or may not have taken the first answer's messages, so these replace any that it has."""
    list(messages.get_messages(request))
    _say(request, latest["said"])
    return HttpResponse(status=latest["status"], headers=latest["headers"])


def _say(request: HttpRequest, said: list[tuple[int, str]]) -> None:
    for level, text in said:
        messages.add_message(request, level, text)
