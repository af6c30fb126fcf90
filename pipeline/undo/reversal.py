"""Turns one part of a load's change set into the changes that take it back.

`was` is a record before the load and `wrote` after it. `before` is the record today, and `after` once it is undone.
"""

import polars as pl

from pipeline.catalog.change_set import AFTER, BEFORE, CREATE, DELETE, UNCHANGED, UPDATE, beside_stored
from pipeline.catalog.records import FIELDS, KEY, Catalog, is_member
from pipeline.catalog.stored import NO_VALUES, differences, edited, members
from pipeline.codes.catalog import LEFT_ALONE
from pipeline.issues import Report, quoted
from pipeline.schema import NAME, TYPE_PATH, Schema, assortment_scope, project_scope
from pipeline.table import ROW_NUMBER, is_one_of
from pipeline.undo.fitness import Fitness

_EXISTS = pl.col("pk").is_not_null()
_LATER = "a later load has changed it"
_UNFIT = "what it was no longer fits the schema or the catalog"


def _same(one: str, other: str, fields: tuple[str, ...] = FIELDS) -> pl.Expr:
    return pl.all_horizontal(pl.col(f"{one}_{field}").eq_missing(pl.col(f"{other}_{field}")) for field in fields)


class Reversal:
    def __init__(self, catalog: Catalog, then: Schema, now: Schema, report: Report) -> None:
        self._catalog = catalog
        self._fitness = Fitness(catalog, then, now)
        self._types = list(now.types)
        self._scopes = [project_scope(project.identifier) for project in now.projects]
        self._scopes += [assortment_scope(assortment.identifier) for assortment in now.assortments]
        self._report = report

    def of(self, changes: pl.DataFrame, referred_to: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """What `ChangeWriter.add` takes. Entities in `referred_to` are not deleted."""
        sides = {f"was_{field}": f"before_{field}" for field in FIELDS} | {f"wrote_{f}": f"after_{f}" for f in FIELDS}
        frame = changes.select(*KEY, did="action", first_creator="creator", **sides)
        frame = beside_stored(frame, self._catalog).with_row_index("position")
        updates, edits = self._updates(frame.filter(did=UPDATE))
        parts = [
            updates,
            self._creations(frame.filter(did=CREATE), referred_to),
            self._deletions(frame.filter(did=DELETE)),
        ]
        columns = ["position", *KEY, "action", "pk", "previous", *BEFORE, *AFTER]
        planned = pl.concat(part.select(*columns, creator=pl.coalesce("creator", "first_creator")) for part in parts)
        return planned.sort("position").with_columns(row=pl.lit(None, ROW_NUMBER)), edits

    def _updates(self, frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        self._warn(frame.filter(~_EXISTS), " is not changed back, because it has been removed since.")
        edits = self._value_edits(frame)
        # Usually nothing has happened since and all comes back, which needs no taking apart.
        whole = frame.select(_same("before", "wrote", ("data",))).to_series() & ~is_one_of(
            frame.with_row_index()["index"], edits.filter(pl.col("obstacle").is_not_null())["index"]
        )
        edits = edits.filter(pl.col("obstacle").is_null()).select("index", "slug", "before", "after")
        by_value = edited(frame["before_data"], edits.filter(~whole.gather(edits["index"])))
        frame = frame.with_columns(after_data=frame["was_data"].zip_with(whole, by_value))

        has_parent = (frame["was_parent"] == "") | self._fitness.exist("item", frame["was_parent"])
        frame = self._field_back(frame, "name", NAME, pl.lit(True))
        frame = self._field_back(frame, "parent", "parent", pl.lit(has_parent))
        # Later values may be ones that only the newer type has.
        fits_old_type = pl.col("was_type").is_in(self._types) & (pl.col("after_data") == pl.col("was_data"))
        frame = self._field_back(frame, "type", TYPE_PATH, fits_old_type)
        action = pl.when(_same("before", "after")).then(pl.lit(UNCHANGED)).otherwise(pl.lit(UPDATE))
        return frame.with_columns(action=action), edits.with_columns(index=frame["position"].gather(edits["index"]))

    def _value_edits(self, frame: pl.DataFrame) -> pl.DataFrame:
        """`differences` from what the load wrote back to what was, each with the `obstacle` to it, if any."""
        edits = differences(frame["wrote_data"], frame["was_data"])
        edits = edits.filter(frame["pk"].is_not_null().gather(edits["index"]))
        touched = frame.with_row_index().filter(pl.col("before_data") != pl.col("wrote_data"))
        later = differences(touched["wrote_data"], touched["before_data"])
        later = later.select("slug", index=touched["index"].gather(later["index"]), today="after", is_later=True)
        edits = edits.join(later, on=["index", "slug"], how="left")
        edits = edits.filter(pl.col("is_later").is_null() | pl.col("today").ne_missing(pl.col("after")))
        values = edits.select("index", "slug", type=frame["was_type"].gather(edits["index"]), fragment="after")
        unfit = self._fitness.unfit(values).select("index", "slug", is_unfit=True)
        edits = edits.join(unfit, on=["index", "slug"], how="left")
        edits = edits.with_columns(
            obstacle=pl.when("is_later").then(pl.lit(_LATER)).when("is_unfit").then(pl.lit(_UNFIT))
        )
        self._warn_of_values(edits.drop_nulls("obstacle"), frame)
        return edits

    def _field_back(self, frame: pl.DataFrame, field: str, slug: str, fits: pl.Expr) -> pl.DataFrame:
        was, wrote, today = (pl.col(f"{side}_{field}") for side in ("was", "wrote", "before"))
        due = _EXISTS & (was != wrote) & (today != was)
        obstacle = pl.when(today != wrote).then(pl.lit(_LATER)).when(~fits).then(pl.lit(_UNFIT))
        blocked = frame.with_row_index().select("index", slug=pl.lit(slug), obstacle=pl.when(due).then(obstacle))
        self._warn_of_values(blocked.drop_nulls(), frame)
        return frame.with_columns(pl.when(due & obstacle.is_null()).then(was).otherwise(today).alias(f"after_{field}"))

    def _creations(self, frame: pl.DataFrame, referred_to: pl.DataFrame) -> pl.DataFrame:
        frame = frame.join(referred_to.with_columns(is_needed=True), on=KEY, how="left", maintain_order="left")
        is_untouched, is_needed = _same("before", "wrote"), pl.col("is_needed").fill_null(False)
        self._warn(frame.filter(_EXISTS, ~is_untouched), f" is not deleted, because {_LATER}.")
        self._warn(frame.filter(is_untouched, is_needed), " is not deleted, because something else now refers to it.")
        action = pl.when(is_untouched & ~is_needed).then(pl.lit(DELETE)).otherwise(pl.lit(UNCHANGED))
        return frame.with_columns(**dict(zip(AFTER, BEFORE, strict=True)), action=action)

    def _deletions(self, frame: pl.DataFrame) -> pl.DataFrame:
        has_home = pl.lit(is_one_of(frame["scope"], self._scopes) & self._fitness.exist("item", frame["id"]))
        self._warn(frame.filter(_EXISTS, ~_same("before", "was")), " keeps the values that it was added again with.")
        self._warn(frame.filter(~_EXISTS, ~has_home), " is not restored, because the one or the other is gone.")
        frame = frame.with_columns(
            action=pl.when(~_EXISTS & has_home).then(pl.lit(CREATE)).otherwise(pl.lit(UNCHANGED))
        )
        values = members(frame["was_data"].set(frame["action"] != CREATE, NO_VALUES), self._fitness.slugs)
        unfit = self._fitness.unfit(values.with_columns(type=frame["was_type"].gather(values["index"])))
        self._warn_of_values(unfit.with_columns(obstacle=pl.lit(_UNFIT)), frame)
        data = edited(
            frame["was_data"], unfit.select("index", "slug", before="fragment", after=pl.lit(None, pl.String))
        )
        return frame.with_columns(
            after_type="was_type", after_name="was_name", after_parent="was_parent", after_data=data
        )

    def _warn_of_values(self, blocked: pl.DataFrame, frame: pl.DataFrame) -> None:
        for (slug, obstacle), part in blocked.partition_by("slug", "obstacle", as_dict=True).items():
            self._warn(frame[part["index"]], f": {slug} is not changed back, because {obstacle}.", slug)

    def _warn(self, records: pl.DataFrame, predicate: str, slug: str | None = None) -> None:
        place = pl.when(is_member(pl.col("scope"))).then(" in the " + pl.col("scope").str.replace(":", " "))
        message = quoted(records["id"]) + records.select(place.fill_null("")).to_series() + predicate
        no_rows = pl.repeat(None, records.height, dtype=ROW_NUMBER, eager=True)
        self._report.add_rows(LEFT_ALONE, no_rows, message, column=slug, value=records["id"])
