"""Notices as a kind of job, and the three ways to send one."""

import json
import smtplib
import uuid
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.urls import reverse
from django.utils import timezone
from standardwebhooks import Webhook

from loader_admin.infra.downloads import content_type_of
from loader_admin.infra.environment import mail_domain
from loader_admin.infra.outbound.terms import PassingFault, TransferFault
from loader_admin.infra.secrets import quotation, secrets_for
from loader_admin.models import LoaderProcess, Notice, Outcome, Recipient
from loader_admin.services.events.announcing import RECOVERED, Event
from loader_admin.services.jobs.kind import Attempt
from loader_admin.services.processes.figures import report_name, report_on
from loader_admin.services.processes.report import process_json
from loader_admin.services.rules.recipients import definition_of
from loader_admin.services.transfers.connecting import TEST_SECONDS, full_address, hidden_part_is_missing, opened
from loader_admin.services.transfers.report import message_id
from loader_admin.services.transfers.retrying import TransferJob
from pipeline.core.issues import ERROR
from pipeline.definitions.notice import Channel, NoticeDefinition

REASONS_SHOWN = 5
_SENDING_SECONDS = 60
_TEST = "test"


@dataclass(frozen=True)
class Letter:
    """A notice as it is sent."""

    id: str
    title: str
    text: str
    payload: dict[str, Any]
    # Each with its name.
    attachments: tuple[tuple[str, bytes], ...] = ()


class NoticeJob(TransferJob[Notice]):
    """Every fault counts as passing, since somebody may mend the address or the server within the day."""

    model = Notice
    patience = timedelta(days=1)

    def may_start(self, job: Notice) -> bool:
        """In order, or the last word could be of a fault that has ended."""
        return not job.of_same_owner().filter(pk__lt=job.pk, outcome=Outcome.WAITING).exists()

    def transfer(self, attempt: Attempt[Notice]) -> None:
        notice = attempt.job
        if "issues" not in notice.event["data"] and notice.event["process_id"]:
            # They are in files, which the event's transaction must not wait for. Every try is to say the same.
            attempt.update(event=_with_issues(notice.event))
        definition = definition_of(notice.recipient)
        letter = _letter_to_supplier(notice) if definition.report else _letter(notice)
        if letter is None:
            self.finish(attempt, Outcome.UNCHANGED, "There is nothing new to report to the supplier.")
            return
        try:
            _send(definition, notice.recipient.secrets, letter, _SENDING_SECONDS)
        except TransferFault as fault:
            raise PassingFault(fault.message) from None
        self.finish(attempt, Outcome.DONE, f"Sent to {definition.address}.")


def try_notifying(recipient: Recipient, definition: NoticeDefinition) -> str:
    """Send a test message with these settings. Raises `TransferFault`."""
    lines = [f"You will get the notices of {definition.name} here: {', '.join(definition.events)}."]
    event = Event(type=_TEST, title="A test from Loader Admin", lines=lines, page=None, data={})
    notice = Notice(key=uuid.uuid4(), event=asdict(event), created_at=timezone.now())
    _send(definition, recipient.secrets, _letter(notice), TEST_SECONDS)
    return f"A test message was sent to {definition.address}."


def check_chat_address(definition: NoticeDefinition) -> None:
    """Raises `TransferFault` for a newly given address that Apprise cannot read. Nothing is sent."""
    if address := definition.given_secrets().get("address"):
        with opened("apprise", address, {"address": address}, TEST_SECONDS) as connection:
            connection.call("sign_in")


def _with_issues(event: dict[str, Any]) -> dict[str, Any]:
    process = LoaderProcess.objects.get(pk=event["process_id"])
    try:
        issues = process_json(process)["issues"]
    except FileNotFoundError:
        issues = []
    errors_first = sorted(issues, key=lambda issue: issue["severity"] != ERROR)
    reasons = [f"{issue['severity'].capitalize()}: {issue['message']}" for issue in errors_first[:REASONS_SHOWN]]
    if (more := process.errors + process.warnings - len(reasons)) > 0:
        reasons.append(f"There are {more:,} more.")
    return event | {"lines": [*event["lines"], *reasons], "data": event["data"] | {"issues": issues}}


