"""A record's values as canonical JSON text, and the only code that writes it.

Values are sorted by slug and stand one to a line. JSON text holds no raw line break, so whole columns can be
taken apart and put together with string operations, and a value, once written, is carried as it is.
A *fragment* is one value's JSON text.
"""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from pipeline.core.table import MEMBER_SEPARATOR
from pipeline.definitions.entity_types import LIST_TYPES, PropertyDefinition, PropertyType

NO_VALUES = "{}"
# In a patch, the fragment that clears a value.
CLEAR = "null"
# Past this many slugs, one pass that extracts them all is quicker than a search for each.
_SEARCHED_ONE_BY_ONE = 80
# Likewise for taking their values out.
_EXTRACTED_ONE_BY_ONE = 6
_SAMPLE = 200
_NONE_FOUND = pl.DataFrame(schema={"index": pl.UInt32, "slug": pl.String, "fragment": pl.String})
NO_DIFFERENCES = pl.DataFrame(schema={"index": pl.UInt32} | dict.fromkeys(["slug", "before", "after"], pl.String))
_BETWEEN = ",\n"
_ESCAPES = {chr(code): f"\\u{code:04x}" for code in range(32)}
_ESCAPES |= {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", MEMBER_SEPARATOR: '","'}


def text_fragment(text: pl.Expr, before: str = "", after: str = "") -> pl.Expr:
    """A text as a JSON string, between `before` and `after`. A list's cell gives one string for each member."""
    return pl.concat_str(pl.lit(f'{before}"'), text.str.replace_many(_ESCAPES), pl.lit(f'"{after}'))


def fragment_of_list(texts: pl.Expr) -> pl.Expr:
    """The reverse of `texts_in`."""
    return text_fragment(texts.list.join(MEMBER_SEPARATOR), "[", "]")


def fragment(text: pl.Expr, prop: PropertyDefinition) -> pl.Expr:
    """The fragment of a property's canonical cell."""
    if prop.type in (PropertyType.NUMBER, PropertyType.BOOLEAN):
        return text
    if prop.type == PropertyType.MEASUREMENT:
        number = text.str.strip_suffix(f" {prop.unit}")
        return pl.concat_str(pl.lit('{"value":'), number, pl.lit(f',"unit":"{prop.unit}"}}'))
    if prop.type == PropertyType.DATE:
        return pl.concat_str(pl.lit('"'), text, pl.lit('"'))
    return text_fragment(text, "[", "]") if prop.type in LIST_TYPES else text_fragment(text)


def texts_in(fragments: pl.Expr) -> pl.Expr:
    """The texts of a string's or a list's fragment, as a list."""
    as_list = pl.when(fragments.str.starts_with("[")).then(fragments).otherwise("[" + fragments + "]")
    return as_list.str.json_decode(pl.List(pl.String))


def text_in(fragments: pl.Expr) -> pl.Expr:
    """The reverse of `text_fragment`. Most texts need only lose their quotes, which is far quicker than decoding."""
    is_plain = fragments.str.starts_with('"') & ~fragments.str.contains("\\", literal=True)
    decoded = texts_in(pl.when(~is_plain).then(fragments)).list.first()
    return pl.when(is_plain).then(fragments.str.slice(1).str.head(-1)).otherwise(decoded)


def as_text(fragments: pl.Expr) -> pl.Expr:
    """A fragment as a person would write the value, with `|` between a list's members."""
    texts = texts_in(pl.when(fragments.str.contains(r'^["\[]')).then(fragments)).list.join("|")
    return pl.coalesce(texts, measurement_text(fragments))


def measurement_text(fragments: pl.Expr) -> pl.Expr:
    """A measurement's fragment as `40 cm`. Any other stays as it is."""
    return fragments.str.replace(r'^\{"value":(.*),"unit":"(.*)"\}$', "$1 $2")


def number_in(fragments: pl.Expr) -> pl.Expr:
    """The number in a number's or a measurement's fragment. Null for any other."""
    digits = fragments.str.strip_prefix('{"value":').str.splitn(",", 2).struct.field("field_0")
    return digits.cast(pl.Float64, strict=False)


def is_number(fragments: pl.Expr) -> pl.Expr:
    """Whether `number_in` finds one, at less cost: it starts with a brace, a minus or a digit."""
    return (fragments >= "{") | fragments.is_between(pl.lit("-"), pl.lit(":"))


def marker(slug: str) -> str:
    """The text that a record contains exactly when it has a value for the slug."""
    return f'\n"{slug}":'


def has_value(data: pl.Expr, slug: pl.Expr) -> pl.Expr:
    return data.str.contains('\n"' + slug + '":', literal=True)


def has_line(data: pl.Expr, slug: pl.Expr, fragment: pl.Expr) -> pl.Expr:
    """Whether each record has just this value."""
    line = '\n"' + slug + '":' + fragment
    return data.str.contains(line + _BETWEEN, literal=True) | data.str.ends_with(line + "\n}")


def value_count(data: pl.Expr) -> pl.Expr:
    """How many values each record has."""
    return data.str.count_matches("\n", literal=True).clip(lower_bound=1) - 1


def count_values(data: pl.Series, slugs: Sequence[str]) -> dict[str, int]:
    """How many of the records have a value for each slug."""
    if not slugs:
        return {}
    if len(slugs) <= _SEARCHED_ONE_BY_ONE:
        found = (pl.first().str.contains(marker(slug), literal=True).sum().alias(slug) for slug in slugs)
        return data.to_frame().select(found).row(0, named=True)
    markers = data.str.extract_many([marker(slug) for slug in slugs]).explode()
    by_marker = dict(markers.drop_nulls().value_counts().iter_rows())
    return {slug: by_marker.get(marker(slug), 0) for slug in slugs}


def slug_masks(data: pl.Series) -> pl.DataFrame | None:
    """A column for each slug that any record has, which says which do. None where there are very many.

    Records are much alike, so a few show nearly all slugs, and a count of the lines shows which have others.
    """
    masks = pl.DataFrame()
    unexplained = data.to_frame().select(value_count(pl.first())).to_series()
    while not (others := data.filter(unexplained > 0)).is_empty():
        sample = others.gather_every(max(1, len(others) // _SAMPLE))
        slugs = set(values_in(sample)["slug"]) - set(masks.columns)
        if masks.width + len(slugs) > _SEARCHED_ONE_BY_ONE:
            return None
        found = data.to_frame().select(
            pl.first().str.contains(marker(slug), literal=True).alias(slug) for slug in slugs
        )
        unexplained -= found.sum_horizontal()
        masks = masks.hstack(found) if masks.width else found
    return masks


def fragment_in(data: pl.Expr, slug: str) -> pl.Expr:
    """Each record's value for one slug."""
    return data.str.extract(f"{re.escape(marker(slug))}(.*)").str.strip_suffix(",")


def without_value(data: pl.Expr, slug: str) -> pl.Expr:
    return _closed(data.str.replace(f"{re.escape(marker(slug))}.*", ""))


def gather(fragments: Mapping[str, pl.Expr]) -> pl.Expr:
    """Records' text from a column of fragments for each slug. A null fragment is left out."""
    if not fragments:
        return pl.lit(NO_VALUES)
    lines = [pl.lit(f'"{slug}":') + fragments[slug] for slug in sorted(fragments)]
    return _enclosed(pl.concat_str(lines, separator=_BETWEEN, ignore_nulls=True))


def assembled(values: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """The `data` that each group of values makes. They have a `slug` and a `fragment`."""
    lines = values.select(*by, line='"' + pl.col("slug") + '":' + pl.col("fragment")).group_by(by).agg("line")
    return lines.select(*by, data=_enclosed(_in_order(pl.col("line")).list.join(_BETWEEN)))


def without_clears(patch: pl.Series) -> pl.Series:
    """The record that a patch makes out of nothing."""
    if not patch.str.contains(f'":{CLEAR}', literal=True).any():
        return patch
    return pl.select(_closed(pl.lit(patch).str.replace_all(rf'\n"[^"\n]+":{CLEAR},?', ""))).to_series()


def values_in(data: pl.Series, slugs: pl.Series | None = None) -> pl.DataFrame:
    """`index`, `slug` and `fragment` of every value, or at least of those of `slugs`."""
    if data.is_empty():
        return _NONE_FOUND
    if slugs is None or len(slugs) > _EXTRACTED_ONE_BY_ONE:
        return _taken_apart(_lines(data), slugs)
    records = data.to_frame("data").with_row_index()
    found = (
        records.select("index", slug=pl.lit(slug), fragment=fragment_in(pl.col("data"), slug))
        for slug in slugs.unique()
    )
    return pl.concat([_NONE_FOUND, *found]).drop_nulls()


def differences(before: pl.Series, after: pl.Series, *, only_stated: bool = False) -> pl.DataFrame:
    """`index`, `slug`, `before` and `after` of each value that differs. `only_stated` skips those `after` lacks."""
    if before.is_empty():
        return NO_DIFFERENCES
    lines = pl.DataFrame({"old": _lines(before), "new": _lines(after)}).with_row_index()
    # Most records have the same slugs on both sides, and comparing those line by line takes half as long.
    pairs = lines.filter(pl.col("old").list.len() == pl.col("new").list.len()).explode("old", "new")
    pairs = pairs.filter(pl.col("old") != pl.col("new"))
    old, new = (pairs.select(_parts(pl.col(side))).unnest(side) for side in ("old", "new"))
    shifted = pairs["index"].filter(old["slug"] != new["slug"]).unique()
    aligned = pairs.select("index", slug=new["slug"], before=old["fragment"], after=new["fragment"])
    if shifted.is_empty() and (lines["old"].list.len() == lines["new"].list.len()).all():
        return aligned
    is_shifted = pl.col("index").is_in(shifted.implode())
    others = lines.filter(is_shifted | (pl.col("old").list.len() != pl.col("new").list.len()))
    found = _set_differences(others["old"], others["new"], only_stated)
    return pl.concat([aligned.filter(~is_shifted), found.with_columns(index=others["index"].gather(found["index"]))])


def _set_differences(old: pl.Series, new: pl.Series, only_stated: bool) -> pl.DataFrame:
    gained = _taken_apart(new.list.set_difference(old)).rename({"fragment": "after"})
    lost = _taken_apart(old.list.set_difference(new), gained["slug"] if only_stated else None)
    lost = lost.rename({"fragment": "before"})
    joined = gained.join(lost, on=["index", "slug"], how="left" if only_stated else "full", coalesce=True)
    return joined.select("index", "slug", "before", "after")


def edited(data: pl.Series, edits: pl.DataFrame) -> pl.Series:
    """Apply `differences`: take out each `before` and put in each `after`. Either may be null."""
    if edits.is_empty():
        return data
    key = '"' + pl.col("slug") + '":'
    removed = (key + pl.col("before")).drop_nulls()
    added = (key + pl.col("after")).drop_nulls()
    by_record = edits.group_by("index").agg(removed=removed, added=added).sort("index")
    lines = _lines(data.gather(by_record["index"])).list.set_difference(by_record["removed"])
    body = pl.select(_in_order(pl.lit(lines.list.concat(by_record["added"]))).list.join(_BETWEEN)).to_series()
    return data.clone().scatter(by_record["index"], pl.select(_enclosed(pl.lit(body))).to_series())


def _closed(data: pl.Expr) -> pl.Expr:
    """Records' text after some lines were taken out, among which may be the last."""
    return data.str.replace(",\n}", "\n}", literal=True).replace("{\n}", NO_VALUES)


def _in_order(lines: pl.Expr) -> pl.Expr:
    # A quote sorts before every character of a slug, so sorting the lines sorts the slugs.
    # `list.sort` gives the same, at forty times the cost.
    return lines.list.eval(pl.element().sort())


def _enclosed(body: pl.Expr) -> pl.Expr:
    return pl.concat_str(pl.lit("{\n"), body, pl.lit("\n}")).replace("{\n\n}", NO_VALUES)


def _lines(data: pl.Series) -> pl.Series:
    """Each record's values as a list of `"slug":fragment`."""
    # Slicing copies no text, as `strip_prefix` does.
    body = data.str.slice(2).str.head(-2).replace("", None)
    return body.str.split(_BETWEEN).fill_null([])


def _taken_apart(lines: pl.Series, slugs: pl.Series | None = None) -> pl.DataFrame:
    """`index`, `slug` and `fragment` of each of the records' lines."""
    line = pl.col("line")
    long = lines.to_frame("line").with_row_index().explode("line").drop_nulls("line")
    if slugs is not None:
        long = long.filter(line.str.contains_any(pl.lit('"' + slugs.unique() + '":').implode()))
    return long.select("index", _parts(line)).unnest("line")


def _parts(line: pl.Expr) -> pl.Expr:
    return line.str.slice(1).str.splitn('":', 2).struct.rename_fields(["slug", "fragment"])
