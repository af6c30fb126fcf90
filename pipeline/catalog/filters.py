"""A filter's clause, a sort order and completeness, as expressions over `pipeline.catalog.columns`.

Besides the records' fields, they use `full_name`, which is an option's after its family's, and `is_family`.
"""

import json
import operator
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from pipeline.catalog import stored
from pipeline.catalog.columns import column_of
from pipeline.catalog.matching import padded_as_gtin
from pipeline.core.issues import Report
from pipeline.core.names import did_you_mean, quote
from pipeline.core.table import MEMBER_SEPARATOR, Column
from pipeline.definitions.clauses import COMPLETENESS, OPERATORS, Clause
from pipeline.definitions.entity_types import (
    LIST_TYPES,
    NUMERIC_TYPES,
    SELECT_TYPES,
    TEXT_TYPES,
    PropertyDefinition,
    PropertyType,
)
from pipeline.definitions.option_trees import with_descendants
from pipeline.definitions.schema import FEDERATED_ID, NAME, Schema
from pipeline.definitions.source import Source
from pipeline.formats.clean import clean_value
from pipeline.values.choices import OptionIndex
from pipeline.values.constraints import breaks_a_rule
from pipeline.values.reader import ValueReader

_ORDERINGS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_SORTED_CHARACTERS = 40
_IS_PRODUCT = ~pl.col("is_family")
_BUILT_IN = {
    FEDERATED_ID: PropertyDefinition(slug=FEDERATED_ID, label="Id", type=PropertyType.STRING),
    NAME: PropertyDefinition(slug=NAME, label="Name", type=PropertyType.STRING),
    COMPLETENESS: PropertyDefinition.model_construct(slug=COMPLETENESS, label="Completeness", type=PropertyType.NUMBER),
}