def _letter(notice: Notice) -> Letter:
    event = Event(**notice.event)
    link = settings.BASE_URL + (reverse(event.page[0], args=event.page[1:]) if event.page else "/")
    timestamp = notice.created_at.astimezone(UTC).isoformat()
    return Letter(
        id=message_id(notice),
        title=" ".join(event.title.split()),
        text="\n\n".join([*event.lines, link]),
        payload={"type": event.type, "timestamp": timestamp, "data": event.data},
    )


def _letter_to_supplier(notice: Notice) -> Letter | None:
    """It has no link and none of our own words. A load that is held and then completes is reported once."""
    load = LoaderProcess.objects.filter(pk=notice.event["process_id"] or 0).first()
    sent = notice.recipient.notices.filter(outcome=Outcome.DONE).values_list("event", flat=True)
    is_new = load and notice.event["type"] != RECOVERED and load.pk not in (event["process_id"] for event in sent)
    report = report_on(load) if load and is_new else None
    if not load or not report or not report.defects.kinds:
        return None
    title = " ".join(f"Report on your file {load.feed}".split())
    text = "\n\n".join([*report.lines(), "The attached workbook has each of these rows, with the cells marked."])
    return Letter(message_id(notice), title, text, {}, ((report_name(load), b"".join(report.workbook())),))


def _send(definition: NoticeDefinition, sealed: str, letter: Letter, seconds: int) -> None:
    _SENDERS[definition.channel](definition, secrets_for(definition, sealed), letter, seconds)


def _mail(definition: NoticeDefinition, secrets: dict[str, Any], letter: Letter, seconds: int) -> None:
    if not settings.CAN_MAIL:
        raise TransferFault("This server cannot send mail until EMAIL_URL is set on it.")
    headers = {"Message-ID": f"<{letter.id}@{mail_domain(settings.BASE_URL)}>", "Auto-Submitted": "auto-generated"}
    try:
        EmailMessage(
            letter.title,
            f"{letter.title}\n\n{letter.text}\n",
            to=definition.mail_addresses,
            headers=headers,
            attachments=[(name, content, content_type_of(name)) for name, content in letter.attachments],
        ).send()
    except (OSError, smtplib.SMTPException, ValueError) as error:
        said = quotation(getattr(error, "strerror", None) or str(error), {"password": settings.EMAIL_HOST_PASSWORD})
        raise TransferFault(f"The mail server could not be reached, or did not take the message.{said}") from None


def _webhook(definition: NoticeDefinition, secrets: dict[str, Any], letter: Letter, seconds: int) -> None:
    body, now = json.dumps(letter.payload).encode(), datetime.now(UTC)
    headers = {
        "Content-Type": "application/json",
        "webhook-id": letter.id,
        "webhook-timestamp": str(int(now.timestamp())),
    }
    if "secret" in secrets:
        headers["webhook-signature"] = Webhook(secrets["secret"]).sign(letter.id, now, body)
    with opened("https", full_address(definition.to, secrets), secrets, seconds) as connection:
        connection.call("sign_in")
        connection.call("post", body, headers)


def _chat(definition: NoticeDefinition, secrets: dict[str, Any], letter: Letter, seconds: int) -> None:
    if "address" not in secrets:
        raise hidden_part_is_missing()
    with opened("apprise", secrets["address"], secrets, seconds) as connection:
        connection.call("sign_in")
        connection.call("notify", _without_mentions(letter.title), _without_mentions(letter.text))


def _without_mentions(text: str) -> str:
    """A supplier's cell must not be able to say `<!channel>` or `@everyone`."""
    return text.replace("@", "@\N{ZERO WIDTH SPACE}").replace("<", "<\N{ZERO WIDTH SPACE}")


_SENDERS: dict[Channel, Callable[[NoticeDefinition, dict[str, Any], Letter, int], None]] = {
    Channel.MAIL: _mail,
    Channel.WEBHOOK: _webhook,
    Channel.APPRISE: _chat,
}
