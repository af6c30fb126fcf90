"""Each loader as a supplier: its last file, its state, and its share of the catalog."""

from dataclasses import dataclass

from django.db.models import Max

from loader_admin.models import Expectation, Fetch, LoaderConfig, LoaderProcess, Outcome, Schedule, Status
from loader_admin.services.catalog.figures import Completeness, CompletenessTally
from loader_admin.services.processes.figures import LoadFigures, figures_of, whole_files
from loader_admin.services.transfers.overview import latest_by_owner
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.definitions.loader import ROOTS
from pipeline.definitions.schema import Schema


@dataclass(frozen=True)
class Supplier:
    """`last` is the load of its latest whole file."""

    config: LoaderConfig
    root: str
    last: LoaderProcess | None
    figures: LoadFigures | None
    completeness: Completeness
    properties: dict[str, PropertyDefinition]
    schedule: Schedule | None
    is_late: bool
    cannot_fetch: bool

    @property
    def state(self) -> tuple[str, str]:
        """What most needs saying, and its tone."""
        if self.cannot_fetch:
            return "Fetch fails", "bad"
        if self.last and self.last.status != Status.COMPLETED:
            return self.last.get_status_display(), "bad" if self.last.status == Status.FAILED else "warn"
        if self.is_late:
            return "Late", "warn"
        return ("Loaded", "good") if self.last else ("No file yet", "plain")


def suppliers(configs: list[LoaderConfig], schema: Schema) -> list[Supplier]:
    latest = whole_files().filter(config__in=configs).order_by().values("config").annotate(latest=Max("pk"))
    loads = {
        load.config_id: load
        for load in LoaderProcess.objects.filter(pk__in=latest.values("latest")).select_related("feed")
    }
    schedules = {one.config_id: one for one in Schedule.objects.filter(config__in=configs)}
    late = {one.config_id for one in Expectation.objects.filter(config__in=configs) if one.is_late}
    failing = {
        owner for owner, one in latest_by_owner(Fetch).items() if one.outcome in (Outcome.FAILED, Outcome.WAITING)
    }
    roots = {config.pk: ROOTS[config.stored["loadType"][0]] for config in configs}
    tallies = {root: CompletenessTally(schema, root) for root in set(roots.values())}
    return [
        Supplier(
            config,
            roots[config.pk],
            loads.get(config.pk),
            figures_of(loads[config.pk]) if config.pk in loads else None,
            tallies[roots[config.pk]].of(config.pk),
            tallies[roots[config.pk]].fields.properties,
            schedules.get(config.pk),
            is_late=config.pk in late,
            cannot_fetch=config.pk in failing and "fetch" in config.stored,
        )
        for config in configs
    ]
