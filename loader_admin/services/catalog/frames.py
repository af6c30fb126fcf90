"""Reading tables into frames in bulk, on either database."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl
from django.conf import settings
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL

from pipeline.catalog.columns import column_of
from pipeline.catalog.stored import marker
from pipeline.context.records import KEY_SCHEMA, RECORD_SCHEMA
from pipeline.core.table import is_one_of

# The record table's names for those columns of RECORD_SCHEMA that it calls otherwise.
_CALLED = {
    "id": "federated_id",
    "pk": "id",
    "previous": "last_process_id",
    "creator": "creator_config_id",
    "type": "type_path",
}
# These hold JSON text, in which the separator can stand only escaped.
_JSON_TEXTS, _SEPARATOR = ("data", "statements"), "\x01"
# As an array, 100,000 ids take PostgreSQL and its driver a second longer than as JSON.
_LONG_LIST = 100
# Reading a range of ids takes half as long as looking each up, so it may hold this many times as many as are wanted.
_WIDEST_RANGE = 1.5


def with_ids(table: str, scope: str, ids: pl.Series) -> pl.DataFrame:
    """The records of a scope that have one of the ids."""
    if ids.count() >= _LONG_LIST:
        in_range, bounds = "scope = %s AND federated_id BETWEEN %s AND %s", [scope, str(ids.min()), str(ids.max())]
        too_many = f"ORDER BY federated_id LIMIT 1 OFFSET {int(len(ids) * _WIDEST_RANGE)}"
        with connection.cursor() as cursor:
            is_sparse = cursor.execute(f"SELECT 1 FROM {table} WHERE {in_range} {too_many}", bounds).fetchone()
        if not is_sparse:
            records = select(table, in_range, *bounds)
            return records.filter(is_one_of(records["id"], ids))
    test, wanted = among(ids)
    return select(table, f"scope = %s AND federated_id {test}", scope, wanted)


def scan(table: str, condition: str, *parameters: Any, slugs: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
    """What `select` finds, a bucket at a time."""
    # By ranges of keys. With the condition under the limit, PostgreSQL may sort the whole table for each page.
    page = f"SELECT id FROM {table} WHERE id > %s ORDER BY id LIMIT {settings.LIMITS.bucket_records}"
    done = 0
    while True:
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT max(id) FROM ({page}) page", [done])
            (last,) = cursor.fetchone()
        if last is None:
            return
        on_page = f"id > %s AND id <= %s AND ({condition}) ORDER BY id"
        frame = select(table, on_page, done, last, *parameters, slugs=slugs)
        if not frame.is_empty():
            yield frame
        done = last


def select(table: str, condition: str, *parameters: Any, slugs: Sequence[str] | None = None) -> pl.DataFrame:
    """The records that meet a condition. With `slugs`, only their keys and the `column_of` each.

    The database joins each column into one text. That takes half as long as rows, and holds up no other thread.
    """
    fields = RECORD_SCHEMA if slugs is None else KEY_SCHEMA
    lines = {column_of(slug): _rest_of_line(marker(slug)) for slug in slugs or ()}
    schema = pl.Schema(fields | dict.fromkeys(lines, pl.String()))
    are_separated = [name in _JSON_TEXTS or name in lines for name in schema]
    sources = [*(_CALLED.get(name, name) for name in fields), *(sql for sql, _ in lines.values())]
    found = ", ".join(f"{source} AS c{place}" for place, source in enumerate(sources))
    joined = ", ".join((_separated if apart else _as_json)(f"c{place}") for place, apart in enumerate(are_separated))
    with connection.cursor() as cursor:
        query = f"SELECT count(*), {joined} FROM (SELECT {found} FROM {table} WHERE {condition}) found"
        cursor.execute(query, [*(value for _, own in lines.values() for value in own), *parameters])
        count, *texts = cursor.fetchone()
    if not count:
        return schema.to_frame()
    frame = pl.DataFrame(
        pl.Series(name, [text]).str.split(_SEPARATOR).explode().replace("", None)
        if apart
        else pl.Series(name, [text]).str.json_decode(pl.List(dtype)).explode()
        for (name, dtype), apart, text in zip(schema.items(), are_separated, texts, strict=True)
    )
    return frame.with_columns(pl.col(name).str.strip_suffix(",") for name in lines)


def keys_of(records: QuerySet[Any]) -> pl.DataFrame:
    """Their keys. The database joins each scope's ids into one text, which is four times as quick as rows are."""
    try:
        query, parameters = records.values_list("scope", "federated_id").query.sql_with_params()
    except EmptyResultSet:
        return KEY_SCHEMA.to_frame()
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT scope, {_as_json('federated_id')} FROM ({query}) found GROUP BY scope", parameters)
        by_scope = pl.DataFrame(cursor.fetchall(), schema=KEY_SCHEMA, orient="row")
    return by_scope.with_columns(pl.col("id").str.json_decode(pl.List(pl.String))).explode("id")


def is_among(column: str, ids: pl.Series) -> RawSQL:
    """A filter like the lookup `in`, but with one parameter, which spares Django its work on each id."""
    test, wanted = among(ids)
    return RawSQL(f"{column} {test}", [wanted], output_field=BooleanField())


def texts_of(records: QuerySet[Any], **fields: str) -> pl.DataFrame:
    """A column for each keyword, from the text field that it names. No row passes through the ORM."""
    with connection.cursor() as cursor:
        cursor.execute(*records.values_list(*fields.values()).query.sql_with_params())
        return pl.DataFrame(cursor.fetchall(), schema=dict.fromkeys(fields, pl.String), orient="row")


def among(ids: pl.Series) -> tuple[str, Any]:
    """The end of a condition, and its one parameter."""
    wanted = ids.drop_nulls().to_list()
    if connection.vendor != "postgresql":
        return "IN (SELECT value FROM json_each(%s))", json.dumps(wanted)
    if len(wanted) < _LONG_LIST:
        return "= ANY(%s)", wanted
    # Sorted as the index is, they are found a quarter sooner.
    as_indexed = "::bigint" if ids.dtype.is_integer() else ' COLLATE "C"'
    return f"IN (SELECT DISTINCT json_array_elements_text(%s){as_indexed} ORDER BY 1)", json.dumps(wanted)


def contains(column: str) -> str:
    """A condition whose one parameter is the text to find."""
    return f"{'strpos' if connection.vendor == 'postgresql' else 'instr'}({column}, %s) > 0"


def _rest_of_line(start: str) -> tuple[str, list[Any]]:
    """The SQL for what follows on the line of `data` that starts thus, and its parameters."""
    if connection.vendor == "postgresql":
        return "split_part(split_part(data, %s, 2), chr(10), 1)", [start]
    # In bytes, which SQLite need not count.
    rest = f"substr(CAST(data AS BLOB), nullif(instr(CAST(data AS BLOB), %s), 0) + {len(start.encode())})"
    return f"substr({rest}, 1, instr({rest}, x'0a') - 1)", [start.encode()] * 2


def _separated(column: str) -> str:
    """The SQL for all of a column's JSON texts, with the separator between them."""
    joined = "string_agg" if connection.vendor == "postgresql" else "group_concat"
    return f"{joined}(coalesce({column}, ''), '{_SEPARATOR}')"


def _as_json(column: str) -> str:
    """The SQL for all of a column's values as a JSON array."""
    return f"json_agg({column})::text" if connection.vendor == "postgresql" else f"json_group_array({column})"
