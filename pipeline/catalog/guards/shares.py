"""The guards that a loader's `guards` settings set: on how much of what is stored a load may change."""

from collections.abc import Iterator
from typing import ClassVar

import polars as pl
from pydantic.alias_generators import to_snake

from pipeline.catalog.bucket_changes import MOVES_KEPT
from pipeline.catalog.change_set import DELETE, UNCHANGED, UPDATE, Bucket, in_one_case
from pipeline.catalog.guards.base import EXAMPLES, Guard, Hold
from pipeline.context.records import is_member
from pipeline.core.issues import quoted
from pipeline.core.names import did_you_mean, quote
from pipeline.core.table import number_text

# A share of fewer than this says little.
SMALLEST_GUARDED = 20
_SHIFT = 5
# Chinese and Japanese have no spaces, so each of their signs counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = rf"[{_UNSPACED}]|[\pL\pN_--{_UNSPACED}]+"


class ShareGuard(Guard):
    """A guard on a share of what is stored. Its `key` is also its setting."""

    # What would happen, as in "12 of the 20 {stored} would {happen}".
    stored: ClassVar[str]
    happen: ClassVar[str]
    advice: ClassVar[str]

    def total(self, subject: str) -> int:
        """How many are stored, of which the findings are a share. Unless overridden, the subject is a slug."""
        return self.load.changes.properties[subject]["stored"]

    def name_of(self, subject: str) -> str:
        return subject

    def holds(self) -> Iterator[Hold]:
        most = getattr(self.context.config.guards, to_snake(self.key))
        for subject, count in sorted(self.found.counts.items()):
            total = self.total(subject)
            if total >= SMALLEST_GUARDED and count * 100 > total * most:
                share = f"{count:,} of the {total:,} {self.stored.format(self.name_of(subject))}"
                finding = f"{share} would {self.happen}, which is more than {most:g}% ({self.key})."
                yield self.hold(finding, self.advice, examples=self.found.examples[subject])


class DeleteGuard(ShareGuard):
    """Holds the removal of too many of an assortment's members."""

    key = "maxDeletePercent"
    title = "Most of an assortment would be removed"
    stored = "members of {}"
    happen = "be deleted"
    advice = "Approve only if the file is meant to be the whole assortment."

    def watch(self, bucket: Bucket) -> None:
        leaving = bucket.records.select("scope", "id", "action").filter(is_member(pl.col("scope")), action=DELETE)
        for (scope,), members in leaving.partition_by("scope", as_dict=True).items():
            self.found.add(scope, members.height, quoted(members["id"].head(EXAMPLES)))

    def total(self, subject: str) -> int:
        return len(self.load.catalog.ids(subject))

    def name_of(self, subject: str) -> str:
        return quote(subject.partition(":")[2])


class MissingGuard(ShareGuard):
    """Holds `whenMissing` for too many of the entities that the loader states."""

    key = "maxDeletePercent"
    title = "Most of this supplier's products are missing"
    stored = "entities that this loader states"
    happen = "be treated as gone (whenMissing)"
    advice = "The file may be cut short. Approve only if it is meant to be the supplier's whole range."

    def watch(self, bucket: Bucket) -> None:
        if bucket.gone_missing is not None:
            self.found.add("", len(bucket.gone_missing), quoted(bucket.gone_missing.head(EXAMPLES)))

    def total(self, subject: str) -> int:
        return self.load.stated


class ClearGuard(ShareGuard):
    """Holds the clearing of too many of a property's values."""

    key = "maxClearPercent"
    title = "Most values of a property would be cleared"
    stored = "stored values of {}"
    happen = "be cleared"
    advice = "If the supplier left the column empty by mistake, discard this load."

    def watch(self, bucket: Bucket) -> None:
        self.found.add_edits(bucket.replaced_values.filter(pl.col("after").is_null()))


class ShiftGuard(ShareGuard):
    """Holds too many of a property's numbers moving by a large factor."""

    key = "maxShiftPercent"
    title = "Most numbers would jump"
    stored = "stored values of {}"
    happen = "move fivefold or to zero"
    advice = (
        "The file may have cents for euros, grams for kilos or a lost decimal mark. If so, discard this "
        "load, and have the file mended or the loader's settings changed."
    )

    def watch(self, bucket: Bucket) -> None:
        before, after = pl.col("old").abs(), pl.col("new").abs()
        # Rounded, so that float noise cannot turn exactly fivefold into less.
        factor = (pl.max_horizontal(before, after) / pl.min_horizontal(before, after)).round(9)
        self.found.add_edits(bucket.moved_numbers.filter(before > 0, factor >= _SHIFT))


class RenameGuard(ShareGuard):
    """Holds too many names being replaced by quite other ones."""

    key = "maxRenamePercent"
    title = "Most names would be replaced"
    stored = "stored names"
    happen = "be replaced by quite other ones"
    advice = (
        "One column of the file may have been sorted without the others. If so, discard this load and ask "
        "for the file again."
    )
    _named = 0

    def watch(self, bucket: Bucket) -> None:
        if "name" not in bucket.records:  # members that leave
            return
        is_named = bucket.records["action"].is_in([UPDATE, UNCHANGED]) & bucket.records["name"].is_not_null()
        self._named += int(is_named.sum())
        if not (renamed := bucket.renamed).is_empty():
            self.found.add_names(renamed.filter(_replaces_most_words(pl.col("before_name"), pl.col("after_name"))))

    def total(self, subject: str) -> int:
        return self._named


def _replaces_most_words(before: pl.Expr, after: pl.Expr) -> pl.Expr:
    """Whether most of the shorter name's words are not in the other. Only gaining or losing words replaces none."""
    old, new = (in_one_case(name).str.extract_all(_WORD) for name in (before, after))
    return 2 * old.list.set_intersection(new).list.len() < pl.min_horizontal(old.list.n_unique(), new.list.n_unique())


class ChangeGuard(Guard):
    """Holds any number that moves further than its property's limit."""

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
