"""The form of a notice."""

from typing import Any

from django.conf import settings

from loader_admin import models
from loader_admin.infra.secrets import secrets_for
from loader_admin.services.rules.recipients import definition_of
from loader_admin.web.editors.forms import DefinitionForm, YamlForm
from pipeline.definitions.base import Invalid
from pipeline.definitions.notice import EventType, NoticeDefinition

EVENTS = {
    EventType.FAILED: "A load, a fetch or a delivery fails",
    EventType.HELD: "A load or a delivery is held for a review",
    EventType.LATE: "A supplier's file is late",
    EventType.COMPLETED: "A load or another change to the catalog completes",
}
NEW_NOTICE = {"events": [EventType.FAILED, EventType.HELD, EventType.LATE]}


class NoticeForm(DefinitionForm[NoticeDefinition]):
    """A notice as fields, with a tick for each event."""

    model = NoticeDefinition

    def shown(self, data: dict[str, Any]) -> dict[str, Any]:
        for event in data["events"]:
            self.root.at(f"on.{event}").text = "true"
        return data | {"events": []}

    def meant(self, data: dict[str, Any]) -> dict[str, Any]:
        events = [event for event in EVENTS if self.root.at(f"on.{event}").text]
        if not events:
            raise Invalid.at("Tick at least one.", "events")
        return data | {"events": events}

    def parse_for_trial(self) -> NoticeDefinition:
        data = self.typed()
        if "to" not in data:
            raise Invalid.at("Fill in the address first.")
        return self.model.parse({"name": "this notice"} | data)


class NoticeYamlForm(YamlForm[NoticeDefinition]):
    """A notice as YAML."""

    model = NoticeDefinition


def offers(recipient: models.Recipient) -> dict[str, Any]:
    loaders = models.LoaderConfig.objects.values_list("name", flat=True)
    return {
        "events": [(f"on.{event}", label) for event, label in EVENTS.items()],
        "loaders": {"": "Choose a loader"} | {name: name for name in loaders},
        "stored_secrets": list(secrets_for(definition_of(recipient), recipient.secrets)) if recipient.pk else [],
        "can_mail": settings.CAN_MAIL,
    }
