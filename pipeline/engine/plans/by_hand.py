"""The plans of what people do by hand: correcting, creating and deleting entities, and unlinking."""

from collections.abc import Iterator
from typing import Generic, TypeVar

import polars as pl

from pipeline.catalog.by_hand import EDIT_SCHEMA, Edits
from pipeline.catalog.change_set import Bucket, beside_stored, is_in_catalog
from pipeline.catalog.members import removals
from pipeline.catalog.missing import warn_of_needed
from pipeline.catalog.referrers import Referrers
from pipeline.catalog.statements.corrections import corrected
from pipeline.catalog.statements.entries import of_records, split_by
from pipeline.catalog.statements.settling import settle
from pipeline.catalog.statements.text import DELETION, FILE, PERSON, is_deleted, new_statements, statements_of
from pipeline.catalog.stored import NO_VALUES
from pipeline.catalog.uniqueness import UniqueValues
from pipeline.context.records import KEY, Catalog
from pipeline.core.codes import CHANGE_REFUSED, UNREADABLE_VALUE
from pipeline.core.issues import Report, StopLoad
from pipeline.core.names import listing, quote
from pipeline.core.table import ROW_NUMBER
from pipeline.definitions.base import Invalid
from pipeline.definitions.corrections import Correction, Entities, Unlinking
from pipeline.engine.compare import ChangePlan
from pipeline.engine.runner import Runner

Request = TypeVar("Request", bound=Entities)


class HandPlan(ChangePlan, Generic[Request]):
    """A request about the entities with these `keys`, made in the process with this number."""

    request_type: type[Request]

    def __init__(self, runner: Runner, catalog: Catalog, request: Request, keys: pl.DataFrame, process: int) -> None:
        super().__init__(runner, catalog)
        self.request = request
        self.keys = keys
        self.process = process
        self.schema = runner.context.schema

    def records(self, keys: pl.DataFrame) -> Iterator[pl.DataFrame]:
        for batch in self.in_batches(keys.select(KEY).unique()):
            yield beside_stored(batch, self.catalog).with_columns(row=pl.lit(None, ROW_NUMBER))

    def require(self, condition: pl.Expr, otherwise: str) -> None:
        """Stop unless each entity that is named by its id meets the condition."""
        for records in self.records(self.keys) if self.request.ids else ():
            if wrong := records.filter(~condition)["id"].to_list():
                raise StopLoad(CHANGE_REFUSED, otherwise.format(listing(list(map(quote, wrong)))))

    def require_in_catalog(self) -> None:
        self.require(pl.col("pk").is_not_null(), f"There is no {{}} among the entities of {self.request.scope}.")
        self.require(is_in_catalog("before"), "{} has been deleted.")


class CorrectionPlan(HandPlan[Correction]):
    """Corrects values, releases corrections, or creates an entity."""

    request_type = Correction

    def buckets(self, report: Report) -> Iterator[Bucket]:
        try:
            edits = self._of_new() if self.request.create else self._of_stored()
        except Invalid as error:
            for problem in error.problems:
                name = str(problem.path[1]) if len(problem.path) > 1 else None
                report.add(UNREADABLE_VALUE, f"{name}: {problem.message}" if name else problem.message, column=name)
            return
        unique = UniqueValues(self.schema, self.catalog)
        yield from unique.watching(self._corrected(edits))
        for slug, clashes in unique.clashes():
            report.add(UNREADABLE_VALUE, f"{slug}: {clashes['message'][0]}", column=slug)

    def _corrected(self, edits: pl.DataFrame) -> Iterator[Bucket]:
        for records in self.records(edits):
            if self.request.create:
                records = records.with_columns(after_type=pl.lit(self.request.create), after_parent=pl.lit(""))
            own = edits.join(records.with_row_index().select("index", *KEY), on=KEY)
            yield corrected(records, own, self.process, self.catalog)

    def _of_stored(self) -> pl.DataFrame:
        self.require_in_catalog()
        reader = Edits(self.request, self.schema, self.catalog)
        edits = [EDIT_SCHEMA.to_frame()]
        paths: set[str] = set()
        for records in self.records(self.keys):
            edits.append(reader.of(records))
            paths.update(records["before_type"].unique())
        reader.check_all_found(paths)
        return pl.concat(edits).unique([*KEY, "slug"])

    def _of_new(self) -> pl.DataFrame:
        self.require(~is_deleted(pl.col("before_statements")), "{} has been deleted. Restore it instead.")
        self.require(pl.col("pk").is_null(), "There is already an entity with the id {}.")
        return Edits(self.request, self.schema, self.catalog).of_new()


