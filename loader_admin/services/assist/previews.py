"""Trying an unsaved loader or adapter on its latest feed. Nothing is stored."""

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.assist.feed_reading import rows_of
from loader_admin.services.assist.live_feeds import rules_for
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.inspect.preview.impact import UnsavedEdit
from pipeline.inspect.preview.results import AdapterPreview, LoaderPreview


def edit_of(feed: models.Feed, unsaved: LoaderDefinition | AdapterDefinition) -> UnsavedEdit:
    """The feed under the unsaved rules and the saved ones. Raises `Refused` if the unsaved cannot read it."""
    preview = LoaderPreview if isinstance(unsaved, LoaderDefinition) else AdapterPreview
    now = rules_for(feed, config=unsaved) if isinstance(unsaved, LoaderDefinition) else rules_for(feed, adapter=unsaved)
    then = rules_for(feed)
    edited = preview(rows_of(feed, now), now)
    if (then.config, then.adapter) == (now.config, now.adapter):
        return UnsavedEdit(edited, edited)
    try:
        return UnsavedEdit(preview(rows_of(feed, then), then), edited)
    except Refused:
        return UnsavedEdit(None, edited)
