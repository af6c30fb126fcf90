"""What every kind of definition shares: its six operations, and its pydantic model as the only list of fields."""

from collections.abc import Callable
from typing import Any, ClassVar

from django.db.models import Model
from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from pydantic.alias_generators import to_camel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.viewsets import ReadOnlyModelViewSet

from loader_admin.api.requests import JSONParser
from loader_admin.infra.access import Role
from loader_admin.services.rules.schema.editing import editing_schema
from loader_admin.services.rules.schema.removing import Removal, remove
from pipeline.core.names import quote
from pipeline.definitions.base import Definition, Invalid


class DefinitionSerializer(Serializer):
    """Shows a row as the definition that its `DefinitionViewSet` makes of it, plus `id`."""

    def to_representation(self, instance: Model) -> dict[str, Any]:
        definition = self.context["view"].definition_of(instance)
        return {"id": instance.pk, **definition.model_dump(mode="json", by_alias=True)}


def _public_name(class_name: str) -> str:
    """What the OpenAPI schema calls a definition."""
    return "LoaderConfig" if class_name == "LoaderDefinition" else class_name.removesuffix("Definition")


class _PublicSchema(GenerateJsonSchema):
    """Writes JSON Schema with the definitions' public names."""

    def normalize_name(self, name: str) -> str:
        return _public_name(super().normalize_name(name))

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        return super().model_schema(schema) | {"title": _public_name(schema["cls"].__name__)}


def definition_schema(auto_schema: AutoSchema) -> dict[str, Any]:
    """The JSON Schema of a view's `definition`. Its parts are registered as components."""
    schema = auto_schema.view.definition.model_json_schema(
        ref_template="#/components/schemas/{model}", schema_generator=_PublicSchema
    )
    for name, part in schema.pop("$defs", {}).items():
        auto_schema.registry.register_on_missing(ResolvedComponent(name, ResolvedComponent.SCHEMA, part, name))
    return schema


class DefinitionSchema(OpenApiSerializerExtension):
    """Describes a `DefinitionSerializer` in OpenAPI. Defining the class registers it."""

    target_class = DefinitionSerializer
    match_subclasses = True

    def get_name(self, auto_schema: AutoSchema, direction: str) -> str:
        return _public_name(auto_schema.view.definition.__name__)

    def map_serializer(self, auto_schema: AutoSchema, direction: str) -> dict[str, Any]:
        schema = definition_schema(auto_schema)
        schema["properties"] = {"id": {"type": "integer", "readOnly": True}, **schema["properties"]}
        if self.target.partial:
            del schema["required"]
        return schema


class DefinitionViewSet(ReadOnlyModelViewSet):
    """A resource that takes and gives a definition. A subclass names its `queryset`, and the services to call."""

    definition: ClassVar[type[Definition]]
    key: ClassVar[str]  # the field, of both the definition and the row, that tells one from another
    definition_of: Callable[[Any], Definition]
    save_definition: Callable[[Any], Any]
    editing = staticmethod(editing_schema)
    can_rename = False
    write_role = Role.ADMIN
    serializer_class = DefinitionSerializer
    parser_classes = [JSONParser]

    def save(self, definition: Any, row: Any) -> Any:
        """Store the definition and return its row. `row` is None for a new one."""
        return self.save_definition(definition)

    def remove(self, row: Any) -> Removal | None:
        return remove(row)

    def create(self, request: Request, **kwargs: Any) -> Response:
        definition = self.definition.parse(self._body())
        name = getattr(definition, self.key)
        with self.editing():
            if self.get_queryset().filter(**{self.key: name}).exists():
                raise Invalid.at(f"{quote(name)} exists already. Change it with PUT or PATCH.", self.key)
            return self.show(self.save(definition, None), status.HTTP_201_CREATED)

    def update(self, request: Request, *, partial: bool = False, **kwargs: Any) -> Response:
        body = self._body()
        with self.editing():
            row = self.get_object()
            definition = self.definition.parse(self.definition_of(row).dump() | body if partial else body)
            if not self.can_rename and getattr(definition, self.key) != getattr(row, self.key):
                raise Invalid.at(f"The {self.key} cannot change, because other things refer to it.", self.key)
            return self.show(self.save(definition, row))

    def partial_update(self, request: Request, **kwargs: Any) -> Response:
        return self.update(request, partial=True)

    def destroy(self, request: Request, **kwargs: Any) -> Response:
        with self.editing():
            row = self.get_object()
            return self.removed(row, self.remove(row))

    def removed(self, row: Any, outcome: Removal | None) -> Response:
        return self.show(row) if outcome == "archived" else Response(status=status.HTTP_204_NO_CONTENT)

    def show(self, row: Any, code: int = status.HTTP_200_OK) -> Response:
        # Fetched again, because what was prefetched before a save is stale.
        return Response(self.get_serializer(self.get_queryset().get(pk=row.pk)).data, code)

    def _body(self) -> dict[str, Any]:
        """The request's JSON with camelCase keys, and without `id`, so that a response can be edited and sent back."""
        if not isinstance(self.request.data, dict):
            raise Invalid.at("Send a JSON object.")
        fields = self.definition.model_fields
        return {
            to_camel(key) if key in fields else key: value for key, value in self.request.data.items() if key != "id"
        }
