"""Writing frames to a table in bulk. Any thread can get a write ready, and the connection's own then only runs it."""

import io
import json
from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import Any

import polars as pl

# Takes Django's cursor.
BulkWrite = Callable[[Any], object]
_SQLITE_CACHE_KIB = 16 * 1024
_ROWS_PER_STATEMENT = 100


class SqliteWrites:
    """With few statements and few parameters. The rows of an update are whole, with their key in `id`."""

    def begin(self, cursor: Any) -> None:
        cursor.execute(f"PRAGMA cache_size=-{_SQLITE_CACHE_KIB}")

    def insert(self, table: str, rows: pl.DataFrame) -> BulkWrite:
        return _inserting(table, rows)

    def update(self, table: str, rows: pl.DataFrame, changing: Sequence[str]) -> BulkWrite:
        """As an insert that meets its key. `UPDATE ... FROM` would first copy all rows to a temporary table."""
        assignments = ", ".join(f"{name} = excluded.{name}" for name in changing)
        return _inserting(table, rows, f"ON CONFLICT (id) DO UPDATE SET {assignments}")

    def delete(self, table: str, keys: list[int]) -> BulkWrite:
        statement = f"DELETE FROM {table} WHERE id IN (SELECT value FROM json_each(%s))"
        return lambda cursor: cursor.execute(statement, [json.dumps(keys)])


def _inserting(table: str, rows: pl.DataFrame, ending: str = "") -> BulkWrite:
    """With many rows to a statement, and the values that all share bound only once.

    Binding is what costs. Inserting 100,000 records into SQLite 3.40 in memory took 0.64 s with a statement for each,
    0.54 s with 100 to a statement, and 0.31 s with the five shared values also bound only once.
    """
    shared = {one.name: one[0] for one in rows.drop("federated_id") if one.eq_missing(one.head(1)).all()}
    own = rows.drop(list(shared))
    into = f"INSERT INTO {table} ({', '.join([*shared, *own.columns])})"
    marks = ", ".join([f"?{number}" for number in range(1, len(shared) + 1)] + ["?"] * own.width)
    values = chain.from_iterable(zip(*(column.to_list() for column in own), strict=True))
    full_statements, single_rows = divmod(own.height, _ROWS_PER_STATEMENT)
    runs = []
    for count, size in ((full_statements, _ROWS_PER_STATEMENT), (single_rows, 1)):
        parameters = [(*shared.values(), *islice(values, size * own.width)) for _ in range(count)]
        runs.append((f"{into} VALUES {', '.join([f'({marks})'] * size)} {ending}", parameters))
    # The driver's own connection, since Django's cursor has no numbered parameters.
    return lambda cursor: [cursor.connection.executemany(*run) for run in runs]


class PostgresWrites:
    """Inserts with COPY, and updates from an array for each column."""

    def begin(self, cursor: Any) -> None:
        """Each row is found by its key. Whatever the statistics say, that is quicker than reading the table."""
        cursor.execute("SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL jit = off")

    def insert(self, table: str, rows: pl.DataFrame) -> BulkWrite:
        buffer = io.BytesIO()
        rows.write_csv(buffer, include_header=False, quote_style="non_numeric")

        def run(cursor: Any) -> None:
            with cursor.copy(f"COPY {table} ({', '.join(rows.columns)}) FROM STDIN (FORMAT csv)") as copy:
                copy.write(buffer.getbuffer())

        return run

    def update(self, table: str, rows: pl.DataFrame, changing: Sequence[str]) -> BulkWrite:
        from psycopg import Cursor  # installed only with the extra `cluster`

        rows = rows.select("id", *changing)
        arrays = (f"unnest(%b::{'bigint' if one.dtype.is_integer() else 'text'}[]) AS {one.name}" for one in rows)
        assignments = ", ".join(f"{name} = new.{name}" for name in changing)
        statement = f"UPDATE {table} old SET {assignments} FROM (SELECT {', '.join(arrays)}) new WHERE old.id = new.id"
        columns = [column.to_list() for column in rows]
        # Django's own cursor would write the values into the statement, which takes far longer.
        return lambda cursor: Cursor(cursor.connection).execute(statement, columns, prepare=False)

    def delete(self, table: str, keys: list[int]) -> BulkWrite:
        return lambda cursor: cursor.execute(f"DELETE FROM {table} WHERE id = ANY(%s)", [keys])
