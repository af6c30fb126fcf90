"""Which of a type's properties each column goes to: by its name, by what was confirmed before, and by its values."""

from collections.abc import Mapping

from pipeline.context.vocabulary import Labels
from pipeline.core.currencies import currency_in_header
from pipeline.core.names import fold, free_name
from pipeline.core.units import UNITS
from pipeline.definitions.entity_types import (
    LIST_TYPES,
    SELECT_TYPES,
    TEXT_TYPES,
    PropertyDefinition,
    PropertyType,
)
from pipeline.definitions.schema import BUILT_IN_COLUMNS, NAME, Schema
from pipeline.suggest.headers import ColumnSample, Confirmed, Likeness, column_scores, meanings_alike
from pipeline.suggest.meanings import GROSS, NET, PRICES, Meaning, is_qualified, senses_in, thing_of
from pipeline.suggest.proposals import words
from pipeline.suggest.proposals.families import Families
from pipeline.suggest.proposals.plan import IGNORE, NEW, ColumnPlan, FilePlan
from pipeline.suggest.proposals.profile import ColumnProfile, FileProfile
from pipeline.suggest.proposals.types import MOST_OPTIONS, are_gtins, dimension_of
from pipeline.suggest.proposals.usual import meaning_of_property, offered_properties

_VALUES_TO_MATCH = 20
_MOSTLY = 0.8
_PICTURE = r"(?i)\.(?:jpe?g|png|gif|webp|avif)(?:$|[?,|; \x00])"
_CENTS = r"^[^0-9]{0,4}[0-9][0-9.,' ]*[.,](?:[0-9]{2}|-)[^0-9]{0,5}$"
_LONGEST_OPTION = 150
_SENTENCE = r"\s.*\p{Ll}{3}[.!]$"
_Scores = dict[tuple[str, str], Likeness]


def propose_targets(plan: FilePlan, file: FileProfile, schema: Schema, confirmed: Confirmed) -> None:
    """Points columns at the properties of the plan's type. The other kept columns get labels that are free."""
    type_path = plan.type_path or "item:"
    offered = offered_properties(schema, type_path)
    matches = matching_properties(plan, file, offered, schema, confirmed)
    taken = {fold(name) for pair in BUILT_IN_COLUMNS.items() for name in pair}
    taken |= {fold(prop.title) for prop in (*schema.properties(type_path).values(), *offered.values())}
    for column in plan.columns:
        if column.header in matches:
            column.target = matches[column.header]
        elif column.target not in (IGNORE, NAME):
            column.target = NEW
            column.label = free_name(column.label, taken, key=fold)
            taken.add(fold(column.label))


def matching_properties(
    plan: FilePlan, file: FileProfile, offered: Mapping[str, PropertyDefinition], schema: Schema, confirmed: Confirmed
) -> dict[str, str]:
    """Slugs by the headers of the columns that seem to be them. The best pair comes first, then the first column."""
    kept = {column.header: column for column in plan.columns if _wants_a_property(column, plan, file)}
    samples = {header: _sample(file.columns[header]) for header in kept}
    scores = column_scores(samples, offered, Labels([], offered.values()), schema, confirmed)
    families = Families.of(file, plan)
    matches: dict[str, str] = {}

    def take(candidates: _Scores) -> None:
        for header, slug in sorted(filter(candidates.get, candidates), key=candidates.__getitem__, reverse=True):
            if header in matches or slug in matches.values():
                continue
            prop = offered[slug]
            is_sure = candidates[header, slug] in (Likeness.SAME, Likeness.CONFIRMED)
            if prop.level == "family" and prop.type not in LIST_TYPES and families and families.differing(header):
                continue
            if _suits(kept[header], file.columns[header], prop, is_sure):
                matches[header] = slug

    take({pair: score for pair, score in scores.items() if not _is_last_resort(samples[pair[0]].name, score)})
    things = {meaning.thing for slug in matches.values() if (meaning := meaning_of_property(offered[slug]))}
    shown = {header: _shown_by_values(kept[header], file.columns[header]) for header in kept}
    take(
        {
            (header, slug): min(meanings_alike(meaning, other), Likeness.RELATED)
            for header, meaning in shown.items()
            for slug, prop in offered.items()
            if meaning and meaning.thing not in things and (other := meaning_of_property(prop))
        }
    )
    return matches


