"""Applies a change set to the record table in bulk. The caller holds the catalog lock and a transaction."""

import io
import json
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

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
from pipeline.core.table import is_one_of
from pipeline.core.threads import map_ahead

# An index entry has a size limit on PostgreSQL.
SEARCH_LENGTH = 400
# For some columns of the table, the column of `_as_records` that says where they stay as they are.
_STAYS = {"type_path": "keeps_type", "parent": "keeps_parent", "statements": "stays_sole", "sources": "stays_sole"}
_SQLITE_CACHE_KIB = 128 * 1024
_ROWS_PER_STATEMENT = 100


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
    totals: Counter[tuple[str, str]] = Counter()
    columns = [*KEY, "action", "pk", "previous", "creator", "before_type", "before_parent", *AFTER, *STATEMENTS]

    blocks: set[int] = set()
    last_key = _last_key()

    def prepared(frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
        links = links_in_text(frame["after_statements"])
        return frame, _changed_links(frame, links), _as_records(frame, links, process_id)

    with connection.cursor() as cursor, connection.wrap_database_errors:
        writer = _Postgres(cursor) if connection.vendor == "postgresql" else _Sqlite(cursor)
        # The next part is made ready while the database takes this one.
        for frame, links, records in map_ahead(prepared, changes.frames(columns, unseen_too=True)):
            _note_removals(cursor, frame.filter(is_member(pl.col("scope")), action=DELETE)["pk"], process_id)
            _write(writer, records)
            blocks.update((records.filter(source=TABLE)["pk"] // BLOCK_RECORDS).unique())
            _write_links(writer, links)
            totals.update(_count(frame.filter(pl.col("action").is_in([CREATE, UPDATE])), "after_type"))
            totals.subtract(_count(frame.filter(pl.col("action").is_in([DELETE, UPDATE])), "before_type"))
    if first_new := Record.objects.filter(pk__gt=last_key).aggregate(key=Min("pk"))["key"]:
        blocks.update(range(first_new // BLOCK_RECORDS, _last_key() // BLOCK_RECORDS + 1))
    return SharedRows(blocks, totals)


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
        keeps_type=pl.col("before_type").eq_missing(pl.col("after_type")),
        keeps_parent=pl.col("before_parent").eq_missing(pl.col("after_parent")),
        stays_sole=pl.all_horizontal(pl.col(STATEMENTS).is_null()),
    )


def _write(writer: "_Sqlite | _Postgres", records: pl.DataFrame) -> None:
    for (source, target), part in records.partition_by("source", "target", as_dict=True, include_key=False).items():
        if source and source != target:
            writer.delete(source, part["pk"].to_list())
        # A column that is not set costs no binding, and no work on its indexes.
        staying = [name for name, marker in _STAYS.items() if part[marker].all()]
        rows = part.drop(*set(_STAYS.values()))
        if target and source == target:
            writer.update(target, rows.drop("scope", "federated_id", "creator_config_id", *staying))
        elif target:
            writer.insert(target, rows.drop("pk"))


def _changed_links(changes: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """The links of the entities for which they differ. One that has none left has a row without a loader."""
    earlier = links_in_text(changes["before_statements"])
    differing = pl.concat([earlier, links]).unique(keep="none").select("index").unique().sort("index")
    changed = differing.join(links, on="index", how="left", maintain_order="left")
    keys = changes.select("scope", federated_id="id")[changed["index"]]
    return keys.with_columns(
        loader_id=changed["loader"], own_id=changed["own_id"], had_any=is_one_of(changed["index"], earlier["index"])
    )


def _write_links(writer: "_Sqlite | _Postgres", links: pl.DataFrame) -> None:
    for (scope,), entities in links.filter("had_any").partition_by("scope", as_dict=True).items():
        Link.objects.filter(is_among("federated_id", entities["federated_id"]), scope=scope).delete()
    if not (new := links.drop_nulls("loader_id").drop("had_any")).is_empty():
        writer.insert(Link._meta.db_table, new)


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

    def insert(self, table: str, rows: pl.DataFrame) -> None:
        shared, own = _shared_apart(rows, "federated_id")
        marks = [f"?{number}" for number in range(1, len(shared) + 1)] + ["?"] * own.width
        self._in_statements(
            f"INSERT INTO {table} ({', '.join([*shared, *own.columns])}) VALUES {{}}", shared, own, marks
        )

    def update(self, table: str, rows: pl.DataFrame) -> None:
        shared, own = _shared_apart(rows, "pk")
        values = {name: f"?{number}" for number, name in enumerate(shared, 1)}
        values |= {name: f"given.column{number}" for number, name in enumerate(own.columns, 1)}
        key = values.pop("pk")
        assignments = ", ".join(f"{name} = {value}" for name, value in values.items())
        statement = f"UPDATE {table} SET {assignments} FROM (VALUES {{}}) given WHERE id = {key}"
        self._in_statements(statement, shared, own, ["?"] * own.width)

    def _in_statements(self, statement: str, shared: dict[str, Any], own: pl.DataFrame, marks: list[str]) -> None:
        """Run it with many rows at a time in place of its `{}`. `marks` are those of one row."""
        in_full_statements = own.height - own.height % _ROWS_PER_STATEMENT
        for part, size in ((own.head(in_full_statements), _ROWS_PER_STATEMENT), (own.slice(in_full_statements), 1)):
            rows = ", ".join([f"({', '.join(marks)})"] * size)
            self._run(statement.format(rows), _statement_parameters(list(shared.values()), part, size))

    def delete(self, table: str, keys: list[int]) -> None:
        self._run(f"DELETE FROM {table} WHERE id IN (SELECT value FROM json_each(?))", [[json.dumps(keys)]])


def _shared_apart(rows: pl.DataFrame, key: str) -> tuple[dict[str, Any], pl.DataFrame]:
    """The values that all rows share, and the other columns with the key."""
    shared = {column.name: column[0] for column in rows.drop(key) if column.eq_missing(column.head(1)).all()}
    return shared, rows.drop(list(shared))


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

    def update(self, table: str, rows: pl.DataFrame) -> None:
        rows = rows.rename({"pk": "id"})
        self._cursor.execute(f"CREATE TEMP TABLE updates AS SELECT {', '.join(rows.columns)} FROM {table} LIMIT 0")
        self.insert("updates", rows)
        assignments = ", ".join(f"{name} = updates.{name}" for name in rows.columns if name != "id")
        # The range keeps the planner from reading the whole table for each part.
        near = f"old.id BETWEEN {rows['id'].min()!r} AND {rows['id'].max()!r}"
        self._cursor.execute(f"UPDATE {table} old SET {assignments} FROM updates WHERE old.id = updates.id AND {near}")
        self._cursor.execute("DROP TABLE updates")

    def delete(self, table: str, keys: list[int]) -> None:
        self._cursor.execute(f"DELETE FROM {table} WHERE id = ANY(%s)", [keys])

    def insert(self, table: str, rows: pl.DataFrame) -> None:
        buffer = io.BytesIO()
        rows.write_csv(buffer, include_header=False, quote_style="non_numeric")
        with self._cursor.copy(f"COPY {table} ({', '.join(rows.columns)}) FROM STDIN (FORMAT csv)") as copy:
            copy.write(buffer.getbuffer())
