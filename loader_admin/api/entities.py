"""Reading the catalog's entities, and the history of one."""

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param
from rest_framework.viewsets import ViewSet

from loader_admin.api.changes import HistorySerializer, event_json, json_page
from loader_admin.api.requests import Pages, validated
from loader_admin.api.sources import EntitySourcesSerializer, source_json
from loader_admin.services.catalog.entities import kept_entity
from loader_admin.services.catalog.exports import listed_records
from loader_admin.services.processes.filtering import catalog_filter
from loader_admin.services.processes.history import has_history, history_of
from loader_admin.services.reports.sources import sources_of
from loader_admin.services.rules.schema import current_schema
from pipeline.catalog.export import json_objects


class EntitySerializer(serializers.Serializer):
    """An entity as it is exported."""

    def get_fields(self) -> dict[str, serializers.Field]:
        # Declared here, because `parent` is an attribute of every serializer.
        return {
            "federatedId": serializers.CharField(),
            "typePath": serializers.CharField(),
            "name": serializers.CharField(allow_null=True),
            "parent": serializers.CharField(allow_null=True, help_text="The federated id of an option's family."),
            "properties": serializers.DictField(help_text="Values by slug. A property without one is left out."),
        }


@extend_schema_serializer(many=False)
class EntityPageSerializer(serializers.Serializer):
    """One page of entities."""

    count = serializers.IntegerField()
    next = serializers.URLField(allow_null=True)
    previous = serializers.URLField(allow_null=True)
    results = EntitySerializer(many=True)


_FILTERS = {
    "type": "The path of a type: its entities and those of its subtypes. `item` unless given.",
    "search": "Words that are all in an id or the name, or start a word of a text. An option's family may supply some.",
    "loader": "A loader's name: the entities that it created, states or was the last to change.",
    "id": "A federated id, exactly.",
    "parent": "A family's federated id: its options.",
    "property": "A property's slug: the entities that have a value for it.",
    "value": "With `property`: a part of its text, a member of its list, or its whole value.",
    "assortment": "An assortment's identifier: its members, with their own values.",
    "project": "A project's identifier: its members, with their own values.",
    "show": "Only what is `stated` by a supplier, `missing` from its file, `shared`, `corrected` or `contested`.",
    "missingSince": "A day, as 2026-03-30: those that a supplier's files have lacked since then or longer.",
    "sort": "A slug, `name` or `@completeness`, after a minus sign for the highest first. The id unless given.",
}
_PARAMETERS = [
    *(OpenApiParameter(name, description=description) for name, description in _FILTERS.items()),
    OpenApiParameter("where", many=True, description="Filters such as `price > 100`, all of which must hold."),
    OpenApiParameter("pageSize", int, description=f"{Pages.page_size} unless given, {Pages.max_page_size} at most."),
]


class RecordKeySerializer(serializers.Serializer):
    """Which entity or member is meant."""

    scope = serializers.CharField(default="item", help_text="As in a change: `item`, `assortment:<identifier>`, …")
    id = serializers.CharField(trim_whitespace=False, help_text="A federated id.")


class EntityViewSet(ViewSet):
    """The catalog."""

    @extend_schema(operation_id="entities_list", parameters=_PARAMETERS, responses=EntityPageSerializer)
    def list(self, request: Request) -> HttpResponse:
        """Entities as they are exported, ordered by federated id unless sorted. Follow `next` for the rest."""
        form = catalog_filter(request.query_params, current_schema())
        if not form.is_valid():
            raise serializers.ValidationError(form.errors)
        page, previous, following = form.page(Pages().get_page_size(request))
        queries = {"next": following, "previous": previous}
        links = {name: query and request.build_absolute_uri(query) for name, query in queries.items()}
        results = json_objects(listed_records(form.selection, page.keys))
        return json_page(results, count=page.total, **links)

    @extend_schema(parameters=[RecordKeySerializer], responses=HistorySerializer)
    @action(detail=False)
    def history(self, request: Request) -> HttpResponse:
        """What each load and undo did to an entity or a member, the newest first. Follow `next` for the rest."""
        key = validated(RecordKeySerializer, request.query_params)
        if not has_history(key["scope"], key["id"]):
            raise NotFound
        events, older = history_of(key["scope"], key["id"], request.query_params.get("from", ""))
        following = replace_query_param(request.build_absolute_uri(), "from", older) if older else None
        return json_page(map(event_json, events), next=following)

    @extend_schema(parameters=[RecordKeySerializer], responses=EntitySourcesSerializer)
    @action(detail=False)
    def sources(self, request: Request) -> HttpResponse:
        """What each supplier and each correction says of an entity, and which of it shows."""
        key = validated(RecordKeySerializer, request.query_params)
        record = kept_entity(key["scope"], key["id"])
        if record is None:
            raise NotFound
        found = sources_of(record, current_schema())
        return json_page(source_json(source, found, record.federated_id) for source in found.sources)
