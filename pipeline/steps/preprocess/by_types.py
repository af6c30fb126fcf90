"""The two steps Transform by Types, in which labels become slugs and option labels become keys."""

import polars as pl

from pipeline.context.context import Context
from pipeline.context.placement import fixed_type, is_set_later, row_types
from pipeline.context.vocabulary import Labels
from pipeline.core.codes import COMPETING_COLUMNS, NOT_IN_TYPE
from pipeline.core.issues import Report
from pipeline.core.names import fold, quote
from pipeline.core.table import Column, Kind, Table, is_one_of
from pipeline.core.trail import Account, Reason
from pipeline.definitions.entity_types import SELECT_TYPES
from pipeline.definitions.schema import TYPE_PATH
from pipeline.steps.preprocess.unused import warn_of_unused_columns
from pipeline.steps.reasons.rules import named_alike
from pipeline.steps.reasons.values import explain_reading
from pipeline.steps.refusals import read_approved
from pipeline.steps.validate import check_final_placement

_NOT_IN_TYPE = "This row's type has no property {}."


def transform_quietly(table: Table, context: Context, report: Report) -> Table:
    """Matches columns to properties and labels to options, for conditions to use."""
    labels = context.vocabulary.labels(fixed_type(table, context))
    table = _rename_plain_labels(table, context, labels, report)
    if not is_set_later(TYPE_PATH, context):
        table = _spread_shared_labels(table, context, labels, report)
    keys = {}
    for name, column in table.columns.items():
        prop = labels.live(name)
        if prop and prop.type in SELECT_TYPES:
            keys[name] = context.values.to_keys(column, prop)
            explain_reading(column, keys[name], prop, context, report)
    return table.with_columns(keys)


def transform_with_warnings(table: Table, context: Context, report: Report) -> Table:
    """Matches columns and options once more, and warns of those that fit nothing."""
    labels = context.vocabulary.labels(fixed_type(table, context))
    table = _rename_plain_labels(table, context, labels, report)
    table = _spread_shared_labels(table, context, labels, report)
    table = _drop_outranked_labels(table, labels, report)
    types = row_types(table, context)
    present = types.drop_nulls().unique().to_list()
    for name, column in table.columns.items():
        if not (prop := labels.live(name)):
            continue
        lacking = [path for path in present if not context.vocabulary.labels(path).live(name)]
        table = table.with_columns({name: _without_types(column, name, types, lacking, report)})
        if prop.type in SELECT_TYPES:
            approved = read_approved(table, name, prop, context, report).column
            explain_reading(table[name], approved, prop, context, report)
            table = table.with_columns({name: approved})
    warn_of_unused_columns(table, context, labels, report)
    check_final_placement(table, context, report)
    return table


def _rename_plain_labels(table: Table, context: Context, labels: Labels, report: Report) -> Table:
    """Rename each column that names one property, unless another already stands for it. Mapped ones go first."""
    taken = set(table.columns)
    new_names = {}
    for name in sorted(table.columns, key=lambda name: name not in context.config.federated_mappings):
        slugs = labels.slugs_for(name)
        if len(slugs) == 1 and slugs[0] not in taken:
            taken.add(slugs[0])
            new_names[name] = slugs[0]
            _explain_move(table[name], slugs[0], report)
    return table.renamed(new_names)


def _spread_shared_labels(table: Table, context: Context, labels: Labels, report: Report) -> Table:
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
            if report.trail and slug not in table and not open_cells[0]:
                report.trail.say(slug, _NOT_IN_TYPE.format(slug))
            table = table.with_columns({slug: _moved(column, target, slug, open_cells, report)})
            if is_own_slug:
                table = table.with_columns({name: _not_in_type(table[name], name, open_cells, report)})
    return table


def _drop_outranked_labels(table: Table, labels: Labels, report: Report) -> Table:
    """Where two columns name one property, the second only fills the cells about which the first says nothing."""
    for name, column in table.columns.items():
        slugs = labels.slugs_for(name)
        if len(slugs) != 1 or slugs == [name]:
            continue
        winner = table[slugs[0]]
        are_merged = _are_merged(column, winner, slugs[0], labels)
        if winner.header is None or winner.header != column.header:
            origin = f"the column {quote(winner.header)}" if winner.header else "the loader's rules"
            fate = "only fills the empty cells of" if are_merged else "is not stored as"
            report.add(
                COMPETING_COLUMNS,
                f"The column {quote(column.header or name)} {fate} {slugs[0]}, which comes from {origin}. "
                + COMPETING_COLUMNS.advice,
                column=column.header or name,
            )
        open_cells = winner.is_kind(Kind.ABSENT) | (winner.is_empty() & column.is_filled() & are_merged)
        filled = _moved(column, winner, slugs[0], open_cells, report)
        table = table.with_columns({slugs[0]: filled}).without([name])
    return table


def _are_merged(one: Column, other: Column, slug: str, labels: Labels) -> bool:
    """Whether both headers are the property's own names and one is an alias, as after two properties were merged."""
    headers = [one.header or "", other.header or ""]
    aliases = set(map(fold, labels.properties[slug].aliases))
    return all(labels.slugs_for(header) == [slug] for header in headers) and not aliases.isdisjoint(map(fold, headers))


def _without_types(column: Column, name: str, types: pl.Series, lacking: list[str], report: Report) -> Column:
    """The column without the cells of rows whose type lacks its property."""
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
    return _not_in_type(column, name, unwanted, report)


def _not_in_type(column: Column, name: str, where: pl.Series, report: Report) -> Column:
    if report.trail and where[0] and column.kind[0] != Kind.ABSENT:
        report.trail.say(name, _NOT_IN_TYPE.format(name))
    return column.put(where, None, Kind.ABSENT)


def _moved(column: Column, target: Column, slug: str, where: pl.Series, report: Report) -> Column:
    """`target` with the selected cells of `column`."""
    if report.trail and where[0] and column.kind[0] != Kind.ABSENT:
        _explain_move(column, slug, report)
    return target.overlay(where, column)


def _explain_move(column: Column, slug: str, report: Report) -> None:
    if report.trail and column.base:
        report.trail.accounts[slug] = Account([Reason(named_alike(column.base, slug))], copied_from=column.base)
