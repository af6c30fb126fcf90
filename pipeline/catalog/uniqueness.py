"""The rule `unique`: finding the values that a process would give to a second entity."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import polars as pl

from pipeline.catalog.change_set import Bucket, is_in_catalog
from pipeline.catalog.columns import column_of
from pipeline.catalog.matching import comparable
from pipeline.catalog.stored import as_text, fragment_in
from pipeline.context.records import KEY, Catalog
from pipeline.core.issues import quoted
from pipeline.definitions.schema import Schema

_HELD = pl.Schema(dict.fromkeys([*KEY, "fragment"], pl.String()) | {"is_gained": pl.Boolean()})
_VALUE = ["scope", "value"]


class UniqueValues:
    """Watches one pass over a plan's buckets. Duplicates that are stored already are left alone."""

    def __init__(self, schema: Schema, catalog: Catalog) -> None:
        self._schema = schema
        self._catalog = catalog
        self._types: dict[str, list[str]] = defaultdict(list)
        for path in schema.types:
            for slug, prop in schema.properties(path).items():
                if prop.unique and not prop.archived:
                    self._types[slug].append(path)
        self._after: dict[str, list[pl.DataFrame]] = defaultdict(list)

    def watching(self, buckets: Iterable[Bucket]) -> Iterator[Bucket]:
        for bucket in buckets:
            for slug in self._types:
                before, after = self._shown(slug, "before"), self._shown(slug, "after")
                self._after[slug].append(
                    bucket.records.select(*KEY, fragment=after, is_gained=after.ne_missing(before))
                )
            yield bucket

    def clashes(self) -> Iterator[tuple[str, pl.DataFrame]]:
        """Each slug that has any, with the `id`, `fragment` and `message` of the entities that may not gain a value."""
        for slug, parts in self._after.items():
            touched = pl.concat(parts)
            if not touched.drop_nulls("fragment")["is_gained"].any():
                continue
            holders = pl.concat([self._stored(slug).join(touched, on=KEY, how="anti"), touched]).drop_nulls("fragment")
            prop = self._schema.properties(self._types[slug][0])[slug]
            holders = holders.with_columns(value=comparable(holders["fragment"]) if prop.format else "fragment")
            shared = holders.filter(pl.len().over(_VALUE) > 1).sort("is_gained", "id")
            first, second = (pl.col("id").get(place).over(_VALUE) for place in (0, 1))
            rival = pl.when(first != pl.col("id")).then(first).otherwise(second)
            if shared["is_gained"].any():
                found = shared.with_columns(rival=rival, text=as_text(pl.col("fragment"))).filter("is_gained")
                message = quoted(found["text"]) + f" is also the {prop.title} of " + quoted(found["rival"])
                yield slug, found.select("id", "fragment", message=message + ". Each needs one of its own.")

    def _stored(self, slug: str) -> pl.DataFrame:
        batches = self._catalog.showing(self._types[slug], [slug])
        held = (records.select(*KEY, fragment=column_of(slug), is_gained=False).drop_nulls() for records in batches)
        return pl.concat([_HELD.to_frame(), *held])

    def _shown(self, slug: str, state: str) -> pl.Expr:
        counts = is_in_catalog(state) & pl.col(f"{state}_type").is_in(self._types[slug])
        return pl.when(counts).then(fragment_in(pl.col(f"{state}_data"), slug))
