"""Steps 4 and 6: labels become slugs, and option labels become keys."""

import polars as pl

from pipeline.codes.loading import ARCHIVED_COLUMN, COMPETING_COLUMNS, NOT_IN_TYPE, UNKNOWN_COLUMN
from pipeline.config.schema import SELECT_TYPES
from pipeline.context import Context
from pipeline.issues import Report
from pipeline.names import nearest, quote
from pipeline.options import read_approved
from pipeline.placement import fixed_type, is_set_later, row_types, steering_columns
from pipeline.schema import TYPE_PATH
from pipeline.table import Column, Kind, Table, is_one_of
from pipeline.vocabulary import Labels


def transform_quietly(table: Table, context: Context, report: Report) -> Table:
    labels = context.vocabulary.labels(fixed_type(table, context))
    table = _rename_plain_labels(table, labels)
    if not is_set_later(TYPE_PATH, context):
        table = _spread_shared_labels(table, context, labels)
    selects = {name: prop for name in table.columns if (prop := labels.live(name)) and prop.type in SELECT_TYPES}
    return table.with_columns({name: context.values.to_keys(table[name], prop) for name, prop in selects.items()})


def transform_with_warnings(table: Table, context: Context, report: Report) -> Table:
    labels = context.vocabulary.labels(fixed_type(table, context))
    table = _spread_shared_labels(_rename_plain_labels(table, labels), context, labels)
    table = _drop_outranked_labels(table, labels, report)
    types = row_types(table, context)
    present = types.drop_nulls().unique().to_list()
    steering = steering_columns(table, context)
    for name, column in table.columns.items():
        if prop := labels.live(name):
            lacking = [path for path in present if not context.vocabulary.labels(path).live(name)]
            table = table.with_columns({name: _without_types(column, name, types, lacking, report)})
            if prop.type in SELECT_TYPES:
                table = table.with_columns({name: read_approved(table, name, prop, context, report).column})
        elif name not in context.vocabulary.built_in and name not in steering:
            _warn_not_stored(table, name, context, labels, report)
    return table


def _rename_plain_labels(table: Table, labels: Labels) -> Table:
    """Rename each column that names one property, unless another column already stands for it."""
    taken = set(table.columns)
    new_names = {}
    for name in table.columns:
        slugs = labels.slugs_for(name)
        if len(slugs) == 1 and slugs[0] not in taken:
            taken.add(slugs[0])
            new_names[name] = slugs[0]
    return table.renamed(new_names)


def _spread_shared_labels(table: Table, context: Context, labels: Labels) -> Table:
    """Where types use one label for different properties, each row's type decides which one its cell is for."""
    for name, column in table.columns.items():
        slugs = labels.slugs_for(name)
        if len(slugs) < 2:
            continue
        types = row_types(table, context)
        present = types.drop_nulls().unique().to_list()
        for slug in slugs:
            meant = [path for path in present if context.vocabulary.labels(path).slugs_for(name) == [slug]]
            target = table.columns.get(slug, Column.absent(table.height, column.header))
            open_cells = is_one_of(types, meant) & target.is_kind(Kind.ABSENT)
            table = table.with_columns({slug: target.overlay(open_cells, column)})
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
                f"The column {quote(column.header or name)} is not stored: {slugs[0]} comes from {origin}.",
                column=column.header or name,
            )
        table = table.with_columns({slugs[0]: winner.overlay(winner.is_kind(Kind.ABSENT), column)}).without([name])
    return table


def _without_types(column: Column, name: str, types: pl.Series, lacking: list[str], report: Report) -> Column:
    if not lacking:
        return column
    unwanted = is_one_of(types, lacking)
    for path in types.filter(unwanted & column.text.is_not_null()).unique():
        report.add(
            NOT_IN_TYPE,
            f"The column {quote(column.header or name)} is not stored for rows of type {path}, "
            f"which has no property {name}.",
            column=column.header or name,
        )
    return column.put(unwanted, None, Kind.ABSENT)


def _warn_not_stored(table: Table, name: str, context: Context, labels: Labels, report: Report) -> None:
    column = table[name]
    shown = quote(name if column.header in (None, name) or column.header in table else column.header)
    where = column.header or name
    if name in labels.properties:
        report.add(ARCHIVED_COLUMN, f"The column {shown} is not stored: its property is archived.", column=where)
    elif len(labels.slugs_for(name)) > 1:
        types = row_types(table, context).filter(column.text.is_not_null())
        for path in types.drop_nulls().unique():
            if len(context.vocabulary.labels(path).slugs_for(name)) != 1:
                message = f"The column {shown} is not stored for rows of type {path}: it names no single property."
                report.add(NOT_IN_TYPE, message, column=where)
    else:
        report.add(UNKNOWN_COLUMN, f"The column {shown} {_fate(table, name, context, labels)}", column=where, name=name)


def _fate(table: Table, name: str, context: Context, labels: Labels) -> str:
    header = table[name].header
    copies = [other for other in labels.titles if other in table and header and table[other].header == header]
    if copies:
        return f"is loaded as {copies[0]}, and not under its own name."
    if elsewhere := context.vocabulary.labels().slugs_for(name):
        return f"is not stored: this type does not have the property {elsewhere[0]}."
    live = {slug: title for slug, title in labels.titles.items() if slug not in labels.properties or labels.live(slug)}
    slugs = {title: slug for slug, title in live.items()} | {slug: slug for slug in live}
    similar = nearest(name, slugs)
    hint = f" Did you mean {quote(live[slugs[similar]])} ({slugs[similar]})?" if similar else ""
    return f"matches no property and is not stored.{hint}"
