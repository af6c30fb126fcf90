"""What the processes' endpoints take and give."""

from typing import Any

from rest_framework import serializers as fields

from loader_admin.api.feed_serializers import IssueSerializer, MappingsField, named
from loader_admin.models import Feed, LoaderConfig, LoaderProcess, Status
from loader_admin.services.processes.report import process_json, process_summary
from pipeline.core.issues import Area


class StartSerializer(fields.Serializer):
    """What to load, and with which loader."""

    config = named(LoaderConfig, "loader config")
    # An empty file is kept and fails its load, like any other that cannot be read.
    file = fields.FileField(allow_empty_file=True, required=False)
    feed = fields.PrimaryKeyRelatedField(
        queryset=Feed.objects.all(),
        pk_field=fields.IntegerField(),
        required=False,
        help_text="The id of a stored feed, in place of `file`.",
        error_messages={"does_not_exist": "There is no feed {pk_value}."},
    )
    columnMappings = MappingsField(required=False)
    dryRun = fields.BooleanField(default=False)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if ("file" in given) == ("feed" in given):
            raise fields.ValidationError({"file": "Send either a file, or the id of a stored one as feed."})
        if "columnMappings" in given and "feed" in given:
            raise fields.ValidationError({"columnMappings": "Change a stored feed's mappings with PATCH feeds/{id}/."})
        if "columnMappings" in given and not given["config"].adapter_id:
            raise fields.ValidationError({"columnMappings": "These apply only to a loader that has an adapter."})
        return given


class ApprovalSerializer(fields.Serializer):
    """Which changes are approved."""

    digest = fields.CharField(default="", help_text="Approve only if the process still has this digest.")


class StepSerializer(fields.Serializer):
    """What one step did."""

    name = fields.CharField()
    errors = fields.IntegerField()
    warnings = fields.IntegerField()
    seconds = fields.FloatField()
    rowsChanged = fields.IntegerField()
    url = fields.URLField()


def _counts() -> fields.DictField:
    return fields.DictField(child=fields.IntegerField())


class ProcessSummarySerializer(fields.Serializer):
    """A process without its issues."""

    # The fields are here for OpenAPI. The values come from the function that the command line prints too.
    id = fields.IntegerField()
    status = fields.ChoiceField(Status.values)
    failureArea = fields.ChoiceField([area.value for area in Area], allow_null=True)
    config = fields.CharField()
    feed = fields.IntegerField(allow_null=True)
    undoes = fields.IntegerField(allow_null=True)
    dryRun = fields.BooleanField()
    createdAt = fields.DateTimeField()
    finishedAt = fields.DateTimeField(allow_null=True)
    counts = _counts()
    assortments = fields.DictField(child=_counts())
    projects = fields.DictField(child=_counts())
    holdReasons = fields.ListField(child=fields.CharField())
    digest = fields.CharField(allow_null=True)
    source = fields.DictField()
    steps = StepSerializer(many=True)

    describe = staticmethod(process_summary)

    def to_representation(self, instance: LoaderProcess) -> dict[str, Any]:
        return self.describe(instance, self.context["request"].build_absolute_uri("/").removesuffix("/"))


class ProcessSerializer(ProcessSummarySerializer):
    """A process with its issues."""

    issues = IssueSerializer(many=True)

    describe = staticmethod(process_json)
