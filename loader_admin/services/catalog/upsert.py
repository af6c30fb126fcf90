"""Applies a change set to the record table in bulk. The caller holds the catalog lock and a transaction."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import polars as pl
from django.db import connection
from django.db.models import F, Max, Min

from loader_admin.models import Link, MemberRemoval, Record, RecordCount
from loader_admin.models.records import BLOCK_RECORDS
from loader_admin.services.catalog.blocks import mark_changed
from loader_admin.services.catalog.bulk import BulkWrite, PostgresWrites, SqliteWrites
from loader_admin.services.catalog.frames import among
from loader_admin.services.catalog.records import DELETED_TABLE, TABLE
from pipeline.catalog.change_set import AFTER, CREATE, DELETE, STATEMENTS, UNCHANGED, UPDATE, ChangePart, ChangeSet
from pipeline.catalog.statements.text import is_deleted, links_in_text, sources_in
from pipeline.context.records import KEY, is_member
from pipeline.core.table import is_one_of
from pipeline.core.threads import map_ahead

# An index entry has a size limit on PostgreSQL.
SEARCH_LENGTH = 400
# For some columns of the table, the column of `_as_records` that says where they stay as they are.
_STAYS = {"type_path": "keeps_type", "parent": "keeps_parent", "statements": "stays_sole", "sources": "stays_sole"}
_STAYS |= {"name": "keeps_name", "search": "keeps_search"}
_READ = [*KEY, "action", "pk", "previous", "creator", *AFTER, *STATEMENTS]
_READ += ["before_type", "before_name", "before_parent"]
_Writes = SqliteWrites | PostgresWrites


class SharedRows(NamedTuple):
    """What a commit has done to the rows that all commits share."""

    blocks: set[int]
    counts: Counter[tuple[str, str]]

    def store(self) -> None:
        """The caller has locked the revision, since two commits would otherwise wait for each other here."""
        mark_changed(self.blocks)
        for (scope, type_path), change in self.counts.items():
            key = {"scope": scope, "type_path": type_path}
            if change and not RecordCount.objects.filter(**key).update(count=F("count") + change):
                RecordCount.objects.create(**key, count=change)


def write_records(changes: ChangeSet, process_id: int) -> SharedRows:
    """Write the records, with their links and removals."""
    writes = PostgresWrites() if connection.vendor == "postgresql" else SqliteWrites()
    blocks: set[int] = set()
    totals: Counter[tuple[str, str]] = Counter()
    last_key = _last_key()

    def prepared(part: ChangePart) -> tuple[list[BulkWrite], SharedRows]:
        return _prepare(changes.read(part, _READ), process_id, writes)

    with connection.cursor() as cursor, connection.wrap_database_errors:
        writes.begin(cursor)
        # The next part is made ready while the database takes this one.
        for ready, of_part in map_ahead(prepared, changes.all_parts):
            for write in ready:
                write(cursor)
            blocks |= of_part.blocks
            totals.update(of_part.counts)
    if first_new := Record.objects.filter(pk__gt=last_key).aggregate(key=Min("pk"))["key"]:
        blocks.update(range(first_new // BLOCK_RECORDS, _last_key() // BLOCK_RECORDS + 1))
    return SharedRows(blocks, totals)


def _prepare(changes: pl.DataFrame, process_id: int, writes: _Writes) -> tuple[list[BulkWrite], SharedRows]:
    """One part's writes, in their order. The blocks of new records are not known yet."""
    links = links_in_text(changes["after_statements"])
    changed_links = _changed_links(changes, links)
    records = _as_records(changes, links, process_id)
    records = records.with_columns(keeps_search=pl.col("keeps_name") & changed_links.is_empty())
    leaving = changes.filter(is_member(pl.col("scope")), action=DELETE)["pk"]
    ready: list[BulkWrite] = [
        partial(_note_removals, leaving, process_id),
        *_record_writes(records, writes),
        *_link_writes(changed_links, writes),
    ]
    is_moved = (pl.col("action") == UPDATE) & (pl.col("before_type") != pl.col("after_type"))
    counts = Counter(_count(changes.filter((pl.col("action") == CREATE) | is_moved), "after_type"))
    counts.subtract(_count(changes.filter((pl.col("action") == DELETE) | is_moved), "before_type"))
    return ready, SharedRows(set((records.filter(source=TABLE)["pk"] // BLOCK_RECORDS).unique()), counts)


def _last_key() -> int:
    return Record.objects.aggregate(key=Max("pk"))["key"] or 0


def _as_records(changes: pl.DataFrame, links: pl.DataFrame, process_id: int) -> pl.DataFrame:
    """The rows to write, each with its `pk` and the table that it is in (`source`) and goes to (`target`), if any."""
    own_ids = links.group_by("index").agg(own_ids="own_id").with_columns(pl.col("own_ids").list.join("\n"))
    changes = changes.with_row_index().join(own_ids, on="index", how="left", maintain_order="left")
    found_by = pl.concat_str("id", "own_ids", "after_name", separator="\n", ignore_nulls=True)

    def table(state: str) -> pl.Expr:
        kept = pl.when(is_deleted(pl.col(f"{state}_statements"))).then(pl.lit(DELETED_TABLE)).otherwise(pl.lit(TABLE))
        return pl.when(pl.col(f"{state}_type").is_not_null()).then(kept)

    return changes.select(
        "pk",
        "scope",
        source=table("before"),
        target=table("after"),
        federated_id="id",
        creator_config_id="creator",
        type_path="after_type",
        name="after_name",
        parent="after_parent",
        data="after_data",
        search=found_by.str.to_lowercase().str.slice(0, SEARCH_LENGTH),
        # A history lists only what the catalog showed.
        last_process_id=pl.when(action=UNCHANGED).then("previous").fill_null(process_id),
        statements="after_statements",
        sources=sources_in(changes["after_statements"]),
        keeps_type=pl.col("before_type").eq_missing(pl.col("after_type")),
        keeps_name=pl.col("before_name").eq_missing(pl.col("after_name")),
        keeps_parent=pl.col("before_parent").eq_missing(pl.col("after_parent")),
        stays_sole=pl.all_horizontal(pl.col(STATEMENTS).is_null()),
    )


def _record_writes(records: pl.DataFrame, writes: _Writes) -> Iterator[BulkWrite]:
    for (source, target), part in records.partition_by("source", "target", as_dict=True, include_key=False).items():
        if source and source != target:
            yield writes.delete(source, part["pk"].to_list())
        # A column that is not set costs no work on its indexes.
        staying = [name for name, marker in _STAYS.items() if part[marker].all()]
        rows = part.drop(*set(_STAYS.values()))
        if target and source == target:
            changing = rows.drop("pk", "scope", "federated_id", "creator_config_id", *staying).columns
            yield writes.update(target, rows.rename({"pk": "id"}), changing)
        elif target:
            yield writes.insert(target, rows.drop("pk"))


def _changed_links(changes: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """The links of the entities for which they differ. One that has none left has a row without a loader."""
    earlier = links_in_text(changes["before_statements"])
    if earlier.is_empty() and links.is_empty():
        return links
    differing = pl.concat([earlier, links]).unique(keep="none").select("index").unique().sort("index")
    changed = differing.join(links, on="index", how="left", maintain_order="left")
    keys = changes.select("scope", federated_id="id")[changed["index"]]
    return keys.with_columns(
        loader_id=changed["loader"], own_id=changed["own_id"], had_any=is_one_of(changed["index"], earlier["index"])
    )


def _link_writes(links: pl.DataFrame, writes: _Writes) -> Iterator[BulkWrite]:
    if links.is_empty():
        return
    for (scope,), entities in links.filter("had_any").partition_by("scope", as_dict=True).items():
        yield partial(_remove_links, scope, entities["federated_id"])
    if not (new := links.drop_nulls("loader_id").drop("had_any")).is_empty():
        yield writes.insert(Link._meta.db_table, new)


def _remove_links(scope: str, ids: pl.Series, cursor: Any) -> None:
    test, wanted = among(ids)
    cursor.execute(f"DELETE FROM {Link._meta.db_table} WHERE scope = %s AND federated_id {test}", [scope, wanted])


def _note_removals(members: pl.Series, process_id: int, cursor: Any) -> None:
    """Call it while the members' records, which these keys are of, still exist."""
    if members.is_empty():
        return
    condition, keys = among(members)
    cursor.execute(
        f"INSERT INTO {MemberRemoval._meta.db_table} (scope, federated_id, process_id) "
        f"SELECT scope, federated_id, %s FROM {TABLE} WHERE id {condition}",
        [process_id, keys],
    )


def _count(frame: pl.DataFrame, type_column: str) -> dict[tuple[str, str], int]:
    """How many of the changes there are for each scope and type."""
    groups = frame.select("scope", type_column).drop_nulls().group_by("scope", type_column).len()
    return {(scope, type_path): count for scope, type_path, count in groups.iter_rows()}
