"""Resolves references against the catalog and the rest of the file."""

import polars as pl

from pipeline.catalog.edits import edited
from pipeline.catalog.matching import Links
from pipeline.catalog.statements.entries import split_by
from pipeline.catalog.statements.text import is_deleted
from pipeline.catalog.stored import CLEAR, text_fragment, texts_in, values_in
from pipeline.context.context import Context
from pipeline.context.placement import Target
from pipeline.context.records import KEY, RECORD_SCHEMA, Catalog
from pipeline.core.codes import UNKNOWN_REFERENCE
from pipeline.core.issues import Report, quoted
from pipeline.core.table import is_one_of
from pipeline.definitions.schema import scope_of


def resolve_references(
    drafts: pl.DataFrame,
    references: list[Target],
    in_file: pl.DataFrame,
    catalog: Catalog,
    context: Context,
    headers: dict[str, str],
    report: Report,
    links: Links,
) -> pl.DataFrame:
    """The drafts with each reference as its target's id, or refused with a warning. `in_file` indexes all drafts."""
    values = values_in(drafts["patch"]).filter(pl.col("fragment") != CLEAR)
    roots = drafts["type"].str.split(":").list.first()
    edits = []
    for target in references:
        slug = target.prop.slug
        wanted_type = target.prop.target or ""
        given = values.filter(slug=slug)
        given = given.filter(roots.gather(given["index"]) == target.root)
        typed = given.select(texts_in(pl.col("fragment")).list.first()).to_series()
        prefixed = links.entity_ids(context.config.id_prefix + typed, scope_of(wanted_type))
        existing = _existing(pl.concat([prefixed, typed]).unique(), wanted_type, in_file, catalog, context)
        found = pl.when(is_one_of(prefixed, existing)).then(prefixed).when(is_one_of(typed, existing)).then(typed)
        given = given.select("index", "slug", before="fragment", after=text_fragment(found))
        edits.append(given.filter(pl.col("after").ne_missing(pl.col("before"))))
        unknown = given["after"].is_null()
        message = quoted(typed.filter(unknown)) + f" is not the id of any {wanted_type}, and is not stored."
        rows = drafts["row"].gather(given["index"].filter(unknown))
        header = headers.get(slug, slug)
        report.add_rows(UNKNOWN_REFERENCE, rows, message, column=header, name=slug, value=typed.filter(unknown))
    return drafts.with_columns(patch=edited(drafts["patch"], pl.concat(edits)))


def _existing(ids: pl.Series, wanted_type: str, in_file: pl.DataFrame, catalog: Catalog, context: Context) -> pl.Series:
    """Those of the ids that an entity of the wanted type has, in the catalog or in the file."""
    types = context.schema.types_within(wanted_type)
    scopes = sorted(set(map(scope_of, types)))
    stored = pl.concat([RECORD_SCHEMA.to_frame(), *(catalog.fetch(scope, ids, deleted_too=True) for scope in scopes)])
    deleted, stored = split_by(stored, is_deleted(pl.col("statements")))
    named = in_file.filter(is_one_of(in_file["id"], ids)).join(deleted, on=KEY, how="anti")
    candidates = pl.concat([named.select("id", "type"), stored.select("id", "type")])
    return candidates["id"].filter(is_one_of(candidates["type"], types))
