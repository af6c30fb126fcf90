"""Trying an unsaved loader or adapter on its latest feed. Nothing is stored."""

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.assist.live_feeds import rows_of, rules_for
from pipeline.context.context import Context
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.loader import LoaderDefinition
from pipeline.inspect.preview.impact import Edit
from pipeline.inspect.preview.runs import AdapterRun, LoaderRun


def edit_of(feed: models.Feed, unsaved: LoaderDefinition | AdapterDefinition) -> Edit:
    """Raises `Refused` if the unsaved rules cannot read the file."""
    is_loader = isinstance(unsaved, LoaderDefinition)
    now = rules_for(feed, config=unsaved) if isinstance(unsaved, LoaderDefinition) else rules_for(feed, adapter=unsaved)

    def run(context: Context) -> AdapterRun:
        return (LoaderRun if is_loader else AdapterRun)(rows_of(feed, context), context)

    edited, then = run(now), rules_for(feed)
    if (then.config, then.adapter) == (now.config, now.adapter):
        return Edit(edited, edited)
    try:
        return Edit(run(then), edited)
    except Refused:
        return Edit(None, edited)
