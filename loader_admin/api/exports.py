"""Saved exports, their files, and the address from which a shop pulls one."""

import base64
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers as fields
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from loader_admin import models
from loader_admin.api.definitions import RulesViewSet
from loader_admin.api.openapi import REFUSAL
from loader_admin.api.transfers import DeliverySerializer, TestResultSerializer, accepted, tested
from loader_admin.infra.access import Role
from loader_admin.infra.errors import Refused
from loader_admin.services.delivery.exports import try_delivering
from loader_admin.services.delivery.pulling import latest_file, pull_address
from loader_admin.services.events.queueing import queue_delivery
from loader_admin.services.rules.exports import EXPORTS, definition_of, opens, renew_pull_secret
from pipeline.definitions.export import ExportDefinition

_FILE = {
    (200, "*/*"): OpenApiTypes.BINARY,
    304: OpenApiResponse(description="It still has the ETag of `If-None-Match`."),
}
_WRONG_SECRET = "This is not the export's secret. It may have been renewed."
_RETRY_SECONDS = "60"


class PullAddressSerializer(fields.Serializer):
    """The address with its new secret, which cannot be read again."""

    url = fields.URLField()


class ExportViewSet(RulesViewSet):
    """Saved exports. Each change makes a version."""

    queryset = models.SavedExport.objects.select_related("loader")
    definition = ExportDefinition
    store = EXPORTS

    @extend_schema(request=None, responses={202: DeliverySerializer})
    @action(["post"], detail=True, write_role=Role.OPERATOR)
    def deliver(self, request: Request, **kwargs: Any) -> Response:
        """Queue a delivery now."""
        return accepted(queue_delivery(self.get_object().pk, is_demanded=True), DeliverySerializer, request)

    @extend_schema(request=None, responses=TestResultSerializer)
    @action(["post"], detail=True)
    def test(self, request: Request, **kwargs: Any) -> Response:
        """Try whether a file can be put at its address."""
        export = self.get_object()
        remote = definition_of(export).deliver
        if remote is None:
            raise Refused("This export has no address to deliver to (deliver).")
        return tested(lambda: try_delivering(export, remote))

    @extend_schema(request=None, responses=PullAddressSerializer)
    @action(["post"], detail=True, url_path="pull-secret")
    def pull_secret(self, request: Request, **kwargs: Any) -> Response:
        """Make a secret with which its file can be pulled. The one before stops working."""
        export = self.get_object()
        return Response({"url": pull_address(request, export, renew_pull_secret(export))})

    @extend_schema(responses=_FILE)
    @action(detail=True)
    def file(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """The latest file that was made and not held."""
        return latest_file(request, self.get_object())


class PullView(APIView):
    """An export's latest file. Its secret is the only credential: as `key`, as a bearer token, or as a password."""

    authentication_classes = permission_classes = ()

    @extend_schema(
        parameters=[OpenApiParameter("key")], responses=_FILE | {401: OpenApiResponse(REFUSAL, _WRONG_SECRET)}
    )
    def get(self, request: Request, pk: int, filename: str) -> HttpResponseBase:
        export = models.SavedExport.objects.filter(pk=pk).first()
        if export is None or not opens(_secret_in(request), export):
            return Response(
                {"detail": _WRONG_SECRET}, HTTPStatus.UNAUTHORIZED, headers={"WWW-Authenticate": 'Basic realm="Export"'}
            )
        try:
            return latest_file(request, export)
        except Refused as refusal:
            return Response(
                {"detail": str(refusal)}, HTTPStatus.SERVICE_UNAVAILABLE, headers={"Retry-After": _RETRY_SECONDS}
            )


def _secret_in(request: Request) -> str:
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            credentials = base64.b64decode(credentials).decode().partition(":")[2]
    return request.query_params.get("key") or credentials
