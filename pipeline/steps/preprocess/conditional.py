"""The step Evaluate Conditional Columns, and the survey of the file's notation that it needs a stage before."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from pipeline.context.context import Context
from pipeline.context.placement import targets
from pipeline.core.issues import Report, StopLoad
from pipeline.core.table import Column, Kind, Table, literal_cell
from pipeline.definitions.entity_types import NUMERIC_TYPES, SELECT_TYPES, PropertyType
from pipeline.definitions.references import Use, names_in
from pipeline.definitions.rules import ConditionalColumn
from pipeline.expressions.placeholders import is_expression, sources_of, translate
from pipeline.expressions.tokens import ReadAs
from pipeline.steps.operands.amounts import Amounts
from pipeline.steps.operands.readings import OperandReader, input_column, read_by_notation, task_for, without_evidence
from pipeline.steps.preprocess.by_types import transform_quietly
from pipeline.steps.preprocess.columns import apply_mappings, convert_booleans, remove_unwanted
from pipeline.steps.reasons.rules import CONDITIONAL_COLUMNS, explain_conditional_column, falling_back_to


def evaluate_conditional_columns(table: Table, context: Context, report: Report) -> Table:
    """Works out each conditional column from the first of its conditions that holds."""
    for index, definition in enumerate(context.config.conditional_columns):
        name = target_of(table, context, definition.to_property)
        table = apply_definition(table, definition, context, report)
        if report.trail:
            explain_conditional_column(report.trail.accounts[name], index, definition)
            report.trail.end_rule(table, CONDITIONAL_COLUMNS)
    return table


def apply_definition(table: Table, definition: ConditionalColumn, context: Context, report: Report) -> Table:
    name = target_of(table, context, definition.to_property)
    column = _evaluate(table, context, report, definition, name)
    if name in table:
        column = replace(column, header=column.header or table[name].header, aliases=table[name].aliases)
    return table.with_columns({name: column})


def target_of(table: Table, context: Context, name: str) -> str:
    """The column that a rule writes. It may call one by its property's label, whatever the file calls it."""
    labels = context.vocabulary.labels()
    if name in labels.titles:
        return name
    slugs = labels.slugs_for(name)
    if len(slugs) == 1 and slugs[0] in table:
        return slugs[0]
    return table.find(name) or name


def _evaluate(table: Table, context: Context, report: Report, definition: ConditionalColumn, name: str) -> Column:
    conditions = [(condition.conditional, condition.value) for condition in definition.conditions]
    task = task_for(table, name, context, report)
    if conditions or definition.from_property is None:
        return context.evaluator.choose(task, table.columns.get(name), conditions, definition.default)
    source = input_column(table, definition.from_property, name, context)
    copy = replace(Amounts(table, context, name).with_currency_again(source, table[source]), aliases=())
    if definition.default is None:
        return copy
    if report.trail and copy.text[0] is None:
        report.trail.accounts[name].reasons = [falling_back_to(definition.default)]
    # Beside a column to copy, a default fills the cells that have nothing to copy.
    return context.evaluator.fill(task, copy, ~copy.is_filled(), definition.default)


def survey_operands(table: Table, context: Context) -> None:
    """Survey the columns that each conditional column reads, as that column will see them."""
    definitions = context.config.conditional_columns
    if not any(map(_wanted, definitions)):
        return
    # The step itself reports what stops it.
    with suppress(StopLoad):
        table = _as_conditions_get_it(table, context)
        _survey_stored_numbers(table, context)
        not_applied: list[ConditionalColumn] = []
        for definition in definitions:
            wanted = _wanted(definition)
            if _are_made_by(not_applied, wanted, table, context):
                table = _worked_out(table, not_applied, context)
                not_applied.clear()
            for name, prop in OperandReader(table, context).to_survey(wanted):
                context.values.survey(name, table[name], prop)
            not_applied.append(definition)


def adds_evidence(context: Context) -> bool:
    """Whether expressions read the notation, and the six steps can give properties cells that show more of it."""
    definitions = context.config.conditional_columns
    if not any(map(_wanted, definitions)):
        return False
    labels = context.vocabulary.labels()
    written = [slug for one in definitions if _may_give_text(one) for slug in labels.slugs_for(one.to_property)]
    # Which of several properties with one label a cell is for depends on its row's type.
    shared = [slug for slug, title in labels.titles.items() if labels.slugs_labelled(title) not in ([], [slug])]
    shared += [slug for name in labels.properties for slug in labels.slugs_labelled(name) if slug != name]
    properties = filter(None, map(labels.live, [*written, *shared]))
    return any(prop.type in (*NUMERIC_TYPES, PropertyType.DATE) for prop in properties)


def _wanted(definition: ConditionalColumn) -> list[tuple[str, ReadAs]]:
    """The columns that a conditional column reads under the file's notation, and as what."""
    conditions = [one.conditional for one in definition.conditions]
    return list(read_by_notation([*conditions, *_value_sources(definition)]))


def _value_sources(definition: ConditionalColumn) -> list[str]:
    return sources_of([], [definition.default, *(one.value for one in definition.conditions)])


def _may_give_text(definition: ConditionalColumn) -> bool:
    """Whether its cells can be ones that are read under the file's notation."""
    values = [definition.default, *(one.value for one in definition.conditions)]
    literals = [value for value in values if isinstance(value, str) and not is_expression(value)]
    if definition.from_property or any(map(_is_raw_numeral, literals)):
        return True
    return any(translate(source).may_give_text for source in _value_sources(definition))


def _is_raw_numeral(literal: str) -> bool:
    return literal_cell(literal)[1] == Kind.RAW and any(map(str.isdigit, literal))


def _as_conditions_get_it(table: Table, context: Context) -> Table:
    """The table after the first steps, less the option columns that no expression names, which take time."""
    table = remove_unwanted(apply_mappings(table, context, Report()), context, Report())
    labels = context.vocabulary.labels()
    options = [name for name in table.columns if (prop := labels.live(name)) and prop.type in SELECT_TYPES]
    named = {table.find(name) for name in names_in(context.config, Use.READ)}
    return transform_quietly(table.without(set(options) - named), context, Report())


def _survey_stored_numbers(table: Table, context: Context) -> None:
    """Survey the numbers that will be stored, whose decimal mark a column without one of its own follows."""
    definitions = context.config.conditional_columns
    replaced = {target_of(table, context, one.to_property) for one in definitions if one.default is not None}
    for target in targets(table, context):
        if target.prop.type in NUMERIC_TYPES and target.prop.slug not in replaced:
            context.values.survey(target.prop.slug, table[target.prop.slug], target.prop)


def _are_made_by(
    definitions: Sequence[ConditionalColumn], wanted: Sequence[tuple[str, ReadAs]], table: Table, context: Context
) -> bool:
    """Whether one of these conditional columns writes a wanted column."""
    made = {target_of(table, context, one.to_property) for one in definitions if _may_give_text(one)}
    names = table.with_columns({name: Column.absent(table.height) for name in made - table.columns.keys()})
    return any(names.find(called) in made for called, reading in wanted if reading != ReadAs.NUMBER_IF_COMPARED)


def _worked_out(table: Table, definitions: Sequence[ConditionalColumn], context: Context) -> Table:
    unknowing = without_evidence(context)
    table = convert_booleans(table, context, Report())
    for definition in definitions:
        table = apply_definition(table, definition, unknowing, Report())
    return table
