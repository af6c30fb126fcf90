"""Which values of which records a person's correction is about."""

import json
from dataclasses import dataclass, field

import polars as pl

from pipeline.catalog.statements.corrections import KEEP, RELEASE
from pipeline.catalog.statements.ranking import winners
from pipeline.catalog.statements.text import statements_of
from pipeline.catalog.stored import CLEAR, NO_VALUES, fragment, marker, text_fragment
from pipeline.catalog.typed import TypedReader
from pipeline.context.records import KEY, Catalog
from pipeline.context.vocabulary import Labels
from pipeline.core.names import did_you_mean, quote
from pipeline.core.table import Column, is_one_of
from pipeline.definitions.base import Invalid, Problem
from pipeline.definitions.corrections import Correction
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.definitions.schema import CHANNELS, HEX, NAME, Schema, root_of, scope_of
from pipeline.formats.clean import clean_value
from pipeline.values.colors import hex_digits

# `fragment` may be RELEASE or KEEP.
EDIT_SCHEMA = pl.Schema(dict.fromkeys([*KEY, "slug", "fragment"], pl.String()))
_LONGEST_ID = 255


@dataclass
class Edits:
    """Works out a correction's edits. Its methods raise `Invalid` with each problem at the name that was given."""

    request: Correction
    schema: Schema
    catalog: Catalog
    # The names that some entity so far has had a property for.
    _found: set[str] = field(default_factory=set)

    def of(self, records: pl.DataFrame) -> pl.DataFrame:
        """The edits for these records, which have their `before`. A family's value is corrected on the family."""
        families = self.catalog.options_of(records.filter(scope="item")["id"])["parent"]
        records = records.with_columns(is_family=is_one_of(records["id"], families))
        found = [EDIT_SCHEMA.to_frame()]
        for (path,), of_type in records.partition_by("before_type", as_dict=True).items():
            properties = self.schema.properties(path)
            given = self._given(path)
            for slug, edit in given.items():
                if isinstance(edit, int):
                    found.append(self._taken(of_type, slug, edit))
                else:
                    homes = _homes(of_type, properties.get(slug), self.request)
                    found.append(homes.with_columns(slug=pl.lit(slug), fragment=pl.lit(edit)))
            if root_of(path) == "color":
                found.append(self._other_form(of_type, given))
        return pl.concat(found).unique([*KEY, "slug"], keep="last")

    def of_new(self) -> pl.DataFrame:
        """The edits that make the entity which the request creates."""
        request, path = self.request, self.request.create or ""
        if path not in self.schema.types or self.schema.is_archived(path) or scope_of(path) != request.scope:
            raise Invalid.at(f"{quote(path)} is not a type that an entity of {request.scope} can have.", "create")
        if not request.ids[0] or request.ids[0] != clean_value(request.ids[0]) or len(request.ids[0]) > _LONGEST_ID:
            raise Invalid.at(f"An id has 1 to {_LONGEST_ID} characters, and no spaces around them.", "ids")
        for setting in ("take", "release", "keep"):
            if getattr(request, setting):
                raise Invalid.at(f"A new entity has nothing to {setting}. Give only its values.", setting)
        blank = dict.fromkeys(("before_data", "before_statements"), NO_VALUES) | {"before_parent": ""}
        edits = self.of(pl.DataFrame({"scope": request.scope, "id": request.ids, "before_type": path, **blank}))
        self.check_all_found({path})
        properties = self.schema.properties(path).values()
        needed = [NAME, *(prop.slug for prop in properties if prop.required and not prop.archived)]
        if lacking := [slug for slug in needed if slug not in edits["slug"]]:
            raise Invalid(*(Problem(("values", slug), "A new entity needs a value here.") for slug in lacking))
        return edits

    def check_all_found(self, paths: set[str]) -> None:
        """Each name must be a property of at least one of the entities, whose types these are."""
        known = sorted({NAME, *(slug for path in paths for slug in self.schema.properties(path))})
        names = [(key, name) for key, name, _ in self._requested() if name not in self._found]
        subject = f"{min(paths)} has" if len(paths) == 1 else "These entities have"
        problems = [Problem(at, f"{subject} no property {quote(at[1])}.{did_you_mean(at[1], known)}") for at in names]
        if problems and paths:
            raise Invalid(*problems)

    def _requested(self) -> list[tuple[str, str, str | int]]:
        request = self.request
        return [
            *(("keep", name, KEEP) for name in request.keep),
            *(("release", name, RELEASE) for name in request.release),
            *(("take", name, loader) for name, loader in request.take.items()),
            *(("values", name, text) for name, text in request.values.items()),
        ]

    def _given(self, path: str) -> dict[str, str | int]:
        """By slug, for the properties that this type has: a fragment, RELEASE, KEEP, or the loader to take it from."""
        labels = Labels([NAME], self.schema.properties(path).values())
        given: dict[str, str | int] = {}
        problems = []
        for key, name, edit in self._requested():
            for slug in labels.slugs_for(name)[:1]:
                self._found.add(name)
                try:
                    given[slug] = self._read(str(edit), labels.properties.get(slug), path) if key == "values" else edit
                except ValueError as fault:
                    problems.append(Problem((key, name), str(fault)))
        if problems:
            raise Invalid(*problems)
        return given

    def _read(self, typed: str, prop: PropertyDefinition | None, path: str) -> str:
        """A typed value's fragment. Without a property it is the name."""
        text = clean_value(typed)
        if prop and prop.archived:
            raise ValueError(f"{prop.title} is archived. Restore it first.")
        if not text and (prop is None or prop.required):
            raise ValueError(f"{prop.title if prop else 'The name'} needs a value.")
        if prop is None:
            return pl.select(text_fragment(pl.lit(text))).item()
        column = Column.of(pl.Series([text or None], dtype=pl.String))
        value, fault = TypedReader(self.schema, self.catalog).read(column, prop).row(0)
        if fault:
            raise ValueError(fault)
        if value and root_of(path) == "color":
            return _color_part(text, value, prop)
        return value or CLEAR

    def _taken(self, records: pl.DataFrame, slug: str, loader: int) -> pl.DataFrame:
        given = winners(statements_of(records, loader=loader), self.catalog, pl.Series([slug]))
        if given.is_empty():
            raise Invalid.at(f"That source no longer gives a value for {slug}.", "take", slug)
        return records.select(KEY)[given["index"]].hstack(given.select("slug", "fragment"))

    def _other_form(self, colors: pl.DataFrame, given: dict[str, str | int]) -> pl.DataFrame:
        """A color's hex value and its channels are corrected, and released, together."""
        own = {slug: edit for slug, edit in given.items() if slug in (HEX, *CHANNELS) and isinstance(edit, str)}
        edits = []
        for scope, own_id, data in colors.select(*KEY, "before_data").iter_rows() if own else ():
            edits += [(scope, own_id, *edit) for edit in _whole_color(own, data).items()]
        return pl.DataFrame(edits, EDIT_SCHEMA, orient="row")


