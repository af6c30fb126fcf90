"""A record's statements as JSON text, and the only code that writes it. See docs/reference/storage.md.

A *statement* is what one source said of one entity in one process, and has not said again since. A record without any
stands for the only one that there is: that of the loader which created it.
"""

from collections.abc import Mapping

import polars as pl

from pipeline.catalog.edits import Comparisons, few_replacements, replaced
from pipeline.catalog.stored import assembled, value_count, values_in
from pipeline.core.names import quote
from pipeline.core.table import ROW_NUMBER

# What a loader says: in its file, or of an entity that its file lacks (whenMissing).
FILE, MISSING = "file", "missing"
# What people say. `CONTESTED` names the corrected values that a supplier has changed since.
CORRECTION, CONTESTED, DELETION = "correction", "contested", "deletion"
# In place of a loader's key: a person, and a deleted loader whose key is not known.
PERSON, DELETED_LOADER = 0, -1

# A statement with an `id` says that the entity exists. It is the supplier's own id, or '' where that is the entity's.
_HEAD = pl.Schema(
    {
        "loader": pl.Int64(),
        "kind": pl.String(),
        "process": pl.Int64(),
        "row": ROW_NUMBER(),
        "id": pl.String(),
        "name": pl.String(),
    }
)
# `index` is the record's position in its frame. `data` is a record's text, in which a correction may have CLEAR.
STATEMENT_SCHEMA = pl.Schema({"index": pl.UInt32(), **_HEAD, "data": pl.String()})
# JSON text holds no raw tab, and no bare quote within a string, so none of these can stand in a name or a value.
_BETWEEN = ",\t"
_VALUES = ',"values":'
# A statement's values are the record's own, or those with a few others laid over them, or written out in full.
_AS_SHOWN = '"shown"'
_OVER_SHOWN = f"[{_AS_SHOWN},"
_NO_LINKS = pl.DataFrame(schema={"index": pl.UInt32, "loader": pl.Int64, "own_id": pl.String})
_SOURCE = r'"loader":([0-9]+),"kind":"([a-z]+)"'
_LINKED = r'\{"loader":-?[0-9]+,"kind":"[a-z]+","process":\w+,"row":\w+,"id":"(?:[^"\\]|\\.)+"'


def statements_of(
    records: pl.DataFrame, state: str = "before", process: str = "previous", *, loader: int | None = None
) -> pl.DataFrame:
    """The statements of the records in one of their states, or one loader's.

    `process` is the column that dates a sole statement.
    """
    text, name, data = (pl.col(f"{state}_{field}") for field in ("statements", "name", "data"))
    frame = records.select("creator", text=text, name=name, data=data, process=process).with_row_index()
    sole = frame.filter(pl.col("text").is_null(), pl.col("data").is_not_null())
    sole = sole if loader is None else sole.filter(creator=loader)
    sole = new_statements(
        sole, loader=pl.col("creator"), kind=pl.lit(FILE), id=pl.lit(""), name=pl.col("name").replace("", None)
    )
    listed = frame.drop_nulls("text")
    if listed.is_empty():
        return sole
    each = _taken_apart(listed.select("index", "text", shown="data"), loader)
    return pl.concat([sole, new_statements(each, data=pl.lit(_in_full(each["data"], each["shown"])))])


def new_statements(frame: pl.DataFrame, **fields: pl.Expr) -> pl.DataFrame:
    """A statement for each row, from its columns and these fields. What neither gives is null."""
    given = {name: pl.col(name) for name in frame.columns} | fields
    cast = {name: given.get(name, pl.lit(None)).cast(dtype) for name, dtype in STATEMENT_SCHEMA.items()}
    return frame.with_columns(**cast).select(STATEMENT_SCHEMA.names())


