"""Stored records as JSON Lines, and as the rows of a table that loads back unchanged."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from pipeline.catalog import stored
from pipeline.core.parts import REASONS
from pipeline.core.table import is_one_of, repeated
from pipeline.definitions.entity_types import LIST_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.schema import (
    ASSORTMENT_ID,
    FAMILY_ID,
    FEDERATED_ID,
    NAME,
    OPTION_ID,
    OPTION_NAME,
    TYPE_PATH,
    Schema,
)
from pipeline.formats.writing import write_table
from pipeline.values.choices import OptionIndex
from pipeline.values.texts import JSON_LIST

# A frame of records. An empty name or parent is none.
EXPORT_SCHEMA = pl.Schema(dict.fromkeys(("id", "type", "name", "parent", "data"), pl.String()))

# JSON allows these inside a string, but some readers of lines would break there.
_BREAKS = "\x85\u2028\u2029"
ON_ONE_LINE = {"\n": ""} | {character: f"\\u{ord(character):04x}" for character in _BREAKS}


def laid_over(data: pl.Series, own: pl.Series) -> pl.Series:
    """Records' text with a member's own values last, and in the place of its item's."""
    lines = (data.str.strip_suffix("\n}") + ",").replace(stored.NO_VALUES + ",", "{")
    for marker in map(stored.marker, stored.values_in(own)["slug"].unique()):
        without = lines.str.replace(re.escape(marker) + ".*", "")
        lines = without.zip_with(own.str.contains(marker, literal=True), lines)
    return data.zip_with(own == stored.NO_VALUES, lines + own.str.strip_prefix("{"))


def json_objects(records: pl.DataFrame) -> pl.Series:
    """Each record as an exported entity. Values are never parsed, so numbers keep their digits."""
    pieces = []
    for key, column in {FEDERATED_ID: "id", TYPE_PATH: "type", NAME: "name", "parent": "parent"}.items():
        pieces += [pl.lit(f'"{key}":'), stored.text_fragment(_filled(column)).fill_null("null"), pl.lit(",")]
    text = pl.concat_str(pl.lit("{"), *pieces, pl.lit('"properties":'), pl.col("data"), pl.lit("}"))
    # Line breaks are many and the other characters rare, and a search for one text is five times as quick.
    lines = records.select(text.str.replace_all("\n", "", literal=True)).to_series()
    return lines.str.replace_many(ON_ONE_LINE) if lines.str.contains(f"[{_BREAKS}]").any() else lines


def write_json_lines(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    for records in frames:
        yield (json_objects(records) + "\n").str.join("").item().encode()


@dataclass(frozen=True)
class EntityTable:
    """The entities of a type as a table, whose headers are slugs. Archived properties have no column."""

    schema: Schema
    type_path: str
    has_families: bool = False
    member_type: str | None = None
    assortment: str | None = None
    # Whether it lacks some of the assortment's members, which must stay when it is loaded.
    is_part: bool = False

    @cached_property
    def properties(self) -> dict[str, PropertyDefinition]:
        found = self.schema.properties_within(self.type_path)
        if self.member_type:
            found |= self.schema.properties(self.member_type)
        return {slug: prop for slug, prop in found.items() if not prop.archived}

    @cached_property
    def _built_in(self) -> dict[str, pl.Expr]:
        columns = {FEDERATED_ID: pl.col("id"), NAME: _filled("name"), TYPE_PATH: pl.col("type")}
        if self.has_families:
            is_option = pl.col("parent") != ""
            columns |= {
                NAME: pl.when(is_option).then(_filled("family_name")).otherwise(_filled("name")),
                FAMILY_ID: pl.when(is_option).then("parent").when("is_family").then("id"),
                OPTION_ID: pl.when(is_option).then("id"),
                OPTION_NAME: pl.when(is_option).then(_filled("name")),
            }
        return columns | ({ASSORTMENT_ID: pl.lit(self.assortment)} if self.assortment else {})

    def write(self, format: str, frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
        """The table as a file. With families, the frames also hold `is_family`, `family_name` and `family_data`."""
        numbers = [slug for slug, prop in self.properties.items() if prop.type == PropertyType.NUMBER]
        header = [*self._built_in, *self.properties, *([REASONS] if self.is_part else [])]
        return write_table(format, header, map(self._rows, frames), numbers)

    def _rows(self, records: pl.DataFrame) -> pl.DataFrame:
        cells = self._cells(records["data"])
        if self.has_families:
            is_option = records["parent"] != ""
            is_family = records["is_family"]
            for slug, of_family in self._cells(records["family_data"]).items():
                on_family = is_one_of(records["type"], self._family_level.get(slug, []))
                # A family's row cannot carry an option's values. One that holds some is written as a flat item.
                is_family &= on_family | cells[slug].is_null()
                # An option's row also speaks for its family.
                cells[slug] = of_family.zip_with(is_option & on_family, cells[slug])
            records = records.with_columns(is_family=is_family)
        if self.is_part:
            cells[REASONS] = repeated(None, records.height)
        return records.select(**self._built_in).with_columns(text.alias(slug) for slug, text in cells.items())

    @cached_property
    def _family_level(self) -> dict[str, list[str]]:
        """The types in which each slug is stored on the family."""
        types: dict[str, list[str]] = {}
        for path in self.schema.types_within(self.type_path):
            for slug, prop in self.schema.properties(path).items():
                if prop.level == "family":
                    types.setdefault(slug, []).append(path)
        return types

    def _cells(self, data: pl.Series) -> dict[str, pl.Series]:
        """Each property's cells, from records' text."""
        cells = dict.fromkeys(self.properties, repeated(None, len(data)))
        for values in stored.values_in(data).partition_by("slug"):
            if prop := self.properties.get(values["slug"][0]):
                text = cell_texts(values["fragment"], prop, self.schema)
                cells[prop.slug] = repeated(None, len(data)).scatter(values["index"], text)
        return cells


def _filled(column: str) -> pl.Expr:
    return pl.col(column).replace("", None)


def cell_texts(fragments: pl.Series, prop: PropertyDefinition, schema: Schema) -> pl.Series:
    """Values as the texts that a load reads back as the same values."""
    if prop.type in (PropertyType.NUMBER, PropertyType.BOOLEAN):
        return fragments
    if prop.type == PropertyType.MEASUREMENT:
        return pl.select(stored.measurement_text(pl.lit(fragments))).to_series()
    if prop.type not in LIST_TYPES:
        return pl.select(stored.text_in(pl.lit(fragments))).to_series()
    texts = pl.select(stored.texts_in(pl.lit(fragments))).to_series()
    joined = texts.list.join("|")
    is_lone = texts.list.len() == 1
    # A cell is split on the first of | ; and line break and , that it holds. So a lone member with one is closed by |.
    joined = (joined + "|").zip_with(is_lone & joined.str.contains("[;,\r\n]"), joined)
    would_be_misread = fragments.str.contains("|", literal=True) | joined.str.contains(JSON_LIST)
    if prop.type == PropertyType.MULTI_SELECT:
        is_option = OptionIndex(schema.options(prop)).knows
        would_be_misread |= is_one_of(joined, filter(is_option, joined.filter(~is_lone).unique()))
    return fragments.zip_with(would_be_misread, joined)