@dataclass(frozen=True)
class Fields:
    """What the entities of a type can be filtered and sorted by. A `member_type` adds its members' own properties."""

    schema: Schema
    type_path: str
    member_type: str | None = None

    @cached_property
    def properties(self) -> dict[str, PropertyDefinition]:
        own = self.schema.properties(self.member_type) if self.member_type else {}
        return self.schema.properties_within(self.type_path) | own

    @cached_property
    def by_slug(self) -> dict[str, PropertyDefinition]:
        """The properties, after the id, the name and completeness."""
        return {slug: prop for slug, prop in _BUILT_IN.items() if slug != COMPLETENESS or self.wanted} | self.properties

    @cached_property
    def wanted(self) -> dict[str, list[str]]:
        """Each property that counts toward completeness, with the types in which it does."""
        found = defaultdict(list)
        for path in self.schema.types_within(self.type_path):
            for slug, prop in self.schema.properties(path).items():
                if prop.is_wanted:
                    found[slug].append(path)
        return dict(found)

    def find(self, slug: str) -> PropertyDefinition:
        """Raises ValueError, as `test` does."""
        if found := self.by_slug.get(slug):
            return found
        if slug == COMPLETENESS:
            raise ValueError("No property here is required or recommended, so there is no completeness.")
        raise ValueError(f"There is no property {quote(slug)} here.{did_you_mean(slug, self.by_slug)}")

    def needed_for(self, slug: str) -> list[str]:
        """The properties whose columns it reads."""
        return list(self.wanted) if slug == COMPLETENESS else [] if slug in _BUILT_IN else [slug]

    def operators(self, prop: PropertyDefinition) -> list[str]:
        if prop.type in (*NUMERIC_TYPES, PropertyType.DATE):
            own = [*_ORDERINGS, "between", "=", "!="]
        else:
            own = ["=", "!="] if prop.type in (*SELECT_TYPES, PropertyType.BOOLEAN) else ["contains", "=", "!="]
        return [
            *own,
            *([] if prop.slug in _BUILT_IN else ["empty", "filled"]),
            *(["invalid"] if self._ruled(prop.slug) else []),
        ]

    def is_asked_for(self, slug: str) -> pl.Expr:
        """Whether a product should have the property. A family is none: its options are."""
        return _IS_PRODUCT & pl.col("type").is_in(self.wanted[slug])

    def completeness(self) -> pl.Expr:
        """The whole percent of its wanted values that a product has."""
        asked = pl.sum_horizontal(map(self.is_asked_for, self.wanted))
        filled = pl.sum_horizontal(self.is_asked_for(slug) & _values(slug).is_not_null() for slug in self.wanted)
        return pl.when(asked > 0).then(100 * filled // asked)

    def sort_key(self, slug: str) -> pl.Expr:
        prop = self.find(slug)
        if prop.type in NUMERIC_TYPES:
            return self._number(prop)
        if slug == FEDERATED_ID:
            return pl.col("id")
        text = pl.col("full_name") if slug == NAME else _values(slug).str.strip_chars_start('["')
        if prop.option_set:
            options = sorted(self.schema.options(prop), key=lambda option: option.title.casefold())
            ranks = {_quoted(option.key)[1:-1]: rank for rank, option in enumerate(options)}
            first = text.str.splitn('"', 2).struct.field("field_0")
            return first.replace_strict(ranks, default=None, return_dtype=pl.Int32)
        return text.str.slice(0, _SORTED_CHARACTERS).str.strip_suffix('"').str.to_lowercase()

    def test(self, clause: Clause) -> pl.Expr:
        """Raises ValueError for a property, an operator or a value that does not fit."""
        prop = self.find(clause.slug)
        if clause.operator not in (*self.operators(prop), "invalid"):
            usable = ", ".join(self.operators(prop))
            raise ValueError(f"{prop.title} cannot be filtered with {clause.operator}. Use one of these: {usable}")
        typed = [clean_value(value) for value in clause.values]
        if not all(typed):
            raise ValueError(f"Give a value for {prop.title}.")
        match clause.operator:
            case "filled":
                return _values(prop.slug).is_not_null()
            case "empty":
                has_it = [path for path in self.schema.types if prop.slug in self.schema.properties(path)]
                is_own = self.member_type in has_it
                return _IS_PRODUCT & _values(prop.slug).is_null() & (pl.col("type").is_in(has_it) | is_own)
            case "invalid":
                return self._is_invalid(prop.slug)
            case "contains":
                return self._contains(prop, typed[0])
            case "=":
                return self._is_one_of(prop, typed)
            case "!=":
                return _IS_PRODUCT & ~self._is_one_of(prop, typed).fill_null(False)
        value = _values(prop.slug) if prop.type == PropertyType.DATE else self._number(prop)
        bounds = [pl.lit(self._bound(text, prop)) for text in typed]
        return (
            value.is_between(bounds[0], bounds[1])
            if clause.operator == "between"
            else _ORDERINGS[clause.operator](value, bounds[0])
        )

    def in_words(self, clause: Clause) -> str:
        prop = self.find(clause.slug)
        index = OptionIndex(self.schema.options(prop))
        unit = "%" if prop.slug == COMPLETENESS else f" {prop.unit}" if prop.unit else ""
        named = [
            option.title if (option := index.find(text)) else text + unit * text[-1].isdigit() for text in clause.values
        ]
        values = (" and " if clause.operator == "between" else " or ").join(named)
        return f"{prop.title} {OPERATORS[clause.operator]} {values}".strip()

    def _contains(self, prop: PropertyDefinition, part: str) -> pl.Expr:
        text, pattern = self._text(prop), f"(?i){pl.escape_regex(part)}"
        if prop.slug in _BUILT_IN:
            return text.str.contains(pattern)
        # Only a match in a list, or beside an escape, may be one in the JSON and not in the text.
        in_json = text.str.contains(f"(?i){pl.escape_regex(_quoted(part)[1:-1])}")
        is_doubtful = in_json & (text.str.starts_with("[") | text.str.contains("\\", literal=True))
        decoded = stored.texts_in(pl.when(is_doubtful).then(text)).list.join(MEMBER_SEPARATOR)
        return decoded.str.contains(pattern).fill_null(in_json)

    def _text(self, prop: PropertyDefinition) -> pl.Expr:
        return {FEDERATED_ID: pl.col("id"), NAME: pl.col("full_name")}.get(prop.slug, _values(prop.slug))

    def _number(self, prop: PropertyDefinition) -> pl.Expr:
        if prop.slug == COMPLETENESS:
            return self.completeness()
        return stored.number_in(_values(prop.slug)) if prop.unit else _values(prop.slug).cast(pl.Float64, strict=False)

    def _bound(self, typed: str, prop: PropertyDefinition) -> float | str:
        text = self._canonical(typed.removesuffix("%") if prop.slug == COMPLETENESS else typed, prop)
        return _quoted(text) if prop.type == PropertyType.DATE else float(text.partition(" ")[0])

    def _is_one_of(self, prop: PropertyDefinition, typed: Sequence[str]) -> pl.Expr:
        if prop.type in NUMERIC_TYPES:
            return self._number(prop).cast(pl.Float64).is_in([self._bound(text, prop) for text in typed])
        if prop.type in TEXT_TYPES:
            wanted = typed if prop.slug in _BUILT_IN else map(_quoted, typed)
            return self._text(prop).str.contains(f"(?i)^(?:{'|'.join(map(pl.escape_regex, wanted))})$")
        if prop.option_set:
            options = self.schema.options(prop)
            index = OptionIndex(options)
            members = with_descendants([_option_key(text, index, prop) for text in typed], options)
        else:
            members = {member for text in typed for member in self._canonical(text, prop).split(MEMBER_SEPARATOR)}
        fragments = list(members if prop.type == PropertyType.BOOLEAN else map(_quoted, members))
        if prop.type in LIST_TYPES:
            return _values(prop.slug).str.contains_any([start + one for one in fragments for start in "[,"])
        return _values(prop.slug).is_in(fragments)

    def _canonical(self, typed: str, prop: PropertyDefinition) -> str:
        """What was typed, read as a file's cell would be, but not rounded."""
        exact = prop.model_copy(update={"precision": None})
        parsed = ValueReader(Source(), self.schema).read(prop.slug, Column.of(pl.Series([typed])), exact, Report())
        if (fault := parsed.faults.item()) or not parsed.column.text.item():
            raise ValueError(fault or f"Give a value for {prop.title}.")
        return parsed.column.text.item()

    def _ruled(self, slug: str) -> dict[str, PropertyDefinition]:
        """By type, the definitions of a property that have rules."""
        paths = [*self.schema.types_within(self.type_path), *filter(None, [self.member_type])]
        own = {path: self.schema.properties(path).get(slug) for path in paths}
        return {path: prop for path, prop in own.items() if prop and prop.rules}

    def _is_invalid(self, slug: str) -> pl.Expr:
        tests = [pl.col("id").is_null()]
        for path, prop in self._ruled(slug).items():
            if prop.type in LIST_TYPES:
                test = stored.texts_in(_values(slug)).list.eval(breaks_a_rule(pl.element(), prop)).list.any()
            else:
                test = breaks_a_rule(stored.as_text(_values(slug)), prop)
            if prop.unique:
                own = pl.col(own_column_of(slug))
                own = padded_as_gtin(own) if prop.format else own
                test |= own.is_not_null() & (own.count().over("scope", own) > 1)
            tests.append(test if path == self.member_type else test & (pl.col("type") == path))
        return pl.any_horizontal(tests)


def own_column_of(slug: str) -> str:
    """A record's own fragments, where `column_of` has its family's in their place if it has none."""
    return f"own{column_of(slug)}"


def _option_key(typed: str, index: OptionIndex, prop: PropertyDefinition) -> str:
    """Archived options can be looked for too."""
    if option := index.find(typed):
        return option.key
    raise ValueError(f"{quote(typed)} is not an option of {prop.title}.{index.why_unknown(typed)}")


def _values(slug: str) -> pl.Expr:
    return pl.col(column_of(slug))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
