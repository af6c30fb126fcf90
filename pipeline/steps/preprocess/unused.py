"""The warnings of columns that no property takes."""

from pipeline.context.context import Context
from pipeline.context.placement import mapping_source, row_types, steering_columns
from pipeline.context.vocabulary import Labels
from pipeline.core.codes import ARCHIVED_COLUMN, NOT_IN_TYPE, UNKNOWN_COLUMN
from pipeline.core.issues import Report
from pipeline.core.listed_columns import as_one_value
from pipeline.core.names import listing, nearest, quote
from pipeline.core.table import Table
from pipeline.definitions.schema import FAMILY_ID, OPTION_NAME
from pipeline.formats.nested.units import serving_columns

_MOST_LISTED = 50
_MOST_REMARKS = 10


def warn_of_unused_columns(table: Table, context: Context, labels: Labels, report: Report) -> None:
    built_in = [slug for slug in context.vocabulary.built_in if slug != OPTION_NAME or FAMILY_ID in table]
    stored = [name for name in table.columns if name in built_in or labels.live(name)]
    used = {*stored, *steering_columns(table, context)}
    # Mappings copy these, or they are the unit of a column that is stored.
    taken = {mapping_source(table, context, target) for target in context.config.federated_mappings}
    taken |= {table[name].header for name in stored}
    taken |= serving_columns([column.header or name for name, column in table.columns.items()], context.shape)
    unknown = []
    for name in table.columns:
        if name in used:
            continue
        if name in labels.properties or len(labels.slugs_for(name)) > 1:
            _warn_not_stored(table, name, context, report, is_archived=name in labels.properties)
        elif name in context.config.federated_mappings or name not in taken:
            unknown.append(name)
    if unknown:
        _warn_of_unknown(table, unknown, context, labels, report)


def _called(table: Table, name: str) -> str:
    """A column by its header or, where it is a copy of a column that is still there, by its own name."""
    header = table[name].header or name
    return quote(name if header in table else header)


def _warn_not_stored(table: Table, name: str, context: Context, report: Report, is_archived: bool) -> None:
    where = table[name].header or name
    subject = f"The column {_called(table, name)} is not stored"
    if is_archived:
        report.add(ARCHIVED_COLUMN, f"{subject}: its property is archived. {ARCHIVED_COLUMN.advice}", column=where)
        return
    types = row_types(table, context).filter(table[name].text.is_not_null())
    for path in types.drop_nulls().unique().sort():
        if len(context.vocabulary.labels(path).slugs_for(name)) != 1:
            message = f"{subject} for rows of type {path}: it names no single property. Map it to the one it means."
            report.add(NOT_IN_TYPE, message, column=where)


def _warn_of_unknown(table: Table, names: list[str], context: Context, labels: Labels, report: Report) -> None:
    """One warning for them all. Where there are several, its value holds their headers."""
    headers = [table[name].header or name for name in names]
    if len(names) == 1:
        reason = _remark(names[0], context, labels) or f"it matches no property. {UNKNOWN_COLUMN.advice}"
        message = f"The column {_called(table, names[0])} is not stored: {reason}"
        report.add(UNKNOWN_COLUMN, message, column=headers[0], name=names[0])
        return
    listed = listing([_called(table, name) for name in names], _MOST_LISTED)
    remarks = ((name, _remark(name, context, labels)) for name in names[:_MOST_LISTED])
    sentences = [
        f"{len(names):,} columns match no property and are not stored: {listed}.",
        "Map them, add properties for them, or list them among the columns to remove.",
        *[f"As for {_called(table, name)}, {remark}" for name, remark in remarks if remark][:_MOST_REMARKS],
    ]
    report.add(UNKNOWN_COLUMN, " ".join(sentences), value=as_one_value(headers))


def _remark(name: str, context: Context, labels: Labels) -> str | None:
    """What more can be said of a column that matches no property, as the end of a sentence."""
    if name == OPTION_NAME and name in labels.titles:
        return f"only the options of a family have one. Map it to a property, or map {FAMILY_ID} as well."
    if elsewhere := context.vocabulary.labels().slugs_for(name):
        return f"this type does not have the property {elsewhere[0]}. {NOT_IN_TYPE.advice}"
    live = {slug: title for slug, title in labels.titles.items() if slug not in labels.properties or labels.live(slug)}
    slugs = {title: slug for slug, title in live.items()} | {slug: slug for slug in live}
    if similar := nearest(name, slugs):
        return f"it matches no property. Did you mean {quote(live[slugs[similar]])} ({slugs[similar]})? If so, map it."
    return None
