"""Entities as a file."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import polars as pl
from django.conf import settings

from loader_admin.models import Record
from loader_admin.services.catalog.entities import Selection
from loader_admin.services.catalog.frames import is_among, texts_of
from loader_admin.services.catalog.records import IS_OPTION, any_families, one_moment
from pipeline.catalog.change_set import batches
from pipeline.catalog.export import EXPORT_SCHEMA, EntityTable, laid_over, write_json_lines
from pipeline.catalog.stored import NO_VALUES
from pipeline.core.table import is_one_of, map_distinct
from pipeline.definitions.schema import scope_of
from pipeline.formats.writing import TABLE_FORMATS

FORMATS = ("jsonl", *TABLE_FORMATS)
BATCH = 5_000
Progress = Callable[[float], None]
_OPTIONS = Record.objects.filter(IS_OPTION)


class Exported(NamedTuple):
    """A file's pieces, and how many entities it holds."""

    pieces: Iterator[bytes]
    entities: int


def export(selection: Selection, format: str) -> Iterator[bytes]:
    return counted_export(selection, format).pieces


def counted_export(selection: Selection, format: str, progress: Progress | None = None) -> Exported:
    """The catalog is read at once and as of one moment, so that the pieces can be taken at any pace.

    `progress` is told the share of the entities that are written, while the pieces are taken.
    """
    with one_moment():
        has_families = any_families(selection.type_path)
        frames = (exported_records(selection, keys) for keys in key_batches(selection))
        if format == "jsonl":
            records = _Spooled(frames, progress)
            return Exported(write_json_lines(records), records.height)
        records = _Spooled(map(_with_families, frames) if has_families else frames, progress)
        is_part = _is_part_of_assortment(selection, records.height)
    table = EntityTable(
        selection.schema, selection.type_path, has_families, selection.member_type, selection.assortment, is_part
    )
    return Exported(table.write(format, records), records.height)


def key_batches(selection: Selection) -> Iterator[pl.DataFrame]:
    """The keys of all that an export of the selection holds, in order."""
    return (
        _with_options(selection)
        if selection.is_filtered and any_families(selection.type_path)
        else selection.batches(BATCH)
    )


def records_by_family(selection: Selection, key_frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """These records beside their families, with all of one family in a row and in the same frame."""
    if not any_families(selection.type_path):
        return (_with_families(exported_records(selection, keys)) for keys in key_frames)
    keyed = (keys.join(_fetch("item", keys["id"], group="parent"), on="id") for keys in key_frames)
    keys = pl.concat([pl.DataFrame(schema=dict.fromkeys(("id", "scope", "group"), pl.String)), *keyed])
    family = pl.col("parent").replace("", None).fill_null(pl.col("id"))
    grouped = batches(keys.with_columns(pl.col("group").replace("", None).fill_null(pl.col("id"))), settings.LIMITS)
    return (_with_families(exported_records(selection, keys)).sort(family, "parent", "id") for keys in grouped)


class _Spooled:
    """Frames that wait in a temporary file, to be read once."""

    def __init__(self, frames: Iterable[pl.DataFrame], progress: Progress | None) -> None:
        self._progress = progress
        self._file = tempfile.TemporaryFile(prefix="loader-admin-")  # noqa: SIM115 (reading it closes it)
        self._sizes = []
        self.height = 0
        for frame in frames:
            self._sizes.append(self._file.write(frame.write_ipc(None, compression="lz4").getbuffer()))
            self.height += frame.height

    def __iter__(self) -> Iterator[pl.DataFrame]:
        with self._file as file:
            file.seek(0)
            for done, size in enumerate(self._sizes):
                if self._progress:
                    self._progress(done / len(self._sizes))
                yield pl.read_ipc(file.read(size))


def _with_options(selection: Selection) -> Iterator[pl.DataFrame]:
    """The keys of a filtered selection of items, and of the options of each family that meets the filter."""
    # A family is seldom a member itself, so it is looked for among all items.
    items = selection.without_members()
    found = [pl.DataFrame(schema={"id": pl.String})]
    for keys in items.batches(BATCH):
        options = texts_of(_OPTIONS.filter(is_among("parent", keys["id"])), id="federated_id")
        ids = pl.concat([keys["id"], options["id"]])
        found.append(_fetch(selection.member_scope, ids) if selection.member_scope else ids.to_frame())
    return pl.concat(found).unique().sort("id").with_columns(scope=pl.lit("item")).iter_slices(BATCH)


def _is_part_of_assortment(selection: Selection, exported: int) -> bool:
    if not selection.assortment:
        return False
    members = Selection(selection.schema, assortment=selection.assortment).total()
    return bool(selection.is_filtered) or exported != members


def exported_records(selection: Selection, keys: pl.DataFrame) -> pl.DataFrame:
    """The records of these keys, in the order of lists, with a member's own values laid over its item's."""
    fields = {"type": "type_path", "name": "name", "parent": "parent", "data": "data"}
    found = [_fetch(scope, part["id"], **fields) for (scope,), part in keys.group_by("scope")]
    records = pl.concat([EXPORT_SCHEMA.to_frame(), *found]).sort("id", "type")
    if not selection.member_scope:
        return records
    members = _fetch(selection.member_scope, keys["id"], own="data")
    own = records.join(members, on="id", how="left", maintain_order="left")["own"].fill_null(NO_VALUES)
    return records.with_columns(data=laid_over(records["data"], own))


def listed_records(selection: Selection, keys: pl.DataFrame) -> pl.DataFrame:
    """`exported_records` in the order of a page's keys."""
    records = exported_records(selection, keys)
    keyed = records.with_columns(scope=map_distinct(records["type"], scope_of))
    return keys.join(keyed, on=["id", "scope"], maintain_order="left").select(records.columns)


def _fetch(scope: str, ids: pl.Series, **fields: str) -> pl.DataFrame:
    return texts_of(Record.objects.filter(is_among("federated_id", ids), scope=scope), id="federated_id", **fields)


def beside_families(records: pl.DataFrame) -> pl.DataFrame:
    """The records with the `family_name` and `family_data` of each option."""
    families = _fetch("item", records["parent"].unique(), family_name="name", family_data="data")
    joined = records.join(families, left_on="parent", right_on="id", how="left", maintain_order="left")
    return joined.with_columns(pl.col("family_data").fill_null(NO_VALUES))


def _with_families(records: pl.DataFrame) -> pl.DataFrame:
    """The records as `EntityTable` takes them where the catalog has families."""
    return with_is_family(beside_families(records))


def with_is_family(records: pl.DataFrame) -> pl.DataFrame:
    parents = _OPTIONS.filter(is_among("parent", records.filter(parent="")["id"])).values_list("parent", flat=True)
    return records.with_columns(is_family=is_one_of(records["id"], parents.distinct()))
