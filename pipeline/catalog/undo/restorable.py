"""Whether an old value can come back: its property, option or target may have gone since."""

import polars as pl

from pipeline.catalog.stored import CLEAR, texts_in
from pipeline.context.records import Catalog, fetch_all
from pipeline.core.table import is_one_of
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.definitions.schema import Schema, assortment_scope, project_scope, scope_of


class Restorable:
    """Checks old values against today's schema and catalog. They were stored under the schema `then`."""

    def __init__(self, catalog: Catalog, then: Schema, now: Schema, returning: pl.DataFrame) -> None:
        """`returning` has the keys of the deleted entities that come back with these values."""
        self._catalog = catalog
        self._returning = returning
        self._now = now
        # By type and slug, the properties whose old values need a look. None stands for one that has gone.
        self._doubtful: dict[tuple[str, str], PropertyDefinition | None] = {}
        for path in then.types:
            current = now.properties(path)
            for slug, old in then.properties(path).items():
                new = current.get(slug)
                if new is None or (new.storage, new.level) != (old.storage, old.level):
                    self._doubtful[path, slug] = None
                elif new.target or not _keys(then, old) <= _keys(now, new):
                    self._doubtful[path, slug] = new

    @property
    def slugs(self) -> pl.Series:
        """The slugs whose old values need a look."""
        return pl.Series(sorted({slug for _, slug in self._doubtful}), dtype=pl.String)

    def unfit(self, values: pl.DataFrame) -> pl.DataFrame:
        """The values that cannot come back. Each has a `type`, a `slug` and a `fragment`."""
        found = [values.clear()]
        candidates = values.filter(is_one_of(values["slug"], self.slugs)).filter(pl.col("fragment") != CLEAR)
        for key, part in candidates.partition_by("type", "slug", as_dict=True).items():
            if key in self._doubtful:
                prop = self._doubtful[key]
                found.append(part.filter(~self._fits(part["fragment"], prop)) if prop else part)
        return pl.concat(found)

    def undefined(self, values: pl.DataFrame) -> pl.DataFrame:
        """The values whose `type` has no property with their `slug`."""
        defined = [f"{path} {slug}" for path in values["type"].unique() for slug in self._now.properties(path)]
        return values.filter(~is_one_of(values["type"] + " " + values["slug"], defined))

    def are_required(self, values: pl.DataFrame) -> pl.Series:
        """Whether each value's `type` demands its `slug`."""
        properties = ((path, prop) for path in values["type"].unique() for prop in self._now.properties(path).values())
        required = [f"{path} {prop.slug}" for path, prop in properties if prop.required]
        return is_one_of(values["type"] + " " + values["slug"], required)

    def are_types(self, paths: pl.Series) -> pl.Series:
        return is_one_of(paths, list(self._now.types))

    def can_be_parents(self, ids: pl.Series) -> pl.Series:
        return is_one_of(ids, self._catalog.fetch("item", ids.unique()).filter(parent="")["id"]) | self._return(ids)

    def can_be_members(self, scopes: pl.Series, ids: pl.Series) -> pl.Series:
        existing = [assortment_scope(assortment.identifier) for assortment in self._now.assortments]
        existing += [project_scope(project.identifier) for project in self._now.projects]
        are_items = is_one_of(ids, self._catalog.fetch("item", ids.unique())["id"]) | self._return(ids)
        return is_one_of(scopes, existing) & are_items

    def _return(self, ids: pl.Series) -> pl.Series:
        return is_one_of(ids, self._returning["id"])

    def _fits(self, fragments: pl.Series, prop: PropertyDefinition) -> pl.Series:
        """Whether each value's options, or the entity that it refers to, still exist."""
        texts = pl.select(texts_in(pl.lit(fragments))).to_series()
        if not prop.target:
            return texts.list.eval(pl.element().is_in(sorted(_keys(self._now, prop)))).list.all()
        ids = texts.list.first()
        scopes = pl.DataFrame({"scope": sorted(set(map(scope_of, self._now.types_within(prop.target))))})
        candidates = scopes.join(ids.unique().to_frame("id"), how="cross")
        return is_one_of(ids, fetch_all(self._catalog, candidates)["id"]) | self._return(ids)


def _keys(schema: Schema, prop: PropertyDefinition) -> set[str]:
    return {option.key for option in schema.options(prop)}
