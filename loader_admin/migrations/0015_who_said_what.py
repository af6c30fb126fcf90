"""Makes each stored value the statement of the loader that last wrote it.

A record that only its creator has written stands for that statement as it is, so most are not touched.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import polars as pl
from django.apps.registry import Apps
from django.core.files.storage import default_storage
from django.db import connection, migrations

KEY = ["scope", "id"]
BATCH = 20_000
DELETED_LOADER = -1
IS_ENTITY = ~pl.col("scope").str.contains("^(assortment|project):")


class AppliedLoad(NamedTuple):
    """A load, with the files of its change set unless they are pruned."""

    process: int
    loader: int
    parts: list[dict[str, Any]] | None


def attribute(apps: Apps, schema_editor: object) -> None:
    records = apps.get_model("loader_admin", "Record")
    loaders = list(apps.get_model("loader_admin", "LoaderConfig").objects.values_list("pk", flat=True))
    processes = apps.get_model("loader_admin", "LoaderProcess").objects.filter(status="COMPLETED", kind="load")
    applied = processes.order_by("-finished_at", "-pk").values_list("pk", "config", "changes")
    loads = [AppliedLoad(pk, config or DELETED_LOADER, parts_of(changes)) for pk, config, changes in applied]
    if len({load.loader for load in loads}) < 2 and not any(load.parts is None for load in loads):
        return
    undone = set(processes.filter(undos__status="COMPLETED").values_list("pk", flat=True))
    keys = pl.concat([pl.DataFrame(schema=dict.fromkeys(KEY, pl.String)), *foreign_keys(loads, loaders, records)])
    for (scope,), of_scope in keys.unique().sort("id").partition_by("scope", as_dict=True).items():
        for batch in of_scope.iter_slices(BATCH):
            stored = fetch(records._meta.db_table, scope, batch["id"].to_list())
            if not stored.is_empty():
                store(records._meta.db_table, statements_of(stored, loads, loaders, undone))


def parts_of(manifest: str) -> list[dict[str, Any]] | None:
    with suppress(FileNotFoundError):
        if manifest:
            with default_storage.open(manifest) as file:
                return json.load(file)["parts"]
    return None


def read(part: dict[str, Any], columns: list[str]) -> pl.DataFrame:
    with default_storage.open(part["file"]) as file:
        return pl.read_parquet(file.read(), columns=columns)


def writer(load: AppliedLoad, loaders: list[int]) -> pl.Expr:
    """The load's loader. A deleted one's processes no longer name it, but the records that it created do."""
    is_creator = ~pl.col("creator").is_in(loaders) & (load.loader == DELETED_LOADER)
    return pl.when(is_creator).then("creator").otherwise(pl.lit(load.loader, pl.Int64))


def foreign_keys(loads: list[AppliedLoad], loaders: list[int], records: Any) -> Iterator[pl.DataFrame]:
    """The keys of the entities that a load has changed, though another loader created them."""
    for load in loads:
        if load.parts is None:
            last_written = records.objects.filter(last_process_id=load.process).exclude(creator_config_id=load.loader)
            rows = list(last_written.values_list("scope", "federated_id", "creator_config_id"))
            changes = [pl.DataFrame(rows, {"scope": pl.String, "id": pl.String, "creator": pl.Int64}, orient="row")]
        else:
            changes = [read(part, [*KEY, "creator"]) for part in load.parts if part["tags"].get("foreign")]
        yield from (each.filter(IS_ENTITY, writer(load, loaders) != pl.col("creator")).select(KEY) for each in changes)


def fetch(table: str, scope: str, ids: list[str]) -> pl.DataFrame:
    is_postgres = connection.vendor == "postgresql"
    among, wanted = ("= ANY(%s)", ids) if is_postgres else ("IN (SELECT value FROM json_each(%s))", json.dumps(ids))
    columns = "id, creator_config_id, last_process_id, scope, federated_id, name, data"
    schema = dict.fromkeys(["pk", "creator", "last"], pl.Int64) | dict.fromkeys([*KEY, "name", "data"], pl.String)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {columns} FROM {table} WHERE scope = %s AND federated_id {among}", [scope, wanted])
        return pl.DataFrame(cursor.fetchall(), schema, orient="row")


def lines(state: str = "") -> pl.Expr:
    """A record's values as a list of `"slug":fragment`, and its name as one more that starts with a space."""
    data = pl.col(f"{state}data").replace("{}", None).str.strip_prefix("{\n").str.strip_suffix("\n}")
    return pl.concat_list(data.str.split(",\n").fill_null([]), " " + pl.col(f"{state}name").fill_null(""))


