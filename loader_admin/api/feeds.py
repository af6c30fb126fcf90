"""Uploaded files."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.viewsets import ReadOnlyModelViewSet

from loader_admin.access import Role
from loader_admin.models import Feed
from loader_admin.views.downloads import download


class FeedSerializer(serializers.ModelSerializer):
    config = serializers.SlugRelatedField("name", read_only=True, allow_null=True)
    createdAt = serializers.DateTimeField(source="created_at", read_only=True)

    class Meta:
        model = Feed
        fields = ["id", "filename", "size", "config", "createdAt"]


class FeedViewSet(ReadOnlyModelViewSet):
    """The files that were uploaded. Their bytes never change."""

    queryset = Feed.objects.select_related("config")
    serializer_class = FeedSerializer
    write_role = Role.OPERATOR
    filterset_fields = ["filename"]
    search_fields = ["filename"]

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    @action(detail=True)
    def file(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """The file as it was uploaded."""
        feed = self.get_object()
        if not feed.file:
            raise NotFound("This file has been pruned.")
        return download(feed.file.chunks(), feed.filename)
