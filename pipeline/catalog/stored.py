"""A record's values as canonical JSON text. Only this module and `edits` write it.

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
_NONE_FOUND = pl.DataFrame(schema={"index": pl.UInt32, "slug": pl.String, "fragment": pl.String})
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


def markers(slugs: pl.Expr) -> pl.Expr:
    """The `marker` of each."""
    return '\n"' + slugs + '":'


def has_value(data: pl.Expr, slug: pl.Expr) -> pl.Expr:
    return data.str.contains(markers(slug), literal=True)


def has_line(data: pl.Expr, slug: pl.Expr, fragment: pl.Expr) -> pl.Expr:
    """Whether each record has just this value."""
    line = markers(slug) + fragment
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
    extracted = data.str.extract_many([marker(slug) for slug in slugs]).explode()
    by_marker = dict(extracted.drop_nulls().value_counts().iter_rows())
    return {slug: by_marker.get(marker(slug), 0) for slug in slugs}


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
    lines = values.sort(*by, "slug").select(*by, line='"' + pl.col("slug") + '":' + pl.col("fragment"))
    return lines.group_by(by).agg("line").select(*by, data=from_lines(pl.col("line")))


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
        return values_of_lines(lines_of(data), slugs)
    records = data.to_frame("data").with_row_index()
    found = (
        records.select("index", slug=pl.lit(slug), fragment=fragment_in(pl.col("data"), slug))
        for slug in slugs.unique()
    )
    return pl.concat([_NONE_FOUND, *found]).drop_nulls()


def lines_of(data: pl.Series) -> pl.Series:
    """Each record's values as a list of `"slug":fragment`."""
    # Slicing copies no text, as `strip_prefix` does.
    body = data.str.slice(2).str.head(-2).replace("", None)
    return body.str.split(_BETWEEN).fill_null([])


def from_lines(lines: pl.Expr) -> pl.Expr:
    """The reverse of `lines_of`."""
    return _enclosed(lines.list.join(_BETWEEN))


def values_of_lines(lines: pl.Series, slugs: pl.Series | None = None) -> pl.DataFrame:
    """`index`, `slug` and `fragment` of each of the records' lines."""
    line = pl.col("line")
    long = lines.to_frame("line").with_row_index().explode("line").drop_nulls("line")
    if slugs is not None:
        long = long.filter(line.str.contains_any(pl.lit('"' + slugs.unique() + '":').implode()))
    return long.select("index", line_parts(line)).unnest("line")


def line_parts(line: pl.Expr) -> pl.Expr:
    """A struct of its `slug` and its `fragment`."""
    return line.str.slice(1).str.splitn('":', 2).struct.rename_fields(["slug", "fragment"])


def _closed(data: pl.Expr) -> pl.Expr:
    """Records' text after some lines were taken out, among which may be the last."""
    return data.str.replace(",\n}", "\n}", literal=True).replace("{\n}", NO_VALUES)


def _enclosed(body: pl.Expr) -> pl.Expr:
    return pl.concat_str(pl.lit("{\n"), body, pl.lit("\n}")).replace("{\n\n}", NO_VALUES)
