"""Transfers as JSON, for the API, the commands and webhooks."""

from datetime import datetime
from typing import Any

from loader_admin.models import Delivery, Fetch, Notice, Transfer


def fetch_json(fetch: Fetch) -> dict[str, Any]:
    processes = [file.process_id for file in fetch.files.all() if file.process_id]
    return _transfer_json(fetch) | {"config": fetch.config.name, "processes": processes}


def delivery_json(delivery: Delivery) -> dict[str, Any]:
    figures = {"rows": delivery.rows, "leftOut": delivery.left_out}
    return _transfer_json(delivery) | {"export": delivery.export.name, **figures}


def notice_json(notice: Notice) -> dict[str, Any]:
    event = {"type": notice.event["type"], "title": notice.event["title"], "messageId": message_id(notice)}
    return _transfer_json(notice) | {"notice": notice.recipient.name, **event}


def message_id(notice: Notice) -> str:
    return f"msg_{notice.key.hex}"


def _transfer_json(transfer: Transfer) -> dict[str, Any]:
    return {
        "id": transfer.pk,
        "kind": transfer.job_name,
        "outcome": transfer.outcome,
        "message": transfer.message,
        "failedTries": transfer.failed_tries,
        "createdAt": _time(transfer.created_at),
        "nextTryAt": _time(transfer.due_at),
        "finishedAt": _time(transfer.finished_at),
    }


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None
