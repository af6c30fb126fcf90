"""What one bucket adds to a change set: its files, and the tags and figures that a review needs."""

from collections import Counter, defaultdict
from collections.abc import Set
from typing import NamedTuple

import polars as pl

from pipeline.catalog import change_set
from pipeline.catalog.change_set import CLEARED, CREATE, FOREIGN, UNCHANGED, UPDATE, Bucket
from pipeline.catalog.statements.entries import split_by
from pipeline.catalog.statements.text import PERSON
from pipeline.catalog.stored import count_values
from pipeline.context.records import KEY, is_member
from pipeline.core.files import as_parquet

# For each property, how many of the numbers that moved furthest are kept for the review.
MOVES_KEPT = 1_000


class UnsavedPart(NamedTuple):
    """A `ChangePart` with its content in place of its name."""

    content: bytes
    first: str
    last: str
    size: int
    tags: dict[str, int]


class BucketChanges:
    """Works everything out as it is made, and depends on no other bucket. See `ChangeWriter` for the figures."""

    def __init__(self, bucket: Bucket, config_id: int, slugs: Set[str], guarded_slugs: Set[str]) -> None:
        records = bucket.records
        self.bucket = bucket
        self.actions: list[tuple[str, str, int]] = records.group_by("scope", "action").len().rows()
        self.properties: dict[str, Counter[str]] = defaultdict(Counter)
        self.moved: dict[str, Counter[str]] = defaultdict(Counter)
        self.moves: pl.DataFrame | None = None
        self.said = None if bucket.said is None else _part(bucket.said, {})
        self.seen: UnsavedPart | None = None

        is_stored = records["action"].is_in([UPDATE, UNCHANGED])
        self._count_values("stored", records["before_data"].filter(is_stored), guarded_slugs)
        created = self._count_values("created", records["after_data"].filter(records["action"] == CREATE), slugs)
        is_seen = records["action"] != UNCHANGED
        unseen = records.filter(~is_seen, _differs_unseen()).with_columns(tags=pl.lit([], pl.List(pl.String)))
        self.unseen = _part(_as_changes(unseen), {})
        if not is_seen.any():
            return
        changes = _with_own_tags(records.with_row_index().filter(is_seen), config_id)
        tag_counts = dict(changes["tags"].explode().value_counts().iter_rows())
        tag_counts |= {change_set.CREATED + slug: count for slug, count in created.items()}
        if bucket.differences is not None and (records["action"] == UPDATE).any():
            self._find_moves()
            changes = self._with_edit_tags(changes, bucket.differences, tag_counts)
        self.seen = _part(_as_changes(changes), tag_counts, change_set.ROW_GROUP)

    def _count_values(self, figure: str, data: pl.Series, slugs: Set[str]) -> dict[str, int]:
        counts = {} if data.is_empty() else count_values(data, sorted(slugs))
        for slug, count in counts.items():
            self.properties[slug][figure] += count
        return counts

    def _find_moves(self) -> None:
        before, after = pl.col("old"), pl.col("new")
        numbers = self.bucket.moved_numbers.select(
            "index", "slug", before=before, after=after, percent=(after - before) / before.abs() * 100
        ).with_row_index("place")
        shift, distance = pl.col("after") - pl.col("before"), pl.col("percent").abs()
        by_slug = numbers.group_by("slug").agg(
            raised=(shift > 0).sum(),
            lowered=(shift < 0).sum(),
            # Only those that can be among the furthest are sorted in full.
            kept=pl.col("place").filter(distance >= distance.top_k(MOVES_KEPT).min()),
        )
        for slug, raised, lowered in by_slug.drop("kept").iter_rows():
            self.moved[slug].update(raised=raised, lowered=lowered)
        numbers = numbers[by_slug["kept"].explode().drop_nulls()]
        moves = self.bucket.records.select("action", *KEY, "row")[numbers["index"]].hstack(numbers)
        self.moves = moves.filter(action=UPDATE).select("slug", *KEY, "row", "before", "after", "percent")

    def _with_edit_tags(self, changes: pl.DataFrame, edits: pl.DataFrame, tag_counts: dict[str, int]) -> pl.DataFrame:
        """The changes with a tag for each edit. Those are counted on the way, by property and into `tag_counts`."""
        updates = changes.filter(action=UPDATE)
        edits = edits.filter(pl.col("index").is_in(updates["index"].implode()))
        cleared, given = split_by(edits, pl.col("after").is_null())
        added, changed = split_by(given, pl.col("before").is_null())
        outcomes = [(CLEARED, cleared), ("added", added), ("changed", changed)]
        for field, slug in change_set.FIELD_SLUGS.items():
            differing = updates.filter(pl.col(f"before_{field}") != pl.col(f"after_{field}"))
            outcomes.append(("changed", differing.select("index", slug=pl.lit(slug))))
        kinds = pl.concat(
            part.group_by("slug", maintain_order=True).agg("index").with_columns(outcome=pl.lit(outcome))
            for outcome, part in outcomes
        )
        kinds = kinds.with_columns(tag=pl.col("outcome").replace("added", "changed") + ":" + pl.col("slug"))
        for slug, figure, name, count in kinds.select("slug", "outcome", "tag", pl.col("index").list.len()).rows():
            self.properties[slug][figure] += count
            tag_counts[name] = tag_counts.get(name, 0) + count
        clearing = cleared.select(pl.col("index").unique(), tag=pl.lit(CLEARED))
        if not clearing.is_empty():
            tag_counts[CLEARED] = clearing.height
        tagged = pl.concat([kinds.select("index", "tag").sort("tag").explode("index"), clearing])
        by_record = tagged.group_by("index").agg(edit_tags="tag")
        changes = changes.join(by_record, on="index", how="left", maintain_order="left")
        return changes.with_columns(tags=pl.concat_list("tags", pl.col("edit_tags").fill_null([])))


