"""Applies a change set to the record table in bulk. The caller holds the catalog lock and a transaction."""

import io
from collections import Counter
from typing import Any

import polars as pl
from django.db import connection
from django.db.models import F

from loader_admin.models import RecordCount
from loader_admin.services.records import TABLE
from pipeline.catalog.change_set import CREATE, DELETE, UPDATE, ChangeSet

# An index entry has a size limit on PostgreSQL.
SEARCH_LENGTH = 400
_SQLITE_CACHE_KIB = 128 * 1024


def apply_changes(changes: ChangeSet, process_id: int) -> None:
    written = {
        "type_path": pl.col("after_type"),
        "name": pl.col("after_name"),
        "parent": pl.col("after_parent"),
        "data": pl.col("after_data"),
        "search": (pl.col("id") + "\n" + pl.col("after_name")).str.to_lowercase().str.slice(0, SEARCH_LENGTH),
        "last_process_id": pl.lit(process_id, pl.Int64),
    }
    totals: Counter[tuple[str, str]] = Counter()
    with connection.cursor() as cursor:
        table = _Postgres(cursor) if connection.vendor == "postgresql" else _Sqlite(cursor)
        for frame in changes.frames():
            for (action,), part in frame.partition_by("action", as_dict=True).items():
                if action == CREATE:
                    table.insert(part.select("scope", federated_id="id", creator_config_id="creator", **written))
                elif action == UPDATE:
                    table.update(part.select(**written, id="pk"))
                elif action == DELETE:
                    table.delete(part.select(id="pk"))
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
        self._cursor = cursor
        cursor.execute(f"PRAGMA cache_size=-{_SQLITE_CACHE_KIB}")

    def insert(self, rows: pl.DataFrame) -> None:
        self._run(f"INSERT INTO {TABLE} ({', '.join(rows.columns)}) VALUES ({', '.join(['%s'] * rows.width)})", rows)

    def update(self, rows: pl.DataFrame) -> None:
        self._run(f"UPDATE {TABLE} SET {', '.join(f'{name} = %s' for name in rows.columns[:-1])} WHERE id = %s", rows)

    def delete(self, rows: pl.DataFrame) -> None:
        self._run(f"DELETE FROM {TABLE} WHERE id = %s", rows)

    def _run(self, statement: str, rows: pl.DataFrame) -> None:
        self._cursor.executemany(statement, zip(*(column.to_list() for column in rows), strict=True))


class _Postgres:
    def __init__(self, cursor: Any) -> None:
        self._cursor = cursor

    def insert(self, rows: pl.DataFrame) -> None:
        self._copy(TABLE, rows)

    def update(self, rows: pl.DataFrame) -> None:
        self._cursor.execute(f"CREATE TEMP TABLE updates AS SELECT {', '.join(rows.columns)} FROM {TABLE} LIMIT 0")
        self._copy("updates", rows)
        assignments = ", ".join(f"{name} = updates.{name}" for name in rows.columns[:-1])
        self._cursor.execute(f"UPDATE {TABLE} SET {assignments} FROM updates WHERE {TABLE}.id = updates.id")
        self._cursor.execute("DROP TABLE updates")

    def delete(self, rows: pl.DataFrame) -> None:
        self._cursor.execute(f"DELETE FROM {TABLE} WHERE id = ANY(%s)", [rows["id"].to_list()])

    def _copy(self, table: str, rows: pl.DataFrame) -> None:
        buffer = io.BytesIO()
        rows.write_csv(buffer, include_header=False, quote_style="non_numeric")
        statement = f"COPY {table} ({', '.join(rows.columns)}) FROM STDIN (FORMAT csv)"
        with connection.wrap_database_errors, self._cursor.copy(statement) as copy:
            copy.write(buffer.getbuffer())
