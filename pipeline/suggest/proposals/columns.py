"""The first plan for a file: its id, name and families, and what each column would be as a new property."""

import re
from collections.abc import Collection

import polars as pl

from pipeline.core.currencies import is_currency
from pipeline.core.table import MEMBER_SEPARATOR, is_one_of
from pipeline.core.units import UNITS, find_unit
from pipeline.definitions.entity_types import LIST_TYPES, SELECT_TYPES, TEXT_TYPES, PropertyType
from pipeline.definitions.schema import NAME
from pipeline.suggest.headers import Confirmed
from pipeline.suggest.proposals import words
from pipeline.suggest.proposals.families import Families, propose_families
from pipeline.suggest.proposals.identity import ids_of, merged_column, propose_id, propose_name
from pipeline.suggest.proposals.levels import propose_gallery, propose_levels
from pipeline.suggest.proposals.plan import IGNORE, NEW, SHARED, ColumnPlan, FilePlan
from pipeline.suggest.proposals.profile import ColumnProfile, FileProfile
from pipeline.suggest.proposals.shops import shop_layout
from pipeline.suggest.proposals.types import dimension_of, is_code, propose_currency, propose_type
from pipeline.suggest.proposals.unwanted import unwanted_columns, variants_names
from pipeline.values.texts import split_cells

_LONGEST_LABEL = 100
_WORDED = {*TEXT_TYPES, *SELECT_TYPES}


def propose(file: FileProfile, confirmed: Confirmed) -> FilePlan:
    """A plan for a file as for a catalog without properties, in which every column that is kept is a new one."""
    plan = FilePlan([_new_property(column, file) for column in file.columns.values()])
    shop = shop_layout(file)
    nested_id = file.nested.id if file.nested and file.nested.id in file.columns else None
    given_id = shop.id_column if shop else nested_id
    plan.id_columns = [given_id] if given_id else propose_id(file, confirmed)
    name = _name_column(plan, file, confirmed)
    if shop:
        plan.variants, plan.family_column = shop.variants, shop.family_column
    elif nested_id and file.nested and file.nested.family in file.columns:
        plan.variants, plan.family_column = SHARED, file.nested.family or ""
    else:
        propose_families(plan, file, name)

    ids = ids_of(file, plan.id_columns)
    merged = merged_column(file, plan.id_columns)
    unwanted = unwanted_columns(file)
    for column in plan.columns:
        profile = file.columns[column.header]
        if column.header == name:
            column.target = NAME
        elif column.header == merged:
            column.type, plan.duplicates = PropertyType.MULTI_SELECT, "merge"
        elif column.header in unwanted:
            column.target = IGNORE
        elif column.type == PropertyType.STRING and _lists_ids(profile, ids):
            column.type = PropertyType.LIST
    if shop and shop.variants == SHARED:
        propose_gallery(plan, file)
    propose_keys(plan, file, [])
    typed = (file.columns[column.header] for column in plan.columns if column.type not in _WORDED)
    plan.empty_values = list({word.lower(): word for column in typed for word in column.placeholders}.values())
    propose_levels(plan, file)
    _propose_texts_of_families(plan, file)
    return plan


def _propose_texts_of_families(plan: FilePlan, file: FileProfile) -> None:
    """A text that each family has for itself repeats on its rows, but is no option."""
    families = Families.of(file, plan)
    if not families:
        return
    products = families.without_row + file.columns[plan.id_columns[0]].filled - families.variants
    for column in plan.columns:
        profile = file.columns[column.header]
        if column.on_family and column.type == PropertyType.SINGLE_SELECT:
            is_its_own = profile.distinct >= max(products, 2) and not words.CHOICE.within(profile.name)
            column.type = PropertyType.STRING if is_its_own else column.type


def _name_column(plan: FilePlan, file: FileProfile, confirmed: Confirmed) -> str | None:
    worded = [file.columns[each.header] for each in plan.columns if each.type in (*_WORDED, *LIST_TYPES)]
    candidates = [
        each for each in worded if each.header not in (*plan.id_columns, *file.derived) and not each.has_lists
    ]
    name = propose_name(
        [each for each in candidates if each.header not in variants_names(file)], file.height, confirmed
    )
    first = file.columns[plan.id_columns[0]]
    if not name and not is_code(first) and first.sample.matching(r"(?:^| )\p{L}{3,}(?: |$)") > 0.5:
        return first.header
    return name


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


def propose_units(plan: FilePlan, file: FileProfile) -> None:
    """Gives the unit that was chosen for one column of bare numbers to the others of its kind, such as sizes."""
    measured = (column for column in plan.columns if column.type == PropertyType.MEASUREMENT)
    bare = [column for column in measured if not _new_property(file.columns[column.header], file).unit]
    chosen = {UNITS[column.unit].family: column.unit for column in bare if column.unit}
    for column in bare:
        column.unit = column.unit or chosen.get(dimension_of(file.columns[column.header].name) or "", "")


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
    label = readable(column.name) or "Column"
    if unit:
        label = _without_unit(label)
    currency = propose_currency(column) if kind == PropertyType.NUMBER else ""
    is_kept = column.filled or column.header in file.derived
    return ColumnPlan(column.header, NEW if is_kept else IGNORE, label, kind, unit, currency=currency)


def _without_unit(label: str) -> str:
    """A label without its unit, which a measurement shows itself: `Weight (kg)` gives `Weight`."""
    parts = re.fullmatch(r"(?P<name>.+?),? (?P<bracket>[(\[])?(?:in )?(?P<unit>\w+)[)\]]?", label)
    if parts and find_unit(parts["unit"]) and (parts["bracket"] or dimension_of(parts["name"])):
        return parts["name"]
    return label


def _units_beside(column: ColumnProfile, file: FileProfile) -> set[str]:
    """The units that another column, such as `Weight unit`, gives for this one."""
    family = dimension_of(column.name)
    for other in file.columns.values():
        if words.UNIT.ends(other.name) and dimension_of(other.name) in (family, None):
            units = [find_unit(text) for text in other.sample.column.text]
            if units and all(unit and unit.family == family for unit in units):
                return {unit.symbol for unit in units if unit}
    return set()