def furthest(moves: pl.DataFrame) -> pl.DataFrame:
    """For each slug, the moves that are kept, the furthest first."""
    furthest_first = moves.sort(pl.col("percent").abs(), *KEY, "slug", descending=[True, False, False, False])
    return furthest_first.filter(pl.int_range(pl.len()).over("slug") < MOVES_KEPT)


def _with_own_tags(changes: pl.DataFrame, config_id: int) -> pl.DataFrame:
    """The changes with those of the `tags` that pages filter by which depend on no value."""
    is_entity = ~is_member(pl.col("scope"))
    action = pl.when(is_entity).then("action").otherwise(pl.concat_str("action", "scope", separator=":"))
    foreign = pl.when(is_entity, pl.col("creator") != config_id, config_id != PERSON).then(pl.lit(FOREIGN))
    return changes.with_columns(tags=pl.concat_list(action, foreign).list.drop_nulls())


def _part(rows: pl.DataFrame, tags: dict[str, int], row_group_size: int | None = None) -> UnsavedPart | None:
    if rows.is_empty():
        return None
    return UnsavedPart(as_parquet(rows, row_group_size), rows["id"][0], rows["id"][-1], rows.height, tags)


def _differs_unseen() -> pl.Expr:
    """Whether a record must be written though the catalog shows the same: it may be one that a person deleted."""
    has_statements = pl.any_horizontal(pl.col(change_set.STATEMENTS).is_not_null())
    states = zip([*change_set.BEFORE, "before_statements"], [*change_set.AFTER, "after_statements"], strict=True)
    return has_statements & pl.any_horizontal(pl.col(before).ne_missing(pl.col(after)) for before, after in states)


def _as_changes(records: pl.DataFrame) -> pl.DataFrame:
    return records.select(change_set.CHANGE_SCHEMA.names()).cast(change_set.CHANGE_SCHEMA)
