"""What points to an entity: its options, its memberships, and references."""

from collections import defaultdict

import polars as pl

from pipeline.catalog.change_set import CREATE, DELETE, UPDATE
from pipeline.catalog.stored import texts_in, values_in
from pipeline.context.records import KEY, Catalog, is_member
from pipeline.definitions.schema import Schema, root_of, scope_of

TARGET = ["to_scope", "to_id"]


class Referrers:
    """What points to some entities that may be deleted, kept up to date with the changes of the process itself."""

    def __init__(self, entities: pl.DataFrame, catalog: Catalog, schema: Schema) -> None:
        self._entities = entities.select(KEY)
        self._schema = schema
        self._pointers = pl.DataFrame(schema=dict.fromkeys([*KEY, *TARGET], pl.String))
        slugs = _reference_targets(schema)["slug"].unique().to_list()
        for records in () if entities.is_empty() else catalog.linking(slugs):
            self._add(records)

    def __bool__(self) -> bool:
        return not self._pointers.is_empty()

    def note(self, changes: pl.DataFrame) -> None:
        """Take the records that these changes write as they will be, and the members that they remove as gone."""
        if self._entities.is_empty():
            return
        written = changes.filter(pl.col("action").is_in([CREATE, UPDATE]))
        removed = changes.filter(is_member(pl.col("scope")), action=DELETE)
        self._pointers = self._pointers.join(pl.concat([written.select(KEY), removed.select(KEY)]), KEY, "anti")
        self._add(written.select(*KEY, type="after_type", parent="after_parent", data="after_data"))

    def members_of(self, entities: pl.DataFrame) -> pl.DataFrame:
        """The keys of their memberships."""
        members = self._pointers.filter(is_member(pl.col("scope")))
        return members.join(entities, left_on=TARGET, right_on=KEY, how="semi").select(KEY)

    def pointing_to(self, entities: pl.DataFrame) -> pl.DataFrame:
        """The keys of the entities that refer to them, in order of id."""
        pointers = self._pointers.filter(~is_member(pl.col("scope")))
        return pointers.join(entities, left_on=TARGET, right_on=KEY, how="semi").select(KEY).unique().sort("id")

    def needed(self, leaving: pl.DataFrame, *, by_members: bool) -> pl.DataFrame:
        """Those of `leaving` that must stay. Unless `by_members`, a membership goes with its item."""
        pointers = self._pointers if by_members else self._pointers.filter(~is_member(pl.col("scope")))
        return _still_referred_to(leaving.select(KEY), pointers)

    def _add(self, records: pl.DataFrame) -> None:
        found = _pointers_in(records, self._schema).join(self._entities, left_on=TARGET, right_on=KEY, how="semi")
        self._pointers = pl.concat([self._pointers, found])


def _reference_targets(schema: Schema) -> pl.DataFrame:
    """`root`, `slug` and `to_scope` for each scope that a reference property can point into."""
    found = {
        (root_of(path), prop.slug, scope_of(target))
        for path, kind in schema.types.items()
        for prop in kind.properties
        if prop.target
        for target in schema.types_within(prop.target)
    }
    return pl.DataFrame(sorted(found), dict.fromkeys(("root", "slug", "to_scope"), pl.String), orient="row")


def _pointers_in(records: pl.DataFrame, schema: Schema) -> pl.DataFrame:
    """KEY and TARGET of each pointer. `records` need KEY, `type`, `parent` and `data`."""
    to_item = pl.when(is_member(pl.col("scope"))).then("id").otherwise(pl.col("parent").replace("", None))
    pointers = records.select(*KEY, to_scope=pl.lit("item"), to_id=to_item).drop_nulls()
    targets = _reference_targets(schema)
    if targets.is_empty():
        return pointers
    values = values_in(records["data"], targets["slug"])
    owners = records.select(*KEY, root=pl.col("type").str.extract("^([^:]*)"))[values["index"]]
    references = values.hstack(owners).join(targets, on=["root", "slug"])
    return pl.concat([pointers, references.select(*KEY, "to_scope", to_id=texts_in(pl.col("fragment")).list.first())])


def _still_referred_to(leaving: pl.DataFrame, pointers: pl.DataFrame) -> pl.DataFrame:
    """Those of `leaving` that must stay: a record that stays points to them, directly or through others that must."""
    pointers = pointers.join(leaving, left_on=TARGET, right_on=KEY, how="semi")
    staying = set(pointers.join(leaving, on=KEY, how="anti").select(TARGET).iter_rows())
    targets = defaultdict(list)
    if staying:
        for scope, own_id, *target in pointers.join(leaving, on=KEY, how="semi").select(*KEY, *TARGET).iter_rows():
            targets[scope, own_id].append(tuple(target))
    waiting = list(staying)
    while waiting:
        reached = set(targets.pop(waiting.pop(), ())) - staying
        staying |= reached
        waiting += reached
    return pl.DataFrame(list(staying), leaving.schema, orient="row")
