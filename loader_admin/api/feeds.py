"""Uploaded files, and what today's rules make of them."""

from typing import Any

from django.db.models import Model, QuerySet
from django.http import HttpResponseBase
from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers as fields
from rest_framework import status
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ReadOnlyModelViewSet

from loader_admin.api.requests import validated
from loader_admin.infra.access import Role
from loader_admin.infra.downloads import download, started
from loader_admin.infra.errors import Refused
from loader_admin.models import Adapter, Feed, LoaderConfig
from loader_admin.services.assist.live_feeds import ExportForm, export_feed, export_name, live_feed
from loader_admin.services.catalog.exports import FORMATS
from loader_admin.services.processes.feeds import FEED_MAPPINGS, FeedMappings, adapter_for, require_file, store_feed
from loader_admin.services.processes.report import issue_json
from loader_admin.services.rules.adapters import feeds_of
from pipeline.core.issues import ERROR, WARNING
from pipeline.definitions.base import Invalid
from pipeline.engine.presentation import OPTION_FORMS

_FILE = {(200, "*/*"): OpenApiTypes.BINARY}
_OPTIONS = OpenApiParameter("options", enum=list(OPTION_FORMS), default="labels")


class _NameField(fields.SlugRelatedField):
    """A row, given by its name."""

    def to_internal_value(self, data: Any) -> Any:
        # PostgreSQL cannot be asked for a NUL, which no name holds.
        return super().to_internal_value(str(data).replace("\0", "\ufffd"))


def named(model: type[Model], noun: str, *, required: bool = True) -> fields.SlugRelatedField:
    """A field that takes the name of a loader or an adapter."""
    return _NameField(
        "name",
        queryset=model._default_manager.all(),
        required=required,
        help_text=f"The {noun}'s name.",
        error_messages={"does_not_exist": f'There is no {noun} "{{value}}".'},
    )


@extend_schema_field({"type": "object", "additionalProperties": {"type": "string"}})
class MappingsField(fields.JSONField):
    """Property slugs by header. In a multipart request it is JSON text."""

    def to_internal_value(self, data: Any) -> FeedMappings:
        try:
            return FeedMappings.parse({"columnMappings": super().to_internal_value(data)})
        except Invalid as error:
            raise fields.ValidationError([str(problem) for problem in error.problems]) from None
        except RecursionError:
            raise fields.ValidationError("This JSON is nested too deeply.") from None


class FeedSerializer(fields.ModelSerializer):
    """An uploaded file."""

    config = fields.SlugRelatedField("name", read_only=True, allow_null=True)
    adapter = fields.SerializerMethodField()
    columnMappings = MappingsField(source="column_mappings", read_only=True)
    createdAt = fields.DateTimeField(source="created_at", read_only=True)

    class Meta:
        model = Feed
        fields = ["id", "filename", "size", "config", "adapter", "columnMappings", "createdAt"]

    def get_adapter(self, feed: Feed) -> str | None:
        adapter = adapter_for(feed)
        return adapter.name if adapter else None


class FeedUploadSerializer(fields.Serializer):
    """A file to store, for a loader, an adapter or neither."""

    file = fields.FileField()
    config = named(LoaderConfig, "loader config", required=False)
    adapter = named(Adapter, "adapter", required=False)
    columnMappings = MappingsField(required=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if "config" in given and "adapter" in given:
            raise fields.ValidationError({"adapter": "A feed follows its loader's adapter. Send config or adapter."})
        return given


class FeedEditSerializer(fields.Serializer):
    """What can be changed of a feed."""

    columnMappings = MappingsField()


class IssueSerializer(fields.Serializer):
    """An error or a warning."""

    severity = fields.ChoiceField([ERROR, WARNING])
    code = fields.CharField()
    row = fields.IntegerField(allow_null=True)
    sheet = fields.CharField(required=False, help_text="The row's sheet, where several were read as one table.")
    column = fields.CharField(allow_null=True)
    message = fields.CharField()


class FeedRowSerializer(fields.Serializer):
    """One row of a feed, before and after today's rules."""

    row = fields.IntegerField()
    sheet = fields.CharField(required=False, help_text="The row's sheet, where several were read as one table.")
    raw = fields.DictField(help_text="Cells by header.")
    normalized = fields.DictField(allow_null=True, help_text="Null without an adapter, or if a rule stops a load.")
    issues = IssueSerializer(many=True, help_text="Those of the row, and the errors that stop a load of the file.")


class FeedFilter(filters.FilterSet):
    """Filters feeds/."""

    config = filters.CharFilter("config__name", help_text="A loader config's name.")
    adapter = filters.CharFilter(method="_of_adapter", help_text="An adapter's name.")
    since = filters.IsoDateTimeFilter("created_at", "gte")
    until = filters.IsoDateTimeFilter("created_at", "lt")

    class Meta:
        model = Feed
        fields = ["filename"]

    def _of_adapter(self, feeds: QuerySet[Feed], field: str, name: str) -> QuerySet[Feed]:
        adapter = Adapter.objects.filter(name=name).first()
        return feeds & feeds_of(adapter) if adapter else feeds.none()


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
        FEED_MAPPINGS.save(validated(FeedEditSerializer, request.data)["columnMappings"], request.user, feed)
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
    @action(detail=True)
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
