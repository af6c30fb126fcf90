"""The proposals that depend on what the installation holds already."""

from dataclasses import replace
from typing import Any

from loader_admin.services.guided.drafts import Draft
from loader_admin.services.guided.properties import ROOT
from loader_admin.services.schema.proposals import hyphenated_slug
from pipeline.config.source import Source
from pipeline.names import fold
from pipeline.proposals.columns import existing_targets, free_name, propose, propose_targets
from pipeline.proposals.plan import NEW, Plan
from pipeline.proposals.profile import FileProfile
from pipeline.schema import NAME, Schema

_FIRST_TYPE = "Product"
# The share of a file's columns that a stored type must have, to be proposed for it.
_SAME_KIND = 0.6
_LONGEST_PREFIX = 30


def usable_types(schema: Schema) -> list[str]:
    return [path for path in schema.types_within(ROOT) if path != ROOT and not schema.types[path].archived]


def first_draft(file: FileProfile, schema: Schema, supplier: str, reading: Source) -> Draft:
    plan = propose(file)
    labels = {fold(kind.label or "") for kind in schema.types.values()}
    plan.type_label = free_name(supplier if usable_types(schema) else _FIRST_TYPE, labels)
    plan.type_path = _fitting_type(plan, file, schema)
    propose_targets(plan, file, schema)
    draft = Draft(plan, file, schema, supplier, reading)
    changes: dict[str, Any] = {}
    # A file with no names and no new ids, such as one of prices, is about the stored items themselves.
    if draft.stored_ids and draft.ids and (plan.header_for(NAME) or draft.stored_ids < len(draft.ids.distinct)):
        changes["id_prefix"] = prefix_for(supplier)
    marks = {mark for result in draft.results.values() for mark in result.evidence.decimal_marks}
    if "decimal_separator" in draft.questions and len(marks) == 1:
        changes["decimal_separator"] = marks.pop()
    return Draft(replace(plan, **changes), file, schema, supplier, reading) if changes else draft


def prefix_for(supplier: str) -> str:
    return f"{hyphenated_slug(supplier)[:_LONGEST_PREFIX].rstrip('-') or 'new'}-"


def _fitting_type(plan: Plan, file: FileProfile, schema: Schema) -> str:
    matches = {path: len(existing_targets(plan, file, schema, path)) for path in usable_types(schema)}
    best = max(matches, key=matches.__getitem__, default="")
    kept = sum(column.target == NEW for column in plan.columns)
    return best if best and matches[best] >= max(1, kept * _SAME_KIND) else ""
