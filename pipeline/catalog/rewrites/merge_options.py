"""Makes one option an alias of another."""

from collections.abc import Sequence

import polars as pl

from pipeline.catalog.rewrites.base import NO_FAILURES, Rewrite
from pipeline.catalog.rewrites.recasting import HAS_VALUE
from pipeline.catalog.statements.entries import split_by
from pipeline.catalog.stored import fragment_of_list, text_fragment, texts_in
from pipeline.context.named import NamedParts
from pipeline.context.records import Catalog
from pipeline.core.names import caseless, did_you_mean, quote
from pipeline.core.table import is_one_of
from pipeline.definitions.base import Invalid
from pipeline.definitions.option_trees import with_descendants
from pipeline.definitions.references import Reference, Use
from pipeline.definitions.schema import Schema, root_of
from pipeline.definitions.schema_changes import OptionMerge
from pipeline.definitions.schema_parts import OPTION, Part, parts_of, with_aliases_of, with_parts
from pipeline.values.choices import OptionIndex


class MergeOptions(Rewrite[OptionMerge]):
    """Replaces the option in every property that takes its values from the set."""

    request_type = OptionMerge

    @classmethod
    def checked(cls, request: OptionMerge, schema: Schema) -> OptionMerge:
        sets = {choices.slug: choices.options for choices in schema.option_sets}
        if request.option_set not in sets:
            hint = did_you_mean(request.option_set, sets)
            raise Invalid.at(f"There is no option set {quote(request.option_set)}.{hint}", "optionSet")
        options = sets[request.option_set]
        found = {}
        for key, name in {"source": request.source, "target": request.target}.items():
            if not (option := OptionIndex(options).find(name)):
                hint = did_you_mean(name, [option.title for option in options])
                raise Invalid.at(f"{quote(name)} is not an option of {request.option_set}.{hint}", key)
            found[key] = option
        if found["source"] == found["target"]:
            raise Invalid.at("These are the same option. Choose another to merge it into.", "target")
        if found["target"].archived:
            raise Invalid.at(f"{quote(found['target'].title)} is archived. Restore it first.", "target")
        if found["target"].key in with_descendants([found["source"].key], options):
            raise Invalid.at("An option cannot be merged into one that lies below it.", "target")
        children = [{caseless(one.title) for one in options if one.parent == each.key} for each in found.values()]
        if twice := set.intersection(*children):
            raise Invalid.at(f"Both have {quote(min(twice))} below them. Merge those two first.", "target")
        return request.model_copy(update={key: option.key for key, option in found.items()})

    @classmethod
    def schema_after(cls, request: OptionMerge, schema: Schema, catalog: Catalog) -> Schema:
        parts = parts_of(schema)
        source, target = (Part(OPTION, request.option_set, key) for key in (request.source, request.target))
        parts[target] = with_aliases_of(source, target, parts)
        del parts[source]
        for part, definition in parts.items():
            if part[:2] == source[:2] and definition.get("parent") == source.name:
                parts[part] = definition | {"parent": target.name}
        return with_parts(schema, parts)

    @classmethod
    def title(cls, request: OptionMerge) -> str:
        return f"Merge {request.source} into {request.target}"

    def _keys(self) -> Sequence[pl.DataFrame]:
        return [
            keys for root, slug in self._selects() for keys in self._holding(self.before.types_within(root), [slug])
        ]

    def apply(self, records: pl.DataFrame, entries: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        roots = records["before_type"].str.extract("^([^:]*)").gather(entries["index"])
        is_select = is_one_of(roots + " " + entries["slug"], map(" ".join, self._selects()))
        own, others = split_by(entries, HAS_VALUE & is_select)
        merged = pl.element().replace(self.request.source, self.request.target)
        keys = texts_in(pl.col("fragment")).list.eval(merged).list.unique(maintain_order=True)
        is_list = pl.col("fragment").str.starts_with("[")
        fragment = pl.when(is_list).then(fragment_of_list(keys)).otherwise(text_fragment(keys.list.first()))
        return pl.concat([others, own.with_columns(fragment=fragment)]), NO_FAILURES

    def _new_names(self, named: NamedParts) -> list[tuple[Reference, str]]:
        """A mapping is left as it is: its text may be a header, and otherwise still finds the option as an alias."""
        found = named.to_option(self.request.option_set, self.request.source)
        return [(one, self.request.target) for one in found if one.use != Use.MAPPED_FROM]

    def doubt(self, named: NamedParts) -> str:
        request = self.request
        found = (one for key in (request.source, request.target) for one in named.to_option(request.option_set, key))
        if any(one.use == Use.TESTED_FOR or one.path[0] == "assortmentSplit" for one in found):
            return f"tests for {request.source} or {request.target}, and can no longer tell them apart"
        return ""

    def _selects(self) -> set[tuple[str, str]]:
        """The root and the slug of each property of the set."""
        properties = ((path, prop) for path, kind in self.before.types.items() for prop in kind.properties)
        return {(root_of(path), prop.slug) for path, prop in properties if prop.option_set == self.request.option_set}
