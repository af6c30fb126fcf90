"""A whole kind of process, as small as one can be: it takes one property's values off all items."""

import polars as pl

from loader_admin.services.processes import actions
from loader_admin.services.processes.kinds import Planner, ProcessKind
from loader_admin.services.processes.stored import ranked_catalog
from loader_admin.services.rules.schema import current_schema
from pipeline.catalog.change_set import as_before
from pipeline.catalog.guards.shares import ClearGuard
from pipeline.catalog.statements.entries import entries_of, statements_from
from pipeline.catalog.statements.settling import settle
from pipeline.catalog.statements.text import statements_of
from pipeline.engine.compare import ChangePlan


def start_clearance(slug, **fields):
    snapshot = {"config": {"name": "Clearance", "loadType": ["ITEM"]}, "schema": current_schema().dump(), "slug": slug}
    return actions.start("clearance", None, snapshot=snapshot, **fields)


class ClearancePlan(ChangePlan):
    def buckets(self, report):
        items = as_before(self.catalog.fetch("item", self.catalog.ids("item")).sort("id")).with_columns(row=None)
        entries = entries_of(statements_of(items)).filter(~pl.col("slug").is_in(self.guarded_slugs))
        yield settle(items, statements_from(entries), self.catalog)


class ClearancePlanner(Planner):
    def plan(self, schema):
        plan = ClearancePlan(self.new_runner(schema), ranked_catalog(schema))
        plan.guarded_slugs = {self.process.snapshot["slug"]}
        return plan


KIND = ProcessKind(planner=ClearancePlanner, guards=[ClearGuard])
