"""Which columns, properties and options a loader, an adapter or an export names, and what for."""

from collections.abc import Iterator
from enum import Flag, auto
from typing import NamedTuple

from pipeline.core.table import Scalar, literal_cell
from pipeline.definitions.adapter import KEEP_STORED, AdapterDefinition
from pipeline.definitions.base import Path
from pipeline.definitions.clauses import Clause
from pipeline.definitions.export import ExportDefinition, names_a_property
from pipeline.definitions.loader import LoaderDefinition, MissingValues
from pipeline.definitions.rules import Condition
from pipeline.definitions.source import Source
from pipeline.expressions import columns_named, is_expression, texts_tested
from pipeline.expressions.lookups import lookups_named


class Use(Flag):
    """What a rule names something for. Join several with `|`."""

    MAPPED_FROM = auto()  # a mapping's source. A loader's is a constant in a file that has no such column.
    MAPPED_TO = auto()
    COPIED = auto()  # a rule takes the column's cell as it is
    COMBINED = auto()  # an expression or a join works a value out from the column
    TESTED = auto()  # a condition reads the column
    COMPUTED = auto()  # a transform rule or a conditional column writes the column
    REMOVED = auto()  # the column is removed or ignored
    STEERING = auto()  # the column decides a row's assortment
    CONFIGURED = auto()  # the column has a unit, value mappings, a default, a guard or a priority, or is matched on
    OPTION = auto()  # a fixed value for the target, which is an option if the target is a select
    TESTED_FOR = auto()  # a text that a condition tests the target to be, which may be an option too
    TYPE = auto()
    PROJECT = auto()
    ASSORTMENT = auto()
    ADAPTER = auto()
    LOOKUP = auto()

    INGREDIENT = COPIED | COMBINED
    READ = INGREDIENT | TESTED
    TAKEN_FROM_FILE = MAPPED_FROM | READ | REMOVED | STEERING


_ANY_USE = ~Use(0)
Rules = LoaderDefinition | AdapterDefinition | ExportDefinition


class Reference(NamedTuple):
    """One name in a rule, as it was written: only a file and the schema tell a header from a slug or a label."""

    name: str
    use: Use
    path: Path  # the setting that holds the name
    target: str = ""  # the column that the setting fills
    is_key: bool = False  # whether the name is the last key of the path, rather than in the value there


def references(rules: Rules | None, uses: Use = _ANY_USE) -> list[Reference]:
    """All that the rules name for one of these uses."""
    if rules is None:
        return []
    if isinstance(rules, LoaderDefinition):
        found = [*_in_loader(rules)]
    elif isinstance(rules, ExportDefinition):
        found = [*_in_export(rules)]
    else:
        found = [*_in_adapter(rules)]
        if Use.OPTION in uses:  # There may be thousands, and loads never ask for them.
            found += _mapped_values(rules)
    return [reference for reference in found if reference.use in uses]


def names_in(rules: Rules | None, uses: Use) -> list[str]:
    """Only the names of the `references`."""
    return [reference.name for reference in references(rules, uses)]


def _in_loader(loader: LoaderDefinition) -> Iterator[Reference]:
    for target, source in loader.federated_mappings.items():
        yield Reference(source, Use.MAPPED_FROM, ("federatedMappings", target), target)
        yield Reference(target, Use.MAPPED_TO, ("federatedMappings", target), is_key=True)
    for index, name in enumerate(loader.properties_to_remove):
        yield Reference(name, Use.REMOVED, ("propertiesToRemove", index))
    for index, column in enumerate(loader.conditional_columns):
        path, target = ("conditionalColumns", index), column.to_property
        yield Reference(target, Use.COMPUTED, (*path, "toProperty"))
        yield from _if_given(column.from_property, Use.COPIED, (*path, "fromProperty"), target)
        yield from _in_choice(column.conditions, column.default, path, target)
    yield from _in_source(loader.source)
    yield from _if_given(loader.adapter, Use.ADAPTER, ("adapter",))
    yield from _if_given(loader.workspace_identifier, Use.PROJECT, ("workspaceIdentifier",))
    if split := loader.assortment_split:
        yield Reference(split.field_to_split_on, Use.STEERING, ("assortmentSplit", "fieldToSplitOn"))
        for index, value in enumerate(split.values):
            path_of_value = ("assortmentSplit", "values", index)
            yield Reference(value.value, Use.OPTION, (*path_of_value, "value"), split.field_to_split_on)
            yield Reference(value.assortment_identifier, Use.ASSORTMENT, (*path_of_value, "assortmentIdentifier"))
    yield from _if_given(loader.assortment_item_drop_field, Use.STEERING, ("assortmentItemDropField",))
    for index, name in enumerate(loader.on_family):
        yield Reference(name, Use.CONFIGURED, ("onFamily", index))
    for name in loader.guards.max_change_percent:
        yield _key(name, "guards", "maxChangePercent")
    yield from (_key(name, "propertyPriorities") for name in loader.property_priorities)
    yield from (Reference(name, Use.CONFIGURED, ("matchOn", index)) for index, name in enumerate(loader.match_on))
    if isinstance(loader.when_missing, MissingValues):
        for name, cell in loader.when_missing.values.items():
            yield _key(name, "whenMissing", "values")
            yield from _in_cell(cell, ("whenMissing", "values", name), name)


