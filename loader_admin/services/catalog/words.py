"""The database's full-text index of the records' words. A job keeps it up, so that no load waits for it."""

import json
from collections.abc import Sequence
from datetime import timedelta

import polars as pl
from django.db import connection, transaction
from django.utils import timezone

from loader_admin.models import LoaderProcess, RecordBlock, RecordWords, Status
from loader_admin.models.records import BLOCK_RECORDS
from loader_admin.services.catalog.blocks import scan
from loader_admin.services.catalog.frames import among
from loader_admin.services.catalog.records import one_moment
from loader_admin.services.jobs.kind import Attempt, JobKind
from loader_admin.services.jobs.waking import wake
from pipeline.catalog.columns import WORDS
from pipeline.core.issues import IssueKind

# A word that more records have is found sooner in their columns.
RARE = 20_000
_TABLE = RecordWords._meta.db_table
_AFTER_A_FAULT = timedelta(minutes=5)


def has_words(starts: Sequence[str], blocks: Sequence[RecordBlock]) -> pl.Expr:
    """Whether a record has a word that begins with each of these, which are as `words_in` gives them."""
    in_columns = pl.all_horizontal(pl.col(WORDS).str.contains(f" {start}", literal=True) for start in starts)
    waiting = [block for block in blocks if block.due_at]
    indexed = _indexed(starts) if len(waiting) < len(blocks) else None
    if indexed is None:
        return in_columns
    up_to_date = indexed.filter(~(indexed // BLOCK_RECORDS).is_in([block.pk for block in waiting]))
    others = scan(waiting, ()).filter(in_columns).select("pk").collect()["pk"]
    return pl.col("pk").is_in(pl.concat([up_to_date, others]).implode())


def _indexed(starts: Sequence[str]) -> pl.Series | None:
    """The keys of the records that the index has for them, or None if they are not RARE."""
    if connection.vendor == "postgresql":
        found = f"SELECT id FROM {_TABLE} WHERE array_to_tsvector(string_to_array(ltrim(words), ' ')) @@ %s::tsquery"
        query = " & ".join(f"'{start}':*" for start in starts)
    else:
        found = f"SELECT rowid FROM {_TABLE}_index WHERE {_TABLE}_index MATCH %s"
        query = " ".join(f'"{start}"*' for start in starts)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # With a limit, the planner hopes for early matches and would read the whole table for a rare word.
            cursor.execute("SET LOCAL enable_seqscan = off")
        cursor.execute(f"{found} LIMIT {RARE + 1}", [query])
        keys = [key for (key,) in cursor.fetchall()]
        if connection.vendor == "postgresql":
            cursor.execute("SET LOCAL enable_seqscan TO DEFAULT")
    return pl.Series(keys, dtype=pl.Int64) if len(keys) <= RARE else None


class IndexJob(JobKind[RecordBlock]):
    """Brings one block's file and words up to date. Until then, a search reads that block's columns."""

    model = RecordBlock

    def may_start(self, job: RecordBlock) -> bool:
        return not LoaderProcess.objects.filter(status__in=(Status.PENDING, Status.RUNNING)).exists()

    def run(self, attempt: Attempt[RecordBlock]) -> None:
        with one_moment():
            block = RecordBlock.objects.get(pk=attempt.job.pk)
            now = scan([block], ()).select("pk", WORDS).collect()
            rows = RecordWords.objects.filter(pk__range=block.bounds).values_list("pk", "words")
            indexed = pl.DataFrame(list(rows), now.schema, orient="row")
        with transaction.atomic():
            _replace(indexed.join(now, on=now.columns, how="anti")["pk"], now.join(indexed, on=now.columns, how="anti"))
            attempt.release()  # raises if the block has changed meanwhile

    def fail(self, attempt: Attempt[RecordBlock], fault: IssueKind, cause: str) -> None:
        attempt.release(timezone.now() + _AFTER_A_FAULT)

    def after(self, job: RecordBlock) -> None:
        if following := self.due().order_by("pk").first():
            wake(following)


def _replace(outdated: pl.Series, new: pl.DataFrame) -> None:
    test, keys = among(outdated)
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {_TABLE} WHERE id {test}", [keys])
        if connection.vendor == "postgresql":
            rows, parameters = "SELECT * FROM unnest(%s::bigint[], %s::text[])", [column.to_list() for column in new]
        else:
            rows = "SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(%s)"
            parameters = [json.dumps(new.rows())]  # type: ignore[list-item]
        cursor.execute(f"INSERT INTO {_TABLE} (id, words) {rows}", parameters)
