"""Which constructed cell gives which value of a record. Compare's own drafts say which row is about what."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from pipeline.catalog.drafts import find_parents, make_drafts
from pipeline.catalog.matching import Links
from pipeline.catalog.stored import marker
from pipeline.context.context import Context
from pipeline.context.placement import targets
from pipeline.context.records import Catalog
from pipeline.core.table import Table, any_of, is_one_of
from pipeline.definitions.schema import (
    FAMILY_ID,
    FEDERATED_ID,
    ID_COLUMNS,
    NAME,
    OPTION_ID,
    OPTION_NAME,
    TYPE_PATH,
    root_of,
)
from pipeline.engine.stages import CONSTRUCT
from pipeline.results.issue_list import chunk_errors
from pipeline.results.reader import Results

_PARENT = "parent"


@dataclass
class Constructed:
    """The constructed rows of a load that got as far as its change set."""

    results: Results
    context: Context
    catalog: Catalog
    links: Links = field(default_factory=Links)

    @cached_property
    def step(self) -> int:
        return [entry.name for entry in self.results.steps].index(CONSTRUCT)

    def column_for(self, row: Table, record_id: str, type_path: str, slug: str) -> str:
        """The column from which a record's value comes."""
        row = self.links.in_table(row, self.context)
        if slug == FEDERATED_ID:
            return next((name for name in ID_COLUMNS if name in row and row[name].text[0] == record_id), slug)
        if slug == NAME:
            is_option = OPTION_ID in row and row[OPTION_ID].text[0] == record_id
            return OPTION_NAME if is_option else NAME
        if slug == _PARENT:
            return FAMILY_ID
        own = (one for one in targets(row, self.context) if (one.root, one.prop.slug) == (root_of(type_path), slug))
        return next((target.column for target in own), slug)

    def values_from(self, row: Table, column: str) -> list[tuple[str, str, str]]:
        """The scope, id and slug of each value that a cell speaks about."""
        slugs = [NAME, TYPE_PATH, *dict.fromkeys(target.prop.slug for target in targets(row, self.context))]
        return [
            (draft["scope"], draft["id"], slug)
            for draft in self._drafts(row).iter_rows(named=True)
            for slug in slugs
            if _states(draft, slug) and self.column_for(row, draft["id"], draft["type"], slug) == column
        ]

    def may_merge(self, row: Table, record_id: str) -> bool:
        """Whether other rows than the one that its change names may have given a record its values."""
        row = self.links.in_table(row, self.context)
        is_own = FEDERATED_ID in row and row[FEDERATED_ID].text[0] == record_id
        return self.context.config.duplicates == "merge" or FAMILY_ID in row or not is_own

    def rows_giving(self, change: dict[str, Any], slug: str, ids: Collection[str]) -> list[int]:
        """The rows that gave a change its value, or a part of its list. Each has one of `ids`."""
        stored = _value({"name": change["after_name"], "patch": change["after_data"]}, slug)
        merges = self.context.config.duplicates == "merge"
        found = []
        for chunk, narrow in enumerate(self.results.tables(self.step, [*ID_COLUMNS, TYPE_PATH])):
            id_columns = self.links.in_table(narrow, self.context).without([TYPE_PATH]).columns
            named = any_of(is_one_of(column.text, ids) for column in id_columns.values())
            if not named.any():
                continue
            skipped = is_one_of(narrow.rows, chunk_errors(self.results, len(self.results.steps) - 1, chunk)["row"])
            drafts = self._drafts(self.results.table(self.step, chunk).filter(named & ~skipped))
            for draft in drafts.filter(scope=change["scope"], id=change["id"]).iter_rows(named=True):
                given = _value(draft, slug)
                is_part = isinstance(given, list) and (merges or draft["role"] == "family")
                if _states(draft, slug) and (given == stored or is_part):
                    found.append(draft["row"])
        return sorted(set(found))

    def _drafts(self, table: Table) -> pl.DataFrame:
        table = self.links.in_table(table, self.context)
        return make_drafts(table, self.context, find_parents(table, self.context, self.catalog))


def _states(draft: dict[str, Any], slug: str) -> bool:
    """Whether a draft says anything about a value."""
    if slug == TYPE_PATH:
        return draft["role"] != "member"
    return draft["name"] is not None if slug == NAME else marker(slug) in draft["patch"]


def _value(draft: dict[str, Any], slug: str) -> Any:
    return draft["name"] if slug == NAME else json.loads(draft["patch"] or "{}").get(slug)
