"""Drafts: what each constructed row says about each record that it touches."""

import polars as pl

from pipeline.catalog.stored import CLEAR, NO_VALUES, fragment, gather
from pipeline.context.context import Context
from pipeline.context.placement import Target, targets
from pipeline.context.records import Catalog
from pipeline.context.vocabulary import ASSORTMENT_ITEM, PROJECT_ITEM
from pipeline.core.table import (
    MEMBER_SEPARATOR,
    ROW_NUMBER,
    Column,
    Kind,
    Mark,
    Table,
    map_distinct,
    repeated,
)
from pipeline.definitions.schema import (
    ASSORTMENT_ID,
    DROPPED,
    FAMILY_ID,
    FEDERATED_ID,
    NAME,
    OPTION_ID,
    OPTION_NAME,
    TYPE_PATH,
    assortment_scope,
    project_scope,
    scope_of,
)

FLAT, FAMILY, OPTION, MEMBER = "flat", "family", "option", "member"

# A null name or parent says nothing. `patch` is a record's text in which CLEAR clears a value.
# `fallback` lists, between commas, the slugs (and `name`) to store only where the record has no value.
# `unread` lists likewise those whose cell was refused, and `said` those in the patch that are no fallback.
DRAFT_SCHEMA = pl.Schema(
    {"row": ROW_NUMBER(), "dropped": pl.Boolean()}
    | dict.fromkeys(("scope", "id", "role", "type", "name", "parent", "patch"), pl.String())
    | dict.fromkeys(("fallback", "unread", "said"), pl.String())
)
# In a family's `fallback`: the draft comes from an option's row, whose type may be a subtype of the family's.
TYPE_OF_OPTION = f",{TYPE_PATH},"


def is_fallback(slug: pl.Expr) -> pl.Expr:
    """Whether a draft's value for the slug is to be stored only where the record has none."""
    return pl.col("fallback").str.contains("," + slug + ",", literal=True).fill_null(False)


def make_drafts(table: Table, context: Context, stored_parents: pl.Series | None) -> pl.DataFrame:
    """The drafts of constructed rows, none of them skipped. `stored_parents` is what `find_parents` gave for them."""
    stored = targets(table, context)
    own = [target for target in stored if target.root == context.config.root]
    parts = _entity_drafts(table, own, context, stored_parents)
    for root in context.vocabulary.member_types:
        parts.append(_member_drafts(table, root, [target for target in stored if target.root == root], context))
    drafts = pl.concat([DRAFT_SCHEMA.to_frame(), *parts], how="diagonal_relaxed")
    return drafts.with_columns(pl.col("dropped").fill_null(False))


def family_drafts(table: Table, context: Context) -> pl.DataFrame:
    """What skipped rows say of their families."""
    is_placed = _text(table, FAMILY_ID).is_not_null() & table[TYPE_PATH].text.is_not_null()
    if not is_placed.any():
        return DRAFT_SCHEMA.to_frame()
    return make_drafts(table.filter(is_placed), context, None).filter(role=FAMILY)


def _member_ids(table: Table) -> pl.Series:
    """The entity that a row stands for in a project or an assortment: its option, else its family or itself."""
    ids = _text(table, OPTION_ID).fill_null(_text(table, FAMILY_ID)).fill_null(_text(table, FEDERATED_ID))
    if OPTION_ID in table:
        return repeated(None, table.height).zip_with(table[OPTION_ID].is_kind(Kind.REFUSED), ids)
    return ids


def named_memberships(table: Table) -> pl.DataFrame:
    """`row`, `id` and `scope` for each of a row's assortments. The scope is null for a row without any."""
    assortments = _text(table, ASSORTMENT_ID).str.split(MEMBER_SEPARATOR)
    frame = pl.DataFrame({"row": table.rows, "id": _member_ids(table), "scope": assortments}).explode("scope")
    return frame.with_columns(scope=assortment_scope("") + pl.col("scope"))


def _text(table: Table, name: str) -> pl.Series:
    return table[name].text if name in table else repeated(None, table.height)


