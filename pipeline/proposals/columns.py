"""A target for each column, and the settings that its values call for."""

import re
from collections.abc import Collection

from pipeline.config.schema import NUMERIC_TYPES, SELECT_TYPES, TEXT_TYPES, PropertyType
from pipeline.inbox.column_matching import match_columns
from pipeline.names import fold
from pipeline.proposals import words
from pipeline.proposals.identity import Families, propose_family, propose_id, propose_name
from pipeline.proposals.plan import IGNORE, NEW, ColumnPlan, Plan
from pipeline.proposals.profile import FileProfile, Profile
from pipeline.proposals.types import is_code, propose_type
from pipeline.schema import BUILT_IN_COLUMNS, NAME, Schema
from pipeline.values.units import find_unit
from pipeline.vocabulary import Labels

_LONGEST_LABEL = 100
_VALUES_TO_MATCH = 20
_WORDED = {*TEXT_TYPES, *SELECT_TYPES}


def propose(file: FileProfile) -> Plan:
    """As for an empty catalog: every column that is kept is a new property."""
    plan = Plan(columns=[_new_property(column) for column in file.columns.values()], id_columns=propose_id(file))
    worded = [file.columns[each.header] for each in plan.columns if each.type in _WORDED]
    name = propose_name([column for column in worded if column.header not in plan.id_columns], file.height)
    plan.variants, plan.family_column = propose_family(file, plan.id_columns, name)
    for column in plan.columns:
        if column.header == name:
            column.target = NAME
        elif column.header in (plan.id_columns[0], plan.family_column):
            column.target, column.type = IGNORE, PropertyType.STRING
    typed = (file.columns[column.header] for column in plan.columns if column.type not in _WORDED)
    plan.empty_values = list({word.lower(): word for column in typed for word in column.placeholders}.values())
    propose_levels(plan, file)
    return plan


def propose_levels(plan: Plan, file: FileProfile) -> None:
    """Prices, sizes and the like stay on the variant even where this file has them alike, as the next may not."""
    families = Families(file, plan.family, plan.id_columns) if plan.family and plan.id_columns else None
    for column in plan.columns:
        may_vary = column.type in (*NUMERIC_TYPES, PropertyType.BOOLEAN) or words.VARIANT.within(column.header)
        is_candidate = not may_vary and not is_code(file.columns[column.header])
        column.on_family = bool(families and is_candidate and families.share(column.header))


def existing_targets(plan: Plan, file: FileProfile, schema: Schema, type_path: str) -> dict[str, str]:
    """The slugs of a type's properties, by the headers of the kept columns that seem to be them."""
    live = [prop for prop in schema.properties(type_path).values() if not prop.archived]
    samples = {
        column.header: file.columns[column.header].sample.column.shown()[:_VALUES_TO_MATCH].to_list()
        for column in plan.columns
        if column.target not in (IGNORE, NAME)
    }
    return match_columns(samples, [prop.slug for prop in live], Labels([], live), schema)


def propose_targets(plan: Plan, file: FileProfile, schema: Schema) -> None:
    """Among the properties of the plan's type. The other kept columns get labels that are free in it."""
    type_path = plan.type_path or "item"
    matches = existing_targets(plan, file, schema, type_path)
    taken = {fold(name) for pair in BUILT_IN_COLUMNS.items() for name in pair}
    taken |= {fold(prop.title) for prop in schema.properties(type_path).values()}
    for column in plan.columns:
        if column.target not in (IGNORE, NAME):
            column.target = matches.get(column.header, NEW)
        if column.target == NEW:
            column.label = free_name(column.label, taken)
            taken.add(fold(column.label))


def free_name(name: str, taken: Collection[str]) -> str:
    """`taken` holds folded names."""
    numbered = (f"{name} {number}" for number in range(2, len(taken) + 3))
    return next(each for each in (name, *numbered) if fold(each) not in taken)


def readable(name: str) -> str:
    """`net_weight` and `netWeight` give `Net weight`."""
    if " " not in name:
        name = re.sub(r"(?<=[a-z]{2})[A-Z](?=[a-z])", lambda hump: f" {hump[0].lower()}", name).replace("-", " ")
    name = " ".join(name.replace("_", " ").split())[:_LONGEST_LABEL].rstrip("?: ")
    return name[:1].upper() + name[1:]


def _new_property(column: Profile) -> ColumnPlan:
    kind, unit = propose_type(column)
    label = readable(column.header) or "Column"
    # A measurement shows its own unit.
    ending = re.fullmatch(r"(.+?),? (?:[(\[]?(?:in )?(\w+)[)\]]?)", label)
    if unit and ending and find_unit(ending[2]):
        label = ending[1]
    return ColumnPlan(column.header, NEW if column.filled else IGNORE, label, kind, unit)
