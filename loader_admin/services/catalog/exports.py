"""Entities as a file."""

from collections.abc import Iterator

import polars as pl

from loader_admin.models import Record
from loader_admin.services.catalog.entities import IS_OPTION, Selection
from loader_admin.services.catalog.records import is_among, texts_of
from pipeline.catalog.export import EXPORT_SCHEMA, EntityTable, laid_over, write_json_lines
from pipeline.catalog.stored import NO_VALUES
from pipeline.core.table import is_one_of
from pipeline.definitions.schema import root_of
from pipeline.formats.writing import TABLE_FORMATS

FORMATS = ("jsonl", *TABLE_FORMATS)
BATCH = 5_000
_OPTIONS = Record.objects.filter(IS_OPTION)


def export(selection: Selection, format: str) -> Iterator[bytes]:
    frames = (exported_records(selection, keys) for keys in selection.batches(BATCH))
    if format == "jsonl":
        return write_json_lines(frames)
    has_families = root_of(selection.type_path) == "item" and _OPTIONS.exists()
    table = EntityTable(
        selection.schema, selection.type_path, has_families, selection.member_type, selection.assortment
    )
    return table.write(format, map(_with_families, frames) if has_families else frames)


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


def _fetch(scope: str, ids: pl.Series, **fields: str) -> pl.DataFrame:
    return texts_of(Record.objects.filter(is_among("federated_id", ids), scope=scope), id="federated_id", **fields)


def beside_families(records: pl.DataFrame) -> pl.DataFrame:
    """The records with the `family_name` and `family_data` of each option."""
    families = _fetch("item", records["parent"].unique(), family_name="name", family_data="data")
    joined = records.join(families, left_on="parent", right_on="id", how="left", maintain_order="left")
    return joined.with_columns(pl.col("family_data").fill_null(NO_VALUES))


def _with_families(records: pl.DataFrame) -> pl.DataFrame:
    """The records as `EntityTable` takes them where the catalog has families."""
    parents = _OPTIONS.filter(is_among("parent", records.filter(parent="")["id"])).values_list("parent", flat=True)
    return beside_families(records).with_columns(is_family=is_one_of(records["id"], parents.distinct()))
