"""The same product under two numbers: a loader's links from its own ids to entities, and finding new ones (matchOn)."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import polars as pl

from pipeline.catalog.columns import column_of
from pipeline.catalog.stored import fragment
from pipeline.context.context import Context
from pipeline.context.placement import Target, targets
from pipeline.context.records import KEY, Catalog, fetch_all
from pipeline.core.codes import AMBIGUOUS_MATCH
from pipeline.core.issues import Report, quoted
from pipeline.core.table import MEMBER_SEPARATOR, Mark, Table, is_one_of, map_distinct, only, repeated
from pipeline.core.threads import map_ahead
from pipeline.definitions.schema import FAMILY_ID, FEDERATED_ID, ID_COLUMNS, OPTION_ID, TYPE_PATH, scope_of

LINK_SCHEMA = pl.Schema(dict.fromkeys(("scope", "own_id", "id"), pl.String()))
_OWN = ["scope", "own_id"]
_GTIN = r'^"?([0-9]{8,14})"?$'
_NO_GTIN = "0" * 14


@dataclass(frozen=True, eq=False)
class Links:
    """The entity that each of a loader's ids stands for. Any other id is the entity's own."""

    pairs: pl.DataFrame = field(default_factory=LINK_SCHEMA.to_frame)

    @cached_property
    def _by_id(self) -> pl.DataFrame:
        """So that each bucket is joined with its own share of them."""
        return self.pairs.sort("id")

    def entity_ids(self, ids: pl.Series, scopes: pl.Series | str) -> pl.Series:
        if self.pairs.is_empty():
            return ids
        own = ids.to_frame("own_id").with_columns(scope=pl.lit(scopes, pl.String))
        return own.join(self.pairs, on=_OWN, how="left", maintain_order="left")["id"].fill_null(ids).alias(ids.name)

    def in_table(self, table: Table, context: Context) -> Table:
        """Constructed rows with the entities' ids in place of the loader's."""
        if self.pairs.is_empty():
            return table
        scopes = _scopes(table, context)
        columns = {name: table[name] for name in ID_COLUMNS if name in table}
        return table.with_columns(
            {name: replace(column, text=self.entity_ids(column.text, scopes)) for name, column in columns.items()}
        )

    def beside(self, drafts: pl.DataFrame) -> pl.DataFrame:
        """The drafts with `is_matched`, and with their `own_id`, which is '' where that is the entity's."""
        if self.pairs.is_empty():
            return drafts.with_columns(is_matched=False, own_id=pl.lit(""))
        own = pl.col("own_id")
        ids = self._by_id["id"]
        lowest, highest = str(drafts["id"].min()), str(drafts["id"].max())
        near = self._by_id[ids.search_sorted(lowest, "left") : ids.search_sorted(highest, "right")]
        joined = drafts.join(near, on=KEY, how="left", maintain_order="left")
        return joined.with_columns(
            is_matched=own.is_not_null(), own_id=pl.when(own != pl.col("id")).then(own).fill_null("")
        )


