"""Writing a change set, part by part."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Set
from typing import Any

import polars as pl

from pipeline.catalog import change_set
from pipeline.catalog.bucket_changes import BucketChanges, UnsavedPart, furthest
from pipeline.catalog.change_set import CREATE, DELETE, FOREIGN, UNCHANGED, UPDATE, Bucket, ChangeSet
from pipeline.core.files import Files, write_frame

_ENTITY_WORDS = {CREATE: "created", UPDATE: "updated", UNCHANGED: "unchanged", DELETE: "deleted"}
_MEMBER_WORDS = {CREATE: "adds", UPDATE: "updates", DELETE: "deletes", UNCHANGED: "unchanged"}
_MOVES_SORTED_TOGETHER = 10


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
        self._moves: list[pl.DataFrame] = []

    @property
    def moves(self) -> pl.DataFrame | None:
        """`slug`, `scope`, `id`, `row`, `before`, `after` and `percent` of the numbers that move, furthest first."""
        return furthest(pl.concat(self._moves)) if self._moves else None

    def work_out(self, bucket: Bucket) -> BucketChanges:
        """What `add` takes. Any thread may do this."""
        return BucketChanges(bucket, self._config_id, self._slugs, self._guarded_slugs)

    def add(self, changes: BucketChanges) -> None:
        """Count a bucket's records, and store those that change as the next part."""
        for scope, action, count in changes.actions:
            self._actions_by_scope[scope][action] += count
        for totals, tallies in ((self.properties, changes.properties), (self._moved, changes.moved)):
            for slug, tally in tallies.items():
                totals[slug].update(tally)
        self._outranked += changes.bucket.outranked
        if changes.moves is not None:
            self._moves.append(changes.moves)
            if len(self._moves) > _MOVES_SORTED_TOGETHER:
                self._moves = [furthest(pl.concat(self._moves))]
        self._store(self._said, "said-", changes.said)
        self._store(self._unseen, "unseen-", changes.unseen)
        self._store(self._parts, "", changes.seen)

    def _store(self, parts: list[change_set.ChangePart], prefix: str, part: UnsavedPart | None) -> None:
        if part:
            file = f"{self._folder}/{prefix}{len(parts)}.parquet"
            self._files.write(file, part.content)
            parts.append(change_set.ChangePart(file, part.first, part.last, part.size, part.tags))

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
        if (moves := self.moves) is not None:
            attachments = attachments | {"moves": moves}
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
