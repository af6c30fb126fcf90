"""Where an asynchronous preprocessor sends its result. The token in the body is the only credential."""

from http import HTTPStatus

from django.conf import settings
from django.utils import timezone
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers as fields
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from loader_admin.api.openapi import REFUSAL
from loader_admin.services.processes.preprocessor import Receipt, receive
from pipeline.remote.protocol import Malformed, Reply, too_large

_GONE = "The load has timed out, failed or been cancelled."
_REFUSALS = {
    Receipt.UNKNOWN: (HTTPStatus.NOT_FOUND, "No call has this pipelineToken."),
    Receipt.GONE: (HTTPStatus.GONE, _GONE),
}
_TEXTS = {"type": ["array", "null"], "items": {"type": "string"}}
# For OpenAPI only: `Reply` reads the body, as it reads a reply that comes at once.
_BODY = {
    "type": "object",
    "required": ["pipelineToken"],
    "properties": {
        "pipelineToken": {"type": "string", "description": "That of the request which this answers."},
        "data": {
            "type": ["object", "null"],
            "description": "A part that is left out or null keeps its value.",
            "properties": {"header": _TEXTS, "rows": _TEXTS, "rawData": {"type": ["string", "null"]}},
        },
        "error": {"description": "In place of `data`. It fails the load."},
    },
}


class ReceiptSerializer(fields.Serializer):
    """A callback that was taken, now or before."""

    status = fields.ChoiceField([receipt.value for receipt in Receipt if receipt not in _REFUSALS])


class CallbackView(APIView):
    """Takes an asynchronous preprocessor's reply. It needs no sign-in."""

    authentication_classes = permission_classes = ()

    @extend_schema(
        request={"application/json": _BODY},
        responses={200: ReceiptSerializer, 410: OpenApiResponse(REFUSAL, _GONE)},
    )
    def post(self, request: Request) -> Response:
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
        return _refuse(*_REFUSALS[answer]) if answer in _REFUSALS else Response({"status": answer.value})


def _refuse(status: HTTPStatus, reason: str) -> Response:
    return Response({"detail": reason}, status)
