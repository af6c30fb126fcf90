"""Which columns are the family's, and which each variant's own."""

from pipeline.definitions.entity_types import NUMERIC_TYPES, PropertyType
from pipeline.definitions.schema import NAME
from pipeline.suggest.meanings import PRICES, thing_of
from pipeline.suggest.proposals import words
from pipeline.suggest.proposals.families import Families
from pipeline.suggest.proposals.plan import IGNORE, SHARED, ColumnPlan, FilePlan
from pipeline.suggest.proposals.profile import ColumnProfile, FileProfile
from pipeline.suggest.proposals.shops import shop_layout
from pipeline.suggest.proposals.types import is_code

_OF_A_VARIANT = (*PRICES, "id", "gtin", "stock", "color", "size")


def propose_levels(plan: FilePlan, file: FileProfile) -> None:
    """Puts on the family what its variants share, or what only its first row holds in a file that is laid out so."""
    families = Families.of(file, plan)
    name = plan.header_for(NAME)
    has_first_rows = bool(
        families and name and not families.have_rows and file.columns[name].has_gaps and families.only_lead(name)
    )
    shop = shop_layout(file)
    has_gallery = bool(shop and shop.variants == SHARED)
    for column in plan.columns:
        profile = file.columns[column.header]
        is_variants = column.header in (*plan.id_columns, *file.derived) or _is_of_variant(profile)
        if not families or not profile.filled or is_variants:
            column.on_family = False
        elif has_gallery and _is_about_gallery(profile):
            column.on_family = True
        elif has_first_rows and families.variants > len(families.ids):
            column.on_family = families.only_lead(column.header) and thing_of(profile.name) not in _OF_A_VARIANT
        else:
            column.on_family = _is_shared(column, profile, families)


def _is_shared(column: ColumnPlan, profile: ColumnProfile, families: Families) -> bool:
    """Not prices, sizes and the like, which may differ next time."""
    may_vary = column.type in (*NUMERIC_TYPES, PropertyType.BOOLEAN) or words.VARIANT.within(profile.name)
    return not may_vary and not is_code(profile) and families.share(column.header)


def propose_gallery(plan: FilePlan, file: FileProfile) -> None:
    """A family's pictures stand one to a row, whichever variant that is. Their order is that of the list."""
    about_pictures = [each for each in plan.columns if _is_about_gallery(file.columns[each.header])]
    for column in about_pictures:
        if thing_of(file.columns[column.header].name) == "picture":
            column.type = PropertyType.LIST
        else:
            column.target = IGNORE


def _is_about_gallery(column: ColumnProfile) -> bool:
    return words.PICTURE.within(column.name) and not _is_of_variant(column)


def _is_of_variant(column: ColumnProfile) -> bool:
    return "variant" in words.words_of(column.name)
