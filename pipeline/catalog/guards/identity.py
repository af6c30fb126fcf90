"""The guards against a row being taken for another product than it is about."""

from collections.abc import Iterator

import polars as pl

from pipeline.catalog.change_set import CREATE, Bucket, with_other_name
from pipeline.catalog.drafts import is_fallback
from pipeline.catalog.guards.base import EXAMPLES, Guard, GuardedLoad, Hold, counted
from pipeline.catalog.statements.text import source_name
from pipeline.catalog.stored import has_line
from pipeline.context.records import is_member
from pipeline.core.issues import quoted
from pipeline.core.names import SPACES, listing
from pipeline.definitions.schema import NAME

_ASK_FOR_TEXT = "If so, discard this load and ask for the file with that column formatted as text."


class ForeignNameGuard(Guard):
    """Holds new names for products that another loader made and this one has never stated."""

    key = "foreignNames"
    title = "Another supplier has the same ids"

    def __init__(self, load: GuardedLoad) -> None:
        super().__init__(load)
        self._candidates: list[pl.DataFrame] = []

    def watch(self, bucket: Bucket) -> None:
        if "is_stranger" not in bucket.records or not bucket.records["is_stranger"].any():
            return
        # A name that is outranked counts too, since the row's other values would fill that product's gaps.
        strangers = bucket.records.filter("is_stranger", ~is_fallback(pl.lit(NAME))).with_columns(after_name="name")
        if not (foreign := with_other_name(strangers)).is_empty():
            self._candidates.append(foreign.select("id", "creator", "before_name", "after_name"))

    def holds(self) -> Iterator[Hold]:
        if not self._candidates:
            return
        taken_over = pl.concat(self._candidates)
        self.found.add_names(taken_over)
        names = self.load.history.loader_names
        makers = {source_name(pk, names) for pk in taken_over["creator"].unique()}
        yield self.hold(
            f"{counted(taken_over.height, 'product')} that {listing(sorted(makers))} made would get another name.",
            "If these are other products under the same numbers, keep them apart with an id prefix (idPrefix). "
            "Approve only if they are the same products.",
            examples=self.found.examples[""],
        )


class RespelledIdGuard(Guard):
    """Holds new products whose ids are the last file's, as a spreadsheet would have changed them."""

    key = "respelledIds"
    title = "Ids are spelled differently than last time"

    def __init__(self, load: GuardedLoad) -> None:
        super().__init__(load)
        missing = pl.Series(dtype=pl.String) if load.missing is None else load.missing
        self._missing = pl.DataFrame({"old": missing, "core": self._core(missing)})

    def watch(self, bucket: Bucket) -> None:
        if self._missing.is_empty():
            return
        ids = bucket.records.filter(~is_member(pl.col("scope")), action=CREATE)["id"]
        created = pl.DataFrame({"new": ids, "core": self._core(ids)})
        twins = created.join(self._missing, on="core").sort("new", "old")
        twins = twins.unique("new", keep="first", maintain_order=True)
        first = twins.head(EXAMPLES)
        self.found.add("", twins.height, quoted(first["old"]) + " → " + quoted(first["new"]))

    def _core(self, ids: pl.Series) -> pl.Series:
        """What is left of an id once a spreadsheet has been at it."""
        own = ids.str.strip_prefix(self.context.config.id_prefix).str.strip_chars(SPACES)
        return own.str.to_lowercase().str.replace_all(r"(^|[|_/:-])['0]+", "${1}")

    def holds(self) -> Iterator[Hold]:
        if count := self.found.counts[""]:
            yield self.hold(
                f"{counted(count, 'product')} would be created a second time, under an id that differs from the last "
                "file's only by case, leading zeros or an apostrophe.",
                f"A spreadsheet may have changed the ids. {_ASK_FOR_TEXT}",
                examples=self.found.examples[""],
            )


class LostZerosGuard(Guard):
    """Holds stored codes that would lose their leading zeros."""

    key = "lostZeros"
    title = "Codes would lose their leading zeros"

    def watch(self, bucket: Bucket) -> None:
        before, after = (pl.col(state).str.extract('^"([0-9]+)"$') for state in ("before", "after"))
        is_shorter = pl.col("after").str.len_bytes() < pl.col("before").str.len_bytes()
        is_same_number = before.str.strip_chars_start("0") == after.str.strip_chars_start("0")
        padded = bucket.replaced_values.filter(pl.col("before").str.starts_with('"0'))
        shortened = padded.filter(is_shorter).filter(is_same_number)
        if not shortened.is_empty() and "own_data" in bucket.records:
            # Two suppliers that are known to share a product may each pad its barcode in their own way.
            owners = bucket.records.select("own_data", "is_stranger")[shortened["index"]]
            was_own = has_line(pl.col("own_data"), pl.col("slug"), pl.col("before"))
            shortened = shortened.hstack(owners).filter(was_own | pl.col("is_stranger"))
        self.found.add_edits(shortened)

    def holds(self) -> Iterator[Hold]:
        for slug, count in sorted(self.found.counts.items()):
            yield self.hold(
                f"{counted(count, 'stored code')} of {slug} would lose leading zeros.",
                f"A spreadsheet may have taken them for numbers. {_ASK_FOR_TEXT}",
                examples=self.found.examples[slug],
            )
