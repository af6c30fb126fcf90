"""What all endpoints share: reading a request, cutting lists into pages, and refusals as JSON."""

import json
from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from rest_framework import parsers, status
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.settings import api_settings
from rest_framework.views import exception_handler

from loader_admin.infra.errors import Refused
from pipeline.definitions.base import Invalid, Problem


class Pages(PageNumberPagination):
    """Numbered pages, whose size the caller may choose."""

    page_size = 100
    page_size_query_param = "pageSize"
    max_page_size = 1000

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        """The framework marks its links as `nullable`, which OpenAPI 3.1 does not know."""
        page = super().get_paginated_response_schema(schema)
        link = {"type": ["string", "null"], "format": "uri"}
        page["properties"] |= {"next": link, "previous": link}
        page["required"] = list(page["properties"])
        return page


class OwnFormat(DefaultContentNegotiation):
    """Each operation has one format, or reads `?format=` itself, so that no `Accept` header is refused."""

    def select_renderer(self, request: Request, renderers: list[Any], format_suffix: Any = None) -> tuple[Any, str]:
        return renderers[0], renderers[0].media_type


class JSONParser(parsers.JSONParser):
    """A parser that also refuses the JSON that could be neither stored nor quoted in an answer."""

    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            data = super().parse(*args, **kwargs)
            json.dumps(data, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise ParseError("This JSON has a \\u escape that is only half of a character.") from None
        except RecursionError:
            raise ParseError("This JSON is nested too deeply.") from None
        return data


def validated(serializer: type[Serializer], data: Any) -> dict[str, Any]:
    """The request's data as the serializer reads it. Raises the error that `handle` makes a 400 of."""
    form = serializer(data=data)
    form.is_valid(raise_exception=True)
    return form.validated_data


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    """The REST framework's exception handler."""
    if isinstance(error, Invalid):
        return Response(_by_field(error.problems), status.HTTP_400_BAD_REQUEST)
    if isinstance(error, Refused):
        return Response({"detail": str(error)}, status.HTTP_409_CONFLICT)
    if isinstance(error, RequestDataTooBig):
        detail = f"The request is larger than the limit of {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes."
        return Response({"detail": detail}, status.HTTP_413_REQUEST_ENTITY_TOO_LARGE)
    response = exception_handler(error, context)
    if response is not None and isinstance(response.data, list):  # as a refused search gives
        response.data = {"detail": " ".join(response.data)}
    return response


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's `handler404`, for the addresses that match no route."""
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "Not found."}, status=status.HTTP_404_NOT_FOUND)
    return defaults.page_not_found(request, exception)


def _by_field(problems: Iterable[Problem]) -> dict[str, Any]:
    """The messages, nested as the request is and with positions as keys: `{"properties": {"0": {"unit": ["…"]}}}`."""
    general = api_settings.NON_FIELD_ERRORS_KEY
    grouped: dict[str, list[Problem]] = {}
    for problem in problems:
        field, *below = problem.path or (general,)
        grouped.setdefault(str(field), []).append(Problem(tuple(below), problem.message))
    nested: dict[str, Any] = {}
    for field, inner in grouped.items():
        goes_deeper = any(problem.path for problem in inner)
        nested[field] = _by_field(inner) if goes_deeper else [problem.message for problem in inner]
    return nested
