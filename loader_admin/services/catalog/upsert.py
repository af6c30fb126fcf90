"""Applies a change set to the record table in bulk. The caller holds the catalog lock and a transaction."""

import io
import json
from collections import Counter
from itertools import chain, repeat
from typing import Any

import polars as pl
from django.db import connection
from django.db.models import F

from loader_admin.models import RecordCount
from loader_admin.services.catalog.records import TABLE
from pipeline.catalog.change_set import AFTER, CREATE, DELETE, ChangeSet
from pipeline.context.records import KEY

# An index entry has a size limit on PostgreSQL.
SEARCH_LENGTH = 400
_UPDATED = ("type_path", "name", "parent", "data", "search", "last_process_id")
_SQLITE_CACHE_KIB = 128 * 1024
_ROWS_PER_STATEMENT = 100


def apply_changes(changes: ChangeSet, process_id: int) -> None:
    record = {
        "scope": pl.col("scope"),
        "federated_id": pl.col("id"),
        "creator_config_id": pl.col("creator"),
        "type_path": pl.col("after_type"),
        "name": pl.col("after_name"),
        "parent": pl.col("after_parent"),
        "data": pl.col("after_data"),
        "search": (pl.col("id") + "\n" + pl.col("after_name")).str.to_lowercase().str.slice(0, SEARCH_LENGTH),
        "last_process_id": pl.lit(process_id, pl.Int64),
    }
    totals: Counter[tuple[str, str]] = Counter()
    with connection.cursor() as cursor, connection.wrap_database_errors:
        table = _Postgres(cursor) if connection.vendor == "postgresql" else _Sqlite(cursor)
        for frame in changes.frames([*KEY, "action", "pk", "creator", "before_type", *AFTER]):
            for action in frame["action"].unique():
                part = frame.filter(action=action)
                if action == DELETE:
                    table.delete(part["pk"].to_list())
                else:
                    table.write(part.select(**record), are_new=action == CREATE)
            totals.update(_count(frame, "after_type"))
            totals.subtract(_count(frame, "before_type"))
    for (scope, type_path), change in totals.items():
        key = {"scope": scope, "type_path": type_path}
        if change and not RecordCount.objects.filter(**key).update(count=F("count") + change):
            RecordCount.objects.create(**key, count=change)


def _count(frame: pl.DataFrame, side: str) -> dict[tuple[str, str], int]:
    groups = frame.select("scope", side).drop_nulls().group_by("scope", side).len()
    return {(scope, type_path): count for scope, type_path, count in groups.iter_rows()}


class _Sqlite:
    def __init__(self, cursor: Any) -> None:
        # The driver's own connection, since Django's cursor has no numbered parameters.
        self._run = cursor.connection.executemany
        cursor.execute(f"PRAGMA cache_size=-{_SQLITE_CACHE_KIB}")

    def write(self, rows: pl.DataFrame, *, are_new: bool) -> None:
        """Most of the time goes into calls and parameters, so rows share a statement, and equal values a parameter."""
        shared = {column.name: column[0] for column in rows if (column == column[0]).all()}
        shared.pop("federated_id", None)
        own = rows.drop(list(shared))
        numbered = [f"?{number}" for number in range(1, len(shared) + 1)]
        placeholders = f"({', '.join([*numbered, *'?' * own.width])})"
        start = f"INSERT INTO {TABLE} ({', '.join([*shared, *own.columns])}) VALUES "
        ending = "" if are_new else f" ON CONFLICT (scope, federated_id) DO UPDATE SET {_assignments('excluded')}"
        whole = own.height - own.height % _ROWS_PER_STATEMENT
        for part, size in ((own.head(whole), _ROWS_PER_STATEMENT), (own.slice(whole), 1)):
            values = chain.from_iterable(zip(*(column.to_list() for column in part), strict=True))
            batches = zip(*map(repeat, shared.values()), *[values] * (size * own.width), strict=False)
            self._run(start + ", ".join([placeholders] * size) + ending, batches)

    def delete(self, keys: list[int]) -> None:
        self._run(f"DELETE FROM {TABLE} WHERE id IN (SELECT value FROM json_each(?))", [[json.dumps(keys)]])


class _Postgres:
    def __init__(self, cursor: Any) -> None:
        self._cursor = cursor

    def write(self, rows: pl.DataFrame, *, are_new: bool) -> None:
        if are_new:
            self._copy(TABLE, rows)
            return
        self._cursor.execute(f"CREATE TEMP TABLE updates AS SELECT {', '.join(rows.columns)} FROM {TABLE} LIMIT 0")
        self._copy("updates", rows)
        self._cursor.execute(
            f"UPDATE {TABLE} old SET {_assignments('updates')} FROM updates "
            "WHERE old.scope = updates.scope AND old.federated_id = updates.federated_id"
        )
        self._cursor.execute("DROP TABLE updates")

    def delete(self, keys: list[int]) -> None:
        self._cursor.execute(f"DELETE FROM {TABLE} WHERE id = ANY(%s)", [keys])

    def _copy(self, table: str, rows: pl.DataFrame) -> None:
        buffer = io.BytesIO()
        rows.write_csv(buffer, include_header=False, quote_style="non_numeric")
        with self._cursor.copy(f"COPY {table} ({', '.join(rows.columns)}) FROM STDIN (FORMAT csv)") as copy:
            copy.write(buffer.getbuffer())


def _assignments(source: str) -> str:
    return ", ".join(f"{name} = {source}.{name}" for name in _UPDATED)