class DeletionPlan(HandPlan[Entities]):
    """Takes entities out of the catalog, with their options and memberships. Their records are kept."""

    request_type = Entities

    def buckets(self, report: Report) -> Iterator[Bucket]:
        self.require_in_catalog()
        options = [
            self.catalog.options_of(keys.filter(scope="item")["id"]).select(KEY) for keys in self.in_batches(self.keys)
        ]
        leaving = pl.concat([self.keys, *options]).unique()
        referrers = Referrers(leaving, self.catalog, self.schema)
        needed = referrers.needed(leaving, by_members=False).sort("id")
        if self.request.ids and not needed.is_empty():
            names = listing(list(map(quote, referrers.pointing_to(needed).join(leaving, KEY, "anti")["id"])))
            message = f"{quote(needed['id'][0])} cannot be deleted while it is referred to by {names}."
            raise StopLoad(CHANGE_REFUSED, f"{message} Correct or delete that first.")
        warn_of_needed(needed, " is not deleted, because something else refers to it.", report)
        leaving = leaving.join(needed, on=KEY, how="anti")
        fields = {"loader": PERSON, "kind": DELETION, "process": self.process, "id": "", "data": NO_VALUES}
        for records in self.records(leaving):
            positions = records.with_row_index().select("index")
            deletions = new_statements(positions, **{name: pl.lit(value) for name, value in fields.items()})
            yield settle(records, pl.concat([statements_of(records), deletions]), self.catalog)
        yield from (Bucket(removals(keys, self.catalog)) for keys in self.in_batches(referrers.members_of(leaving)))


class UnlinkingPlan(HandPlan[Unlinking]):
    """Moves all that a loader says of an entity to a new one, under the loader's own id."""

    request_type = Unlinking

    def buckets(self, report: Report) -> Iterator[Bucket]:
        self.require_in_catalog()
        for records in self.records(self.keys):
            own, others = split_by(statements_of(records), pl.col("loader") == self.request.loader)
            links = own.filter(pl.col("id") != "", kind=FILE).sort("id")
            self._check(records.with_row_index(), links, others)
            yield settle(records, others, self.catalog)

            old = records.select("scope", after_type="before_type", after_name="before_name")[links["index"]]
            new = beside_stored(old.with_columns(id=links["id"], after_parent=pl.lit("")), self.catalog)
            if taken := new.drop_nulls("pk")["id"].to_list():
                message = (
                    f"Another entity has the id {quote(taken[0])}. Give the loader an id prefix (idPrefix) instead."
                )
                raise StopLoad(CHANGE_REFUSED, message)
            place = pl.col("index").replace_strict(links["index"], links.with_row_index("place")["place"])
            moved = own.with_columns(index=place, id=pl.when(pl.col("id").is_not_null()).then(pl.lit("")))
            # It keeps its statements, which lead to the rows that its values came from.
            new = new.with_columns(creator=self.request.loader, row=pl.lit(None, ROW_NUMBER), stays_sole=False)
            yield settle(new, moved, self.catalog)

    @staticmethod
    def _check(records: pl.DataFrame, links: pl.DataFrame, others: pl.DataFrame) -> None:
        if unlinked := records.filter(~of_records(links["index"]))["id"].to_list():
            raise StopLoad(CHANGE_REFUSED, f"That loader has no id of its own for {quote(unlinked[0])}.")
        if alone := records.filter(~of_records(others.drop_nulls("id")["index"]))["id"].to_list():
            raise StopLoad(CHANGE_REFUSED, f"No other source states {quote(alone[0])}, so there is nothing to part.")
