"""Undo: the change set that takes a load back, without losing what was done since."""

import polars as pl

from pipeline.catalog.change_set import CREATE, DELETE, UPDATE, ChangeSet
from pipeline.catalog.change_writer import ChangeWriter
from pipeline.catalog.undo.links import TARGET, links_in, reference_slugs, still_referred_to
from pipeline.catalog.undo.reversal import Reversal
from pipeline.context.records import KEY, Catalog, is_member
from pipeline.core.issues import Report
from pipeline.definitions.schema import Schema
from pipeline.engine.compare import COMPARE
from pipeline.engine.runner import Runner


def plan_undo(runner: Runner, load: ChangeSet, schema_then: Schema, catalog: Catalog, folder: str) -> ChangeSet:
    """The runner's context holds today's schema."""
    schema = runner.context.schema
    step = runner.results.begin(COMPARE)
    with runner.phase(step):
        referred_to = _referred_to(load, Reversal(catalog, schema_then, schema, Report()), catalog, schema)
        report = Report()
        reversal = Reversal(catalog, schema_then, schema, report)
        writer = ChangeWriter(runner.results.files, folder)
        for done, changes in enumerate(load.frames()):
            runner.watcher.progress(COMPARE, done / len(load.parts))
            writer.add(*reversal.of(changes, referred_to))
        runner.record(step, report.frame())
        return writer.finish(0, {"missing": 0, "createdByOthers": 0}, {})


def _referred_to(load: ChangeSet, reversal: Reversal, catalog: Catalog, schema: Schema) -> pl.DataFrame:
    """The keys of the load's new entities that something will still point to after the undo."""
    none = pl.DataFrame(schema=dict.fromkeys(KEY, pl.String))
    new = (frame.filter(~is_member(pl.col("scope")), action=CREATE) for frame in load.frames([*KEY, "action"]))
    created = pl.concat([none, *(frame.select(KEY) for frame in new)])

    def to_created(records: pl.DataFrame) -> pl.DataFrame:
        return links_in(records, schema).join(created, left_on=TARGET, right_on=KEY, how="semi")

    links = [] if created.is_empty() else [to_created(records) for records in catalog.linking(reference_slugs(schema))]
    if all(found.is_empty() for found in links):
        return none
    leaving, updated, new_links = [none], [none], []
    for changes in load.frames():
        planned, _ = reversal.of(changes, none)
        leaving.append(planned.filter(action=DELETE).select(KEY))
        after = planned.filter(action=UPDATE).select(*KEY, type="after_type", parent="after_parent", data="after_data")
        updated.append(after.select(KEY))
        new_links.append(to_created(after))
    untouched = pl.concat(links).join(pl.concat(updated), on=KEY, how="anti")
    return still_referred_to(pl.concat(leaving), pl.concat([untouched, *new_links]))
