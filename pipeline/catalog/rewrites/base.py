"""What every rewrite is made of."""

from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypeVar

import polars as pl

from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.statements.entries import entries_of
from pipeline.catalog.statements.text import statements_of
from pipeline.context.named import NamedParts
from pipeline.context.records import KEY, KEY_SCHEMA, Catalog
from pipeline.context.vocabulary import Labels
from pipeline.core.issues import IssueKind, Report, quoted
from pipeline.core.names import did_you_mean, quote
from pipeline.core.table import ROW_NUMBER, repeated
from pipeline.definitions.base import Definition, Invalid
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.definitions.references import Reference
from pipeline.definitions.renaming import renamed
from pipeline.definitions.schema import Schema

Request = TypeVar("Request", bound=Definition)
# The values that cannot be carried over. `fault` is a sentence.
FAILURE_SCHEMA = pl.Schema({"index": pl.UInt32(), "slug": pl.String(), "fault": pl.String()})
NO_FAILURES = FAILURE_SCHEMA.to_frame()


class Rewrite(Generic[Request]):
    """One change from the schema `before` to `after`. Its methods take records as `beside_stored` gives them."""

    request_type: type[Request]
    # Whether each value only takes another form, so that an undo has none to leave alone.
    converts: ClassVar[bool] = False

    def __init__(self, request: Request, before: Schema, after: Schema, catalog: Catalog) -> None:
        self.request = request
        self.before = before
        self.after = after
        self.catalog = catalog

    @classmethod
    def checked(cls, request: Request, schema: Schema) -> Request:
        """The request with slugs and keys in place of labels. Raises `Invalid` if it cannot be done."""
        return request

    @classmethod
    def schema_after(cls, request: Request, schema: Schema, catalog: Catalog) -> Schema:
        """What a checked request makes of the schema."""
        return schema

    @classmethod
    def title(cls, request: Request) -> str:
        raise NotImplementedError

    def reach(self, also: pl.DataFrame | None = None) -> pl.DataFrame:
        """The keys of the records that it may change, and these others. Those of one `group` are changed together."""
        return pl.concat([KEY_SCHEMA.to_frame(), *self._keys(), *([] if also is None else [also])]).unique()

    def _keys(self) -> Sequence[pl.DataFrame]:
        return []

    def _holding(self, types: Sequence[str], slugs: Sequence[str] = ()) -> list[pl.DataFrame]:
        return [records.select(KEY) for records in self.catalog.holding(types, slugs)]

    def prepare(self) -> None:
        """Look at all that is stored, before the first record is changed."""

    def groups(self, records: pl.DataFrame) -> pl.Series:
        """For each record, what it shares with those that its values may move to."""
        return records.with_row_index()["index"]

    def apply(self, records: pl.DataFrame, entries: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The records' entries as they become, without those that fail, and the failures."""
        return entries, NO_FAILURES

    def as_of_today(self, records: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
        """Entries from before this change, in the form that it would have given them."""
        return self.apply(records, entries)[0]

    def types(self, paths: pl.Series) -> pl.Series:
        """The type that an entity of each of these gets."""
        return paths

    def rules(self, named: NamedParts) -> dict[str, Any]:
        """A loader or an adapter as it becomes."""
        return renamed(named.rules.dump(), self._new_names(named))

    def _new_names(self, named: NamedParts) -> list[tuple[Reference, str]]:
        return []

    def doubt(self, named: NamedParts) -> str:
        """What a person should check in these rules, since they may mean something else afterwards."""
        return ""

    def blocks_undo_of(self, earlier: ChangeSet) -> bool:
        """Whether it has moved values of an earlier process to where the undo of that could not find them."""
        return False

    def loaders_in_the_way(self, own: ChangeSet) -> set[int]:
        """The loaders whose later loads keep it from being undone, since their values could not be sorted back."""
        return set()

    def opposite(self, today: Schema, restored: Schema, catalog: Catalog) -> "Rewrite[Any] | None":
        """For an undo, which takes the schema from `today` to `restored`: what it does to the values stored since."""
        return Rewrite(self.request, today, restored, catalog)

    @staticmethod
    def report_failures(failures: pl.DataFrame, records: pl.DataFrame, kind: IssueKind, report: Report) -> None:
        for (slug,), found in failures.unique().sort("index").partition_by("slug", as_dict=True).items():
            ids = records["id"].gather(found["index"])
            no_rows = repeated(None, found.height).cast(ROW_NUMBER)
            report.add_rows(kind, no_rows, quoted(ids) + f", {slug}: " + found["fault"], column=slug, value=ids)


def require_type(path: str, schema: Schema, key: str) -> None:
    if path not in schema.types:
        raise Invalid.at(f"There is no type {quote(path)}.{did_you_mean(path, schema.types)}", key)


def find_property(name: str, path: str, schema: Schema, key: str) -> PropertyDefinition:
    """The property of a type or of its subtypes with this slug or label. Raises `Invalid` at the key."""
    require_type(path, schema, "typePath")
    properties = schema.properties_within(path)
    slugs = Labels([], properties.values()).slugs_for(name)
    if len(slugs) != 1:
        raise Invalid.at(f"{path} has no property {quote(name)}.{did_you_mean(name, properties)}", key)
    return properties[slugs[0]]


def is_bare_number(text: str) -> bool:
    return text.lstrip("-").replace(".", "", 1).replace(",", "", 1).isdecimal()


def under_root(root: str, records: pl.DataFrame, entries: pl.DataFrame) -> pl.Series:
    """Whether each entry is about a record of this root."""
    return (records["before_type"] + ":").str.starts_with(f"{root}:").gather(entries["index"])


def sources_giving(slug: str, changes: ChangeSet, state: str) -> set[int]:
    """The sources that give the property a value, in one state of a change set's records."""
    statements = (statements_of(frame, state) for frame in changes.frames(unseen_too=True))
    return {loader for each in statements for loader in entries_of(each, pl.Series([slug]))["loader"].unique()}
