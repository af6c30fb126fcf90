"""The record table as the pipeline sees it: frames in, frames out, and a revision that counts its changes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import polars as pl
from django.db import connection, transaction
from django.db.models import BooleanField, F, Q
from django.db.models.expressions import RawSQL

from loader_admin.models import CatalogRevision, DeletedRecord, Link, LoaderProcess, Record, RecordCount, Status
from loader_admin.models.processes import LOAD
from loader_admin.services.catalog.frames import among, contains, is_among, keys_of, scan, select, texts_of, with_ids
from loader_admin.services.catalog.reads import CatalogReads
from pipeline.catalog.statements.text import DELETED_LOADER, FILE, PERSON, source_mark
from pipeline.catalog.stored import marker
from pipeline.context.records import MEMBER_TYPES, RECORD_SCHEMA, Priorities
from pipeline.definitions.schema import root_of

TABLE, DELETED_TABLE = Record._meta.db_table, DeletedRecord._meta.db_table
# Stated by the files of two loaders. A pattern of Django's would call Python for each row on SQLite.
IS_SHARED = Q(RawSQL("sources LIKE %s", [f"%{source_mark('%', FILE)}%{source_mark('%', FILE)}%"], BooleanField()))
# The condition of the index on `parent`, which a query must repeat in order to use it.
IS_OPTION = Q(parent__gt="")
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
        return pl.concat(with_ids(table, scope, ids) for table in tables)

    def options_of(self, ids: pl.Series, *, deleted_too: bool = False) -> pl.DataFrame:
        self.reads.add_ids(ids)
        test, wanted = among(ids)
        tables = [TABLE, DELETED_TABLE] if deleted_too else [TABLE]
        return pl.concat(select(table, f"parent > '' AND parent {test}", wanted) for table in tables)

    def ids(self, scope: str) -> pl.Series:
        self.reads.add_scope(scope)
        return keys_of(Record.objects.filter(scope=scope))["id"]

    def linking(self, reference_slugs: Sequence[str]) -> Iterator[pl.DataFrame]:
        self.reads.add_everything()
        tests = ["parent > ''", "type_path IN ('project-item', 'assortment-item')"]
        tests += [contains("data")] * len(reference_slugs)
        return scan(TABLE, " OR ".join(tests), *map(marker, reference_slugs))

    def holding(self, types: Sequence[str], slugs: Sequence[str] = ()) -> Iterator[pl.DataFrame]:
        self.reads.add_types(types)
        test, wanted = among(pl.Series(types, dtype=pl.String))
        has_value = " OR ".join([f"{contains('data')} OR {contains('statements')}"] * len(slugs)) or "1 = 1"
        markers = [marker(slug) for slug in slugs for _ in range(2)]
        for table in (TABLE, DELETED_TABLE):
            yield from scan(table, f"type_path {test} AND ({has_value})", wanted, *markers)

    def showing(
        self, types: Sequence[str], slugs: Sequence[str], *, deleted_too: bool = False
    ) -> Iterator[pl.DataFrame]:
        self.reads.add_types(types)
        test, wanted = among(pl.Series(types, dtype=pl.String))
        for table in [TABLE, DELETED_TABLE] if deleted_too else [TABLE]:
            yield from scan(table, f"type_path {test}", wanted, slugs=slugs)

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
