"""Comparing records that a test writes out, against a catalog in memory."""

import json
from dataclasses import dataclass, field

import polars as pl

from pipeline.catalog.compare import DraftComparison
from pipeline.catalog.drafts import DRAFT_SCHEMA, FLAT
from pipeline.catalog.guards import holds_in
from pipeline.catalog.statements.suppliers import LoaderSpeaker
from pipeline.context.context import Context
from pipeline.context.records import FIELDS, RECORD_SCHEMA, Priorities
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.schema import Schema
from pipeline.engine.compare import ChangePlan, compare
from pipeline.engine.runner import Runner
from pipeline.results.writer import ResultWriter
from tests.pipeline.loads import MemoryFiles

OWN_LOADER, OTHER_LOADER = 1, 2
PROPERTIES = [
    {"slug": "brand", "type": "string"},
    {"slug": "price", "type": "number"},
    {"slug": "goesWith", "type": "reference", "target": "item"},
]


def schema_of(properties=PROPERTIES):
    return Schema.parse({"entityTypes": [{"path": "item", "properties": properties}]})


def new_runner(schema=None, **loader):
    config = LoaderDefinition.parse({"name": "Oak", "loadType": ["ITEM"], **loader})
    return Runner(Context(config, schema or schema_of()), ResultWriter(MemoryFiles(), "results"))


def as_stored(values):
    lines = [f'"{slug}":{json.dumps(value)}' for slug, value in sorted(values.items()) if slug != "name"]
    return "{\n" + ",\n".join(lines) + "\n}" if lines else "{}"


@dataclass
class EarlierLoads:
    loader_id = OWN_LOADER
    loader_names = {OWN_LOADER: "Oak", OTHER_LOADER: "Elm"}
    ids: list | None = None
    newer: str | None = None
    other_memories: dict = field(default_factory=dict)

    def last_ids(self):
        return None if self.ids is None else pl.Series(self.ids)

    def newer_file(self, ids):
        return self.newer


class GivenValues(ChangePlan):
    """Items by id, each with its values and perhaps a `name`. None clears a value."""

    def __init__(self, runner, catalog, items):
        super().__init__(runner, catalog)
        self.items = items
        self.slugs = self.guarded_slugs = {prop["slug"] for prop in PROPERTIES}
        self.ids = pl.Series(list(items))

    def buckets(self, report):
        common = {"dropped": False, "scope": "item", "role": FLAT, "type": "item", "fallback": "", "unread": ""}
        rows = [
            common
            | {"row": row, "id": sku, "name": values.get("name"), "patch": as_stored(values)}
            | {"said": "".join(f",{slug}," for slug in values)}
            for row, (sku, values) in enumerate(sorted(self.items.items()), start=2)
        ]
        drafts = pl.DataFrame(rows, DRAFT_SCHEMA)
        speaker = LoaderSpeaker(OWN_LOADER, self.catalog.processes + 1, self.catalog)
        yield DraftComparison(drafts, self.runner.context.schema, speaker, report).run(drafts)


class MemoryCatalog:
    def __init__(self, items, creator=OWN_LOADER):
        self.records = {}
        self.processes = 1
        common = {"scope": "item", "pk": 1, "previous": 1, "creator": creator, "type": "item", "parent": ""}
        for sku, values in items.items():
            self.records[sku] = common | {"id": sku, "name": values.get("name", "Jar"), "data": as_stored(values)}

    def priorities(self):
        return dict.fromkeys(EarlierLoads.loader_names, Priorities())

    def commit_order(self):
        return pl.Series(range(1, self.processes + 1))

    def fetch(self, scope, ids, deleted_too=False):
        return pl.DataFrame([self.records[sku] for sku in set(ids) & set(self.records)], RECORD_SCHEMA)

    def linking(self, reference_slugs):
        yield pl.DataFrame(list(self.records.values()), RECORD_SCHEMA)

    def items(self):
        return {sku: json.loads(record["data"]) | {"name": record["name"]} for sku, record in self.records.items()}

    def compare(self, items, watching=(), history=None, **loader):
        plan = GivenValues(new_runner(**loader), self, items)
        return compare(plan, watching, history or EarlierLoads(), "changes")

    def findings(self, guard, items, history=None, **loader):
        return [hold.finding for hold in holds_in(self.compare(items, [guard], history, **loader))]

    def commit(self, changes):
        self.processes += 1
        for frame in changes.frames(unseen_too=True):
            for change in frame.to_dicts():
                after = {name: change[f"after_{name}"] for name in (*FIELDS, "statements")}
                self.records[change["id"]] = change | after | {"pk": 1, "previous": self.processes}
                if change["action"] == "delete":
                    del self.records[change["id"]]
        return changes

    def load(self, items):
        return self.commit(self.compare(items))
