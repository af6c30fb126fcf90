"""Steps 4 and 6: labels become slugs, and option labels become keys."""

import polars as pl

from pipeline.context.context import Context
from pipeline.context.placement import fixed_type, is_set_later, row_types
from pipeline.context.vocabulary import Labels
from pipeline.core.codes.loading import COMPETING_COLUMNS, NOT_IN_TYPE
from pipeline.core.issues import Report
from pipeline.core.names import quote
from pipeline.core.table import Column, Kind, Table, is_one_of
from pipeline.definitions.entity_types import SELECT_TYPES
from pipeline.definitions.schema import TYPE_PATH
from pipeline.steps.options import read_approved
from pipeline.steps.preprocess.unused import warn_of_unused_columns
from pipeline.steps.validate import check_final_placement


def transform_quietly(table: Table, context: Context, report: Report) -> Table:
    labels = context.vocabulary.labels(fixed_type(table, context))
    table = _rename_plain_labels(table, context, labels)
    if not is_set_later(TYPE_PATH, context):
        table = _spread_shared_labels(table, context, labels)
    selects = {name: prop for name in table.columns if (prop := labels.live(name)) and prop.type in SELECT_TYPES}
    return table.with_columns({name: context.values.to_keys(table[name], prop) for name, prop in selects.items()})


def transform_with_warnings(table: Table, context: Context, report: Report) -> Table:
    labels = context.vocabulary.labels(fixed_type(table, context))
    table = _spread_shared_labels(_rename_plain_labels(table, context, labels), context, labels)
    table = _drop_outranked_labels(table, labels, report)
    types = row_types(table, context)
    present = types.drop_nulls().unique().to_list()
    for name, column in table.columns.items():
        if prop := labels.live(name):
            lacking = [path for path in present if not context.vocabulary.labels(path).live(name)]
            table = table.with_columns({name: _without_types(column, name, types, lacking, report)})
            if prop.type in SELECT_TYPES:
                table = table.with_columns({name: read_approved(table, name, prop, context, report).column})
    warn_of_unused_columns(table, context, labels, report)
    check_final_placement(table, context, report)
    return table


def _rename_plain_labels(table: Table, context: Context, labels: Labels) -> Table:
    """Rename each column that names one property, unless another already stands for it. Mapped ones go first."""
    taken = set(table.columns)
    new_names = {}
    for name in sorted(table.columns, key=lambda name: name not in context.config.federated_mappings):
        slugs = labels.slugs_for(name)
        if len(slugs) == 1 and slugs[0] not in taken:
            taken.add(slugs[0])
            new_names[name] = slugs[0]
    return table.renamed(new_names)


def _spread_shared_labels(table: Table, context: Context, labels: Labels) -> Table:
    """Where types use one name for different properties, each row's type decides which one its cell is for."""
    for name, column in table.columns.items():
        is_own_slug = name in labels.properties and not column.aliases
        slugs = labels.slugs_labelled(name) if is_own_slug else labels.slugs_for(name)
        slugs = [slug for slug in slugs if slug != name]
        if len(slugs) < (1 if is_own_slug else 2):
            continue
        types = row_types(table, context)
        present = types.drop_nulls().unique().to_list()
        for slug in slugs:
            meant = [path for path in present if context.vocabulary.labels(path).slugs_for(name) == [slug]]
            target = table.columns.get(slug, Column.absent(table.height, column.header))
            open_cells = is_one_of(types, meant) & target.is_kind(Kind.ABSENT)
            table = table.with_columns({slug: target.overlay(open_cells, column)})
            if is_own_slug:
                table = table.with_columns({name: table[name].put(open_cells, None, Kind.ABSENT)})
    return table


def _drop_outranked_labels(table: Table, labels: Labels, report: Report) -> Table:
    for name, column in table.columns.items():
        slugs = labels.slugs_for(name)
        if len(slugs) != 1 or slugs == [name]:
            continue
        winner = table[slugs[0]]
        if winner.header is None or winner.header != column.header:
            origin = f"the column {quote(winner.header)}" if winner.header else "the loader's rules"
            report.add(
                COMPETING_COLUMNS,
                f"The column {quote(column.header or name)} is not stored as {slugs[0]}, which comes from {origin}. "
                + COMPETING_COLUMNS.advice,
                column=column.header or name,
            )
        table = table.with_columns({slugs[0]: winner.overlay(winner.is_kind(Kind.ABSENT), column)}).without([name])
    return table


def _without_types(column: Column, name: str, types: pl.Series, lacking: list[str], report: Report) -> Column:
    if not lacking:
        return column
    unwanted = is_one_of(types, lacking)
    for path in types.filter(unwanted & column.text.is_not_null()).unique().sort():
        report.add(
            NOT_IN_TYPE,
            f"The column {quote(column.header or name)} is not stored for rows of type {path}, "
            f"which has no property {name}. {NOT_IN_TYPE.advice}",
            column=column.header or name,
        )
    return column.put(unwanted, None, Kind.ABSENT)
