"""Changes as JSON. They are joined as text, since a renderer would take long numbers through floats."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from django.http import HttpResponse
from rest_framework import serializers as fields

from loader_admin.models import LoaderProcess
from loader_admin.services.processes.history import HistoryEvent
from pipeline.catalog.change_set import CREATE, DELETE, UPDATE


class ValueChangeSerializer(fields.Serializer):
    """One value, before and after."""

    property = fields.CharField(help_text="A slug, or `name`, `typePath` or `parent`.")
    # Any JSON, null too. With `allow_null`, the schema would say "exactly one of anything and null".
    before = fields.JSONField(help_text="Null for no value.")
    after = fields.JSONField(help_text="Null for no value.")


class ChangeSerializer(fields.Serializer):
    """What a process does to one record."""

    scope = fields.CharField()
    federatedId = fields.CharField()
    action = fields.ChoiceField([CREATE, UPDATE, DELETE])
    row = fields.IntegerField(allow_null=True)
    sheet = fields.CharField(required=False, help_text="The row's sheet, where several were read as one table.")
    values = ValueChangeSerializer(many=True)


class EventSerializer(fields.Serializer):
    """One load or undo in a record's history."""

    process = fields.IntegerField()
    kind = fields.CharField()
    undoes = fields.IntegerField(allow_null=True)
    finishedAt = fields.DateTimeField()
    startedBy = fields.CharField(allow_null=True)
    approvedBy = fields.CharField(allow_null=True)
    change = ChangeSerializer(allow_null=True, help_text="Null where the change set has been pruned.")


class HistorySerializer(fields.Serializer):
    """One page of a record's history."""

    next = fields.URLField(allow_null=True)
    results = EventSerializer(many=True)


def change_json(
    change: dict[str, Any], process: LoaderProcess, more: Mapping[str, Any] = {}, **texts: str | None
) -> str:
    """`more` and `texts` are further members, as `json_object` takes them."""
    values = (
        json_object({"property": one["slug"]}, before=one["before"], after=one["after"]) for one in change["values"]
    )
    plain = {"scope": change["scope"], "federatedId": change["id"], "action": change["action"]}
    return json_object({**more, **plain, **process.sheets.place(change["row"])}, values=json_array(values), **texts)


def event_json(event: HistoryEvent) -> str:
    process = event.process
    plain = {
        "process": process.pk,
        "kind": process.kind,
        "undoes": process.undoes_id,
        "finishedAt": process.finished_at and process.finished_at.isoformat(),
        "startedBy": process.started_by_name or None,
        "approvedBy": process.approved_by_name or None,
    }
    return json_object(plain, change=change_json(event.change, process) if event.change else None)


def json_page(results: Iterable[str], **plain: Any) -> HttpResponse:
    """A response that holds `results`, which are JSON text already, beside some plain values."""
    return HttpResponse(json_object(plain, results=json_array(results)), content_type="application/json")


def json_object(plain: dict[str, Any], **texts: str | None) -> str:
    """A JSON object of plain values and of `texts` that are JSON already."""
    members = {key: json.dumps(value) for key, value in plain.items()} | texts
    return "{" + ",".join(f'"{key}":{text or "null"}' for key, text in members.items()) + "}"


def json_array(texts: Iterable[str]) -> str:
    return f"[{','.join(texts)}]"
