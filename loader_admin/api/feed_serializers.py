"""What the feeds' endpoints take and give."""

from typing import Any

from django.db.models import Model
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as fields

from loader_admin.models import Adapter, Feed, LoaderConfig
from loader_admin.services.processes.feeds import FeedMappings, adapter_for
from pipeline.core.issues import ERROR, WARNING
from pipeline.definitions.base import Invalid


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
    column = fields.CharField(allow_null=True)
    message = fields.CharField()


class FeedRowSerializer(fields.Serializer):
    """One row of a feed, before and after today's rules."""

    row = fields.IntegerField()
    raw = fields.DictField(help_text="Cells by header.")
    normalized = fields.DictField(allow_null=True, help_text="Null without an adapter, or if a rule stops a load.")
    issues = IssueSerializer(many=True, help_text="Those of the row, and the errors that stop a load of the file.")
