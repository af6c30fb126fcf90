"""A whole kind of process, as small as one can be: it takes one property's values off all items."""

import polars as pl

from loader_admin.infra.storage import FILES
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.processes import actions
from loader_admin.services.processes.kinds import Planner, ProcessKind
from loader_admin.services.processes.stored import context_from
from loader_admin.services.rules.schema import current_schema
from pipeline.catalog.compare import DraftComparison
from pipeline.catalog.drafts import DRAFT_SCHEMA, FLAT
from pipeline.catalog.guards.shares import ClearGuard
from pipeline.catalog.stored import CLEAR, gather
from pipeline.engine.compare import ChangePlan
from pipeline.engine.runner import Runner
from pipeline.results.writer import ResultWriter


def start_clearance(slug, **fields):
    snapshot = {"config": {"name": "Clearance", "loadType": ["ITEM"]}, "schema": current_schema().dump(), "slug": slug}
    return actions.start("clearance", None, snapshot=snapshot, **fields)


class ClearancePlan(ChangePlan):
    def buckets(self, report):
        items = self.catalog.fetch("item", self.catalog.ids("item")).sort("id")
        patch = gather({slug: pl.lit(CLEAR) for slug in self.guarded_slugs})
        stated = items.select("scope", "id", "type", role=pl.lit(FLAT), dropped=False, patch=patch)
        drafts = pl.concat([DRAFT_SCHEMA.to_frame(), stated], how="diagonal")
        yield DraftComparison(drafts, self.runner.context.schema, self.catalog, report).run(drafts)


class ClearancePlanner(Planner):
    def plan(self, schema):
        context = context_from(self.process.snapshot | {"schema": schema.dump()})
        runner = Runner(context, ResultWriter(FILES, self.attempt.results_folder), self.attempt)
        plan = ClearancePlan(runner, StoredCatalog())
        plan.guarded_slugs = {self.process.snapshot["slug"]}
        return plan


KIND = ProcessKind(planner=ClearancePlanner, guards=[ClearGuard])
