"""The adapter and loader that carry out a plan."""

from typing import Any

from pipeline.definitions.builder import ColumnComparison, write_comparison
from pipeline.definitions.schema import FAMILY_ID, FEDERATED_ID, NAME, OPTION_ID, OPTION_NAME
from pipeline.suggest.proposals.families import CUTS, Families
from pipeline.suggest.proposals.identity import joining_expression
from pipeline.suggest.proposals.plan import PARENT, FilePlan

_IS_VARIANT = write_comparison(ColumnComparison(FAMILY_ID, "filled"))


def column_names(plan: FilePlan, targets: dict[str, str]) -> dict[str, str]:
    """What the adapter calls each column that is stored, or that an id or a family is made from."""
    names = dict(targets)
    for place, header in enumerate(plan.id_columns, 1):
        names.setdefault(header, FEDERATED_ID if len(plan.id_columns) == 1 else f"Id part {place}")
    if plan.family:
        names.setdefault(plan.family, FAMILY_ID)
    return names


def adapter_rules(plan: FilePlan, targets: dict[str, str]) -> list[dict[str, Any]]:
    if len(plan.id_columns) < 2:
        return []
    names = column_names(plan, targets)
    joined = joining_expression([names[header] for header in plan.id_columns])
    return [{"op": "set_value", "field": FEDERATED_ID, "value": joined}]


def loader_rules(
    plan: FilePlan, targets: dict[str, str], families: Families | None, *, updates: bool
) -> dict[str, Any]:
    """The loader's settings for a plan. A file without names that `updates` stored items leaves theirs alone."""
    names = column_names(plan, targets)
    own_id = names[plan.id_columns[0]] if len(plan.id_columns) == 1 else FEDERATED_ID
    sources = {FEDERATED_ID: own_id}
    if plan.family:
        sources[FAMILY_ID] = names[plan.family]
    has_name = NAME in names.values()
    if not has_name and not updates:
        sources[NAME] = own_id
    parts = [name for header, name in names.items() if header not in targets and name not in sources]
    return {
        "federatedMappings": {target: source for target, source in sources.items() if target != source},
        "propertiesToRemove": parts,
        "conditionalColumns": _family_rules(plan, families, has_name or not updates) if families else [],
        "idPrefix": plan.id_prefix,
        "duplicates": plan.duplicates,
        "onRowError": plan.on_row_error,
    }


def _family_rules(plan: FilePlan, families: Families, is_named: bool) -> list[dict[str, Any]]:
    """The conditional columns that make each variant's row an option of its family."""
    own_id = f"{{{FEDERATED_ID}}}"
    name = plan.header_for(NAME)
    rules = [
        # A row that names itself as its family is no variant.
        _rule(FAMILY_ID, f"{{{FAMILY_ID}}} === {own_id}", None),
        _rule(OPTION_ID, _IS_VARIANT, own_id),
    ]
    if plan.cut:
        has_id = write_comparison(ColumnComparison(FEDERATED_ID, "filled"))
        rules.insert(0, _rule(FAMILY_ID, has_id, CUTS[plan.cut].expression(FEDERATED_ID)))
    if is_named:
        # A name that all of a family's rows share does not tell its variants apart.
        is_shared = name and not families.have_rows and not families.differing(name)
        rules.append(_rule(OPTION_NAME, _IS_VARIANT, own_id if is_shared else f"{{{NAME}}} || {own_id}"))
        if plan.variants == PARENT or families.have_rows:
            rules.append(_rule(NAME, _IS_VARIANT, None))
        elif not name or families.differing(name):
            rules.append(_rule(NAME, _IS_VARIANT, f"{{{FAMILY_ID}}}"))
    return rules


def _rule(target: str, condition: str, value: str | None) -> dict[str, Any]:
    return {"toProperty": target, "conditions": [{"conditional": condition, "value": value}]}
