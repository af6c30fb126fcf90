"""What points to an entity: its options, its memberships, and references."""

from collections import defaultdict

import polars as pl

from pipeline.catalog.stored import texts_in, values_in
from pipeline.context.records import KEY, is_member
from pipeline.definitions.schema import Schema, root_of, scope_of

TARGET = ["to_scope", "to_id"]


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


def reference_slugs(schema: Schema) -> list[str]:
    return _reference_targets(schema)["slug"].unique().to_list()


def links_in(records: pl.DataFrame, schema: Schema) -> pl.DataFrame:
    """KEY and TARGET of each link. `records` need KEY, `type`, `parent` and `data`."""
    to_item = pl.when(is_member(pl.col("scope"))).then("id").otherwise(pl.col("parent").replace("", None))
    links = records.select(*KEY, to_scope=pl.lit("item"), to_id=to_item).drop_nulls()
    targets = _reference_targets(schema)
    if targets.is_empty():
        return links
    values = values_in(records["data"], targets["slug"])
    owners = records.select(*KEY, root=pl.col("type").str.extract("^([^:]*)"))[values["index"]]
    references = values.hstack(owners).join(targets, on=["root", "slug"])
    return pl.concat([links, references.select(*KEY, "to_scope", to_id=texts_in(pl.col("fragment")).list.first())])


def still_referred_to(leaving: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Those of `leaving` that must stay: a record that stays points to them, directly or through others that must."""
    links = links.join(leaving, left_on=TARGET, right_on=KEY, how="semi")
    staying = set(links.join(leaving, on=KEY, how="anti").select(TARGET).iter_rows())
    targets = defaultdict(list)
    if staying:
        for scope, own_id, *target in links.join(leaving, on=KEY, how="semi").select(*KEY, *TARGET).iter_rows():
            targets[scope, own_id].append(tuple(target))
    waiting = list(staying)
    while waiting:
        reached = set(targets.pop(waiting.pop(), ())) - staying
        staying |= reached
        waiting += reached
    return pl.DataFrame(list(staying), leaving.schema, orient="row")
