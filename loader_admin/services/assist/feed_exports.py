"""Downloading a feed as its adapter normalizes it."""

from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from django import forms

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.assist.live_feeds import live_feed
from loader_admin.services.catalog.exports import FORMATS
from pipeline.engine.presentation import OPTION_FORMS
from pipeline.inspect.feed_file import write_feed
from pipeline.inspect.live_feed import LiveRows

_FORMAT_NAMES = {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSON Lines"}


class ExportForm(forms.Form):
    """The choices of a download, for the console and the API alike."""

    format = forms.ChoiceField(
        choices=[(name, _FORMAT_NAMES[name]) for name in sorted(FORMATS)],
        error_messages={"invalid_choice": "The format is csv, xlsx or jsonl."},
    )
    options = forms.ChoiceField(
        label="Write options as",
        choices=[(name, name.title()) for name in OPTION_FORMS],
        error_messages={"invalid_choice": "Options are written as labels, keys or codes."},
    )

    def __init__(self, query: Mapping[str, Any]) -> None:
        super().__init__({"format": "csv", "options": "labels", **dict(query.items())})


def export_feed(feed: models.Feed, format: str, options: str) -> Iterator[bytes]:
    """The file's content. It raises `Refused`, while it is read, where a load would stop."""
    live = live_feed(feed, options)
    yield from write_feed(format, map(_unless_stopped, live.chunks()), live.context)


def export_name(feed: models.Feed, format: str) -> str:
    return f"{PurePath(feed.filename).stem}-normalized.{format}"


def _unless_stopped(rows: LiveRows) -> LiveRows:
    if rows.stopping:
        raise Refused(rows.stopping[0]["message"])
    return rows
