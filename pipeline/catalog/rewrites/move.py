"""Moves a type's entities into another type."""

from collections.abc import Sequence

import polars as pl

from pipeline.catalog.rewrites.base import Rewrite, require_type
from pipeline.context.named import NamedParts
from pipeline.context.records import Catalog
from pipeline.core.names import fold, quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.references import Reference
from pipeline.definitions.schema import Schema, is_within, lineage, scope_of
from pipeline.definitions.schema_changes import Move
from pipeline.definitions.schema_parts import PROPERTY, Part, parts_of, with_parts


class MoveEntities(Rewrite[Move]):
    """The new type gets the properties that it lacks. The old one stays, empty, and so do its subtypes' entities."""

    request_type = Move

    @classmethod
    def checked(cls, request: Move, schema: Schema) -> Move:
        source, target = request.source, request.target
        require_type(source, schema, "source")
        require_type(target, schema, "target")
        if source == target:
            raise Invalid.at("These are the same type. Choose another to move its entities into.", "target")
        if scope_of(source) != scope_of(target):
            raise Invalid.at(f"{source} and {target} each have ids of their own, which could clash.", "target")
        if schema.is_archived(target):
            raise Invalid.at(f"{target} is archived. Restore it first.", "target")
        theirs = schema.properties(target)
        for slug, prop in schema.properties(source).items():
            other = theirs.get(slug, prop)
            if prop.currency and other.currency and prop.currency != other.currency:
                raise Invalid.at(
                    f"{slug} is in {prop.currency} in {source}, and in {other.currency} in {target}.", "target"
                )
            if prop.level != other.level:
                message = f"Only one of the types shares {quote(slug)} within a family. Convert it to one level first."
                raise Invalid.at(message, "target")
        return request

    @classmethod
    def schema_after(cls, request: Move, schema: Schema, catalog: Catalog) -> Schema:
        parts = parts_of(schema)
        theirs = schema.properties(request.target)
        taken = {fold(name) for prop in theirs.values() for name in (prop.title, *prop.aliases)}
        for slug, prop in schema.properties(request.source).items():
            if slug not in theirs:
                label = f"{prop.title} ({slug})" if fold(prop.title) in taken else prop.title
                aliases = [alias for alias in prop.aliases if fold(alias) not in taken]
                parts[Part(PROPERTY, request.target, slug)] = prop.dump() | {
                    "label": label,
                    "aliases": aliases,
                    "required": False,
                }
        # What referred to these entities must still reach them.
        for part, prop_dump in parts.items():
            wanted = prop_dump.get("target", "")
            if part.kind == PROPERTY and is_within(request.source, wanted) and not is_within(request.target, wanted):
                common = [path for path in lineage(wanted) if is_within(request.target, path)][-1]
                is_emptied = schema.types_within(wanted) == [request.source]
                parts[part] = prop_dump | {"target": request.target if is_emptied else common}
        return with_parts(schema, parts)

    @classmethod
    def title(cls, request: Move) -> str:
        return f"Move {request.source} into {request.target}"

    def _keys(self) -> Sequence[pl.DataFrame]:
        return self._holding([self.request.source])

    def types(self, paths: pl.Series) -> pl.Series:
        return paths.replace(self.request.source, self.request.target)

    def _new_names(self, named: NamedParts) -> list[tuple[Reference, str]]:
        found = (one for one in named.types() if not one.is_key)
        return [(one, self.request.target) for one in found if fold(one.name) == fold(self.request.source)]
