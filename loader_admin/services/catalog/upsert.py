"""Applies a change set to the record table in bulk. The caller holds the catalog lock and a transaction."""

import io
import json
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import polars as pl
from django.db import connection
from django.db.models import F

from loader_admin.models import MemberRemoval, RecordCount
from loader_admin.services.catalog.records import TABLE, among
from pipeline.catalog.change_set import AFTER, CREATE, DELETE, ChangeSet
from pipeline.context.records import KEY, is_member

# An index entry has a size limit on PostgreSQL.
SEARCH_LENGTH = 400
_UPDATED = ("type_path", "name", "parent", "data", "search", "last_process_id")
_SQLITE_CACHE_KIB = 128 * 1024
_ROWS_PER_STATEMENT = 100


def apply_changes(changes: ChangeSet, process_id: int) -> None:
    """Write the records, and keep their counts right."""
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
                    _note_removals(cursor, part.filter(is_member(pl.col("scope")))["pk"], process_id)
                    table.delete(part["pk"].to_list())
                else:
                    table.write(part.select(**record), are_new=action == CREATE)
            totals.update(_count(frame, "after_type"))
            totals.subtract(_count(frame, "before_type"))
    for (scope, type_path), change in totals.items():
        key = {"scope": scope, "type_path": type_path}
        if change and not RecordCount.objects.filter(**key).update(count=F("count") + change):
            RecordCount.objects.create(**key, count=change)


def _note_removals(cursor: Any, members: pl.Series, process_id: int) -> None:
    """Call it while the members' records, which these keys are of, still exist."""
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

    def write(self, rows: pl.DataFrame, *, are_new: bool) -> None:
        shared = {column.name: column[0] for column in rows.drop("federated_id") if (column == column[0]).all()}
        own = rows.drop(list(shared))
        shared_marks = [f"?{number}" for number in range(1, len(shared) + 1)]
        row_marks = f"({', '.join(shared_marks + ['?'] * own.width)})"
        insert = f"INSERT INTO {TABLE} ({', '.join([*shared, *own.columns])}) VALUES "
        or_update = "" if are_new else f" ON CONFLICT (scope, federated_id) DO UPDATE SET {_assignments('excluded')}"
        in_full_statements = own.height - own.height % _ROWS_PER_STATEMENT
        for part, size in ((own.head(in_full_statements), _ROWS_PER_STATEMENT), (own.slice(in_full_statements), 1)):
            statement = insert + ", ".join([row_marks] * size) + or_update
            self._run(statement, _statement_parameters(list(shared.values()), part, size))

    def delete(self, keys: list[int]) -> None:
        self._run(f"DELETE FROM {TABLE} WHERE id IN (SELECT value FROM json_each(?))", [[json.dumps(keys)]])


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
