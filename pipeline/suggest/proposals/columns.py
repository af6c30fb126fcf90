"""A target for each column, and the settings that its values call for."""

import re
from collections.abc import Collection

import polars as pl

from pipeline.context.vocabulary import Labels
from pipeline.core.currencies import is_currency
from pipeline.core.names import fold, free_name
from pipeline.core.table import MEMBER_SEPARATOR, is_one_of
from pipeline.core.units import find_unit
from pipeline.definitions.entity_types import LIST_TYPES, NUMERIC_TYPES, SELECT_TYPES, TEXT_TYPES, PropertyType
from pipeline.definitions.schema import BUILT_IN_COLUMNS, NAME, Schema
from pipeline.suggest.headers import match_columns
from pipeline.suggest.proposals import words
from pipeline.suggest.proposals.families import Families, propose_families
from pipeline.suggest.proposals.identity import ids_of, propose_id, propose_name
from pipeline.suggest.proposals.plan import IGNORE, NEW, ColumnPlan, FilePlan
from pipeline.suggest.proposals.profile import ColumnProfile, FileProfile
from pipeline.suggest.proposals.types import dimension_of, is_code, propose_currency, propose_type
from pipeline.values.texts import split_cells

_LONGEST_LABEL = 100
_VALUES_TO_MATCH = 20
_WORDED = {*TEXT_TYPES, *SELECT_TYPES}


def propose(file: FileProfile) -> FilePlan:
    """A plan for a file as for an empty catalog, in which every column that is kept is a new property."""
    plan = FilePlan(
        columns=[_new_property(column, file) for column in file.columns.values()], id_columns=propose_id(file)
    )
    worded = [file.columns[each.header] for each in plan.columns if each.type in _WORDED]
    name = propose_name([column for column in worded if column.header not in plan.id_columns], file.height)
    first = file.columns[plan.id_columns[0]]
    if not name and not is_code(first) and first.sample.matching(r"(?:^| )\p{L}{3,}(?: |$)") > 0.5:
        name = first.header
    propose_families(plan, file, name)
    ids = ids_of(file, plan.id_columns)
    for column in plan.columns:
        if column.header == name:
            column.target = NAME
        elif column.type == PropertyType.STRING and _lists_ids(file.columns[column.header], ids):
            column.type = PropertyType.LIST
    propose_keys(plan, file, [])
    typed = (file.columns[column.header] for column in plan.columns if column.type not in _WORDED)
    plan.empty_values = list({word.lower(): word for column in typed for word in column.placeholders}.values())
    propose_levels(plan, file)
    return plan


def has_texts_of_its_own(plan: FilePlan, file: FileProfile) -> bool:
    """Whether a file describes products, as one of ids with prices, barcodes or units does not."""
    kept = (column for column in plan.columns if column.target != IGNORE and column.header not in plan.id_columns)
    worded = [file.columns[column.header] for column in kept if column.type in (*_WORDED, *LIST_TYPES)]
    return any(
        not is_code(column) and not all(map(_is_unit_or_currency, column.sample.column.text)) for column in worded
    )


def _is_unit_or_currency(text: str) -> bool:
    return bool(find_unit(text)) or is_currency(text)


def propose_keys(plan: FilePlan, file: FileProfile, earlier: Collection[str]) -> None:
    """Ignores the columns that have become ids, and takes back those `earlier` keys that have ceased to be."""
    for column in plan.columns:
        is_key = column.header in plan.key_columns
        was_key = column.header in earlier
        if is_key and not was_key and column.target == NEW:
            column.target = IGNORE
        elif was_key and not is_key and column.target == IGNORE and file.columns[column.header].filled:
            column.target = NEW


def propose_levels(plan: FilePlan, file: FileProfile) -> None:
    """Puts on the family what its variants share. Not prices, sizes and the like, which may differ next time."""
    families = Families.of(file, plan)
    for column in plan.columns:
        may_vary = column.type in (*NUMERIC_TYPES, PropertyType.BOOLEAN) or words.VARIANT.within(column.header)
        profile = file.columns[column.header]
        is_candidate = profile.filled and not may_vary and not is_code(profile) and column.header not in plan.id_columns
        column.on_family = bool(families and is_candidate and families.share(column.header))


