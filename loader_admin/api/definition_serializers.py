"""Definitions in responses and in OpenAPI, where a pydantic model is the only list of their fields."""

from typing import Any

from django.db.models import Model
from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from rest_framework.serializers import Serializer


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


class DefinitionSchema(OpenApiSerializerExtension):
    """Describes a `DefinitionSerializer` in OpenAPI. Defining the class registers it."""

    target_class = DefinitionSerializer
    match_subclasses = True

    def get_name(self, auto_schema: AutoSchema, direction: str) -> str:
        return _public_name(auto_schema.view.definition.__name__)

    def map_serializer(self, auto_schema: AutoSchema, direction: str) -> dict[str, Any]:
        schema = auto_schema.view.definition.model_json_schema(
            ref_template="#/components/schemas/{model}", schema_generator=_PublicSchema
        )
        for name, part in schema.pop("$defs", {}).items():
            auto_schema.registry.register_on_missing(ResolvedComponent(name, ResolvedComponent.SCHEMA, part, name))
        schema["properties"] = {"id": {"type": "integer", "readOnly": True}, **schema["properties"]}
        if self.target.partial:
            del schema["required"]
        return schema
