"""The record table as the pipeline sees it: frames in, frames out, and a revision that counts its changes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import polars as pl
from django.conf import settings
from django.core.exceptions import EmptyResultSet
from django.db import connection, transaction
from django.db.models import BooleanField, F, Q, QuerySet
from django.db.models.expressions import RawSQL

from loader_admin.models import CatalogRevision, DeletedRecord, Link, LoaderProcess, Record, RecordCount, Status
from loader_admin.models.processes import LOAD
from loader_admin.services.catalog.reads import CatalogReads
from pipeline.catalog.statements.text import DELETED_LOADER, FILE, PERSON, source_mark
from pipeline.catalog.stored import marker
from pipeline.context.records import KEY_SCHEMA, MEMBER_TYPES, RECORD_SCHEMA, Priorities
from pipeline.definitions.schema import root_of

TABLE, DELETED_TABLE = Record._meta.db_table, DeletedRecord._meta.db_table
# The table's names for those columns of RECORD_SCHEMA that it calls otherwise.
_CALLED = {
    "id": "federated_id",
    "pk": "id",
    "previous": "last_process_id",
    "creator": "creator_config_id",
    "type": "type_path",
}
_COLUMNS = [_CALLED.get(name, name) for name in RECORD_SCHEMA]
# These hold JSON text, in which the separator can stand only escaped.
_JSON_TEXTS, _SEPARATOR = ("data", "statements"), "\x01"
# Stated by the files of two loaders. A pattern of Django's would call Python for each row on SQLite.
IS_SHARED = Q(RawSQL("sources LIKE %s", [f"%{source_mark('%', FILE)}%{source_mark('%', FILE)}%"], BooleanField()))
# The condition of the index on `parent`, which a query must repeat in order to use it.
IS_OPTION = Q(parent__gt="")
# As an array, 100,000 ids take PostgreSQL and its driver a second longer than as JSON.
_LONG_LIST = 100
_APPLIED = LoaderProcess.objects.filter(status=Status.COMPLETED)


class StoredCatalog:
    """The stored records, read without the ORM. Implements `pipeline.context.records.Catalog`."""

    def __init__(self, priorities: Mapping[int, Priorities] | None = None) -> None:
        """Without `priorities` it can be read, but not resolved."""
        self._priorities = priorities
        self.reads = CatalogReads()
        applied = _APPLIED.order_by("commit_number").values_list("pk", flat=True)
        self._commit_order = pl.Series([] if priorities is None else list(applied), dtype=pl.Int64)

    def fetch(self, scope: str, ids: pl.Series, *, deleted_too: bool = False) -> pl.DataFrame:
        self.reads.add_ids(ids)
        has_any = {
            TABLE: RecordCount.objects.filter(scope=scope, count__gt=0).exists(),
            DELETED_TABLE: deleted_too and DeletedRecord.objects.filter(scope=scope).exists(),
        }
        tables = [table for table in has_any if has_any[table]]
        if not tables or ids.is_empty():
            return RECORD_SCHEMA.to_frame()
        test, wanted = among(ids)
        return pl.concat(_select(table, f"scope = %s AND federated_id {test}", scope, wanted) for table in tables)

    def options_of(self, ids: pl.Series, *, deleted_too: bool = False) -> pl.DataFrame:
        self.reads.add_ids(ids)
        test, wanted = among(ids)
        tables = [TABLE, DELETED_TABLE] if deleted_too else [TABLE]
        return pl.concat(_select(table, f"parent > '' AND parent {test}", wanted) for table in tables)

    def ids(self, scope: str) -> pl.Series:
        self.reads.add_scope(scope)
        return keys_of(Record.objects.filter(scope=scope))["id"]

    def linking(self, reference_slugs: Sequence[str]) -> Iterator[pl.DataFrame]:
        self.reads.add_everything()
        tests = ["parent > ''", "type_path IN ('project-item', 'assortment-item')"]
        tests += [_contains("data")] * len(reference_slugs)
        return _scan(TABLE, " OR ".join(tests), *map(marker, reference_slugs))

    def holding(self, types: Sequence[str], slugs: Sequence[str] = ()) -> Iterator[pl.DataFrame]:
        self.reads.add_types(types)
        test, wanted = among(pl.Series(types, dtype=pl.String))
        has_value = " OR ".join([f"{_contains('data')} OR {_contains('statements')}"] * len(slugs)) or "1 = 1"
        markers = [marker(slug) for slug in slugs for _ in range(2)]
        for table in (TABLE, DELETED_TABLE):
            yield from _scan(table, f"type_path {test} AND ({has_value})", wanted, *markers)

    def stated_by(self, loader: int) -> pl.DataFrame:
        scopes = (
            RecordCount.objects.filter(count__gt=0).exclude(type_path__in=MEMBER_TYPES).values_list("scope", flat=True)
        )
        in_catalog = Record.objects.filter(is_stated_by(loader), scope__in=set(scopes))
        keys = pl.concat([keys_of(in_catalog), keys_of(DeletedRecord.objects.filter(is_stated_by(loader)))])
        self.reads.add_ids(keys["id"])
        return keys

    def shared(self) -> pl.DataFrame:
        self.reads.add_everything()
        return pl.concat([keys_of(Record.objects.filter(IS_SHARED)), keys_of(DeletedRecord.objects.filter(IS_SHARED))])

    def links_of(self, loader: int) -> pl.DataFrame:
        links = texts_of(Link.objects.filter(loader_id=loader), scope="scope", own_id="own_id", id="federated_id")
        self.reads.add_ids(links["id"])
        return links

    def priorities(self) -> Mapping[int, Priorities]:
        assert self._priorities is not None
        return self._priorities

    def commit_order(self) -> pl.Series:
        return self._commit_order

    def loaders_of(self, processes: Sequence[int]) -> dict[int, int]:
        loads = _APPLIED.filter(is_among("id", pl.Series(processes)), kind=LOAD).values_list("pk", "config")
        return {pk: config or DELETED_LOADER for pk, config in loads}


def any_families(type_path: str) -> bool:
    """Whether entities of this type may be families or options."""
    return root_of(type_path) == "item" and Record.objects.filter(IS_OPTION).exists()


def is_stated_by(loader: int) -> Q:
    return Q(sources=None, creator_config_id=loader) | Q(sources__contains=source_mark(loader, FILE))


def has_statement(kind: str) -> Q:
    """Whether a person has made a statement of this kind."""
    return Q(sources__contains=source_mark(PERSON, kind))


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


def _contains(column: str) -> str:
    return f"{'strpos' if connection.vendor == 'postgresql' else 'instr'}({column}, %s) > 0"


def _scan(table: str, condition: str, *parameters: Any) -> Iterator[pl.DataFrame]:
    """All the records that meet a condition, a bucket at a time."""
    # By ranges of keys. With the condition under the limit, PostgreSQL may sort the whole table for each page.
    page = f"SELECT id FROM {table} WHERE id > %s ORDER BY id LIMIT {settings.LIMITS.bucket_records}"
    done = 0
    while True:
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT max(id) FROM ({page}) page", [done])
            (last,) = cursor.fetchone()
        if last is None:
            return
        frame = _select(table, f"id > %s AND id <= %s AND ({condition}) ORDER BY id", done, last, *parameters)
        if not frame.is_empty():
            yield frame
        done = last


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


def _select(table: str, condition: str, *parameters: Any) -> pl.DataFrame:
    """The database joins each column into one text. That takes half as long as rows, and holds up no other thread."""
    joined = "string_agg" if connection.vendor == "postgresql" else "group_concat"
    columns = (
        f"{joined}(coalesce({name}, ''), '{_SEPARATOR}')" if name in _JSON_TEXTS else _as_json(name)
        for name in _COLUMNS
    )
    with connection.cursor() as cursor:
        found = f"SELECT {', '.join(_COLUMNS)} FROM {table} WHERE {condition}"
        cursor.execute(f"SELECT count(*), {', '.join(columns)} FROM ({found}) found", parameters)
        count, *texts = cursor.fetchone()
    if not count:
        return RECORD_SCHEMA.to_frame()
    return pl.DataFrame(
        pl.Series(name, [text]).str.split(_SEPARATOR).explode().replace("", None)
        if name in _JSON_TEXTS
        else pl.Series(name, [text]).str.json_decode(pl.List(dtype)).explode()
        for (name, dtype), text in zip(RECORD_SCHEMA.items(), texts, strict=True)
    )


def _as_json(column: str) -> str:
    """The SQL for all of a column's values as a JSON array."""
    return f"json_agg({column})::text" if connection.vendor == "postgresql" else f"json_group_array({column})"


@contextmanager
def one_moment() -> Iterator[None]:
    """Everything read inside is as it stood at the first read, whatever commits meanwhile. It holds up no writer."""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor, ExitStack() as stack:
        if connection.vendor == "postgresql":
            stack.enter_context(transaction.atomic())
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        else:
            # The usual mode would take SQLite's write lock.
            sqlite: Any = connection
            stack.callback(setattr, sqlite, "transaction_mode", sqlite.transaction_mode)
            sqlite.transaction_mode = "DEFERRED"
            stack.enter_context(transaction.atomic())
        yield


def lock_revision() -> None:
    """From here to the end of this transaction, no other can raise the revision."""
    CatalogRevision.objects.select_for_update().get_or_create(pk=1)


def raise_revision() -> None:
    """Call this in the transaction of each change to the records, a loader's memory or the stored change sets."""
    lock_revision()
    CatalogRevision.objects.update(number=F("number") + 1)
