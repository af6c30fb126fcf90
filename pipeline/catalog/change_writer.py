"""Stores a change set part by part, and counts what it does."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any

import polars as pl

from pipeline.catalog.change_set import (
    AFTER,
    CHANGE_SCHEMA,
    CLEARED,
    CREATE,
    CREATED,
    DELETE,
    FIELD_SLUGS,
    FOREIGN,
    FORMAT,
    ROW_GROUP,
    UNCHANGED,
    UPDATE,
    ChangeSet,
)
from pipeline.catalog.stored import count_values, number_in
from pipeline.context.records import KEY, is_member
from pipeline.core.files import Files, write_frame, write_manifest

# For each property, how many of the numbers that moved furthest are kept for the review.
MOVES_KEPT = 1_000
_ENTITY_WORDS = {CREATE: "created", UPDATE: "updated", UNCHANGED: "unchanged", DELETE: "deleted"}
_MEMBER_WORDS = {CREATE: "adds", UPDATE: "updates", DELETE: "deletes", UNCHANGED: "unchanged"}


class ChangeWriter:
    def __init__(
        self,
        files: Files,
        folder: str,
        config_id: int = 0,
        slugs: Collection[str] = (),
        counted: Collection[str] = (),
    ) -> None:
        """`slugs` are the properties that the load has columns for. Of `counted`, the stored values are counted."""
        self._files = files
        self._folder = f"{folder}/{uuid.uuid4().hex[:8]}"
        self._config_id = config_id
        self._slugs = slugs
        self._counted = counted
        self._parts: list[dict[str, Any]] = []
        self._moves: list[pl.DataFrame] = []
        self.actions: dict[str, Counter[str]] = defaultdict(Counter)
        # For each slug: values on `created` records; `stored` on the others, and `added`, `changed` and `cleared`.
        self.properties: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, compared: pl.DataFrame, edits: pl.DataFrame | None = None) -> None:
        """Records in order of id, unchanged ones too. `edits` are the `differences` of the updated ones."""
        for scope, action, count in compared.group_by("scope", "action").len().iter_rows():
            self.actions[scope][action] += count
        actions = compared["action"]
        created = self._count_values("created", compared["after_data"].filter(actions == CREATE), self._slugs)
        self._count_values("stored", compared["before_data"].filter(actions.is_in([UPDATE, UNCHANGED])), self._counted)
        changes = compared.with_row_index().filter(pl.col("action") != UNCHANGED)
        if changes.is_empty():
            return
        is_entity = ~is_member(pl.col("scope"))
        action = pl.when(is_entity).then("action").otherwise(pl.concat_str("action", "scope", separator=":"))
        foreign = pl.when(is_entity, pl.col("creator") != self._config_id).then(pl.lit(FOREIGN))
        tags = pl.concat_list(action, foreign).list.drop_nulls()
        if edits is not None and (changes["action"] == UPDATE).any():
            changes = changes.join(self._tally(changes, edits), on="index", how="left", maintain_order="left")
            tags = pl.concat_list(tags, pl.col("edit_tags").fill_null([]))
        after = pl.when(pl.col("action") != DELETE).then(pl.col(AFTER))
        changes = changes.with_columns(after, pl.col("creator").fill_null(self._config_id), tags=tags)
        tag_counts = dict(changes["tags"].explode().value_counts().iter_rows())
        part = {
            "file": f"{self._folder}/{len(self._parts)}.parquet",
            "first": changes["id"][0],
            "last": changes["id"][-1],
            "size": changes.height,
            "tags": tag_counts | {CREATED + slug: count for slug, count in created.items()},
        }
        write_frame(self._files, part["file"], changes.select(CHANGE_SCHEMA.names()).cast(CHANGE_SCHEMA), ROW_GROUP)
        self._parts.append(part)

    @property
    def moves(self) -> pl.DataFrame | None:
        """`slug`, `scope`, `id`, `row`, `before`, `after` and `percent`, the furthest first."""
        return self._moves[0] if self._moves else None

    def finish(self, skipped: int, extras: dict[str, Any], side_frames: dict[str, pl.DataFrame]) -> ChangeSet:
        counts = dict.fromkeys(_ENTITY_WORDS.values(), 0) | {"skipped": skipped}
        members: dict[str, dict[str, dict[str, int]]] = {"assortment": {}, "project": {}}
        for scope, actions in sorted(self.actions.items()):
            kind, _, identifier = scope.partition(":")
            if kind in members:
                members[kind][identifier] = {word: actions[action] for action, word in _MEMBER_WORDS.items()}
            else:
                for action, word in _ENTITY_WORDS.items():
                    counts[word] += actions[action]
        stored_frames = {}
        for name, frame in {**side_frames, "moves": self.moves}.items():
            if frame is not None:
                stored_frames[name] = f"{self._folder}/{name}.parquet"
                write_frame(self._files, stored_frames[name], frame)
        summary = {
            "counts": counts,
            "assortments": members["assortment"],
            "projects": members["project"],
            "properties": {slug: dict(tally) for slug, tally in sorted(self.properties.items())},
            "createdByOthers": sum(part["tags"].get(FOREIGN, 0) for part in self._parts),
            "files": stored_frames,
            **extras,
        }
        name = f"{self._folder}/changes.json"
        write_manifest(self._files, name, FORMAT, {"parts": self._parts, "summary": summary})
        return ChangeSet(self._files, name, self._parts, summary)

    def _count_values(self, what: str, data: pl.Series, slugs: Collection[str]) -> dict[str, int]:
        counts = {} if data.is_empty() else count_values(data, sorted(slugs))
        for slug, count in counts.items():
            self.properties[slug][what] += count
        return counts

    def _tally(self, changes: pl.DataFrame, edits: pl.DataFrame) -> pl.DataFrame:
        """Count the edits, and return each updated record's tags for them."""
        updates = changes.filter(action=UPDATE)
        edits = edits.join(updates.select("index", "row", *KEY), on="index")
        before, after = number_in(pl.col("before")), number_in(pl.col("after"))
        moves = edits.select("slug", *KEY, "row", before=before, after=after).drop_nulls(["before", "after"])
        moves = moves.with_columns(percent=(pl.col("after") - pl.col("before")) / pl.col("before").abs() * 100)
        moves = pl.concat([*self._moves, moves]).sort(pl.col("percent").abs(), *KEY, descending=[True, False, False])
        self._moves = [moves.filter(pl.int_range(pl.len()).over("slug") < MOVES_KEPT)]

        cleared = pl.when(pl.col("after").is_null()).then(pl.lit("cleared"))
        outcome = cleared.when(pl.col("before").is_null()).then(pl.lit("added")).otherwise(pl.lit("changed"))
        outcomes = [edits.select("index", "slug", outcome=outcome)]
        for field, slug in FIELD_SLUGS.items():
            differing = updates.filter(pl.col(f"before_{field}") != pl.col(f"after_{field}"))
            outcomes.append(differing.select("index", slug=pl.lit(slug), outcome=pl.lit("changed")))
        edited = pl.concat(outcomes)
        for slug, what, count in edited.group_by("slug", "outcome").len().iter_rows():
            self.properties[slug][what] += count
        tag = pl.col("outcome").replace("added", "changed") + ":" + pl.col("slug")
        clearing = edited.filter(outcome=CLEARED).select("index", tag="outcome").unique()
        return pl.concat([edited.select("index", tag=tag), clearing]).group_by("index").agg(edit_tags="tag")
