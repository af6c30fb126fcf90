"""Changing the catalog without a file: corrections, priorities and the schema. Each request queues a process."""

from collections.abc import Callable
from typing import Any, ClassVar

from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from loader_admin.api.definition_views import definition_schema
from loader_admin.api.processes import QUEUED, queued
from loader_admin.api.requests import JSONParser, validated
from loader_admin.models import LoaderProcess
from loader_admin.models import processes as kinds
from loader_admin.services.processes.kinds import kind_named
from loader_admin.services.processes.kinds.by_hand import check_correction, start_by_hand
from loader_admin.services.processes.kinds.rewrites import start_rewrite
from loader_admin.services.rules.schema import current_schema
from pipeline.catalog.rewrites.resolve import NewPriorities
from pipeline.definitions import schema_changes
from pipeline.definitions.base import Definition
from pipeline.definitions.corrections import Correction, Entities, Unlinking


class RequestSerializer(serializers.Serializer):
    """Stands for a `RequestView`'s definition in OpenAPI."""


class RequestSchema(OpenApiSerializerExtension):
    """Describes a `RequestSerializer`. Defining the class registers it."""

    target_class = RequestSerializer

    def get_name(self, auto_schema: AutoSchema, direction: str) -> str:
        return auto_schema.view.definition.__name__

    def map_serializer(self, auto_schema: AutoSchema, direction: str) -> dict[str, Any]:
        return definition_schema(auto_schema)


class DryRunSerializer(serializers.Serializer):
    """Whether a process is to wait for its approval."""

    dryRun = serializers.BooleanField(default=False)


class RequestView(APIView):
    """Takes a `definition`, and queues a process of its `kind`."""

    kind: ClassVar[str]
    definition: ClassVar[type[Definition]]
    start: ClassVar[Callable[..., LoaderProcess]]
    parser_classes = [JSONParser]

    @extend_schema(request=RequestSerializer, responses=QUEUED, parameters=[OpenApiParameter("dryRun", bool)])
    def post(self, request: Request) -> Response:
        wanted = self.definition.parse(request.data)
        dry_run = validated(DryRunSerializer, request.query_params.dict())["dryRun"]
        if isinstance(wanted, Correction):
            check_correction(wanted, current_schema())
        return queued(type(self).start(self.kind, wanted, request.user, dry_run=dry_run), request)


def _view(kind: str, definition: type[Definition], description: str) -> Callable[..., Response]:
    own = kind_named(kind)
    fields = {"kind": kind, "definition": definition, "start": start_rewrite if own.rewrite else start_by_hand}
    view: Any = type(
        f"{kind.title().replace(' ', '')}View",
        (RequestView,),
        fields | {"write_role": own.role, "__doc__": description},
    )
    return view.as_view()


VIEWS = {
    "entities/edit/": _view(kinds.CORRECTION, Correction, "Correct values, release corrections, or create an entity."),
    "entities/delete/": _view(kinds.DELETION, Entities, "Delete entities. They stay away while suppliers send them."),
    "entities/restore/": _view(kinds.RESTORATION, Entities, "Bring deleted entities back."),
    "entities/unlink/": _view(kinds.UNLINKING, Unlinking, "Give a loader's product an entity of its own."),
    "catalog/resolve/": _view(kinds.RESOLUTION, NewPriorities, "Let new priorities take effect."),
    "catalog/convert/": _view(kinds.CONVERSION, schema_changes.Conversion, "Change a property that has values."),
    "catalog/merge-options/": _view(kinds.OPTION_MERGE, schema_changes.OptionMerge, "Merge an option into another."),
    "catalog/merge-properties/": _view(kinds.PROPERTY_MERGE, schema_changes.PropertyMerge, "Merge two properties."),
    "catalog/move/": _view(kinds.MOVE, schema_changes.Move, "Move a type's entities into another."),
}
