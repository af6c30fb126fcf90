"""The guards that a loader's `guards` settings set: on how much of what is stored a load may change."""

import re
from collections.abc import Iterator

import polars as pl

from pipeline.catalog.bucket import Bucket
from pipeline.catalog.change_set import DELETE, UNCHANGED, UPDATE
from pipeline.catalog.change_writer import MOVES_KEPT
from pipeline.catalog.guards.base import EXAMPLES, Guard, GuardedLoad, Hold
from pipeline.catalog.stored import number_in
from pipeline.core.issues import quoted
from pipeline.core.names import did_you_mean, quote
from pipeline.core.table import number_text

# A share of fewer than this says little.
SMALLEST_GUARDED = 20
_SHIFT = 5
# Chinese and Japanese have no spaces, so each of their signs counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")


def _exceeds(part: int, whole: int, percent: float) -> bool:
    return whole >= SMALLEST_GUARDED and part * 100 > whole * percent


class DeleteGuard(Guard):
    key = "maxDeletePercent"
    title = "Most of an assortment would be removed"

    def watch(self, bucket: Bucket) -> None:
        leaving = bucket.records.select("scope", "id", "action").filter(action=DELETE)
        for (scope,), members in leaving.partition_by("scope", as_dict=True).items():
            self.found.add(scope, members.height, quoted(members["id"].head(EXAMPLES)))

    def holds(self) -> Iterator[Hold]:
        most = self.context.config.guards.max_delete_percent
        for scope, count in sorted(self.found.counts.items()):
            if _exceeds(count, size := len(self.load.catalog.ids(scope)), most):
                yield self.hold(
                    f"{count:,} of the {size:,} members of {quote(scope.partition(':')[2])} would be deleted, "
                    f"which is more than {most:g}% (maxDeletePercent).",
                    "Approve only if the file is meant to be the whole assortment.",
                    examples=self.found.examples[scope],
                )


class ClearGuard(Guard):
    key = "maxClearPercent"
    title = "Most values of a property would be cleared"

    def watch(self, bucket: Bucket) -> None:
        self.found.add_edits(bucket.edits.filter(pl.col("after").is_null()))

    def holds(self) -> Iterator[Hold]:
        most = self.context.config.guards.max_clear_percent
        for slug, count in sorted(self.found.counts.items()):
            if _exceeds(count, stored := self.load.changes.properties[slug]["stored"], most):
                yield self.hold(
                    f"{count:,} of the {stored:,} stored values of {slug} would be cleared, "
                    f"which is more than {most:g}% (maxClearPercent).",
                    "If the supplier left the column empty by mistake, discard this load.",
                    examples=self.found.examples[slug],
                )


class ShiftGuard(Guard):
    key = "maxShiftPercent"
    title = "Most numbers would jump"

    def watch(self, bucket: Bucket) -> None:
        before, after = number_in(pl.col("before")).abs(), number_in(pl.col("after")).abs()
        # Rounded, so that float noise cannot turn exactly fivefold into less.
        factor = (pl.max_horizontal(before, after) / pl.min_horizontal(before, after)).round(9)
        self.found.add_edits(bucket.edits.filter(before > 0, after.is_not_null(), factor >= _SHIFT))

    def holds(self) -> Iterator[Hold]:
        most = self.context.config.guards.max_shift_percent
        for slug, count in sorted(self.found.counts.items()):
            if _exceeds(count, stored := self.load.changes.properties[slug]["stored"], most):
                yield self.hold(
                    f"{count:,} of the {stored:,} stored values of {slug} would move fivefold or to zero, "
                    f"which is more than {most:g}% (maxShiftPercent).",
                    "The file may have cents for euros, grams for kilos or a lost decimal mark. If so, discard this "
                    "load, and have the file mended or the loader's settings changed.",
                    examples=self.found.examples[slug],
                )


class RenameGuard(Guard):
    key = "maxRenamePercent"
    title = "Most names would be replaced"

    def __init__(self, load: GuardedLoad) -> None:
        super().__init__(load)
        self._touched = 0

    def watch(self, bucket: Bucket) -> None:
        if "name" not in bucket.records:  # members that leave
            return
        is_named = bucket.records["action"].is_in([UPDATE, UNCHANGED]) & bucket.records["name"].is_not_null()
        self._touched += int(is_named.sum())
        pairs = bucket.renamed.select("before_name", "after_name").iter_rows()
        are_replaced = pl.Series([_replaces_most_words(*pair) for pair in pairs], dtype=pl.Boolean)
        self.found.add_names("", bucket.renamed.filter(are_replaced))

    def holds(self) -> Iterator[Hold]:
        count, most = self.found.counts[""], self.context.config.guards.max_rename_percent
        if _exceeds(count, self._touched, most):
            yield self.hold(
                f"{count:,} of the {self._touched:,} stored names would be replaced by quite other ones, "
                f"which is more than {most:g}% (maxRenamePercent).",
                "One column of the file may have been sorted without the others. If so, discard this load and ask "
                "for the file again.",
                examples=self.found.examples[""],
            )


def _replaces_most_words(before: str, after: str) -> bool:
    """A name that only gains or loses words replaces none."""
    old, new = (set(_WORD.findall(name.casefold())) for name in (before, after))
    return 2 * len(old & new) < min(len(old), len(new))


class ChangeGuard(Guard):
    key = "maxChangePercent"
    title = "A number would move too far"

    def holds(self) -> Iterator[Hold]:
        vocabulary = self.context.vocabulary
        for name, most in self.context.config.guards.max_change_percent.items():
            slugs = vocabulary.labels().slugs_for(name)
            if not slugs:
                finding = f"The guard maxChangePercent cannot check {quote(name)}, which is not a property."
                hint = did_you_mean(name, vocabulary.names()).strip()
                yield self.hold(finding, hint or "Correct it among the loader's guards.")
            for slug in slugs:
                yield from self._of_property(slug, most)

    def _of_property(self, slug: str, most: float) -> Iterator[Hold]:
        if (moves := self.load.changes.moves) is None:
            return
        # Rounded, so that float noise cannot turn exactly 30% into more.
        too_far = moves.filter(pl.col("percent").abs().round(9) > most, slug=slug)
        if too_far.is_empty():
            return
        count = f"{too_far.height:,}{' or more' if too_far.height == MOVES_KEPT else ''}"
        furthest = too_far.head(EXAMPLES).select("id", "before", "after").iter_rows()
        yield self.hold(
            f"{count} {'value' if too_far.height == 1 else 'values'} of {slug} would move by more than "
            f"{most:g}% (maxChangePercent).",
            "Approve only if the new values are right.",
            examples=[f'{id}: "{number_text(before)}" → "{number_text(after)}"' for id, before, after in furthest],
        )
