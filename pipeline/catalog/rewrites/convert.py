"""Gives a property another kind, unit, level or precision, in every type of its root that has it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import polars as pl
from pydantic.alias_generators import to_camel

from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.rewrites.base import (
    Rewrite,
    find_property,
    is_bare_number,
    require_type,
    sources_giving,
    under_root,
)
from pipeline.catalog.rewrites.levels import to_families, to_options
from pipeline.catalog.rewrites.recasting import HAS_VALUE, Recaster, stored_entries
from pipeline.catalog.statements.entries import split_by
from pipeline.context.named import NamedParts
from pipeline.context.records import KEY, Catalog, fetch_all
from pipeline.core.issues import Report
from pipeline.core.names import caseless, option_key, quote
from pipeline.core.table import MEMBER_SEPARATOR, Column, number_text
from pipeline.core.units import UNITS
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.base import Invalid
from pipeline.definitions.entity_types import (
    NUMERIC_TYPES,
    OPTIONAL_SETTING_TYPES,
    SELECT_TYPES,
    PropertyDefinition,
    PropertyType,
)
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.references import Reference, Use
from pipeline.definitions.schema import BUILT_IN_PROPERTIES, Schema, root_of
from pipeline.definitions.schema_changes import Conversion
from pipeline.definitions.schema_parts import OPTION, OPTION_SET, PROPERTY, Part, Parts, parts_of, with_parts
from pipeline.definitions.source import Source
from pipeline.values.choices import OptionIndex
from pipeline.values.reader import ValueReader
from pipeline.values.texts import split_cells

MOST_NEW_OPTIONS = 5_000
_LONGEST_LABEL = 200
_MOST_DECIMALS = 12


class Convert(Rewrite[Conversion]):
    """Reads each source's values again, as the property's new kind."""

    request_type = Conversion
    converts = True

    @classmethod
    def checked(cls, request: Conversion, schema: Schema) -> Conversion:
        old = find_property(request.slug, request.type_path, schema, "slug")
        root = root_of(request.type_path)
        if old.slug in BUILT_IN_PROPERTIES.get(root, ()):
            raise Invalid.at(f"{quote(old.slug)} is built in and cannot be converted.", "type")
        if request.target:
            require_type(request.target, schema, "target")
        if request.level == "family" and root != "item":
            raise Invalid.at("Only items have families.", "level")
        request = request.model_copy(update={"slug": old.slug})
        if old.unit and request.unit and UNITS[old.unit].family != UNITS[request.unit].family:
            raise Invalid.at(
                f"{old.unit} cannot be converted to {request.unit}, which measures something else.", "unit"
            )
        namesakes = [prop for path in schema.types_within(root) for prop in schema.types[path].properties]
        if all(_converted(prop, request, schema) == prop for prop in namesakes if prop.slug == old.slug):
            raise Invalid.at(
                f"That would leave {quote(old.slug)} as it is. Give another type, unit, level or precision."
            )
        return request

    @classmethod
    def schema_after(cls, request: Conversion, schema: Schema, catalog: Catalog) -> Schema:
        root, parts = root_of(request.type_path), parts_of(schema)
        for path in schema.types_within(root):
            for prop in (prop for prop in schema.types[path].properties if prop.slug == request.slug):
                parts[Part(PROPERTY, path, prop.slug)] = _converted(prop, request, schema).dump()
        conversion = cls(request, schema, with_parts(schema, parts), catalog)
        if conversion._new.option_set in (None, conversion._old.option_set):
            return conversion.after
        return with_parts(schema, parts | conversion._new_options(parts))

    @classmethod
    def title(cls, request: Conversion) -> str:
        return f"Convert {request.slug}"

    def reach(self, also: pl.DataFrame | None = None) -> pl.DataFrame:
        keys = super().reach(also)
        if not self._changes_level:
            return keys
        parents = fetch_all(self.catalog, keys, deleted_too=True).select(
            pl.col("parent").replace("", None).fill_null(pl.col("id"))
        )
        families = parents.to_series().unique()
        options = self.catalog.options_of(families, deleted_too=True).select(*KEY, group="parent")
        return pl.concat([families.to_frame("id").select(scope=pl.lit("item"), id="id", group="id"), options])

    def _keys(self) -> Sequence[pl.DataFrame]:
        return self._holding(self.before.types_within(self._root), [self.request.slug])

    def prepare(self) -> None:
        self._recaster.survey(self._stored())

    def groups(self, records: pl.DataFrame) -> pl.Series:
        if not self._changes_level:
            return super().groups(records)
        return records["before_parent"].replace("", None).fill_null(records["id"])

    def apply(self, records: pl.DataFrame, entries: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        own, others = self._own(records, entries)
        own, failures = self._recaster.recast(own, records["before_type"])
        if self._changes_level and not own.is_empty():
            own, parted = (to_families if self._new.level == "family" else to_options)(records, own)
            failures = pl.concat([failures, parted])
        return pl.concat([others, own]), failures

    def as_of_today(self, records: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
        """A change set lacks the rest of a family, so no value changes its level here."""
        own, others = self._own(records, entries)
        return pl.concat([others, self._recaster.recast(own, records["before_type"])[0]])

    def rules(self, named: NamedParts) -> dict[str, Any]:
        """A loader no longer puts on the family what is to be each option's own."""
        rules = super().rules(named)
        if self._changes_level and self._new.level == "option" and "onFamily" in rules:
            own = named.to_property(self._root, self.request.slug)
            places = {one.path[1] for one in own if one.path[0] == "onFamily"}
            rules["onFamily"] = [name for place, name in enumerate(rules["onFamily"]) if place not in places]
        return rules

    def _new_names(self, named: NamedParts) -> list[tuple[Reference, str]]:
        """A rule's bare number meant the old unit, and now says so."""
        if not self._changes_unit:
            return []
        fixed = named.into_property(self._root, self.request.slug, Use.OPTION | Use.MAPPED_FROM)
        is_header = isinstance(named.rules, AdapterDefinition)
        constants = (one for one in fixed if one.use == Use.OPTION or not is_header)
        return [(one, f"{one.name} {self._old.unit}") for one in constants if is_bare_number(one.name)]

    def doubt(self, named: NamedParts) -> str:
        slug, root = self.request.slug, self._root
        if not self._old.unit or self._old.unit == self._new.unit:
            return ""
        # Without an adapter, a rule reads the cell as the file has it.
        is_converted = not isinstance(named.rules, LoaderDefinition) or named.rules.adapter
        reads = is_converted and any(one.use in Use.COMBINED | Use.TESTED for one in named.to_property(root, slug))
        rules = named.rules.transform_rules if isinstance(named.rules, AdapterDefinition) else []
        sums = [rule for rule in rules if rule.operation and _names(named, root, slug, rule.field, rule.operand_column)]
        if reads or sums or named.into_property(root, slug, Use.COMBINED):
            return f"calculates with {slug}, where a bare number means {self._old.unit} so far"
        return ""

    def blocks_undo_of(self, earlier: ChangeSet) -> bool:
        states = ("before", "after") if self._changes_level else ()
        return any(sources_giving(self.request.slug, earlier, state) for state in states)

    def opposite(self, today: Schema, restored: Schema, catalog: Catalog) -> Rewrite[Any]:
        return Convert(self.request, today, restored, catalog)

    def _own(self, records: pl.DataFrame, entries: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The property's entries, and the others."""
        return split_by(entries, (pl.col("slug") == self.request.slug) & under_root(self._root, records, entries))

    def _stored(self) -> Iterator[pl.DataFrame]:
        return stored_entries(self.catalog, self.before, self._root, self.request.slug)

    def _new_options(self, parts: Parts) -> Parts:
        """An option for each stored value that the set lacks, under its most common spelling."""
        slug = self._new.option_set or ""
        index = OptionIndex(self.after.options(self._new))
        spellings: Counter[str] = Counter()
        for entries in self._stored():
            cells = self._recaster.cells(entries.filter(HAS_VALUE)["fragment"])
            cells = split_cells(cells, index.knows) if self._new.type == PropertyType.MULTI_SELECT else cells
            members = cells.text.str.split(MEMBER_SEPARATOR).explode().drop_nulls()
            spellings.update(dict(members.value_counts().iter_rows()))
        set_part = Part(OPTION_SET, "", slug)
        found = {set_part: parts.get(set_part, {"slug": slug, "name": self._new.title})}
        labels: dict[str, str] = {}
        for text in sorted(spellings, key=lambda text: (-spellings[text], text)):
            if not index.knows(text) and len(text) <= _LONGEST_LABEL:
                labels.setdefault(caseless(text), text)
        if len(labels) > MOST_NEW_OPTIONS:
            many = f"{quote(self.request.slug)} has {len(labels):,} different values"
            raise Invalid.at(f"{many}, and a conversion makes at most {MOST_NEW_OPTIONS:,} options. Keep it as text.")
        for label in sorted(labels.values(), key=caseless):
            part = Part(OPTION, slug, option_key(label))
            # `A B` and `A-B` would have one key, and are one option.
            namesake = found.get(part) or parts.get(part)
            aliased = namesake and namesake | {"aliases": [*namesake.get("aliases", []), label]}
            found[part] = aliased or {"key": part.name, "label": label}
        return found

    @property
    def _root(self) -> str:
        return root_of(self.request.type_path)

    @cached_property
    def _old(self) -> PropertyDefinition:
        return self._defined_in(self.before)

    @cached_property
    def _new(self) -> PropertyDefinition:
        return self._defined_in(self.after)

    def _defined_in(self, schema: Schema) -> PropertyDefinition:
        return (schema.properties_within(self._root) | schema.properties_within(self.request.type_path))[
            self.request.slug
        ]

    @property
    def _changes_level(self) -> bool:
        return self._old.level != self._new.level

    @property
    def _changes_unit(self) -> bool:
        return bool(self._old.unit and self._new.unit and self._old.unit != self._new.unit)

    @cached_property
    def _recaster(self) -> Recaster:
        return Recaster(self._old, self._new, self.before, self.after, self.catalog)


def _converted(prop: PropertyDefinition, request: Conversion, schema: Schema) -> PropertyDefinition:
    """One type's definition of the property, with the settings that its new kind can still have."""
    kind = request.type or (
        PropertyType.MEASUREMENT if request.unit and prop.type == PropertyType.NUMBER else prop.type
    )
    kept = {
        "optionSet": (prop.option_set or _free_set(prop.slug, schema)) if kind in SELECT_TYPES else None,
        "unit": prop.unit if kind == PropertyType.MEASUREMENT else None,
        "target": prop.target if kind == PropertyType.REFERENCE else None,
        "currency": prop.currency if kind == PropertyType.NUMBER else None,
        "precision": _precision_kept(prop, request.unit) if kind in NUMERIC_TYPES else None,
    }
    given = {key: value for key, value in request.dump().items() if key in (*kept, "level")}
    kept |= {to_camel(name): None for name, types in OPTIONAL_SETTING_TYPES.items() if kind not in types}
    if prop.unit and request.unit and kind == PropertyType.MEASUREMENT:
        kept |= {name: _in_unit(prop.rules[name], prop.unit, request.unit) for name in prop.rules}
    return PropertyDefinition.parse(prop.dump() | kept | given | {"type": kind})


def _in_unit(bound: float, old: str, new: str) -> str:
    prop = PropertyDefinition(slug="bound", type=PropertyType.MEASUREMENT, unit=new)
    cell = Column.constant(f"{number_text(bound)} {old}", 1)
    return ValueReader(Source(), Schema()).read(prop.slug, cell, prop, Report()).column.text[0].split()[0]


def _precision_kept(prop: PropertyDefinition, unit: str | None) -> int | None:
    """As many more decimals as a larger unit needs to say the same: 405 mm is not 41 cm."""
    if prop.precision is None or not prop.unit or not unit:
        return prop.precision
    more = math.ceil(round(math.log10(UNITS[unit].size / UNITS[prop.unit].size), 9))
    return min(prop.precision + max(more, 0), _MOST_DECIMALS)


def _free_set(slug: str, schema: Schema) -> str:
    """The slug for a new option set. One that exists is used only where it is asked for."""
    taken = {choices.slug for choices in schema.option_sets}
    return next(
        name for name in (slug, *(f"{slug}-{number}" for number in range(2, len(taken) + 2))) if name not in taken
    )


def _names(named: NamedParts, root: str, slug: str, *names: str | None) -> bool:
    return any(name and named.means(name, root, slug) for name in names)