def existing_targets(plan: FilePlan, file: FileProfile, schema: Schema, type_path: str) -> dict[str, str]:
    """The slugs of a type's properties, by the headers of the kept columns that seem to be them."""
    live = [prop for prop in schema.properties(type_path).values() if not prop.archived]
    samples = {
        column.header: file.columns[column.header].sample.column.shown()[:_VALUES_TO_MATCH].to_list()
        for column in plan.columns
        if column.target not in (IGNORE, NAME)
    }
    return match_columns(samples, [prop.slug for prop in live], Labels([], live), schema)


def propose_targets(plan: FilePlan, file: FileProfile, schema: Schema) -> None:
    """Points columns at the properties of the plan's type. The other kept columns get labels that are free."""
    type_path = plan.type_path or "item"
    matches = existing_targets(plan, file, schema, type_path)
    taken = {fold(name) for pair in BUILT_IN_COLUMNS.items() for name in pair}
    taken |= {fold(prop.title) for prop in schema.properties(type_path).values()}
    for column in plan.columns:
        if column.target not in (IGNORE, NAME):
            column.target = matches.get(column.header, NEW)
        if column.target == NEW:
            column.label = free_name(column.label, taken, key=fold)
            taken.add(fold(column.label))


def readable(name: str) -> str:
    """A header as a label: `net_weight` and `netWeight` give `Net weight`."""
    if " " not in name:
        name = re.sub(r"(?<=[a-z]{2})[A-Z](?=[a-z])", lambda hump: f" {hump[0].lower()}", name)
        name = re.sub(r"(?<=[a-z])\.(?=[a-z])", " ", name)
        name = name if name[:1].isupper() else name.replace("-", " ")
    name = " ".join(name.replace("_", " ").split())[:_LONGEST_LABEL].rstrip("?: ")
    return name[:1].upper() + name[1:]


def _lists_ids(column: ColumnProfile, ids: pl.Series) -> bool:
    """Whether a column holds lists of the file's ids, as one of related products does."""
    members = split_cells(column.sample.column).text.str.split(MEMBER_SEPARATOR).explode()
    return len(members) > len(column.sample) and is_one_of(members, ids).sum() > len(members) / 2


def _new_property(column: ColumnProfile, file: FileProfile) -> ColumnPlan:
    kind, unit = propose_type(column)
    if kind == PropertyType.MEASUREMENT and not unit:
        units = _units_beside(column, file)
        if len(units) > 1:
            # One unit for the whole column would misread the rows that state another.
            kind = PropertyType.NUMBER
        elif units:
            unit = units.pop()
    label = readable(column.header) or "Column"
    if unit:
        label = _without_unit(label)
    currency = propose_currency(column) if kind == PropertyType.NUMBER else ""
    return ColumnPlan(column.header, NEW if column.filled else IGNORE, label, kind, unit, currency=currency)


def _without_unit(label: str) -> str:
    """A label without its unit, which a measurement shows itself: `Weight (kg)` gives `Weight`."""
    parts = re.fullmatch(r"(?P<name>.+?),? (?P<bracket>[(\[])?(?:in )?(?P<unit>\w+)[)\]]?", label)
    if parts and find_unit(parts["unit"]) and (parts["bracket"] or dimension_of(parts["name"])):
        return parts["name"]
    return label


def _units_beside(column: ColumnProfile, file: FileProfile) -> set[str]:
    """The units that another column, such as `Weight unit`, gives for this one."""
    family = dimension_of(column.header)
    for other in file.columns.values():
        if words.UNIT.ends(other.header) and dimension_of(other.header) in (family, None):
            units = [find_unit(text) for text in other.sample.column.text]
            if units and all(unit and unit.family == family for unit in units):
                return {unit.symbol for unit in units if unit}
    return set()
