"""The warnings about the columns that no property takes."""

from pipeline.context.context import Context
from pipeline.context.placement import row_types, steering_columns
from pipeline.context.vocabulary import Labels
from pipeline.core.codes import ARCHIVED_COLUMN, NOT_IN_TYPE, UNKNOWN_COLUMN
from pipeline.core.issues import Report
from pipeline.core.names import listing, nearest, quote
from pipeline.core.table import Table
from pipeline.definitions.schema import FAMILY_ID, OPTION_NAME


def warn_of_unused_columns(table: Table, context: Context, labels: Labels, report: Report) -> None:
    built_in = [slug for slug in context.vocabulary.built_in if slug != OPTION_NAME or FAMILY_ID in table]
    stored = [name for name in table.columns if name in built_in or labels.live(name)]
    stored_as = {header: name for name in reversed(stored) if (header := table[name].header)}
    used = {*stored, *steering_columns(table, context)}
    copied = []
    for name, column in table.columns.items():
        if name in used:
            continue
        if name != column.header or name not in stored_as or labels.slugs_for(name):
            _warn_not_stored(table, name, context, labels, report)
        else:
            copied.append(f"{quote(name)} as {stored_as[name]}")
    if copied:
        message = f"The loader stores {listing(copied)}."
        report.add(
            UNKNOWN_COLUMN, f"{message} To hide this warning, list each such column among the columns to remove."
        )


def _warn_not_stored(table: Table, name: str, context: Context, labels: Labels, report: Report) -> None:
    column = table[name]
    where = column.header or name
    subject = f"The column {quote(name if where in table else where)} is not stored"
    if name in labels.properties:
        report.add(ARCHIVED_COLUMN, f"{subject}: its property is archived. {ARCHIVED_COLUMN.advice}", column=where)
    elif len(labels.slugs_for(name)) > 1:
        types = row_types(table, context).filter(column.text.is_not_null())
        for path in types.drop_nulls().unique().sort():
            if len(context.vocabulary.labels(path).slugs_for(name)) != 1:
                message = f"{subject} for rows of type {path}: it names no single property. Map it to the one it means."
                report.add(NOT_IN_TYPE, message, column=where)
    else:
        report.add(UNKNOWN_COLUMN, f"{subject}: {_reason(name, context, labels)}", column=where, name=name)


def _reason(name: str, context: Context, labels: Labels) -> str:
    """Why a column matches no property, as the end of a sentence."""
    if name == OPTION_NAME and name in labels.titles:
        return f"only the options of a family have one. Map it to a property, or map {FAMILY_ID} as well."
    if elsewhere := context.vocabulary.labels().slugs_for(name):
        return f"this type does not have the property {elsewhere[0]}. {NOT_IN_TYPE.advice}"
    live = {slug: title for slug, title in labels.titles.items() if slug not in labels.properties or labels.live(slug)}
    slugs = {title: slug for slug, title in live.items()} | {slug: slug for slug in live}
    if similar := nearest(name, slugs):
        return f"it matches no property. Did you mean {quote(live[slugs[similar]])} ({slugs[similar]})? If so, map it."
    return f"it matches no property. {UNKNOWN_COLUMN.advice}"