def _wants_a_property(column: ColumnPlan, plan: FilePlan, file: FileProfile) -> bool:
    """A barcode is stored as one also where it is the id."""
    if column.target == IGNORE and plan.id_columns == [column.header]:
        return are_gtins(file.columns[column.header])
    return column.target not in (IGNORE, NAME)


def _sample(column: ColumnProfile) -> ColumnSample:
    return ColumnSample(column.name, column.sample.column.shown()[:_VALUES_TO_MATCH].to_list())


def _is_last_resort(name: str, score: Likeness) -> bool:
    """A price per litre is the price only in a file that has no other."""
    return thing_of(name) == "price per unit" and score < Likeness.RELATED


def _suits(column: ColumnPlan, profile: ColumnProfile, prop: PropertyDefinition, is_sure: bool) -> bool:
    """Whether a column's values are of the property's kind. A name that `is_sure` needs less of them."""
    kind = column.type
    if profile.is_of_links:
        return prop.type == PropertyType.URL
    if prop.type == PropertyType.MEASUREMENT:
        family = UNITS[column.unit].family if column.unit else dimension_of(profile.name)
        return kind == prop.type and family in (None, UNITS[prop.unit or ""].family)
    if prop.type in SELECT_TYPES:
        if kind in LIST_TYPES:
            return prop.type in LIST_TYPES and profile.distinct <= MOST_OPTIONS
        are_short = (profile.sample.column.text.str.len_chars() <= _LONGEST_OPTION).all()
        is_prose = kind == PropertyType.TEXT or profile.sample.matching(_SENTENCE) > 0.3
        is_other = kind in (PropertyType.BOOLEAN, PropertyType.URL, PropertyType.DATE)
        return are_short and profile.distinct <= MOST_OPTIONS and (is_sure or not (is_prose or is_other))
    if prop.type in TEXT_TYPES and profile.has_lists:
        return False
    if is_sure:
        return True
    # Another supplier's own code, or a price that is kept in its own currency.
    own_currency = currency_in_header(prop.title)
    if thing_of(prop.title) in ("id", "code") or (own_currency and own_currency != column.currency):
        return False
    if prop.type in (*TEXT_TYPES, *LIST_TYPES):
        return kind not in (PropertyType.BOOLEAN, PropertyType.DATE, PropertyType.MEASUREMENT, PropertyType.NUMBER)
    return kind == prop.type


def _shown_by_values(column: ColumnPlan, profile: ColumnProfile) -> Meaning | None:
    """What a column is whose name says little or nothing."""
    senses = senses_in(profile.name)
    if is_qualified(profile.name):
        return None
    if are_gtins(profile):
        return Meaning("gtin")
    if profile.sample.matching(_PICTURE) >= _MOSTLY:
        return Meaning("picture")
    is_unnamed = words.is_unnamed(profile.name)
    if column.type == PropertyType.NUMBER:
        has_cents = is_unnamed and profile.sample.matching(_CENTS) >= _MOSTLY / 2
        is_money = column.currency or "price" in senses or has_cents
        is_other_price = thing_of(profile.name) in set(PRICES) - {"price per unit"} or senses & {
            "cost",
            "retail",
            "vat",
        }
        basis = next((basis for basis in (GROSS, NET) if basis in senses), "")
        return Meaning("price", basis) if is_money and not is_other_price else None
    if is_unnamed and column.type == PropertyType.MEASUREMENT and column.unit and UNITS[column.unit].family == "weight":
        return Meaning("weight")
    is_prose = column.type == PropertyType.TEXT and (is_unnamed or "description" in senses)
    return Meaning("description") if is_prose else None
