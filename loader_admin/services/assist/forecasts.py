"""What a load of a feed would come to, found by running it up to its commit. Nothing is stored."""

from contextlib import suppress
from dataclasses import dataclass, replace

from loader_admin import models
from loader_admin.infra.storage import on_disk
from loader_admin.services.assist.feed_reading import ScratchFiles
from loader_admin.services.processes.earlier import StoredHistory, baseline_of
from loader_admin.services.processes.feeds import require_file
from loader_admin.services.processes.stored import ranked_catalog
from loader_admin.services.rules.loaders import loader_names
from pipeline.catalog.guards import GUARDS, Hold, holds_in
from pipeline.catalog.statements.suppliers import LoaderSpeaker
from pipeline.catalog.statements.text import DELETED_LOADER
from pipeline.context.context import Baseline, Context
from pipeline.core.issues import ERROR, with_place
from pipeline.engine.compare import compare
from pipeline.engine.intake import parse
from pipeline.engine.plans.load import LoadPlan
from pipeline.engine.runner import LoadFailed, Runner
from pipeline.engine.stages import transform
from pipeline.results.issue_list import issue_groups
from pipeline.results.writer import ResultWriter

# A longer file takes seconds, so it is only checked when someone asks.
MOST_ROWS_UNASKED = 2_000


@dataclass(frozen=True)
class Forecast:
    """What would stop or hold a load. `errors` has the first message of each cause, and how many more there are."""

    errors: list[tuple[str, int]]
    holds: list[Hold]
    would_stop: bool


def forecast(feed: models.Feed, rules: Context) -> Forecast:
    """The forecast for a loader without a preprocessor. It goes on past row errors, to find those of later steps."""
    require_file(feed)
    context = replace(rules, last_load=baseline_of(feed.config_id), this_load=Baseline())
    runner = Runner(context, ResultWriter(ScratchFiles(), "."))
    runner.stops_on_row_error = False
    history = StoredHistory(models.LoaderProcess(config_id=feed.config_id, feed_id=feed.pk), loader_names())
    holds = None
    with suppress(LoadFailed):
        with on_disk(feed.file.name) as path:
            parse(runner, path, feed.filename)
        transform(runner)
        speaker = LoaderSpeaker(feed.config_id or DELETED_LOADER, 0, ranked_catalog(context.schema))
        holds = holds_in(compare(LoadPlan(runner, speaker, history), GUARDS, history, "."))
    errors = []
    for group in issue_groups(runner.results):
        if group.kind.severity == ERROR:
            (first,) = group.issues(runner.results)[0:1]
            errors.append((with_place(first), group.count - 1))
    would_stop = holds is None or (bool(errors) and context.config.on_row_error == "stop")
    return Forecast(errors, holds or [], would_stop)
