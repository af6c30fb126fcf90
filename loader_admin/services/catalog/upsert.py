"""Applies a change set to the record table in bulk. The caller holds the catalog lock and a transaction."""

import io
import json
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import polars as pl
from django.db import connection
from django.db.models import F, Max, Min

from loader_admin.models import Link, MemberRemoval, Record, RecordCount
from loader_admin.models.records import BLOCK_RECORDS
from loader_admin.services.catalog.blocks import mark_changed
from loader_admin.services.catalog.records import DELETED_TABLE, TABLE, among, is_among
from pipeline.catalog.change_set import AFTER, CREATE, DELETE, STATEMENTS, UNCHANGED, UPDATE, ChangeSet
from pipeline.catalog.statements.text import is_deleted, links_in_text, sources_in
from pipeline.context.records import KEY, is_member
from pipeline.core.threads import map_ahead

# An index entry has a size limit on PostgreSQL.
SEARCH_LENGTH = 400
_UPDATED = ("type_path", "name", "parent", "data", "search", "last_process_id", "statements", "sources")
_SQLITE_CACHE_KIB = 128 * 1024
_ROWS_PER_STATEMENT = 100


def apply_changes(changes: ChangeSet, process_id: int) -> None:
    """Write the records, and keep their counts, links and blocks right."""
    totals: Counter[tuple[str, str]] = Counter()
    columns = [*KEY, "action", "pk", "previous", "creator", "before_type", *AFTER, *STATEMENTS]

    blocks: set[int] = set()
    last_key = _last_key()

    def prepared(frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
        links = links_in_text(frame["after_statements"])
        return frame, links, _as_records(frame, links, process_id)

    with connection.cursor() as cursor, connection.wrap_database_errors:
        writer = _Postgres(cursor) if connection.vendor == "postgresql" else _Sqlite(cursor)
        # The next part is made ready while the database takes this one.
        for frame, links, records in map_ahead(prepared, changes.frames(columns, unseen_too=True)):
            _note_removals(cursor, frame.filter(is_member(pl.col("scope")), action=DELETE)["pk"], process_id)
            _write(writer, records)
            blocks.update((records.filter(source=TABLE)["pk"] // BLOCK_RECORDS).unique())
            _write_links(cursor, frame, links)
            totals.update(_count(frame.filter(pl.col("action").is_in([CREATE, UPDATE])), "after_type"))
            totals.subtract(_count(frame.filter(pl.col("action").is_in([DELETE, UPDATE])), "before_type"))
    if first_new := Record.objects.filter(pk__gt=last_key).aggregate(key=Min("pk"))["key"]:
        blocks.update(range(first_new // BLOCK_RECORDS, _last_key() // BLOCK_RECORDS + 1))
    mark_changed(blocks)
    for (scope, type_path), change in totals.items():
        key = {"scope": scope, "type_path": type_path}
        if change and not RecordCount.objects.filter(**key).update(count=F("count") + change):
            RecordCount.objects.create(**key, count=change)


def _last_key() -> int:
    return Record.objects.aggregate(key=Max("pk"))["key"] or 0


def _as_records(changes: pl.DataFrame, links: pl.DataFrame, process_id: int) -> pl.DataFrame:
    """The rows to write, each with its `pk` and the table that it is in (`source`) and goes to (`target`), if any."""
    own_ids = links.group_by("index").agg(own_ids=pl.col("own_id").str.join("\n"))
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
    )


def _write(writer: "_Sqlite | _Postgres", records: pl.DataFrame) -> None:
    for (source, target), part in records.partition_by("source", "target", as_dict=True, include_key=False).items():
        if source and source != target:
            writer.delete(source, part["pk"].to_list())
        if target:
            writer.write(target, part.drop("pk"), are_new=source != target)


def _write_links(cursor: Any, changes: pl.DataFrame, links: pl.DataFrame) -> None:
    """Replace the links of the entities for which they differ."""
    earlier = links_in_text(changes["before_statements"])
    differing = pl.concat([earlier, links]).unique(keep="none")["index"].unique()
    if differing.is_empty():
        return
    for (scope,), entities in changes.select(KEY)[differing].partition_by("scope", as_dict=True).items():
        Link.objects.filter(is_among("federated_id", entities["id"]), scope=scope).delete()
    new = links.filter(pl.col("index").is_in(differing.implode()))
    rows = new.hstack(changes.select(KEY)[new["index"]]).select("loader", "scope", "own_id", "id").rows()
    cursor.executemany(
        f"INSERT INTO {Link._meta.db_table} (loader_id, scope, own_id, federated_id) VALUES (%s, %s, %s, %s)", rows
    )


def _note_removals(cursor: Any, members: pl.Series, process_id: int) -> None:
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


class _Sqlite:
    """Writes records with few statements and few parameters."""

    def __init__(self, cursor: Any) -> None:
        # The driver's own connection, since Django's cursor has no numbered parameters.
        self._run = cursor.connection.executemany
        cursor.execute(f"PRAGMA cache_size=-{_SQLITE_CACHE_KIB}")

    def write(self, table: str, rows: pl.DataFrame, *, are_new: bool) -> None:
        columns = rows.drop("federated_id")
        shared = {column.name: column[0] for column in columns if column.eq_missing(column.head(1)).all()}
        own = rows.drop(list(shared))
        shared_marks = [f"?{number}" for number in range(1, len(shared) + 1)]
        row_marks = f"({', '.join(shared_marks + ['?'] * own.width)})"
        insert = f"INSERT INTO {table} ({', '.join([*shared, *own.columns])}) VALUES "
        or_update = "" if are_new else f" ON CONFLICT (scope, federated_id) DO UPDATE SET {_assignments('excluded')}"
        in_full_statements = own.height - own.height % _ROWS_PER_STATEMENT
        for part, size in ((own.head(in_full_statements), _ROWS_PER_STATEMENT), (own.slice(in_full_statements), 1)):
            statement = insert + ", ".join([row_marks] * size) + or_update
            self._run(statement, _statement_parameters(list(shared.values()), part, size))

    def delete(self, table: str, keys: list[int]) -> None:
        self._run(f"DELETE FROM {table} WHERE id IN (SELECT value FROM json_each(?))", [[json.dumps(keys)]])


def _statement_parameters(shared: list[Any], rows: pl.DataFrame, size: int) -> Iterator[tuple[Any, ...]]:
    """The parameters of each statement of `size` rows: the values that all rows share, then each row's own.

    Binding is what costs. Inserting 100,000 records into SQLite 3.40 in memory took 0.64 s with a statement for each,
    0.54 s with 100 to a statement, and 0.31 s with the five shared values also bound only once.
    """
    values = chain.from_iterable(zip(*(column.to_list() for column in rows), strict=True))
    for _ in range(rows.height // size):
        yield (*shared, *islice(values, size * rows.width))


class _Postgres:
    """Writes records with COPY."""

    def __init__(self, cursor: Any) -> None:
        self._cursor = cursor

    def write(self, table: str, rows: pl.DataFrame, *, are_new: bool) -> None:
        if are_new:
            self._copy(table, rows)
            return
        self._cursor.execute(f"CREATE TEMP TABLE updates AS SELECT {', '.join(rows.columns)} FROM {table} LIMIT 0")
        self._copy("updates", rows)
        self._cursor.execute(
            f"UPDATE {table} old SET {_assignments('updates')} FROM updates "
            "WHERE old.scope = updates.scope AND old.federated_id = updates.federated_id"
        )
        self._cursor.execute("DROP TABLE updates")

    def delete(self, table: str, keys: list[int]) -> None:
        self._cursor.execute(f"DELETE FROM {table} WHERE id = ANY(%s)", [keys])

    def _copy(self, table: str, rows: pl.DataFrame) -> None:
        buffer = io.BytesIO()
        rows.write_csv(buffer, include_header=False, quote_style="non_numeric")
        with self._cursor.copy(f"COPY {table} ({', '.join(rows.columns)}) FROM STDIN (FORMAT csv)") as copy:
            copy.write(buffer.getbuffer())


def _assignments(source: str) -> str:
    return ", ".join(f"{name} = {source}.{name}" for name in _UPDATED)
