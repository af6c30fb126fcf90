"""Who says what: of one entity, where suppliers disagree, and where they contradict a correction."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from loader_admin.models import KeptRecord, LoaderProcess, Record
from loader_admin.models.processes import CORRECTION as CORRECTING
from loader_admin.models.processes import CORRECTIONS
from loader_admin.services.catalog.frames import texts_of
from loader_admin.services.catalog.records import IS_SHARED, StoredCatalog, has_statement
from loader_admin.services.processes.earlier import absent_from
from loader_admin.services.processes.overview import listed
from loader_admin.services.processes.stored import ranked_catalog
from loader_admin.services.rules.loaders import loader_names
from pipeline.catalog.change_set import as_before, beside_stored
from pipeline.catalog.statements.disagreements import disagreements
from pipeline.catalog.statements.entries import IS_ID, VALUE_KEY, entries_of
from pipeline.catalog.statements.ranking import candidates, ranked, winners
from pipeline.catalog.statements.text import CONTESTED, CORRECTION, FILE, MISSING, PERSON, statements_of
from pipeline.catalog.stored import CLEAR, text_fragment, values_in
from pipeline.context.records import KEY
from pipeline.definitions.schema import NAME, Schema

# So many entities are compared for one page of disagreements.
COMPARED_AT_ONCE = 10_000


class StatedValue(NamedTuple):
    """What one source says of one value. `fragment` is None where it says that there is none."""

    fragment: str | None
    process: LoaderProcess | None
    row: int | None
    is_shown: bool
    is_for_missing: bool


@dataclass
class EntitySource:
    """One source of an entity: a loader, or the people who have corrected it."""

    loader: int
    name: str | None  # None for people, and for a deleted loader
    own_id: str = ""
    # The first load that has lacked the entity, and how many have.
    missing_since: LoaderProcess | None = None
    missing_files: int = 0
    words: dict[str, StatedValue] = field(default_factory=dict)

    @property
    def is_person(self) -> bool:
        return self.loader == PERSON

    @property
    def title(self) -> str:
        return self.name or ("Corrections" if self.is_person else "A deleted loader")


class EntitySources(NamedTuple):
    """An entity's sources, people first, and the slugs whose correction a supplier has since contradicted."""

    sources: list[EntitySource]
    contested: set[str]

    def shown(self, slug: str) -> EntitySource | None:
        return next((source for source in self.sources if slug in source.words and source.words[slug].is_shown), None)


def sources_of(record: KeptRecord, schema: Schema) -> EntitySources:
    catalog = ranked_catalog(schema)
    stored = as_before(catalog.fetch(record.scope, pl.Series([record.federated_id]), deleted_too=True))
    statements = statements_of(stored)
    processes = listed().in_bulk(statements["process"].to_list())
    names = loader_names()
    speaking = statements.filter(pl.col("kind").is_in([CORRECTION, FILE, MISSING]))
    sources = {loader: EntitySource(loader, names.get(loader)) for loader in sorted(set(speaking["loader"]), key=abs)}
    for loader, own_id in statements.filter(kind=FILE).drop_nulls("id").select("loader", "id").iter_rows():
        sources[loader].own_id = own_id
        _note_absence(sources[loader], record)

    # A new priority may not have taken effect yet, so the winner is the strongest of those that give what is stored.
    unclaimed = _fragments(stored)
    for entry in candidates(ranked(statements, catalog), catalog).iter_rows(named=True):
        slug, fragment = entry["slug"], None if entry["fragment"] == CLEAR else entry["fragment"]
        is_shown = unclaimed.get(slug) == fragment
        if is_shown:
            unclaimed[slug] = ""
        word = StatedValue(fragment, processes.get(entry["process"]), entry["row"], is_shown, entry["kind"] == MISSING)
        sources[entry["loader"]].words.setdefault(slug, word)
    return EntitySources(list(sources.values()), set(entries_of(statements.filter(kind=CONTESTED))["slug"]))


def _fragments(stored: pl.DataFrame) -> dict[str, str]:
    values = dict(values_in(stored["before_data"]).select("slug", "fragment").iter_rows())
    return values | {NAME: stored.select(text_fragment(pl.col("before_name"))).item()}


def _note_absence(source: EntitySource, record: KeptRecord) -> None:
    absent = absent_from(source.loader)
    for row in () if absent is None else absent.filter(scope=record.scope, id=record.federated_id).to_dicts():
        source.missing_since, source.missing_files = listed().filter(pk=row["since"]).first(), row["files"]


def contested_corrections(schema: Schema, most: int) -> tuple[list[dict[str, Any]], bool]:
    """Of the first entities that have any, each correction that a supplier has contradicted. Also whether more do."""
    # The search reads a whole index, which most catalogs can be spared.
    if not LoaderProcess.objects.filter(kind__in=[CORRECTING, CORRECTIONS]).exists():
        return [], False
    keys = texts_of(Record.objects.filter(has_statement(CONTESTED))[: most + 1], scope="scope", id="federated_id")
    catalog = ranked_catalog(schema)
    records = beside_stored(keys.head(most), catalog).drop_nulls("pk")
    statements = statements_of(records)
    ours = entries_of(statements.filter(kind=CORRECTION)).filter(~IS_ID).select(*VALUE_KEY, ours="fragment")
    theirs = winners(statements.filter(pl.col("loader") != PERSON), catalog).select(
        *VALUE_KEY, "loader", theirs="fragment"
    )
    found = (
        entries_of(statements.filter(kind=CONTESTED))
        .select(VALUE_KEY)
        .join(ours, on=VALUE_KEY)
        .join(theirs, VALUE_KEY, "left")
    )
    return _with_entities(found.sort(VALUE_KEY), records, schema), keys.height > most


class Disagreements(NamedTuple):
    """Those among some of the entities that several suppliers state, as `disagreements` gives them."""

    found: pl.DataFrame
    records: pl.DataFrame
    # The id from which the next entities would be compared, unless these were the last.
    next_start: str | None

    def tallies(self, *by: str) -> list[dict[str, Any]]:
        """How many entities disagree for each of these columns' values, the most first."""
        counts = self.found.group_by(by).agg(count=pl.col("index").n_unique())
        return counts.sort("count", *by, descending=[True, *[False] * len(by)]).to_dicts()

    def rows(self, chosen: pl.DataFrame, schema: Schema) -> list[dict[str, Any]]:
        return _with_entities(chosen, self.records, schema)


def disagreements_from(start: str) -> Disagreements:
    shared = Record.objects.filter(IS_SHARED, federated_id__gte=start).order_by("federated_id")
    keys = texts_of(shared[: COMPARED_AT_ONCE + 1], scope="scope", id="federated_id")
    records = beside_stored(keys.head(COMPARED_AT_ONCE), StoredCatalog()).drop_nulls("pk")
    found = disagreements(records).sort("index", "slug", "loader", "loader_other")
    return Disagreements(found, records, keys["id"][-1] if keys.height > COMPARED_AT_ONCE else None)


def _with_entities(values: pl.DataFrame, records: pl.DataFrame, schema: Schema) -> list[dict[str, Any]]:
    """Values by `index` and `slug`, each with its entity's key and `name`, and with its `prop`."""
    rows = values.hstack(records.select(*KEY, name="before_name", type="before_type")[values["index"]]).to_dicts()
    return [row | {"prop": schema.properties(row["type"]).get(row["slug"])} for row in rows]