def _in_adapter(adapter: AdapterDefinition) -> Iterator[Reference]:
    yield Reference(adapter.type_path, Use.TYPE, ("typePath",))
    yield from _in_source(adapter.source)
    for header, target in adapter.column_mappings.items():
        yield Reference(header, Use.MAPPED_FROM, ("columnMappings", header), target, is_key=True)
        yield Reference(target, Use.MAPPED_TO, ("columnMappings", header))
    for index, name in enumerate(adapter.ignored_columns):
        yield Reference(name, Use.REMOVED, ("ignoredColumns", index))
    for name in adapter.value_mappings:
        yield _key(name, "valueMappings")
    for index, rule in enumerate(adapter.transform_rules):
        path, target = ("transformRules", index), rule.field
        yield Reference(target, Use.COMPUTED, (*path, "field"))
        yield from _if_given(rule.from_column, Use.TESTED if rule.table else Use.COPIED, (*path, "from"), target)
        yield from _if_given(rule.table, Use.LOOKUP, (*path, "table"), target)
        yield from (Reference(name, Use.COMBINED, (*path, "fields"), target) for name in rule.fields)
        yield from _in_expression(rule.when, Use.TESTED, (*path, "when"), target)
        yield from _in_choice(rule.conditions, rule.default, path, target)
        if rule.op == "set_value":
            yield from _in_value(rule.value, (*path, "value"), target)
    for name, cell in adapter.defaults.items():
        yield _key(name, "defaults")
        yield from _in_cell(cell, ("defaults", name), name)


def _in_export(export: ExportDefinition) -> Iterator[Reference]:
    yield Reference(export.type_path, Use.TYPE, ("typePath",))
    filters = export.filters
    yield from _if_given(filters.project, Use.PROJECT, ("filters", "project"))
    yield from _if_given(filters.assortment, Use.ASSORTMENT, ("filters", "assortment"))
    yield from _if_given(filters.property, Use.TESTED, ("filters", "property"))
    yield from _in_cell(filters.value, ("filters", "value"), filters.property)
    for index, clause in enumerate(map(Clause.parse, filters.where)):
        yield Reference(clause.slug, Use.TESTED, ("filters", "where", index))
        yield from (Reference(value, Use.OPTION, ("filters", "where", index), clause.slug) for value in clause.values)
    for header, source in export.columns.items():
        if names_a_property(source):
            yield Reference(str(source), Use.COPIED, ("columns", header))
        elif is_expression(source):
            yield from _in_expression(str(source), Use.COMBINED, ("columns", header), "")


def _mapped_values(adapter: AdapterDefinition) -> Iterator[Reference]:
    for name, mappings in adapter.value_mappings.items():
        for written, cell in mappings.items():
            if cell != KEEP_STORED:
                yield from _in_cell(cell, ("valueMappings", name, written), name)


def _in_source(source: Source) -> list[Reference]:
    return [_key(header, "source", "units") for header in source.units]


def _key(name: str, *table: str) -> Reference:
    """A column that has a setting of its own in a table."""
    return Reference(name, Use.CONFIGURED, (*table, name), is_key=True)


def _in_choice(conditions: list[Condition], default: Scalar, path: Path, target: str) -> Iterator[Reference]:
    yield from _in_value(default, (*path, "default"), target)
    for index, condition in enumerate(conditions):
        own_path = (*path, "conditions", index)
        yield from _in_expression(condition.conditional, Use.TESTED, (*own_path, "conditional"), target)
        yield from _in_value(condition.value, (*own_path, "value"), target)


def _in_value(value: Scalar, path: Path, target: str) -> list[Reference]:
    if is_expression(value):
        return _in_expression(str(value), Use.COMBINED, path, target)
    return _in_cell(value, path, target)


def _in_expression(source: str | None, use: Use, path: Path, target: str) -> list[Reference]:
    if not source:
        return []
    tested = [Reference(text, Use.TESTED_FOR, path, column) for column, text in texts_tested(source)]
    tables = [Reference(name, Use.LOOKUP, path, target) for name in lookups_named(source)]
    return [*(Reference(name, use, path, target) for name in columns_named(source)), *tested, *tables]


def _in_cell(cell: Scalar, path: Path, target: str) -> list[Reference]:
    """Each member of a fixed value, which may be a list such as `oak|steel`."""
    text = literal_cell(cell)[0] or ""
    return [Reference(member.strip(), Use.OPTION, path, target) for member in text.split("|") if member.strip()]


def _if_given(name: str | None, use: Use, path: Path, target: str = "") -> list[Reference]:
    return [Reference(name, use, path, target)] if name else []