def _homes(records: pl.DataFrame, prop: PropertyDefinition | None, request: Correction) -> pl.DataFrame:
    """The keys of the records that hold the property's value for these."""
    if prop is None:
        return records.select(KEY)
    has_own = pl.concat_str("before_data", "before_statements", ignore_nulls=True).str.contains(
        marker(prop.slug), literal=True
    )
    if prop.level == "family":
        home = pl.when((pl.col("before_parent") != "") & ~has_own).then("before_parent").otherwise("id")
        return records.select("scope", id=home)
    homes = records.filter(~pl.col("is_family") | has_own).select(KEY)
    if homes.is_empty() and len(request.ids) == 1:
        raise Invalid.at(f"Each option of this family has its own {prop.title}. Correct it there.", "values", prop.slug)
    return homes


def _color_part(text: str, value: str, prop: PropertyDefinition) -> str:
    if prop.slug in CHANNELS and value not in map(str, range(256)):
        raise ValueError(f"{quote(text)} is not a whole number from 0 to 255.")
    if prop.slug != HEX:
        return value
    if not (digits := hex_digits(pl.Series([text])).item()):
        raise ValueError(f"{quote(text)} is not a hex color. Write six digits, such as 00a0ff.")
    return pl.select(fragment(pl.lit(digits), prop)).item()


def _whole_color(given: dict[str, str], data: str | None) -> dict[str, str]:
    if special := {RELEASE, KEEP, CLEAR} & set(given.values()):
        return dict.fromkeys((HEX, *CHANNELS), min(special))
    if HEX in given:
        levels = list(bytes.fromhex(json.loads(given[HEX])))
    else:
        stored = json.loads(data or "{}")
        levels = [int(given.get(name, stored.get(name, -1))) for name in CHANNELS]
    if min(levels) < 0:
        raise Invalid.at("A color needs all of red, green and blue, or its hex value.", "values", min(given))
    return {HEX: f'"{bytes(levels).hex()}"'} | dict(zip(CHANNELS, map(str, levels), strict=True))
