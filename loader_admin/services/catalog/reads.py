"""What a comparison has read of the catalog, to tell whether another's commit can have changed its outcome."""

from collections.abc import Iterable

import polars as pl

from pipeline.catalog.change_set import ChangeSet

_IDS = ["id", "before_parent", "after_parent"]
_TYPES = ["before_type", "after_type"]


class CatalogReads:
    """Notes what was asked for, found or not. In doubt a commit counts as touching it, which costs only time."""

    def __init__(self) -> None:
        # Hashes, since there may be millions. An id counts in every scope, and for the options of its family.
        self._ids = pl.Series(dtype=pl.UInt64)
        self._scopes: set[str] = set()
        self._types: set[str] = set()
        self._is_everything = False

    def add_ids(self, ids: pl.Series) -> None:
        self._ids.append(ids.cast(pl.String).hash())

    def add_scope(self, scope: str) -> None:
        self._scopes.add(scope)

    def add_types(self, types: Iterable[str]) -> None:
        self._types.update(types)

    def add_everything(self) -> None:
        self._is_everything = True

    def are_touched_by(self, changes: ChangeSet) -> bool:
        self._ids = self._ids.sort()
        return any(map(self._include_any, changes.frames(["scope", *_IDS, *_TYPES], unseen_too=True)))

    def _include_any(self, changes: pl.DataFrame) -> bool:
        is_in_scope = pl.col("scope").is_in(list(self._scopes))
        is_of_type = pl.col(_TYPES).is_in(list(self._types))
        if self._is_everything or changes.select(pl.any_horizontal(is_in_scope, is_of_type).any()).item():
            return True
        changed = pl.concat(changes.select(_IDS).get_columns()).replace("", None).drop_nulls().hash()
        return bool((self._ids.search_sorted(changed, "left") != self._ids.search_sorted(changed, "right")).any())
