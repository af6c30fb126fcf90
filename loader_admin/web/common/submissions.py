"""Makes every form act once. Sent again, as by a second click, it gets the first one's answer."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.contrib.messages.storage.cookie import CookieStorage
from django.contrib.sessions.backends.base import UpdateError
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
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
                return _answer_again(latest)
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
    messages = response.cookies.get(CookieStorage.cookie_name)
    was_modified = request.session.modified
    request.session[_LATEST] = {
        "fingerprint": fingerprint,
        "until": time.time() + _REMEMBERED_SECONDS,
        "headers": {header: response[header] for header in _REDIRECTS if header in response},
        "messages": messages.OutputString() if messages else "",
    }
    # Now, while the lock is held. The form has acted, so a full disk must not turn that into an error.
    with suppress(DatabaseError, UpdateError):
        request.session.save()
    request.session.modified = was_modified


def _answer_again(latest: dict[str, Any]) -> HttpResponse:
    """The first answer, with the cookie of its messages, which the browser may not have taken."""
    headers = latest["headers"]
    response = HttpResponseRedirect(headers["Location"]) if "Location" in headers else HttpResponse(headers=headers)
    response.cookies.load(latest["messages"])
    return response
