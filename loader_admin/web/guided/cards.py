"""Each column as the guided first load shows it: its values, its fields and its result."""

from dataclasses import dataclass
from itertools import zip_longest

import polars as pl
from django.forms import BoundField
from django.template.defaultfilters import pluralize

from loader_admin.services.assist.guided.drafts import Draft
from loader_admin.web.guided.forms import UNCHOSEN, ColumnForm, PlanForm, offer
from loader_admin.web.schema.types import TYPE_NAMES
from pipeline.core.units import UNITS
from pipeline.definitions.entity_types import (
    LIST_TYPES,
    SELECT_TYPES,
    OptionDefinition,
    PropertyDefinition,
    PropertyType,
)
from pipeline.definitions.schema import NAME
from pipeline.suggest.proposals import words
from pipeline.suggest.proposals.families import possible_cuts
from pipeline.suggest.proposals.identity import ids_of
from pipeline.suggest.proposals.plan import IGNORE, NEW, STEM, ColumnPlan
from pipeline.suggest.proposals.profile import ColumnProfile
from pipeline.suggest.proposals.results import ColumnResult, whole_column
from pipeline.suggest.proposals.types import dimension_of


@dataclass
class Card:
    """One column on the page of columns."""

    plan: ColumnPlan
    profile: ColumnProfile
    form: ColumnForm
    prop: PropertyDefinition | None
    result: ColumnResult | None
    options: list[OptionDefinition]
    new_options: list[str]  # the values that a stored property does not have yet
    shares_options: bool
    questions: list[BoundField]
    role: str
    is_derived: bool
    is_waiting: bool  # for an answer, without which its result would mislead

    @property
    def is_new(self) -> bool:
        return self.plan.target == NEW

    @property
    def is_empty(self) -> bool:
        return not self.profile.filled and not self.is_derived

    @property
    def is_unused(self) -> bool:
        return self.plan.target == IGNORE and not self.role

    @property
    def kind(self) -> str:
        return TYPE_NAMES[self.prop.type] if self.prop else ""

    @property
    def asks_level(self) -> bool:
        return self.is_new or bool(self.prop and self.prop.level != "family")

    @property
    def has_members(self) -> bool:
        return bool(self.prop and self.prop.type in (*SELECT_TYPES, *LIST_TYPES))

    @property
    def asks_unit(self) -> bool:
        if self.is_new:
            return self.plan.type == PropertyType.MEASUREMENT
        return bool(self.result and self.result.has_bare_numbers)

    @property
    def asks_currency(self) -> bool:
        if not self.is_new or self.plan.type != PropertyType.NUMBER or self.questions:
            return False
        has_amounts = self.result and self.result.evidence.currencies
        return bool(self.plan.currency or words.MONEY.within(self.plan.header) or has_amounts)

    @property
    def examples(self) -> list[tuple[str, object]]:
        """The column's first values, as the file has them and as they would be stored."""
        stored = self.result.examples if self.result else []
        return list(zip_longest(self.profile.examples.shown(), map(_members, stored)))


def _members(value: object) -> list[object]:
    if isinstance(value, bool):
        return ["Yes" if value else "No"]
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _units(column: ColumnPlan, prop: PropertyDefinition | None) -> dict[str, str]:
    """The units to offer: those that a stored property can take, or else all, with the likely ones first."""
    stored = UNITS[prop.unit].family if prop and prop.unit and column.target != NEW else None
    units = sorted(UNITS.values(), key=lambda unit: unit.family != dimension_of(column.label))
    return {unit.symbol: f"{unit.symbol} ({unit.family})" for unit in units if stored in (None, unit.family)}


def column_cards(draft: Draft, form: PlanForm) -> list[Card]:
    """A card for each column. The form's lists are given the choices that follow from the draft."""
    plan = draft.plan
    if header := draft.questions.get("currency"):
        offer(form, "currency", UNCHOSEN | {code: code for code in sorted(draft.results[header].evidence.currencies)})
    if header := draft.questions.get("decimal_separator"):
        _offer_decimal_marks(form, whole_column(draft.file, header).column.text)
    cuts = {}
    if plan.id_columns and plan.variants == STEM:
        cuts = possible_cuts(draft.file, ids_of(draft.file, plan.id_columns))
    examples = {key: "{1}, as in {0}".format(*each.example) for key, each in cuts.items() if each.variants}
    offer(form, "id_cut", UNCHOSEN | examples)
    return [_card(column, draft, form) for column in plan.columns]


def _offer_decimal_marks(form: PlanForm, texts: pl.Series) -> None:
    """Words the choices with one of the column's own doubtful numbers."""
    doubtful = texts.str.extract(r"(?:^|[^0-9.,])([1-9][0-9]{0,2}[.,][0-9]{3})(?:$|[^0-9.,])").drop_nulls()
    for number in doubtful[:1]:
        whole, mark, rest = number[:-4], number[-4], number[-3:]
        meanings = {True: f"{whole} and {int(rest)} thousandths", False: f"{whole}{rest}"}
        names = {".": "Point", ",": "Comma"}
        choices = {each: f"{name}: {number} is {meanings[each == mark]}" for each, name in names.items()}
        offer(form, "decimal_separator", UNCHOSEN | choices)


def _card(column: ColumnPlan, draft: Draft, form: PlanForm) -> Card:
    header = column.header
    prop = draft.properties.get(header)
    roles = {draft.plan.family: "Family"} | dict.fromkeys(draft.plan.id_columns, "Id")
    role = roles.get(header, "")
    is_input = any(header in column.inputs for column in draft.file.derived.values())
    unused = f"The {role.lower()} only" if role else "Used below only" if is_input else "Ignore"
    stored = {slug: each.title for slug, each in draft.additions.offered.items()}
    new_options = draft.additions.new_options.get(header, [])
    form.columns[header].fields["adds_options"].label = f"Add {len(new_options):,} new option{pluralize(new_options)}"
    offer(form.columns[header], "target", {NEW: "A new property", NAME: "The name", IGNORE: unused, **stored})
    offer(form.columns[header], "unit", {"": "Which unit?"} | _units(column, prop))
    option_sets = {each.slug for each in draft.schema.option_sets}
    return Card(
        column,
        draft.file.columns[header],
        form.columns[header],
        prop,
        draft.results.get(header),
        options=draft.new_schema.options(prop) if prop else [],
        new_options=new_options,
        shares_options=bool(prop and column.target == NEW and prop.option_set in option_sets),
        questions=[form[name] for name, asker in draft.questions.items() if asker == header],
        role=role,
        is_derived=header in draft.file.derived,
        is_waiting=bool(form.columns[header].errors) or draft.awaits_answer(column),
    )
