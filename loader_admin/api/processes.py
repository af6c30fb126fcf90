"""Starting, following and steering loads."""

from typing import Any

from django.http import HttpResponseBase
from django.urls import reverse
from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as fields
from rest_framework import status
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ReadOnlyModelViewSet

from loader_admin.api.changes import ChangeSerializer, change_json, json_page
from loader_admin.api.feeds import IssueSerializer, MappingsField, named
from loader_admin.api.requests import Pages, validated
from loader_admin.infra.access import Role
from loader_admin.infra.downloads import download
from loader_admin.infra.errors import Refused
from loader_admin.models import Feed, LoaderConfig, LoaderProcess, Status
from loader_admin.services.processes import actions
from loader_admin.services.processes.kinds import KINDS
from loader_admin.services.processes.report import issue_json, process_json, process_summary
from loader_admin.services.processes.stored import changes_of, results_of
from pipeline.catalog.change_set import ChangeList
from pipeline.catalog.review import with_values
from pipeline.core.issues import ERROR, WARNING, Area
from pipeline.results.issue_list import IssueList
from pipeline.results.step_file import step_file, step_filename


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
    asCorrections = fields.BooleanField(default=False, help_text="Store the cells that differ as corrections.")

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
    kind = fields.ChoiceField(list(KINDS))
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


QUEUED = {status.HTTP_202_ACCEPTED: ProcessSerializer}


def queued(process: LoaderProcess, request: Request) -> Response:
    location = request.build_absolute_uri(reverse("api:loaderprocess-detail", args=[process.pk]))
    shown = ProcessSerializer(process, context={"request": request})
    return Response(shown.data, status.HTTP_202_ACCEPTED, headers={"Location": location})


class LoaderProcessFilter(filters.FilterSet):
    """Filters loader-processes/."""

    config = filters.CharFilter("config_name", help_text="A loader config's name.")
    failureArea = filters.CharFilter("failure_area")
    feed = filters.NumberFilter("feed_id")
    since = filters.IsoDateTimeFilter("created_at", "gte")
    until = filters.IsoDateTimeFilter("created_at", "lt")

    class Meta:
        model = LoaderProcess
        fields = ["status", "kind"]


class ProcessViewSet(ReadOnlyModelViewSet):
    """Loads, undos and other changes to the catalog, the newest first. A list leaves out their issues."""

    queryset = LoaderProcess.objects.defer("snapshot")
    write_role = Role.OPERATOR
    filterset_class = LoaderProcessFilter
    search_fields = ["config_name", "feed__filename"]

    def get_serializer_class(self) -> type[ProcessSummarySerializer]:
        return ProcessSummarySerializer if self.action == "list" else ProcessSerializer

    @extend_schema(
        request={"multipart/form-data": StartSerializer},
        responses=QUEUED,
        parameters=[OpenApiParameter("Idempotency-Key", str, "header", description="A repeat gets the first process.")],
    )
    def create(self, request: Request) -> Response:
        """Queue the load of a file or of a stored feed."""
        given = validated(StartSerializer, request.data)
        source = "file" if "file" in given else "feed"
        try:
            process = actions.upload(
                given["config"],
                given[source],
                request.user,
                dry_run=given["dryRun"],
                idempotency_key=request.headers.get("Idempotency-Key", ""),
                mappings=given.get("columnMappings"),
                as_corrections=given["asCorrections"],
            )
        except Refused as refusal:
            raise ValidationError({source: [str(refusal)]}) from None
        return queued(process, request)

    @extend_schema(request=ApprovalSerializer, responses=QUEUED)
    @action(["post"], detail=True)
    def approve(self, request: Request, **kwargs: Any) -> Response:
        """Apply a load that waits for review. If what it changes is no longer the same, it waits again."""
        process = self.get_object()
        actions.approve(process, request.user, digest=validated(ApprovalSerializer, request.data)["digest"])
        return queued(process, request)

    @extend_schema(request=None, responses=QUEUED)
    @action(["post"], detail=True)
    def undo(self, request: Request, **kwargs: Any) -> Response:
        """Queue a process that takes this load back."""
        return queued(actions.undo(self.get_object(), request.user), request)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def cancel(self, request: Request, **kwargs: Any) -> Response:
        """Stop a load before its upsert, or discard one that waits for review."""
        process = self.get_object()
        actions.cancel(process, request.user)
        return Response(self.get_serializer(process).data)

    @extend_schema(request=None, responses=QUEUED)
    @action(["post"], detail=True)
    def rerun(self, request: Request, **kwargs: Any) -> Response:
        """Queue a new process on the stored file, with today's rules."""
        return queued(actions.rerun(self.get_object(), request.user), request)

    @extend_schema(
        responses=IssueSerializer(many=True),
        parameters=[OpenApiParameter("severity", enum=[ERROR, WARNING]), OpenApiParameter("code")],
    )
    @action(detail=True, filter_backends=[])
    def issues(self, request: Request, **kwargs: Any) -> Response:
        """All of its issues, errors first."""
        severity = request.query_params.get("severity") or None
        code = request.query_params.get("code") or None
        page = self.paginate_queryset(IssueList(results_of(self.get_object()), severity, code))
        return self.get_paginated_response(list(map(issue_json, page)))

    @extend_schema(responses=ChangeSerializer(many=True))
    @action(detail=True, filter_backends=[])
    def changes(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """Each record that it changes, with its values before and after."""
        process = self.get_object()
        changes = changes_of(process)
        if changes is None:
            raise Refused("It has no changes: it has not been compared with the catalog, or they have been pruned.")
        listed = ChangeList(changes)
        pages = Pages()
        results = (change_json(change, process) for change in with_values(pages.paginate_queryset(listed, request)))
        return json_page(results, count=len(listed), next=pages.get_next_link(), previous=pages.get_previous_link())

    @extend_schema(responses=OpenApiTypes.OBJECT, parameters=[OpenApiParameter("number", int, "path")])
    @action(detail=True, url_path=r"steps/(?P<number>[1-9][0-9]{0,3})")
    def step(self, request: Request, number: str, **kwargs: Any) -> HttpResponseBase:
        """A step's rows and issues, as a JSON file. The first step is 1."""
        results = results_of(self.get_object())
        position = int(number) - 1
        if position >= len(results.steps):
            raise NotFound("This step has not run, or its result has been pruned.")
        return download(step_file(results, position), step_filename(results.steps[position].name))
