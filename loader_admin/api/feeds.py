"""Uploaded files, and what today's rules make of them."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import status
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ReadOnlyModelViewSet

from loader_admin.api.errors import validated
from loader_admin.api.feed_serializers import (
    FeedEditSerializer,
    FeedRowSerializer,
    FeedSerializer,
    FeedUploadSerializer,
)
from loader_admin.api.filters import FeedFilter
from loader_admin.infra.access import Role
from loader_admin.infra.downloads import download, started
from loader_admin.infra.errors import Refused
from loader_admin.models import Feed
from loader_admin.services.assist.feed_exports import ExportForm, export_feed, export_name
from loader_admin.services.assist.live_feeds import live_feed
from loader_admin.services.catalog.exports import FORMATS
from loader_admin.services.processes.feeds import require_file, save_mappings, store_feed
from loader_admin.services.processes.report import issue_json
from pipeline.engine.presentation import OPTION_FORMS

_FILE = {(200, "application/octet-stream"): OpenApiTypes.BINARY}
_OPTIONS = OpenApiParameter("options", enum=list(OPTION_FORMS), default="labels")


class _OwnFormat(DefaultContentNegotiation):
    """Leaves `?format=` to the view."""

    def select_renderer(self, request: Request, renderers: list[Any], format_suffix: Any = None) -> tuple[Any, str]:
        return renderers[0], renderers[0].media_type


class FeedViewSet(ReadOnlyModelViewSet):
    """The files that were uploaded. Their bytes never change."""

    queryset = Feed.objects.select_related("config", "adapter")
    serializer_class = FeedSerializer
    write_role = Role.OPERATOR
    filterset_class = FeedFilter
    search_fields = ["filename"]

    @extend_schema(request={"multipart/form-data": FeedUploadSerializer}, responses={201: FeedSerializer})
    def create(self, request: Request) -> Response:
        """Store a file without loading it."""
        given = validated(FeedUploadSerializer, request.data)
        own_rules = {"adapter": given.get("adapter"), "mappings": given.get("columnMappings")}
        try:
            feed = store_feed(given["file"], given.get("config"), request.user, **own_rules)
        except Refused as refusal:
            raise ValidationError({"file": [str(refusal)]}) from None
        location = self.reverse_action("detail", args=[feed.pk])
        return Response(FeedSerializer(feed).data, status.HTTP_201_CREATED, headers={"Location": location})

    @extend_schema(request=FeedEditSerializer)
    def partial_update(self, request: Request, **kwargs: Any) -> Response:
        """Replace the feed's own column mappings."""
        feed = self.get_object()
        save_mappings(feed, validated(FeedEditSerializer, request.data)["columnMappings"])
        return Response(FeedSerializer(feed).data)

    @extend_schema(responses=_FILE)
    @action(detail=True)
    def file(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """The file as it was uploaded."""
        feed = self.get_object()
        try:
            require_file(feed)
        except Refused as refusal:
            raise NotFound(str(refusal)) from None
        return download(feed.file.chunks(), feed.filename)

    @extend_schema(responses=FeedRowSerializer(many=True), parameters=[_OPTIONS])
    @action(detail=True, filter_backends=[])
    def rows(self, request: Request, **kwargs: Any) -> Response:
        """Its rows, raw and under today's rules."""
        live = live_feed(self.get_object(), self._choices()["options"])
        positions = self.paginate_queryset(range(live.rows.height))
        records = live.page(positions[0], len(positions)).records()
        return self.get_paginated_response([row | {"issues": list(map(issue_json, row["issues"]))} for row in records])

    @extend_schema(responses=_FILE, parameters=[OpenApiParameter("format", enum=FORMATS, default="csv"), _OPTIONS])
    @action(detail=True, content_negotiation_class=_OwnFormat)
    def export(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """The whole feed under today's rules."""
        feed = self.get_object()
        chosen = self._choices()
        return download(started(export_feed(feed, **chosen)), export_name(feed, chosen["format"]))

    def _choices(self) -> dict[str, str]:
        form = ExportForm(self.request.query_params)
        if not form.is_valid():
            raise ValidationError(form.errors)
        return form.cleaned_data
