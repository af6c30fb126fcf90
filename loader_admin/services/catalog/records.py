"""The record table as the pipeline sees it: frames in, frames out, and a revision that counts its changes."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import polars as pl
from django.conf import settings
from django.db import connection, transaction
from django.db.models import BooleanField, F, QuerySet
from django.db.models.expressions import RawSQL

from loader_admin.models import CatalogRevision, Record, RecordCount
from pipeline.catalog.stored import marker
from pipeline.context.records import RECORD_SCHEMA

TABLE = Record._meta.db_table
_COLUMNS = "scope, federated_id, id, last_process_id, creator_config_id, type_path, name, parent, data"


class StoredCatalog:
    """The stored records, read without the ORM. Implements `pipeline.context.records.Catalog`."""

    def fetch(self, scope: str, ids: pl.Series) -> pl.DataFrame:
        if not RecordCount.objects.filter(scope=scope, count__gt=0).exists():
            return RECORD_SCHEMA.to_frame()
        test, wanted = among(ids)
        return _select(f"scope = %s AND federated_id {test}", scope, wanted)

    def with_options(self, ids: pl.Series) -> pl.Series:
        test, wanted = among(ids)
        return _select(f"parent > '' AND parent {test}", wanted)["parent"].unique()

    def ids(self, scope: str) -> pl.Series:
        found = Record.objects.filter(scope=scope).values_list("federated_id", flat=True)
        return pl.Series("id", list(found), dtype=pl.String)

    def linking(self, reference_slugs: Sequence[str]) -> Iterator[pl.DataFrame]:
        position = "strpos" if connection.vendor == "postgresql" else "instr"
        tests = ["parent > ''", "type_path IN ('project-item', 'assortment-item')"]
        tests += [f"{position}(data, %s) > 0"] * len(reference_slugs)
        condition = f"id > %s AND ({' OR '.join(tests)}) ORDER BY id LIMIT {settings.LIMITS.chunk_rows}"
        last = 0
        while not (frame := _select(condition, last, *map(marker, reference_slugs))).is_empty():
            yield frame
            last = frame["pk"][-1]


def is_among(column: str, ids: pl.Series) -> RawSQL:
    """A filter like the lookup `in`, but with one parameter, which spares Django its work on each id."""
    test, wanted = among(ids)
    return RawSQL(f"{column} {test}", [wanted], output_field=BooleanField())


def texts_of(records: QuerySet[Record], **fields: str) -> pl.DataFrame:
    """A column for each keyword, from the text field that it names. No row passes through the ORM."""
    with connection.cursor() as cursor:
        cursor.execute(*records.values_list(*fields.values()).query.sql_with_params())
        return pl.DataFrame(cursor.fetchall(), schema=dict.fromkeys(fields, pl.String), orient="row")


def among(ids: pl.Series) -> tuple[str, Any]:
    """The end of a condition, and its one parameter."""
    wanted = ids.drop_nulls().to_list()
    if connection.vendor == "postgresql":
        return "= ANY(%s)", wanted
    return "IN (SELECT value FROM json_each(%s))", json.dumps(wanted)


def _select(condition: str, *parameters: Any) -> pl.DataFrame:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {_COLUMNS} FROM {TABLE} WHERE {condition}", parameters)
        return pl.DataFrame(cursor.fetchall(), schema=RECORD_SCHEMA, orient="row")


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


def current_revision() -> int:
    return CatalogRevision.objects.values_list("number", flat=True).first() or 0


def raise_revision() -> None:
    """Call this in the transaction of each change to the records, a loader's memory or the stored change sets."""
    CatalogRevision.objects.get_or_create(pk=1)
    CatalogRevision.objects.update(number=F("number") + 1)