def statements_of(stored: pl.DataFrame, loads: list[AppliedLoad], loaders: list[int], undone: set[int]) -> pl.DataFrame:
    """`pk`, `loader`, `process` and the `lines` that each load was the last to write. The creator has the rest."""
    open_lines = stored.select("pk", "creator", "last", *KEY, lines=lines())
    first, last = stored["id"].min(), stored["id"].max()
    found = []
    for load in loads:
        if load.parts is None:
            written = open_lines.filter(last=load.process).with_columns(own="lines")
        else:
            near = (part for part in load.parts if part["first"] <= last and part["last"] >= first)
            columns = [*KEY, "action", "before_name", "before_data", "after_name", "after_data"]
            changes = [read(part, columns).join(stored, on=KEY, how="semi") for part in near]
            if not changes:
                continue
            written = open_lines.join(pl.concat(changes), on=KEY)
            gained = lines("after_").list.set_difference(lines("before_"))
            written = written.with_columns(own=gained.list.set_intersection("lines"))
        if load.process in undone:
            # Only what its undo had to leave is still its word.
            written = written.filter(pl.col("own").list.len() > 0)
        process = pl.lit(load.process, pl.Int64)
        found.append(written.select("pk", loader=writer(load, loaders), process=process, lines="own"))
        open_lines = open_lines.join(written.select("pk", "own", is_first=is_creation(written)), on="pk", how="left")
        rest = pl.col("lines").list.set_difference(pl.col("own").fill_null([]))
        open_lines = open_lines.with_columns(lines=rest)
        # Earlier changes are those of an entity that had the same id, and was deleted.
        ended = open_lines.filter("is_first")
        found.append(
            ended.filter(pl.col("lines").list.len() > 0).select("pk", loader="creator", process=process, lines="lines")
        )
        open_lines = open_lines.filter(~pl.col("is_first").fill_null(False)).drop("own", "is_first")
    oldest = pl.lit(loads[-1].process, pl.Int64)
    found.append(open_lines.select("pk", loader="creator", process=oldest, lines="lines"))
    return pl.concat(found).join(stored.select("pk", "creator"), on="pk", maintain_order="left")


def is_creation(written: pl.DataFrame) -> pl.Expr:
    return pl.col("action") == "create" if "action" in written else pl.lit(False)


def store(table: str, statements: pl.DataFrame) -> None:
    """Write the statements, which come newest first, of the records that others than their creator have a say in."""
    is_latest = pl.struct("pk", "loader").is_first_distinct()
    statements = statements.filter((pl.col("loader") != pl.col("creator")).any().over("pk"))
    statements = statements.filter(is_latest | (pl.col("lines").list.len() > 0))
    line = pl.element()
    name = pl.col("lines").list.eval(line.filter(line.str.starts_with(" "))).list.first().str.slice(1)
    values = pl.col("lines").list.eval(line.filter(~line.str.starts_with(" ")).sort()).list.join(",\n")
    no_row = pl.lit(None, pl.Int64)
    head = pl.struct(
        "loader", kind=pl.lit("file"), process="process", row=no_row, id=pl.when(is_latest).then(pl.lit("")), name=name
    )
    data = ("{\n" + values + "\n}").replace("{\n\n}", "{}")
    text = head.struct.json_encode().str.strip_suffix("}") + ',"values":' + data + "}"
    each = statements.select("pk", "loader", "process", text=text).sort("pk", "loader", "process")
    marks = ("," + pl.col("loader").cast(pl.String) + " file,").unique(maintain_order=True).str.join()
    rows = each.group_by("pk", maintain_order=True).agg(text="[" + pl.col("text").str.join(",\t") + "]", sources=marks)
    with connection.cursor() as cursor:
        update = f"UPDATE {table} SET statements = %s, sources = %s WHERE id = %s"
        cursor.executemany(update, rows.select("text", "sources", "pk").rows())


class Migration(migrations.Migration):
    dependencies = [("loader_admin", "0014_statements")]

    operations = [migrations.RunPython(attribute, migrations.RunPython.noop)]
