"""The catalog's changes in commit order, from a cursor."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

import polars as pl
from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers as fields
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from loader_admin.api.changes import ChangeSerializer, change_json, json_page
from loader_admin.api.entities import EntitySerializer
from loader_admin.api.openapi import REFUSAL
from loader_admin.api.requests import Pages
from loader_admin.models import LoaderProcess
from loader_admin.services.processes.change_feed import LATEST, ChangesPruned, Cursor, changes_after
from pipeline.catalog.change_set import DELETE
from pipeline.catalog.export import EXPORT_SCHEMA, json_objects
from pipeline.catalog.review import with_values

_PRUNED = (
    f"These changes have been pruned. Take the cursor of after={LATEST}, read the catalog whole, and go on from that."
)
_PARAMETERS = [
    OpenApiParameter("after", description=f"The `next` of the last answer, or `{LATEST}`. Without it, from the start."),
    OpenApiParameter("pageSize", int, description=f"{Pages.page_size} unless given, {Pages.max_page_size} at most."),
]


class CommittedChangeSerializer(ChangeSerializer):
    """A change that is in the catalog."""

    process = fields.IntegerField()
    kind = fields.CharField()
    committedAt = fields.DateTimeField()
    entity = EntitySerializer(allow_null=True, help_text="The record as the change left it. Null after a deletion.")


class ChangeFeedSerializer(fields.Serializer):
    """The changes after a cursor."""

    next = fields.CharField(help_text="The cursor to ask with next, also when there are no results.")
    hasMore = fields.BooleanField(help_text="Whether to ask again at once.")
    results = CommittedChangeSerializer(many=True)


class ChangeFeedView(APIView):
    """Each change to the catalog, deletions too, in the order in which they were committed."""

    @extend_schema(
        parameters=_PARAMETERS, responses={200: ChangeFeedSerializer, 410: OpenApiResponse(REFUSAL, _PRUNED)}
    )
    def get(self, request: Request) -> HttpResponseBase:
        try:
            cursor = Cursor.read(request.query_params.get("after", ""))
        except ValueError as error:
            raise fields.ValidationError({"after": [str(error)]}) from None
        try:
            page = changes_after(cursor, Pages().get_page_size(request))
        except ChangesPruned:
            return Response({"detail": _PRUNED}, HTTPStatus.GONE)
        results = (text for process, changes in page.changes for text in _as_json(process, changes))
        return json_page(results, next=str(page.following), hasMore=page.has_more)


def _as_json(process: LoaderProcess, changes: list[dict[str, Any]]) -> Iterator[str]:
    assert process.finished_at
    origin = {"process": process.pk, "kind": process.kind, "committedAt": process.finished_at.isoformat()}
    states = [[one["id"], *(one[f"after_{name}"] for name in EXPORT_SCHEMA.names()[1:])] for one in changes]
    entities = json_objects(pl.DataFrame(states, EXPORT_SCHEMA, orient="row"))
    for change, entity in zip(with_values(changes), entities, strict=True):
        yield change_json(change, process, origin, entity=None if change["action"] == DELETE else entity)