@dataclass
class Matcher:
    """Finds the stored entities that a file's new ids stand for. `stated` has the keys that its loader states."""

    context: Context
    catalog: Catalog
    known: Links
    stated: pl.DataFrame
    report: Report

    def __post_init__(self) -> None:
        self.slugs = [self.context.slug_for(name, "matchOn") for name in self.context.config.match_on]

    @property
    def columns(self) -> set[str]:
        """Those that `run` needs of the constructed rows."""
        return {*ID_COLUMNS, TYPE_PATH, *self.slugs}

    def run(self, tables: Iterable[Table], skipped: pl.Series) -> tuple[Links, pl.DataFrame]:
        """All of the loader's links, and the new ones with their `row`. Rows that cannot be placed get an error."""
        rows = pl.concat(self._subjects(table) for table in tables)
        own_stated = self.stated.join(self.known.pairs, on=KEY, how="anti").select("scope", own_id="id")
        familiar = pl.concat([own_stated, self.known.pairs.select(_OWN)])
        sound = rows.filter(~is_one_of(rows["row"], skipped))
        matches = self._matches(sound.drop_nulls("values").join(familiar, on=_OWN, how="anti"))
        matches = self._unambiguous(matches, rows)
        new = pl.concat([matches, self._families(sound, matches, familiar)])
        kept = self.known.pairs.join(new, on=KEY, how="anti")
        return Links(pl.concat([kept, new.drop("row")])), new.filter(pl.col("own_id") != pl.col("id")).sort("row")

    def _subjects(self, table: Table) -> pl.DataFrame:
        """Each row's `own_id`, the `family` that this is an option of, and the `values` that it is matched on."""
        ids = {name: table[name].text if name in table else repeated(None, table.height) for name in ID_COLUMNS}
        matched = [one for one in targets(table, self.context) if one.column in self.slugs]
        values = repeated(None, table.height)
        option = ids[OPTION_ID]
        if matched and len(matched) == len(set(self.slugs)):
            values = _joined({one.prop.slug: _given(table, one) for one in matched})
            for_option = ~pl.all_horizontal(one.is_family_level(table[TYPE_PATH].text, self.context) for one in matched)
            option = only(option, pl.select(for_option).to_series())
        frame = table.rows.to_frame("row").with_columns(
            scope=_scopes(table, self.context),
            own_id=option.fill_null(ids[FAMILY_ID]).fill_null(ids[FEDERATED_ID]),
            family=only(ids[FAMILY_ID], option.is_not_null()),
            values=values,
        )
        return frame.drop_nulls("own_id")

    def _matches(self, new: pl.DataFrame) -> pl.DataFrame:
        """`row`, `scope`, `own_id` and `id` for each new id and each stored entity with its values."""
        found = [new.clear().select("row", *_OWN, id="own_id")]
        if not new.is_empty():
            shown = self.catalog.showing(self.context.vocabulary.types, self.slugs, deleted_too=True)
            found += map_ahead(partial(self._beside, new), shown)
        return pl.concat(found).sort("row", "id").unique([*_OWN, "id"], keep="first", maintain_order=True)

    def _beside(self, new: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
        values = _joined({slug: records[column_of(slug)] for slug in self.slugs})
        stored = records.select(*KEY, values=values).drop_nulls()
        return new.join(stored, on=["scope", "values"]).select("row", *_OWN, "id")

    def _unambiguous(self, matches: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
        """The matches of one id to one entity. The rows of all others fail."""
        named = ", ".join(self.slugs)
        several = matches.filter(pl.len().over(_OWN) > 1).group_by(_OWN).agg(pl.col("id").sort().head(2))
        entities = quoted(several["id"].list.first()) + " and " + quoted(several["id"].list.last())
        self._fail(rows, several, f" has the same {named} as several products, among them " + entities + ".")
        matches = matches.join(several, on=_OWN, how="anti", maintain_order="left")

        in_file = rows.select(_OWN).unique().join(several, on=_OWN, how="anti")
        placed = Links(pl.concat([self.known.pairs, matches.drop("row")]))
        in_file = in_file.with_columns(id=placed.entity_ids(in_file["own_id"], in_file["scope"]))
        # An entity that the loader knows under another id keeps that link, unless a row is matched to it.
        absent_links = self.known.pairs.join(matches, on=KEY, how="anti")
        claims = pl.concat([in_file, absent_links]).filter(pl.col("id").is_duplicated()).unique()
        rivals = claims.join(claims, on=KEY, suffix="_other").filter(pl.col("own_id") != pl.col("own_id_other"))
        rivals = rivals.sort("own_id_other").unique(_OWN, keep="first")
        message = " and " + quoted(rivals["own_id_other"]) + " would both be the product " + quoted(rivals["id"])
        self._fail(rows, rivals, message + ".")
        return matches.join(rivals, on=_OWN, how="anti", maintain_order="left")

    def _families(self, rows: pl.DataFrame, matches: pl.DataFrame, familiar: pl.DataFrame) -> pl.DataFrame:
        """A new family id stands for the stored family that all of its matched options are in."""
        if not rows["family"].count():
            return matches.clear()
        options = rows.drop_nulls("family").join(matches.drop("row"), on=_OWN)
        parents = fetch_all(self.catalog, options, deleted_too=True).filter(pl.col("parent") != "")
        families = options.join(parents.select(*KEY, "parent"), on=KEY).group_by("scope", "family", "parent")
        found = families.agg(pl.col("row").min()).select("row", "scope", own_id="family", id="parent")
        found = found.filter(~pl.col("own_id").is_duplicated(), ~pl.col("id").is_duplicated())
        named = pl.concat([rows["family"], rows["own_id"]]).drop_nulls()
        taken = pl.concat([self.known.entity_ids(named, "item"), matches["id"]])
        is_free = ~is_one_of(found["id"], taken) | (found["id"] == found["own_id"])
        return found.filter(is_free).join(pl.concat([familiar, matches.select(_OWN)]), on=_OWN, how="anti")

    def _fail(self, rows: pl.DataFrame, subjects: pl.DataFrame, predicate: pl.Series) -> None:
        messages = subjects.select(*_OWN, message=quoted(subjects["own_id"]) + predicate + f" {AMBIGUOUS_MATCH.advice}")
        failed = rows.join(messages, on=_OWN).sort("row")
        self.report.add_rows(AMBIGUOUS_MATCH, failed["row"], failed["message"], value=failed["own_id"])


def _scopes(table: Table, context: Context) -> pl.Series:
    return map_distinct(table[TYPE_PATH].text, scope_of).fill_null(context.config.root)


def _given(table: Table, target: Target) -> pl.Series:
    """A column's fragments. A default says nothing of which product a row is."""
    column = table[target.column]
    return pl.select(fragment(pl.lit(only(column.text, ~column.has_mark(Mark.FALLBACK))), target.prop)).to_series()


def comparable(fragments: pl.Series) -> pl.Series:
    """The values, with each code of 8 to 14 digits padded as a GTIN."""
    return fragments.to_frame().select(padded_as_gtin(pl.first())).to_series()


def padded_as_gtin(fragments: pl.Expr) -> pl.Expr:
    return fragments.str.extract(_GTIN).str.zfill(14).fill_null(fragments)


def _joined(fragments: dict[str, pl.Series]) -> pl.Series:
    """One text that is equal for rows that match, and null for a row that lacks a value."""
    parts = (comparable(fragments[slug]).replace(_NO_GTIN, None) for slug in sorted(fragments))
    return pl.select(pl.concat_str(list(map(pl.lit, parts)), separator=MEMBER_SEPARATOR)).to_series()
