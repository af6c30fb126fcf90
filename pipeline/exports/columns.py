"""What fills an export's columns: a property, an expression over properties, or a fixed value."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from pipeline.catalog import stored
from pipeline.context.context import Context
from pipeline.context.vocabulary import ASSORTMENT_ITEM, PROJECT_ITEM, Labels
from pipeline.core.issues import ERROR, Report
from pipeline.core.limits import Limits
from pipeline.core.names import did_you_mean, quote
from pipeline.core.table import MEMBER_SEPARATOR, ROW_NUMBER, Column, Kind, Scalar, Table
from pipeline.definitions.base import Invalid, Problem
from pipeline.definitions.entity_types import LIST_TYPES, TEXT_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.export import ExportDefinition, fixed_text, names_a_property
from pipeline.definitions.loader import ROOTS, LoaderDefinition
from pipeline.definitions.schema import (
    FAMILY_ID,
    FEDERATED_ID,
    NAME,
    OPTION_ID,
    OPTION_NAME,
    TYPE_PATH,
    Schema,
    root_of,
)
from pipeline.expressions import check_syntax, columns_named, is_expression
from pipeline.steps.operands.readings import task_for

_IS_OPTION = pl.col("parent") != ""
# As in the catalog's own export, an option goes by its family's name.
BUILT_IN = {
    FEDERATED_ID: pl.col("id"),
    NAME: pl.when(_IS_OPTION).then("family_name").otherwise("name").replace("", None),
    TYPE_PATH: pl.col("type"),
    FAMILY_ID: pl.when(_IS_OPTION).then("parent").when("is_family").then("id"),
    OPTION_ID: pl.when(_IS_OPTION).then("id"),
    OPTION_NAME: pl.when(_IS_OPTION).then("name").replace("", None),
}
_KINDS = {PropertyType.NUMBER: Kind.NUMBER, PropertyType.BOOLEAN: Kind.BOOLEAN}
_KINDS |= dict.fromkeys(LIST_TYPES, Kind.LIST) | dict.fromkeys((*TEXT_TYPES, PropertyType.REFERENCE), Kind.RAW)


def properties_of(export: ExportDefinition, schema: Schema) -> dict[str, PropertyDefinition]:
    """Those that its entities, and their memberships, can have."""
    found = schema.properties_within(export.type_path)
    if export.filters.assortment or export.filters.project:
        found |= schema.properties(ASSORTMENT_ITEM if export.filters.assortment else PROJECT_ITEM)
    return found


@dataclass
class ExportColumns:
    """Works out the columns of `sources`, by header. Making it raises `Invalid` for a source that cannot work."""

    export: ExportDefinition
    sources: dict[str, Scalar]
    schema: Schema
    limits: Limits

    def __post_init__(self) -> None:
        self._labels = Labels(BUILT_IN, properties_of(self.export, self.schema).values())
        # The slug behind each name that a source uses.
        self._slugs: dict[str, str] = {}
        problems = []
        for header, source in self.sources.items():
            try:
                self._slugs |= {name: self._slug_of(name, source) for name in _names_in(source)}
            except ValueError as error:
                problems.append(Problem(("columns", header), str(error)))
        if problems:
            raise Invalid(*problems)

    def property_in(self, header: str) -> PropertyDefinition | None:
        """The property that fills a column as it is."""
        source = self.sources[header]
        return self._labels.properties.get(self._slugs[str(source)]) if names_a_property(source) else None

    def is_computed(self, header: str) -> bool:
        return is_expression(self.sources[header])

    def operands_of(self, header: str) -> list[PropertyDefinition]:
        slugs = (self._slugs[name] for name in _names_in(self.sources[header]))
        return [self._labels.properties[slug] for slug in slugs if slug not in BUILT_IN]

    def cells(self, records: pl.DataFrame) -> tuple[dict[str, Column], dict[int, str]]:
        """Each column, and by position why an expression has failed for a record. Records are beside their families."""
        by_slug = {slug: self._column(records, slug) for slug in set(self._slugs.values())}
        positions = pl.int_range(records.height, dtype=ROW_NUMBER, eager=True)
        table = Table(positions, {name: by_slug[slug] for name, slug in self._slugs.items()})
        failures: dict[int, str] = {}
        return {header: self._filled(header, table, failures) for header in self.sources}, failures

    def _filled(self, header: str, table: Table, failures: dict[int, str]) -> Column:
        source = self.sources[header]
        if names_a_property(source):
            return table[str(source)]
        if not is_expression(source):
            text = fixed_text(source)
            return Column.constant(source if text is None else text, table.height)
        report = Report()
        # Under a name that no property has, or the result would be taken to be that property's.
        task = task_for(table, f"export column {header}", self._context, report)
        column = self._context.evaluator.choose(task, None, [], source)
        errors = report.frame().filter(severity=ERROR)
        for name in _names_in(source):
            # What cannot be worked out from a value that the entity lacks is only empty.
            errors = errors.filter(table[name].is_filled().gather(errors["row"]))
        failures.update(errors.select("row", "message").iter_rows())
        return column

    def _column(self, records: pl.DataFrame, slug: str) -> Column:
        if slug in BUILT_IN:
            return Column.of(records.select(BUILT_IN[slug]).to_series())
        prop = self._labels.properties[slug]
        fragment = pl.coalesce(stored.fragment_in(pl.col(data), slug) for data in ("data", "family_data"))
        fragments = records.select(fragment)
        if prop.type in (PropertyType.NUMBER, PropertyType.BOOLEAN, PropertyType.MEASUREMENT):
            text = stored.measurement_text(pl.first())
        else:
            text = stored.texts_in(pl.first()).list.join(MEMBER_SEPARATOR)
        return Column.of(fragments.select(text).to_series(), _KINDS.get(prop.type, Kind.CANONICAL)).tidied()

    def _slug_of(self, name: str, source: Scalar) -> str:
        slugs = self._labels.slugs_for(name.strip())
        if len(slugs) == 1:
            return slugs[0]
        if slugs:
            raise ValueError(
                f"{quote(name)} is the label of several properties. Use the slug of the one that you mean."
            )
        hint = did_you_mean(name, self._labels.titles)
        fixed = "" if is_expression(source) else " A fixed text is written in single quotes, as in 'new'."
        raise ValueError(f"{quote(name)} is not a property of {self.export.type_path}.{hint or fixed}")

    @cached_property
    def _context(self) -> Context:
        """Expressions read values as they do in a load of this root."""
        load_type = next(name for name, root in ROOTS.items() if root == root_of(self.export.type_path))
        return Context(LoaderDefinition(name=self.export.name, load_type=[load_type]), self.schema, self.limits)


def _names_in(source: Scalar) -> list[str]:
    """Raises ValueError for an expression that cannot run."""
    if not is_expression(source):
        return [str(source)] if names_a_property(source) else []
    check_syntax(str(source))
    return list(columns_named(str(source)))
