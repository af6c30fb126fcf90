"""Fetches, deliveries and sent notices, each with its outcome."""

from collections.abc import Callable
from typing import Any, ClassVar

from django.urls import reverse
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as fields
from rest_framework import status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ReadOnlyModelViewSet

from loader_admin.infra.access import Role
from loader_admin.infra.outbound.terms import TransferFault
from loader_admin.models import Delivery, Fetch, Notice, Outcome, Transfer
from loader_admin.services.delivery import exports
from loader_admin.services.transfers.report import delivery_json, fetch_json, notice_json


class TransferSerializer(fields.Serializer):
    """The fields are for OpenAPI. `as_json` makes the JSON, as it does for commands and webhooks."""

    as_json: ClassVar[Callable[[Any], dict[str, Any]]]

    id = fields.IntegerField()
    kind = fields.CharField()
    outcome = fields.ChoiceField(Outcome.values)
    message = fields.CharField(help_text="What came of it or, while it waits, of its last try.")
    failedTries = fields.IntegerField()
    createdAt = fields.DateTimeField()
    nextTryAt = fields.DateTimeField(allow_null=True)
    finishedAt = fields.DateTimeField(allow_null=True)

    def to_representation(self, instance: Transfer) -> dict[str, Any]:
        return type(self).as_json(instance)


class FetchRunSerializer(TransferSerializer):
    """One look for a loader's new files."""

    as_json = fetch_json
    config = fields.CharField()
    processes = fields.ListField(child=fields.IntegerField(), help_text="The loads that it has started.")


class DeliverySerializer(TransferSerializer):
    """One file of an export."""

    as_json = delivery_json
    export = fields.CharField()
    rows = fields.IntegerField(allow_null=True)
    leftOut = fields.IntegerField()


class SentNoticeSerializer(TransferSerializer):
    """One event, for one recipient."""

    as_json = notice_json
    notice = fields.CharField()
    type = fields.CharField()
    title = fields.CharField()
    messageId = fields.CharField(help_text="A webhook's `webhook-id`, and the start of a mail's `Message-ID`.")


class TestResultSerializer(fields.Serializer):
    """What a test of an address has found."""

    works = fields.BooleanField()
    message = fields.CharField()


def tested(test: Callable[[], str]) -> Response:
    try:
        return Response({"works": True, "message": test()})
    except TransferFault as fault:
        return Response({"works": False, "message": fault.message})


def accepted(transfer: Transfer, serializer: type[TransferSerializer], request: Request) -> Response:
    location = request.build_absolute_uri(reverse(f"api:{transfer.job_name}-detail", args=[transfer.pk]))
    return Response(serializer(transfer).data, status.HTTP_202_ACCEPTED, headers={"Location": location})


class FetchFilter(filters.FilterSet):
    """Filters fetches/."""

    config = filters.CharFilter("config__name", help_text="A loader config's name.")
    outcome = filters.ChoiceFilter(choices=Outcome.choices)


class FetchViewSet(ReadOnlyModelViewSet):
    """Fetches, the newest first."""

    queryset = Fetch.objects.select_related("config").prefetch_related("files")
    serializer_class = FetchRunSerializer
    filterset_class = FetchFilter


class DeliveryFilter(filters.FilterSet):
    """Filters deliveries/."""

    export = filters.CharFilter("export__name", help_text="An export's name.")
    outcome = filters.ChoiceFilter(choices=Outcome.choices)


class DeliveryViewSet(ReadOnlyModelViewSet):
    """Deliveries, the newest first."""

    queryset = Delivery.objects.select_related("export")
    serializer_class = DeliverySerializer
    filterset_class = DeliveryFilter
    write_role = Role.OPERATOR

    @extend_schema(request=None, responses={202: DeliverySerializer})
    @action(["post"], detail=True)
    def approve(self, request: Request, **kwargs: Any) -> Response:
        """Let a held file go."""
        delivery = self.get_object()
        exports.approve(delivery, request.user)
        return accepted(delivery, DeliverySerializer, request)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def discard(self, request: Request, **kwargs: Any) -> Response:
        """Drop a held file. The last one stays in place."""
        delivery = self.get_object()
        exports.discard(delivery)
        return Response(DeliverySerializer(delivery).data)


class SentNoticeFilter(filters.FilterSet):
    """Filters sent-notices/."""

    notice = filters.CharFilter("recipient__name", help_text="A notice's name.")
    outcome = filters.ChoiceFilter(choices=Outcome.choices)


class SentNoticeViewSet(ReadOnlyModelViewSet):
    """The notices that have been sent or are waiting to be, the newest first."""

    queryset = Notice.objects.select_related("recipient")
    serializer_class = SentNoticeSerializer
    filterset_class = SentNoticeFilter
