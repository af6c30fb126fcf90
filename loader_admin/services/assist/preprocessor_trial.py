"""One call under unsaved settings, to show what a service gets and what it answers. Nothing is stored."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import polars as pl
from django.conf import settings

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.infra.secrets import redacted, secrets_for, stored_secrets
from loader_admin.infra.storage import on_disk
from loader_admin.services.assist import live_feeds
from loader_admin.services.processes.feeds import require_file
from loader_admin.services.processes.preprocessor import send
from loader_admin.services.rules.schema import current_schema
from pipeline.context.context import Context
from pipeline.core.codes import TIMED_OUT
from pipeline.core.issues import ERROR, Report, StopLoad
from pipeline.core.names import quote
from pipeline.core.table import Table, is_one_of
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.preprocessor import Preprocessor
from pipeline.engine.intake import FileRows
from pipeline.formats.files import is_document, unpacked
from pipeline.remote.documents import document_request
from pipeline.remote.protocol import Request, check_acknowledgement, shortened, usable_reply
from pipeline.remote.records import Wire, split_records

# A test holds a web thread while it waits.
LONGEST_WAIT_SECONDS = 15
_ROWS = 5
_LARGEST_DOCUMENT = 100_000
_LONGEST_SHOWN = 10_000
_MADE_UP = {"sku": ["A-1", "A-2"], "name": ["Oak chair", "Lamp, black"], "price": ["149.00", "39.50"]}
_HEADERS = {"bearer_token": "Authorization: Bearer [hidden]", "api_key": "x-api-key: [hidden]"}


@dataclass(frozen=True)
class Trial:
    """What a test call sent and got back, for the page. Its texts hold no secret."""

    sample: str
    request: str
    reply: str
    failure: str
    is_async: bool


def send_test(config: models.LoaderConfig, unsaved: LoaderDefinition) -> Trial:
    """Send a few rows of the loader's latest file to the service of its unsaved settings."""
    service = unsaved.preprocessor
    assert service
    secrets = secrets_for(service, config.secrets)
    sample, data = _sample(config, unsaved)
    body = Request(data, is_batched=service.batch_size > 0 and "rows" in data).body(str(uuid4()), unsaved.name)
    wait = min(service.timeout, LONGEST_WAIT_SECONDS)
    reply, failure = b"", ""
    try:
        reply = send(service.model_copy(update={"timeout_ms": round(wait * 1000)}), secrets, body)
        _check(service, data, reply)
    except StopLoad as stop:
        failure = stop.message
        if stop.kind == TIMED_OUT and wait < service.timeout:
            failure = f"The service did not answer within the {wait:g} seconds that a test waits. A load waits longer."
    known = [*secrets.values(), *stored_secrets(config.secrets)]
    known += [json.dumps(secret)[1:-1] for secret in known]
    request = "\n".join([f"POST {service.endpoint}", *(_HEADERS[name] for name in secrets), "", _readable(body)])

    def shown(text: str) -> str:
        return shortened(redacted(text, known), _LONGEST_SHOWN)

    return Trial(sample, shown(request), shown(_readable(reply)), shown(failure), service.is_async)


def _check(service: Preprocessor, sent: dict[str, Any], body: bytes) -> None:
    """Raises `StopLoad` for an answer that a load could not use."""
    if service.is_async:
        check_acknowledgement(body)
    elif (reply := usable_reply(body)).rows != []:
        rows, header = reply.rows or sent.get("rows", []), reply.header or sent.get("header", [])
        split_records(pl.Series(rows, dtype=pl.String), len(header), service.delimiter_character, settings.LIMITS)


def _sample(config: models.LoaderConfig, unsaved: LoaderDefinition) -> tuple[str, dict[str, Any]]:
    """A sentence that says which rows are sent, and the request's `data`."""
    if (feed := models.Feed.objects.filter(config=config.pk or 0).first()) is None:
        return "Two made-up rows were used, since this loader has no file yet.", _made_up(unsaved)
    try:
        require_file(feed)
        with on_disk(feed.file.name) as path:
            return _from_file(path, feed, live_feeds.rules_for(feed, unsaved))
    except (Refused, StopLoad) as error:
        reason = error.message if isinstance(error, StopLoad) else error
        return f"Two made-up rows were used in place of {quote(feed.filename)}. {reason}", _made_up(unsaved)


def _made_up(unsaved: LoaderDefinition) -> dict[str, Any]:
    wire = Wire(list(_MADE_UP), Context(unsaved, current_schema()))
    return {"size": 65, "header": list(_MADE_UP), "rows": wire.records(Table.from_text([2, 3], _MADE_UP)).to_list()}


def _from_file(path: Path, feed: models.Feed, context: Context) -> tuple[str, dict[str, Any]]:
    if is_document(path, feed.filename, context.source):
        with unpacked(path, feed.filename, context.source, context.limits) as plain:
            if plain.path.stat().st_size > _LARGEST_DOCUMENT:
                raise Refused("JSON and XML go whole, and this file is too large for a test.")
            request = document_request(plain.path, context, Report())
        return f"The whole of {quote(feed.filename)} was used.", request.data
    assert context.config.preprocessor
    most = min(context.config.preprocessor.batch_size or _ROWS, _ROWS)
    for table, report in FileRows(path, feed.filename, context).chunks():
        sound = table.filter(~is_one_of(table.rows, report.frame().filter(severity=ERROR)["row"])).slice(0, most)
        if sound.height:
            rows = Wire(list(sound.columns), context).records(sound).to_list()
            data = {"size": feed.size, "header": list(sound.columns), "rows": rows}
            return f"The first rows of {quote(feed.filename)} were used.", data
    raise Refused("It has no rows that can be sent.")


def _readable(body: bytes) -> str:
    text = body[: 2 * _LARGEST_DOCUMENT].decode(errors="replace")
    with suppress(ValueError, RecursionError):
        text = json.dumps(json.loads(text), indent=2, ensure_ascii=False)
    return text.encode(errors="replace").decode()  # JSON can spell half a character
