"""A plan with all that follows from it. Nothing is written until it is saved."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import polars as pl
from django.conf import settings
from django.contrib.auth.models import User

from loader_admin import models
from loader_admin.services.assist.guided.files import names_in_use, unfinished_feeds
from loader_admin.services.assist.guided.money import key_of
from loader_admin.services.assist.guided.properties import ROOT, Additions
from loader_admin.services.assist.guided.rules import PlanRules, column_names
from loader_admin.services.processes.actions import upload
from loader_admin.services.rules.schema import current_schema
from loader_admin.services.rules.schema.editing import editing_schema
from loader_admin.services.rules.schema.usage import has_values
from loader_admin.services.rules.setup import apply_setup
from pipeline.context.context import Context
from pipeline.core.currencies import are_one_currency
from pipeline.core.names import fold, quote
from pipeline.core.units import UNITS
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.base import Invalid, Problem
from pipeline.definitions.entity_types import LIST_TYPES, TEXT_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.loader import LoaderDefinition, LoadType
from pipeline.definitions.schema import NAME, Schema
from pipeline.definitions.setup import Setup
from pipeline.definitions.source import Source
from pipeline.suggest.meanings import thing_of
from pipeline.suggest.proposals import words
from pipeline.suggest.proposals.derived import Rule
from pipeline.suggest.proposals.families import Families
from pipeline.suggest.proposals.identity import IdCounts, ids_of
from pipeline.suggest.proposals.plan import NEW, STEM, ColumnPlan, FilePlan
from pipeline.suggest.proposals.profile import FileProfile
from pipeline.suggest.proposals.results import ColumnResult, column_results, whole_column
from pipeline.suggest.proposals.types import flag_word
from pipeline.values.measurements import BARE

_IDS_PER_QUERY = 10_000
_QUESTIONS = {
    "decimal_separator": "Choose how these numbers are to be read.",
    "date_order": "Choose how these dates are to be read.",
    "currency": "Choose the currency to keep.",
}


class Draft:
    """A plan with its previews, questions and problems. `reading` holds the settings that found the file's rows."""

    def __init__(self, plan: FilePlan, file: FileProfile, schema: Schema, supplier: str, reading: Source) -> None:
        self.plan = plan
        self.file = file
        self.schema = schema
        self.supplier = supplier
        answers = {setting: getattr(plan, setting) or None for setting in _QUESTIONS}
        source = Source.parse({**reading.for_reading(), **answers, "empty_values": plan.empty_values})
        self.additions = Additions(plan, file, schema, source)
        self.money = money = self.additions.money
        self._source = source.over(Source(currency=money.file_currency or None, exchange_rates=money.rates))
        self.new_schema = self.additions.applied()
        properties = self.new_schema.properties(self.additions.type_path)
        self.properties: dict[str, PropertyDefinition] = {
            header: properties[slug] for header, slug in self.additions.targets.items() if slug != NAME
        }

    @cached_property
    def results(self) -> dict[str, ColumnResult]:
        config = LoaderDefinition(name=self.supplier, load_type=[LoadType.ITEM])
        adapter = self._adapter(column_names(self.plan, self.additions.targets), self._units)
        return column_results(self.file, Context(config, self.new_schema, settings.LIMITS, adapter=adapter))

    @cached_property
    def questions(self) -> dict[str, str]:
        """Each setting that the file leaves in doubt or that the plan keeps, with the first column that needs it."""
        questions: dict[str, str] = {}
        for header, result in self.results.items():
            asked = result.doubts()
            if self.plan.date_order and result.evidence.date_orders:
                asked.append("date_order")
            if self.plan.currency and not are_one_currency(result.evidence.currencies):
                asked.append("currency")
            questions = dict.fromkeys(asked, header) | questions
        return questions

    def awaits_answer(self, column: ColumnPlan) -> bool:
        header = column.header
        if self.money.problems and self.money.is_about(key_of(column)):
            return True
        return header in self.results and not all(getattr(self.plan, name) for name in self.results[header].doubts())

    @cached_property
    def ids(self) -> IdCounts | None:
        return IdCounts.of(ids_of(self.file, self.plan.id_columns)) if self.plan.id_columns else None

    @cached_property
    def families(self) -> Families | None:
        return Families.of(self.file, self.plan)

    @cached_property
    def stored_ids(self) -> int:
        """How many stored items the file would update."""
        return self._count_stored(self.plan.id_prefix)

    @cached_property
    def avoided_ids(self) -> int:
        """How many stored items the file would update, were it not for the prefix."""
        return self._count_stored("") if self.plan.id_prefix else 0

    @cached_property
    def barcode(self) -> PropertyDefinition | None:
        """The property for barcodes that this file fills, if the catalog has some already."""
        texts = (prop for prop in self.properties.values() if prop.type == PropertyType.STRING)
        barcodes = (prop for prop in texts if "gtin" in (thing_of(prop.slug), thing_of(prop.title)))
        return next((prop for prop in barcodes if has_values(ROOT, prop.slug)), None)

    def _count_stored(self, prefix: str) -> int:
        items = models.Record.objects.filter(scope=ROOT)
        if not self.ids or not items.exists():
            return 0
        ids = pl.concat([self.ids.distinct, self.families.ids]).unique() if self.families else self.ids.distinct
        batches = (prefix + ids).to_frame("id").iter_slices(_IDS_PER_QUERY)
        return sum(items.filter(federated_id__in=batch["id"].to_list()).count() for batch in batches)

    @cached_property
    def problems(self) -> list[Problem]:
        """What must be answered or mended before it can be saved."""
        plan = self.plan
        problems = [*self.additions.problems, *self.money.problems]
        if not plan.id_columns:
            problems.append(Problem(("id_columns",), "Choose the column that tells one row from another."))
        problems += self._family_problems()
        problems += [Problem((name,), _QUESTIONS[name]) for name in self.questions if not getattr(plan, name)]
        for index, column in enumerate(plan.columns):
            if column.header in self.properties and (fault := self._fault(column, self.properties[column.header])):
                field, message = fault
                problems.append(Problem(("columns", index, field), message))
        return problems

    def _family_problems(self) -> list[Problem]:
        plan = self.plan
        field = "id_cut" if plan.variants == STEM else "family_column"
        if plan.variants == STEM and not plan.cut:
            return [Problem((field,), "Choose the part of the id that names the family.")]
        if plan.variants and not plan.cut and (not plan.family or [plan.family] == plan.id_columns):
            return [Problem((field,), "Choose the column that names the family. It is not the id.")]
        if self.families and len(self.families.nested):
            message = f"{quote(self.families.nested[0])} would be both a variant and a family. Choose another."
            return [Problem((field,), message)]
        return []

    def _fault(self, column: ColumnPlan, prop: PropertyDefinition) -> tuple[str, str] | None:
        """The field of a column's plan that is wrong, and why."""
        header = column.header
        is_new = column.target == NEW
        if header in self.plan.key_columns and prop.type not in TEXT_TYPES:
            return "type" if is_new else "target", "This column holds ids, which only text keeps as they are."
        if self.results[header].has_bare_numbers and header not in self._units:
            return "unit", "Choose the unit that these numbers are in."
        is_on_family = prop.level == "family" or (column.on_family and not is_new)
        # The lists of a family's rows are joined.
        if (
            is_on_family
            and prop.type not in LIST_TYPES
            and self.families
            and (count := self.families.differing(header))
        ):
            field = "on_family" if is_new or prop.level != "family" else "target"
            return field, f"The variants of {count:,} of the families differ in this."
        return None

    def setup(self) -> Setup:
        """All the definitions that saving the draft makes."""
        updates = not self.plan.header_for(NAME) and bool(self.stored_ids)
        rules = PlanRules(self.plan, self.file, self.additions.targets, self.families)
        config: dict[str, Any] = {"name": self.supplier, "loadType": LoadType.ITEM, "adapter": self.supplier}
        config |= rules.for_loader(updates=updates) | {"onFamily": self._moved_to_family()}
        if self.plan.joins_on_barcode and self.barcode:
            config["matchOn"] = [self.barcode.slug]
        # A derived column's numbers keep the header of the column that they are taken from.
        units = {source: unit for header, unit in self._units.items() for source in self.file.sources_of(header)}
        return Setup(
            option_sets=list(self.additions.option_sets.values()),
            entity_types=self.additions.entity_types,
            adapters=[self._adapter(rules.column_mappings, units, rules.for_adapter())],
            loader_configs=[LoaderDefinition.parse(config)],
        )

    def _moved_to_family(self) -> list[str]:
        """The slugs that this file has on its families, though other suppliers' variants have their own."""
        moved = (self.properties.get(column.header) for column in self.plan.columns if column.on_family)
        return [prop.slug for prop in moved if prop and prop.level != "family" and self.families]

    @cached_property
    def _units(self) -> dict[str, str]:
        """The unit of the bare numbers in each column of measurements."""
        units = {}
        for column in self.plan.columns:
            prop = self.properties.get(column.header)
            fits = column.unit and prop and prop.unit and UNITS[column.unit].family == UNITS[prop.unit].family
            if fits and whole_column(self.file, column.header).matching(BARE):
                units[column.header] = column.unit
        return units

    def _adapter(self, names: dict[str, str], units: dict[str, str], rules: Sequence[Rule] = ()) -> AdapterDefinition:
        flags = [header for header, prop in self.properties.items() if prop.type == PropertyType.BOOLEAN]
        written = {text.lower() for header in flags for text in self.file.columns[header].sample.column.text}
        flag_words = {header: word for header in flags if (word := flag_word(self.file.columns[header]))}
        truthy = (written & {*words.YES}) | {*flag_words.values()}
        return AdapterDefinition.parse(
            {
                "name": self.supplier,
                "typePath": self.additions.type_path,
                "source": self._source.model_copy(update={"units": units}),
                "columnMappings": names,
                "ignoredColumns": [
                    header for header in self.file.rows.headers if header not in (*names, *self.file.derived)
                ],
                "booleans": {"truthy": sorted(truthy), "falsy": sorted(written & {*words.NO} - truthy)},
                "transformRules": list(rules),
                "defaults": {self.properties[header].slug: False for header in flag_words if not self.families},
                "textCase": "keep",
            }
        )


def save_and_check(draft: Draft, feed: models.Feed, user: User) -> models.LoaderProcess:
    """Saves all the definitions of a draft without problems and starts its dry run, or raises `Invalid`."""
    setup = draft.setup()
    with editing_schema():
        if fold(draft.supplier) in names_in_use() or not unfinished_feeds().filter(pk=feed.pk).exists():
            raise Invalid.at(f"A loader for this file, or one called {quote(draft.supplier)}, has just been made.")
        if current_schema().dump() != draft.schema.dump():
            raise Invalid.at("Someone has just changed the types. Look over the columns, and save again.")
        apply_setup(setup, user)
        feed.config = config = models.LoaderConfig.objects.get(name=draft.supplier)
        feed.answers = {}
        feed.save(update_fields=["config", "answers"])
    return upload(config, feed, user, dry_run=True)
