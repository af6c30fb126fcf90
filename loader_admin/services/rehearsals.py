"""Trying an unsaved loader or adapter on its latest feed. Nothing is stored."""

from loader_admin import models
from loader_admin.services.errors import Refused
from loader_admin.services.live import rows_of, rules_for
from pipeline.config.adapter import Adapter
from pipeline.config.loader import LoaderConfig
from pipeline.context import Context
from pipeline.rehearsal.edits import Edit
from pipeline.rehearsal.runs import AdapterRun, LoaderRun


def edit_of(feed: models.Feed, unsaved: LoaderConfig | Adapter) -> Edit:
    """Raises `Refused` if the unsaved rules cannot read the file."""
    is_loader = isinstance(unsaved, LoaderConfig)
    now = rules_for(feed, config=unsaved) if isinstance(unsaved, LoaderConfig) else rules_for(feed, adapter=unsaved)

    def run(context: Context) -> AdapterRun:
        return (LoaderRun if is_loader else AdapterRun)(rows_of(feed, context), context)

    edited, then = run(now), rules_for(feed)
    if (then.config, then.adapter) == (now.config, now.adapter):
        return Edit(edited, edited)
    try:
        return Edit(run(then), edited)
    except Refused:
        return Edit(None, edited)