def _entity_drafts(
    table: Table, stored: list[Target], context: Context, parents: pl.Series | None
) -> list[pl.DataFrame]:
    """The drafts of families, of options and of flat entities."""

    def drafts(rows: Table, role: str, ids: pl.Series, name_column: str = "") -> pl.DataFrame:
        types = rows[TYPE_PATH].text
        columns = {target: rows[target.column] for target in stored}
        if role != FLAT:
            for target, column in columns.items():
                is_of_other_level = target.is_family_level(types, context) != (role == FAMILY)
                columns[target] = column.put(is_of_other_level, None, Kind.ABSENT)
        values = _values(rows, columns, rows.columns.get(name_column), context)
        scopes = map_distinct(types, scope_of)
        return values.with_columns(role=pl.lit(role), scope=scopes, id=ids, type=types, name=_text(rows, name_column))

    parts = []
    flat = table
    if FAMILY_ID in table:
        has_family = table[FAMILY_ID].text.is_not_null()
        rows, flat = table.filter(has_family), table.filter(~has_family)
        is_option = _text(rows, OPTION_ID).is_not_null()
        fallback = pl.col("fallback") + pl.when(is_option).then(pl.lit(TYPE_OF_OPTION)).otherwise(pl.lit(""))
        parts.append(drafts(rows, FAMILY, rows[FAMILY_ID].text, NAME).with_columns(fallback=fallback))
        options = rows.filter(is_option)
        option_drafts = drafts(options, OPTION, _text(options, OPTION_ID), OPTION_NAME)
        parts.append(option_drafts.with_columns(parent=options[FAMILY_ID].text))
    if parents is not None:
        options, flat = flat.filter(parents.is_not_null()), flat.filter(parents.is_null())
        families = drafts(options, FAMILY, parents.drop_nulls()).filter(pl.col("patch") != NO_VALUES)
        parts.append(families.with_columns(type=pl.lit("item"), fallback=pl.col("fallback") + TYPE_OF_OPTION))
        parts.append(drafts(options, OPTION, _text(options, FEDERATED_ID), NAME))
    return [*parts, drafts(flat, FLAT, _text(flat, FEDERATED_ID), NAME)]


def find_parents(table: Table, context: Context, catalog: Catalog) -> pl.Series | None:
    """For each flat row, the family of the stored option that it names. None if no value could go to a family."""
    is_flat = _text(table, FAMILY_ID).is_null()
    types = table[TYPE_PATH].text.filter(is_flat)
    own = [target for target in targets(table, context) if target.root == "item"]
    if not any(target.is_family_level(types, context).any() for target in own):
        return None
    ids = _text(table, FEDERATED_ID).filter(is_flat)
    options = catalog.fetch("item", ids, deleted_too=True).filter(pl.col("parent") != "")
    return ids.replace_strict(options["id"], options["parent"], default=None, return_dtype=pl.String)


def _member_drafts(table: Table, root: str, stored: list[Target], context: Context) -> pl.DataFrame:
    """A draft for each membership of each row, in projects or in assortments as `root` says."""
    values = _values(table, {target: table[target.column] for target in stored}, None, context)
    values = values.with_columns(role=pl.lit(MEMBER), type=pl.lit(root))
    memberships = named_memberships(table)
    if root == ASSORTMENT_ITEM:
        values = values.with_columns(dropped=_text(table, DROPPED) == "true")
    elif root == PROJECT_ITEM and context.config.workspace_identifier:
        memberships = memberships.with_columns(scope=pl.lit(project_scope(context.config.workspace_identifier)))
    else:
        projects = {
            assortment_scope(assortment.identifier): project_scope(assortment.project)
            for assortment in context.schema.assortments
            if assortment.project
        }
        memberships = memberships.with_columns(scope=map_distinct(memberships["scope"], projects.get))
    return memberships.drop_nulls().unique(maintain_order=True).join(values, on="row", maintain_order="left")


def _values(table: Table, columns: dict[Target, Column], name: Column | None, context: Context) -> pl.DataFrame:
    """Each row's `patch`, `fallback`, `unread` and `said`, from the columns that a draft stores."""
    fragments, said = {}, {}
    for target, column in columns.items():
        value = fragment(pl.lit(column.text), target.prop)
        is_given = column.is_filled()
        if context.config.empty_cells == "clear" and (empty := column.is_empty()).any():
            value = pl.when(pl.lit(empty)).then(pl.lit(CLEAR)).otherwise(value)
            is_given = is_given | empty
        said[target.prop.slug] = is_given & ~column.has_mark(Mark.FALLBACK)
        fragments[target.prop.slug] = value
    by_slug = {target.prop.slug: column for target, column in columns.items()} | ({NAME: name} if name else {})
    return table.rows.to_frame("row").with_columns(
        patch=gather(fragments),
        fallback=_slugs_where({slug: column.has_mark(Mark.FALLBACK) for slug, column in by_slug.items()}),
        unread=_slugs_where({slug: column.is_kind(Kind.REFUSED) for slug, column in by_slug.items()}),
        said=_slugs_where(said),
    )


def _slugs_where(masks: dict[str, pl.Series]) -> pl.Expr:
    """For each row, the slugs whose mask is true there, between commas."""
    everywhere = pl.lit("".join(f",{slug}," for slug, mask in masks.items() if mask.all()))
    varying = {slug: mask for slug, mask in masks.items() if mask.any() and not mask.all()}
    slugs = [pl.when(pl.lit(mask)).then(pl.lit(f",{slug},")) for slug, mask in varying.items()]
    return pl.concat_str([everywhere, *slugs], ignore_nulls=True) if slugs else everywhere
