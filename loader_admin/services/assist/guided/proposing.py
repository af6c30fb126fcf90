"""The proposals that depend on what the installation holds already."""

from collections import Counter
from dataclasses import replace
from typing import Any

from loader_admin.models import Adapter, LoaderConfig, Record
from loader_admin.services.assist.confirmed import confirmed_mappings
from loader_admin.services.assist.guided.drafts import Draft
from loader_admin.services.assist.guided.money import stated_currency
from loader_admin.services.assist.guided.properties import ROOT, usable_types
from loader_admin.services.rules.schema.proposals import hyphenated_slug
from pipeline.core.names import fold, free_name
from pipeline.definitions.schema import NAME, Schema
from pipeline.definitions.source import Source
from pipeline.suggest.headers import Confirmed
from pipeline.suggest.proposals.columns import has_texts_of_its_own, propose
from pipeline.suggest.proposals.identity import ids_of
from pipeline.suggest.proposals.plan import FilePlan
from pipeline.suggest.proposals.profile import FileProfile
from pipeline.suggest.proposals.targets import matching_properties, propose_targets
from pipeline.suggest.proposals.words import words_of

_FIRST_TYPE = "Product"
_LONGEST_PREFIX = 30
_IDS_LOOKED_UP = 500


def first_draft(file: FileProfile, schema: Schema, supplier: str, reading: Source) -> Draft:
    """The proposal for a file, fitted to the stored types and items."""
    confirmed = confirmed_mappings()
    plan = propose(file, confirmed)
    plan.file_currency = stated_currency(plan, file)
    plan.joins_on_barcode = True
    labels = {fold(kind.label or "") for kind in schema.types.values()}
    plan.type_label = free_name(supplier if usable_types(schema) else _FIRST_TYPE, labels, key=fold)
    is_own_range = plan.header_for(NAME) or has_texts_of_its_own(plan, file)
    stored = None if is_own_range else _items_meant(plan, file, supplier)
    if stored:
        plan.id_prefix, plan.type_path = stored
    if plan.type_path not in usable_types(schema):
        plan.type_path = _fitting_type(plan, file, schema, confirmed)
    fit_to_type(plan, file, schema, confirmed)
    draft = Draft(plan, file, schema, supplier, reading)
    changes = _notation_shown(draft)
    if draft.stored_ids and not stored:
        changes["id_prefix"] = prefix_for(supplier)
    return Draft(replace(plan, **changes), file, schema, supplier, reading) if changes else draft


def _notation_shown(draft: Draft) -> dict[str, Any]:
    """The decimal mark and the date order, where all of the file's columns agree on them."""
    evidence = [result.evidence for result in draft.results.values()]
    shown = {}
    marks = {mark for column in evidence for mark in column.decimal_marks}
    if "decimal_separator" in draft.questions and len(marks) == 1:
        shown["decimal_separator"] = marks.pop()
    # Next week's dates may all be of the kind that can be read in two ways.
    separators = {mark for column in evidence for mark in column.date_separators}
    orders = {seen[1:] for column in evidence for seen in column.date_orders}
    if len(separators) == len(orders) == 1:
        shown["date_order"] = orders.pop()
    return shown


def _items_meant(plan: FilePlan, file: FileProfile, supplier: str) -> tuple[str, str] | None:
    """The id prefix and the type of the stored items that a file without texts, such as one of prices, is about."""
    ids = ids_of(file, plan.id_columns).drop_nulls().unique(maintain_order=True).head(_IDS_LOOKED_UP)
    definitions = LoaderConfig.objects.values_list("stored", flat=True)
    loaders = [("", ""), *((config.get("idPrefix", ""), config["name"]) for config in definitions)]
    items = Record.objects.filter(scope=ROOT).values_list("type_path", flat=True)
    found = {prefix: list(items.filter(federated_id__in=(prefix + ids).to_list())) for prefix in dict(loaders)}
    fitting = [(prefix, name) for prefix, name in loaders if len(found[prefix]) > len(ids) / 2]
    if not fitting:
        return None
    prefix, _ = max(fitting, key=lambda loader: len({*words_of(loader[1])} & {*words_of(supplier)}))
    return prefix, Counter(found[prefix]).most_common(1)[0][0]


def prefix_for(supplier: str) -> str:
    return f"{hyphenated_slug(supplier)[:_LONGEST_PREFIX].rstrip('-') or 'new'}-"


def _fitting_type(plan: FilePlan, file: FileProfile, schema: Schema, confirmed: Confirmed) -> str:
    """The stored type that has most of the file's columns, and of equals the most general. Empty if there is none."""

    def fit(path: str) -> tuple[int, int]:
        live = {slug: prop for slug, prop in schema.properties(path).items() if not prop.archived}
        return len(matching_properties(plan, file, live, schema, confirmed)), -path.count(":")

    return max(usable_types(schema), key=fit, default="")


def fit_to_type(plan: FilePlan, file: FileProfile, schema: Schema, confirmed: Confirmed) -> None:
    """Points the columns at the properties of the plan's type."""
    propose_targets(plan, file, schema, confirmed)
    # Where suppliers' words are mapped to a property's options, somebody keeps that set short.
    mappings = (adapter.get("valueMappings", {}) for adapter in Adapter.objects.values_list("stored", flat=True))
    curated = {fold(name) for of_adapter in mappings for name in of_adapter}
    for column in plan.columns:
        column.adds_options = fold(column.target) not in curated