def statements_text(statements: pl.DataFrame, shown: pl.Series, comparisons: Comparisons) -> pl.DataFrame:
    """`index` and `text` of each record that has statements. `shown` is the data of all records."""
    ordered = statements.sort("index", "loader", "kind", "process")
    data = _in_short(ordered.select("index", before="data", after=shown.gather(ordered["index"])), comparisons)
    head = pl.struct(_HEAD.names()).struct.json_encode().str.head(-1)
    index = pl.col("index")
    opening = pl.when(index.is_first_distinct()).then(pl.lit("[")).otherwise(pl.lit(_BETWEEN))
    closing = pl.when(index.is_last_distinct()).then(pl.lit("}]")).otherwise(pl.lit("}"))
    each = ordered.select("index", text=pl.concat_str(opening, head, pl.lit(_VALUES), pl.lit(data), closing))
    return each.group_by("index", maintain_order=True).agg("text").with_columns(pl.col("text").list.join(""))


def is_deleted(text: pl.Expr) -> pl.Expr:
    """Whether a person has deleted the entity, which is then kept out of the catalog."""
    return text.str.contains(f',"kind":"{DELETION}"', literal=True).fill_null(False)


def source_name(loader: int, loader_names: Mapping[int, str]) -> str:
    """A source within a sentence."""
    if loader == PERSON:
        return "a person"
    return quote(loader_names[loader]) if loader in loader_names else "a deleted loader"


def source_mark(loader: int | str, kind: str) -> str:
    """What `sources_in` has exactly when there is such a statement."""
    return f",{loader} {kind},"


def sources_in(text: pl.Series) -> pl.Series:
    """Each record's sources in short, for an index to hold: `,1 file,,2 file,`."""
    if not text.count():
        return text
    heads = text.str.extract_all(_SOURCE).list.join("")
    distinct = heads.drop_nulls().unique()
    marks = distinct.str.replace_all(_SOURCE, source_mark("${1}", "${2}"))
    once = marks.str.extract_all(",[^,]+,").list.unique(maintain_order=True).list.join("")
    return heads.replace(distinct, once)


def links_in_text(text: pl.Series) -> pl.DataFrame:
    """`index`, `loader` and `own_id` for each supplier that knows one of the entities under another id."""
    if not text.str.contains(',"id":"[^"]').any():
        return _NO_LINKS
    heads = text.str.extract_all(_LINKED).to_frame("head").with_row_index().explode("head").drop_nulls()
    head = (pl.col("head") + "}").str.json_decode(pl.Struct({"loader": pl.Int64(), "id": pl.String()}))
    return heads.select("index", head).unnest("head").rename({"id": "own_id"})


def _in_short(pairs: pl.DataFrame, comparisons: Comparisons) -> pl.Series:
    """Each statement's values (`before`) with as few as may be of those that its record shows (`after`)."""
    own, shown = pl.col("before"), pl.col("after")
    edits = comparisons.edits(pairs, worth_it=value_count(own) == value_count(shown))
    others = assembled(edits.filter(few_replacements(edits)).rename({"before": "fragment"}), ["index"])
    texts = pairs.select(pl.when(own == shown).then(pl.lit(_AS_SHOWN)).otherwise(own)).to_series()
    return texts.scatter(others["index"], _OVER_SHOWN + others["data"] + "]")


def _in_full(values: pl.Series, shown: pl.Series) -> pl.Series:
    """The reverse of `_in_short`."""
    laid_over = values.str.starts_with(_OVER_SHOWN).arg_true()
    others = values_in(values.gather(laid_over).str.slice(len(_OVER_SHOWN)).str.head(-1))
    data = replaced(shown, others.with_columns(index=laid_over.gather(others["index"])))
    return values.zip_with(values.str.starts_with("{"), data)


def _taken_apart(listed: pl.DataFrame, loader: int | None) -> pl.DataFrame:
    """A row for each statement in `text`, with its fields in place of that column."""
    text = pl.col("text")
    # Splitting at one character is four times as quick as at two. Each part then ends in a comma or a bracket.
    each = listed.with_columns(text.str.slice(1).str.split(_BETWEEN[-1])).explode("text")
    each = each if loader is None else each.filter(text.str.starts_with(f'{{"loader":{loader},'))
    parts = each.with_columns(text.str.splitn(_VALUES, 2).struct.rename_fields(["head", "data"])).unnest("text")
    head = (pl.col("head") + "}").str.json_decode(pl.Struct(_HEAD))
    return parts.with_columns(head, pl.col("data").str.head(-len("},"))).unnest("head")
