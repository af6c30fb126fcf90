"""Why a load that nobody is watching should wait for a person."""

from collections.abc import Iterator

import polars as pl

from pipeline.catalog.change_set import DELETE
from pipeline.catalog.change_writer import MOVES_KEPT, ChangeWriter
from pipeline.catalog.records import Catalog
from pipeline.context import Context
from pipeline.names import did_you_mean, quote
from pipeline.table import number_text

# A share of fewer than this says little.
SMALLEST_GUARDED = 20


def hold_reasons(changes: ChangeWriter, catalog: Catalog, context: Context) -> Iterator[str]:
    guards = context.config.guards
    for scope, actions in sorted(changes.actions.items()):
        if actions[DELETE] and _exceeds(actions[DELETE], size := len(catalog.ids(scope)), guards.max_delete_percent):
            yield (
                f"{actions[DELETE]:,} of the {size:,} members of {quote(scope.partition(':')[2])} would be deleted, "
                f"which is more than {guards.max_delete_percent:g}% (maxDeletePercent)."
            )
    for slug, tally in sorted(changes.properties.items()):
        if _exceeds(tally["cleared"], tally["stored"], guards.max_clear_percent):
            yield (
                f"{tally['cleared']:,} of the {tally['stored']:,} stored values of {slug} would be cleared, "
                f"which is more than {guards.max_clear_percent:g}% (maxClearPercent)."
            )
    for name in guards.max_change_percent:
        if not context.vocabulary.labels().slugs_for(name):
            hint = did_you_mean(name, context.vocabulary.names())
            yield f"The guard maxChangePercent cannot check {quote(name)}, which is not a property.{hint}"
    if (moves := changes.moves) is None:
        return
    for name, most in guards.max_change_percent.items():
        for slug in context.vocabulary.labels().slugs_for(name):
            # Rounded, so that float noise cannot turn exactly 30% into more.
            too_far = moves.filter(pl.col("percent").abs().round(9) > most, slug=slug)
            if not too_far.is_empty():
                furthest = too_far.row(0, named=True)
                count = f"{too_far.height:,}{' or more' if too_far.height == MOVES_KEPT else ''}"
                yield (
                    f"{count} {'value' if too_far.height == 1 else 'values'} of {slug} would move by more than "
                    f"{most:g}% (maxChangePercent). The furthest is {quote(furthest['id'])}, "
                    f"from {number_text(furthest['before'])} to {number_text(furthest['after'])}."
                )


def _exceeds(part: int, whole: int, percent: float) -> bool:
    return whole >= SMALLEST_GUARDED and part * 100 > whole * percent
