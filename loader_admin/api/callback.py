"""Where an asynchronous preprocessor sends its result. The token in the body is the only credential."""

from http import HTTPStatus

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from loader_admin.services.processes.preprocessor import Receipt, receive
from pipeline.remote.protocol import Malformed, Reply, too_large

_REFUSALS = {
    Receipt.UNKNOWN: (HTTPStatus.NOT_FOUND, "No call has this pipelineToken."),
    Receipt.GONE: (HTTPStatus.GONE, "The load has timed out, failed or been cancelled."),
}


@login_not_required
@csrf_exempt
@require_POST
def callback(request: HttpRequest) -> JsonResponse:
    arrived = timezone.now()
    if int(request.headers.get("Content-Length") or 0) > settings.LIMITS.materialize_bytes:
        return _refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, too_large("The callback", settings.LIMITS).message)
    body = request.read()
    try:
        token = Reply.parse(body).token
    except Malformed as fault:
        return _refuse(HTTPStatus.BAD_REQUEST, f"The callback {fault}")
    if not token:
        return _refuse(HTTPStatus.BAD_REQUEST, "The callback has no `pipelineToken`.")
    answer = receive(token, body, arrived)
    return _refuse(*_REFUSALS[answer]) if answer in _REFUSALS else JsonResponse({"status": answer.value})


def _refuse(status: HTTPStatus, reason: str) -> JsonResponse:
    return JsonResponse({"detail": reason}, status=status)
