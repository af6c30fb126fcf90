"""Makes one property an alias of another, which takes its values."""

from collections.abc import Sequence
from functools import cached_property

import polars as pl

from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.rewrites.base import Rewrite, find_property, is_bare_number, sources_giving, under_root
from pipeline.catalog.rewrites.recasting import Recaster, stored_entries
from pipeline.catalog.statements.entries import ENTRY_KEY, split_by
from pipeline.catalog.stored import CLEAR, as_text
from pipeline.context.named import NamedParts
from pipeline.context.records import Catalog
from pipeline.core.issues import quoted
from pipeline.core.names import fold, quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.references import Reference, Use
from pipeline.definitions.schema import BUILT_IN_PROPERTIES, Schema, root_of
from pipeline.definitions.schema_changes import PropertyMerge
from pipeline.definitions.schema_parts import PROPERTY, Part, parts_of, with_aliases_of, with_parts


class MergeProperties(Rewrite[PropertyMerge]):
    """Renames each source's value. Where a source has given both, they must agree."""

    request_type = PropertyMerge

    @classmethod
    def checked(cls, request: PropertyMerge, schema: Schema) -> PropertyMerge:
        root = root_of(request.type_path)
        source = find_property(request.source, request.type_path, schema, "source")
        target = find_property(request.target, root, schema, "target")
        if source.slug in BUILT_IN_PROPERTIES.get(root, ()):
            raise Invalid.at(f"{quote(source.slug)} is built in and cannot be merged into another.", "source")
        if source.slug == target.slug:
            raise Invalid.at("These are the same property. Choose another to merge it into.", "target")
        if target.archived:
            raise Invalid.at(f"{quote(target.title)} is archived. Restore it first.", "target")
        if source.currency and target.currency and source.currency != target.currency:
            currencies = f"{source.slug} is in {source.currency} and {target.slug} in {target.currency}"
            raise Invalid.at(f"{currencies}, so they do not mean one thing.", "target")
        if source.level != target.level:
            message = (
                f"Only one of them is shared by a family. Convert {source.slug} to the level {target.level} first."
            )
            raise Invalid.at(message, "target")
        return request.model_copy(update={"source": source.slug, "target": target.slug})

    @classmethod
    def schema_after(cls, request: PropertyMerge, schema: Schema, catalog: Catalog) -> Schema:
        """The target is added to each type that had only the source."""
        parts = parts_of(schema)
        paths = schema.types_within(root_of(request.type_path))
        sources, targets = (
            [part for path in paths if (part := Part(PROPERTY, path, slug)) in parts]
            for slug in (request.source, request.target)
        )
        model = parts[targets[0]] | {"required": False}
        for source in sources:
            if request.target not in with_parts(schema, parts).properties(source.owner):
                targets.append(source._replace(name=request.target))
                parts[targets[-1]] = model
            for target in targets:
                parts[target] = with_aliases_of(source, target, parts)
            del parts[source]
        return with_parts(schema, parts)

    @classmethod
    def title(cls, request: PropertyMerge) -> str:
        return f"Merge {request.source} into {request.target}"

    def _keys(self) -> Sequence[pl.DataFrame]:
        return self._holding(self.before.types_within(self._root), [self.request.source])

    def prepare(self) -> None:
        self._recaster.survey(stored_entries(self.catalog, self.before, self._root, self.request.source))

    def apply(self, records: pl.DataFrame, entries: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        source, target = self.request.source, self.request.target
        own, others = split_by(entries, (pl.col("slug") == source) & under_root(self._root, records, entries))
        own, failures = self._recaster.recast(own, records["before_type"])
        own = own.with_columns(slug=pl.lit(target))
        both = own.join(others.filter(slug=target).select(*ENTRY_KEY, kept="fragment"), on=ENTRY_KEY)
        clashes = both.filter(pl.col("fragment") != pl.col("kept"))
        texts = clashes.select(as_text(pl.col(name).replace(CLEAR, None)).alias(name) for name in ("fragment", "kept"))
        given, kept = (quoted(text).fill_null("no value") for text in texts)
        fault = "Its source gives " + given + " here, and " + kept + f" for {target}."
        failures = pl.concat([failures, clashes.select("index", slug=pl.lit(source), fault=fault)])
        return pl.concat([others, own.join(both, on=ENTRY_KEY, how="anti")]), failures

    def loaders_in_the_way(self, own: ChangeSet) -> set[int]:
        return sources_giving(self.request.source, own, "before")

    def _new_names(self, named: NamedParts) -> list[tuple[Reference, str]]:
        found = named.to_property(self._root, self.request.source)
        if isinstance(named.rules, LoaderDefinition) and not named.rules.adapter:
            # Its rules read the file's own headers, which stay, beside the columns that they make.
            made = {fold(one.name) for one in found if one.use in Use.MAPPED_TO | Use.COMPUTED}
            found = [
                one for one in found if fold(one.name) in made or not (one.use in Use.READ or one.path[0] == "source")
            ]
        old = self._recaster.old
        fixed = named.into_property(self._root, old.slug, Use.OPTION) if old.unit else []
        in_old_unit = [(one, f"{one.name} {old.unit}") for one in fixed if is_bare_number(one.name)]
        return [*((one, self.request.target) for one in found), *in_old_unit]

    @property
    def _root(self) -> str:
        return root_of(self.request.type_path)

    @cached_property
    def _recaster(self) -> Recaster:
        old = self.before.properties_within(self._root)[self.request.source]
        new = self.after.properties_within(self._root)[self.request.target]
        return Recaster(old, new, self.before, self.after, self.catalog)
