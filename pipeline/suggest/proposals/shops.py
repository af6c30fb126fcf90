"""The ids and families in a web shop's export, whose variants need not have an article number."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from pipeline.core.table import any_of, is_one_of
from pipeline.definitions.builder import write_column
from pipeline.suggest.proposals.derived import DerivedColumn, Rule, array_of
from pipeline.suggest.proposals.pairs import find_pairs
from pipeline.suggest.proposals.plan import PARENT, SHARED
from pipeline.suggest.proposals.profile import FileProfile

_MOSTLY = 0.9


@dataclass(frozen=True)
class ShopLayout:
    """How an export names its rows and families. `made_id` is set where `id_column` is derived."""

    id_column: str
    variants: str
    family_column: str
    made_id: DerivedColumn | None = None


def shop_layout(file: FileProfile) -> ShopLayout | None:
    """The layout of Shopify, where every row names its family, or of WooCommerce, where only variants do."""
    families = file.meaning("parent")
    if not families or file.nested:
        return None
    family = max(families, key=lambda column: column.filled)
    sku = next((column.header for column in file.meaning("id") if column.header not in file.derived), None)
    values = [pair.value for pair in find_pairs(file)]
    if values and not family.has_gaps:
        return _with_options(file, family.header, sku, values)
    number = next((column for column in file.meaning("code") if column.distinct == file.height), None)
    if not sku or not number or number.name != "ID" or not family.has_gaps:
        return None
    skus, numbers, parents = file.cells([sku, number.header, family.header])
    if (
        is_one_of("id:" + numbers.filter(skus.is_not_null()), parents).any()
        and not is_one_of(parents.drop_nulls(), skus.drop_nulls()).any()
    ):
        # Some versions name every parent by its number.
        made = DerivedColumn("Id", (number.header,), _by_number, (number.header,), (number.header,))
    elif skus.has_nulls():
        made = DerivedColumn("SKU", (sku, number.header), _sku_or_number, (sku, number.header), (sku, number.header))
    else:
        return ShopLayout(sku, PARENT, family.header) if family.filled else None
    return ShopLayout(made.header, PARENT if family.filled else "", family.header, made)


def _with_options(file: FileProfile, family: str, sku: str | None, values: list[str]) -> ShopLayout | None:
    """A row without options only adds to its family, so it has no id."""
    is_variant = any_of(cells.is_not_null() for cells in file.cells(values))
    chosen = pl.DataFrame(file.cells([family, *values]), [str(place) for place in range(len(values) + 1)])
    if chosen.filter(is_variant).n_unique() < int(is_variant.sum()) * _MOSTLY:
        return None  # the pairs do not tell variants apart
    skus = file.cells([sku])[0].filter(is_variant) if sku else pl.Series([None])
    if sku and not skus.has_nulls() and skus.is_unique().all():
        return ShopLayout(sku, SHARED, family)
    made = DerivedColumn("Id", (family, *values), _family_and_options, (family, *values))
    return ShopLayout(made.header, SHARED, family, made)


def _family_and_options(names: Sequence[str]) -> list[Rule]:
    joined = f"{array_of(names)}.filter(Boolean).join(' / ')"
    return [{"op": "set_value", "value": f"{array_of(names[1:])}.join('') && {joined}"}]


def _sku_or_number(names: Sequence[str]) -> list[Rule]:
    """As WooCommerce itself names a parent without a SKU."""
    sku, number = map(write_column, names)
    return [{"op": "set_value", "value": f"{sku} || 'id:' + {number}"}]


def _by_number(names: Sequence[str]) -> list[Rule]:
    return [{"op": "set_value", "value": f"'id:' + {write_column(names[0])}"}]
