"""Writing a change set, part by part."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Set
from typing import Any

import polars as pl

from pipeline.catalog import change_set
from pipeline.catalog.change_set import CLEARED, CREATE, DELETE, FOREIGN, UNCHANGED, UPDATE, Bucket, ChangeSet
from pipeline.catalog.statements.text import PERSON
from pipeline.catalog.stored import count_values
from pipeline.context.records import KEY, is_member
from pipeline.core.files import Files, write_frame

# For each property, how many of the numbers that moved furthest are kept for the review.
MOVES_KEPT = 1_000
_ENTITY_WORDS = {CREATE: "created", UPDATE: "updated", UNCHANGED: "unchanged", DELETE: "deleted"}
_MEMBER_WORDS = {CREATE: "adds", UPDATE: "updates", DELETE: "deletes", UNCHANGED: "unchanged"}


class ChangeWriter:
    """Makes a change set out of buckets, with the tags and the figures that a review needs."""

    def __init__(self, files: Files, folder: str, config_id: int, slugs: Set[str], guarded_slugs: Set[str]) -> None:
        """Values of `slugs` are counted on the created records, and those of `guarded_slugs` on the stored ones."""
        self._files = files
        self._folder = f"{folder}/{uuid.uuid4().hex[:8]}"
        self._config_id = config_id
        self._slugs = slugs
        self._guarded_slugs = guarded_slugs
        self._parts: list[change_set.ChangePart] = []
        self._unseen: list[change_set.ChangePart] = []
        self._said: list[change_set.ChangePart] = []
        self._outranked: Counter[int] = Counter()
        self._actions_by_scope: dict[str, Counter[str]] = defaultdict(Counter)
        # For each slug: values on `created` records; `stored` on the others, and `added`, `changed` and `cleared`.
        self.properties: dict[str, Counter[str]] = defaultdict(Counter)
        # For each slug, how many numbers are `raised` and `lowered`.
        self._moved: dict[str, Counter[str]] = defaultdict(Counter)
        # `slug`, `scope`, `id`, `row`, `before`, `after` and `percent` of the numbers that move, the furthest first.
        self.moves: pl.DataFrame | None = None

    def add(self, bucket: Bucket) -> None:
        """Count a bucket's records, and store those that change as the next part."""
        records = bucket.records
        for scope, action, count in records.group_by("scope", "action").len().iter_rows():
            self._actions_by_scope[scope][action] += count
        is_stored = records["action"].is_in([UPDATE, UNCHANGED])
        self._count_values("stored", records["before_data"].filter(is_stored), self._guarded_slugs)
        created = self._count_values("created", records["after_data"].filter(records["action"] == CREATE), self._slugs)
        self._outranked += bucket.outranked
        if bucket.said is not None:
            self._store(self._said, "said-", bucket.said, {})
        is_seen = records["action"] != UNCHANGED
        unseen = records.filter(~is_seen, _differs_unseen())
        self._store(self._unseen, "unseen-", _as_changes(unseen.with_columns(tags=pl.lit([], pl.List(pl.String)))), {})
        changes = records.with_row_index().filter(is_seen)
        if changes.is_empty():
            return
        self._keep_furthest_moves(bucket)
        changes = self._with_tags(changes, bucket.differences)
        tag_counts = dict(changes["tags"].explode().value_counts().iter_rows())
        tag_counts |= {change_set.CREATED + slug: count for slug, count in created.items()}
        self._store(self._parts, "", _as_changes(changes), tag_counts)

    def _store(self, parts: list[change_set.ChangePart], prefix: str, rows: pl.DataFrame, tags: dict[str, int]) -> None:
        if rows.is_empty():
            return
        file = f"{self._folder}/{prefix}{len(parts)}.parquet"
        write_frame(self._files, file, rows, change_set.ROW_GROUP if parts is self._parts else None)
        ids = rows["id"]
        parts.append(change_set.ChangePart(file, ids[0], ids[-1], len(ids), tags))

    def finish(self, skipped: int, extras: dict[str, Any], attachments: dict[str, pl.DataFrame]) -> ChangeSet:
        """Store the attachments and the manifest. `extras` go into its summary."""
        counts = dict.fromkeys(_ENTITY_WORDS.values(), 0) | {"skipped": skipped}
        members: dict[str, dict[str, dict[str, int]]] = {"assortment": {}, "project": {}}
        for scope, actions in sorted(self._actions_by_scope.items()):
            kind, _, identifier = scope.partition(":")
            if kind in members:
                members[kind][identifier] = {word: actions[action] for action, word in _MEMBER_WORDS.items()}
            else:
                for action, word in _ENTITY_WORDS.items():
                    counts[word] += actions[action]
        if self.moves is not None:
            attachments = attachments | {"moves": self.moves}
        files = {name: f"{self._folder}/{name}.parquet" for name in attachments}
        for name, frame in attachments.items():
            write_frame(self._files, files[name], frame)
        summary = {
            "counts": counts,
            "assortments": members["assortment"],
            "projects": members["project"],
            "properties": {slug: dict(tally) for slug, tally in sorted(self.properties.items())},
            "moved": {slug: dict(tally) for slug, tally in sorted(self._moved.items())},
            "createdByOthers": sum(part.tags.get(FOREIGN, 0) for part in self._parts),
            "outranked": {str(loader): count for loader, count in self._outranked.most_common()},
            "files": files,
            **extras,
        }
        name = f"{self._folder}/changes.json"
        manifest = change_set.ChangesManifest(parts=self._parts, unseen=self._unseen, said=self._said, summary=summary)
        manifest.write(self._files, name)
        return ChangeSet(self._files, name, manifest)

    def _count_values(self, figure: str, data: pl.Series, slugs: Set[str]) -> dict[str, int]:
        counts = {} if data.is_empty() else count_values(data, sorted(slugs))
        for slug, count in counts.items():
            self.properties[slug][figure] += count
        return counts

    def _with_tags(self, changes: pl.DataFrame, differences: pl.DataFrame | None) -> pl.DataFrame:
        """The changes with the `tags` that pages filter by. Their edits are counted on the way."""
        is_entity = ~is_member(pl.col("scope"))
        action = pl.when(is_entity).then("action").otherwise(pl.concat_str("action", "scope", separator=":"))
        foreign = pl.when(is_entity, pl.col("creator") != self._config_id, self._config_id != PERSON).then(
            pl.lit(FOREIGN)
        )
        tags = pl.concat_list(action, foreign).list.drop_nulls()
        if differences is None or not (changes["action"] == UPDATE).any():
            return changes.with_columns(tags=tags)
        updates = changes.filter(action=UPDATE)
        edits = differences.filter(pl.col("index").is_in(updates["index"].implode()))
        changes = changes.join(self._count_edits(updates, edits), on="index", how="left", maintain_order="left")
        return changes.with_columns(tags=pl.concat_list(tags, pl.col("edit_tags").fill_null([])))

    def _keep_furthest_moves(self, bucket: Bucket) -> None:
        if bucket.differences is None or not (bucket.records["action"] == UPDATE).any():
            return
        before, after = pl.col("old"), pl.col("new")
        numbers = bucket.moved_numbers.select(
            "index", "slug", before=before, after=after, percent=(after - before) / before.abs() * 100
        )
        ways = {"raised": pl.col("after") > pl.col("before"), "lowered": pl.col("after") < pl.col("before")}
        for tally in numbers.group_by("slug").agg(**{way: moved.sum() for way, moved in ways.items()}).to_dicts():
            self._moved[tally.pop("slug")].update(tally)
        # Only those that can be among the furthest are sorted in full.
        distance = pl.col("percent").abs()
        numbers = numbers.filter(distance >= distance.top_k(MOVES_KEPT).min().over("slug"))
        moves = bucket.records.select("action", *KEY, "row")[numbers["index"]].hstack(numbers).filter(action=UPDATE)
        moves = moves.select("slug", *KEY, "row", "before", "after", "percent")
        if self.moves is not None:
            moves = pl.concat([self.moves, moves])
        furthest_first = moves.sort(pl.col("percent").abs(), *KEY, descending=[True, False, False])
        self.moves = furthest_first.filter(pl.int_range(pl.len()).over("slug") < MOVES_KEPT)

    def _count_edits(self, updates: pl.DataFrame, edits: pl.DataFrame) -> pl.DataFrame:
        """Count the edits by property, and return each updated record's tags for them."""
        cleared = pl.when(pl.col("after").is_null()).then(pl.lit(CLEARED))
        outcome = cleared.when(pl.col("before").is_null()).then(pl.lit("added")).otherwise(pl.lit("changed"))
        outcomes = [edits.select("index", "slug", outcome=outcome)]
        for field, slug in change_set.FIELD_SLUGS.items():
            differing = updates.filter(pl.col(f"before_{field}") != pl.col(f"after_{field}"))
            outcomes.append(differing.select("index", slug=pl.lit(slug), outcome=pl.lit("changed")))
        edited = pl.concat(outcomes)
        for slug, figure, count in edited.group_by("slug", "outcome").len().iter_rows():
            self.properties[slug][figure] += count
        tag = pl.col("outcome").replace("added", "changed") + ":" + pl.col("slug")
        clearing = edited.filter(outcome=CLEARED).select("index", tag="outcome").unique()
        return pl.concat([edited.select("index", tag=tag), clearing]).group_by("index").agg(edit_tags="tag")


def _differs_unseen() -> pl.Expr:
    """Whether a record must be written though the catalog shows the same: it may be one that a person deleted."""
    has_statements = pl.any_horizontal(pl.col(change_set.STATEMENTS).is_not_null())
    states = zip([*change_set.BEFORE, "before_statements"], [*change_set.AFTER, "after_statements"], strict=True)
    return has_statements & pl.any_horizontal(pl.col(before).ne_missing(pl.col(after)) for before, after in states)


def _as_changes(records: pl.DataFrame) -> pl.DataFrame:
    return records.select(change_set.CHANGE_SCHEMA.names()).cast(change_set.CHANGE_SCHEMA)
