"""The catalog's copy in columns: a file on this machine for each block of records, made when it is first needed.

A block gets a new stamp with each change, and a file is named by its stamp, so no reader can meet a stale one.
"""

import io
import os
import time
import uuid
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

import polars as pl
from django.conf import settings
from django.db import connection
from django.db.models.functions import Now

from loader_admin.models import RecordBlock
from loader_admin.services.catalog.records import TABLE
from pipeline.catalog.columns import FIELD_SCHEMA, WORDS, as_columns, column_of

_FIELDS = "id, creator_config_id, last_process_id, scope, federated_id, type_path, name, parent, search, sources, data"
# An outdated file stays this long after its last use, since a request may still be reading it.
_KEPT_SECONDS = 120


def mark_changed(numbers: Collection[int]) -> None:
    """Call this in the transaction that changes records of these blocks."""
    RecordBlock.objects.bulk_create([RecordBlock(pk=number) for number in numbers], ignore_conflicts=True)
    RecordBlock.objects.filter(pk__in=numbers).update(stamp=uuid.uuid4(), due_at=Now(), is_claimed=False)


def scan(blocks: Iterable[RecordBlock], slugs: Iterable[str]) -> pl.LazyFrame:
    """The blocks' records, with these properties' columns. They must have been read within the same `one_moment`."""
    schema = pl.Schema({**FIELD_SCHEMA, WORDS: pl.String()} | dict.fromkeys(map(column_of, slugs), pl.String()))
    sources = list(map(_source, blocks))
    parts = [schema.to_frame().lazy(), *(source.lazy() for source in sources if isinstance(source, pl.DataFrame))]
    if files := [source for source in sources if isinstance(source, Path)]:
        parts.append(
            pl.scan_parquet(files, schema=schema, missing_columns="insert", extra_columns="ignore", glob=False)
        )
    return pl.concat(parts, how="diagonal").select(schema.names())


def _source(block: RecordBlock) -> Path | pl.DataFrame:
    """The block's file or, where none can be written, what it would hold."""
    path = settings.DATA_DIR / "columns" / f"{block.pk}-{block.stamp.hex}.parquet"
    with suppress(OSError):
        os.utime(path)
        return path
    columns = as_columns(_records(block))
    content = io.BytesIO()
    columns.write_parquet(content, compression="lz4", statistics=False)
    draft = path.with_suffix(f".{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(exist_ok=True)
        _remove_outdated(block, path.parent)
        with draft.open("wb") as file:
            file.write(content.getbuffer())
            file.flush()
            os.fsync(file.fileno())
        return draft.replace(path)
    except OSError:
        with suppress(OSError):
            draft.unlink()
        return columns


def _records(block: RecordBlock) -> pl.DataFrame:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {_FIELDS} FROM {TABLE} WHERE id BETWEEN %s AND %s", block.bounds)
        return pl.DataFrame(cursor.fetchall(), schema={**FIELD_SCHEMA, "data": pl.String()}, orient="row")


def _remove_outdated(block: RecordBlock, folder: Path) -> None:
    for other in folder.glob(f"{block.pk}-*"):
        with suppress(FileNotFoundError):
            if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                other.unlink()
