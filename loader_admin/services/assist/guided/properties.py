"""The type, properties and option sets that a plan adds to the schema."""

from loader_admin.services.rules.schema.proposals import hyphenated_slug, option_key, property_slug
from pipeline.core.currencies import check_currency
from pipeline.core.names import caseless, fold, free_name, quote
from pipeline.core.sheet_errors import is_sheet_error
from pipeline.core.table import MEMBER_SEPARATOR
from pipeline.definitions.base import Problem
from pipeline.definitions.entity_types import (
    SELECT_TYPES,
    EntityTypeDefinition,
    OptionDefinition,
    OptionSetDefinition,
    PropertyDefinition,
    PropertyType,
)
from pipeline.definitions.schema import BUILT_IN_COLUMNS, NAME, Schema
from pipeline.definitions.source import Source
from pipeline.suggest.proposals.plan import IGNORE, NEW, ColumnPlan, FilePlan
from pipeline.suggest.proposals.profile import FileProfile
from pipeline.suggest.proposals.results import whole_column
from pipeline.suggest.proposals.types import MOST_OPTIONS
from pipeline.values.choices import OptionIndex
from pipeline.values.reader import ValueReader
from pipeline.values.texts import split_cells

ROOT = "item"
_LONGEST_SLUG = 80
_LONGEST_OPTION = 190


class Additions:
    """What a plan adds to the schema. A column with a problem is left out, so that the others can be previewed."""

    def __init__(self, plan: FilePlan, file: FileProfile, schema: Schema, source: Source) -> None:
        self._plan = plan
        self._file = file
        self._schema = schema
        self._reader = ValueReader(source, schema)
        self.problems: list[Problem] = []
        self.type_path = plan.type_path or self._new_path()
        self.existing = schema.properties(self.type_path)
        self.new: dict[str, PropertyDefinition] = {}
        self.option_sets: dict[str, OptionSetDefinition] = {}
        self.targets: dict[str, str] = {}  # by header
        self._under_root = schema.properties_within(ROOT)
        self._labels = {fold(title) for title in BUILT_IN_COLUMNS.values()}
        self._labels |= {fold(prop.title) for prop in self.existing.values()}
        for index, column in enumerate(plan.columns):
            if column.target == IGNORE:
                continue
            if fault := self._fault(column):
                field, message = fault
                self.problems.append(Problem(("columns", index, field), message))
            else:
                self.targets[column.header] = self._add(column) if column.target == NEW else column.target

    @property
    def entity_type(self) -> EntityTypeDefinition:
        named = {} if self._plan.type_path else {"label": self._plan.type_label or None}
        return EntityTypeDefinition.parse({"path": self.type_path, "properties": list(self.new.values()), **named})

    def applied(self) -> Schema:
        """The schema as it would be."""
        stored = self._schema.types.get(self.type_path)
        whole = EntityTypeDefinition(
            path=self.type_path, properties=[*(stored.properties if stored else ()), *self.new.values()]
        )
        sets = {each.slug: each for each in self._schema.option_sets} | self.option_sets
        types = self._schema.types | {self.type_path: whole}
        return Schema(option_sets=list(sets.values()), entity_types=list(types.values()))

    def _new_path(self) -> str:
        label = self._plan.type_label
        if not label:
            self.problems.append(Problem(("type_label",), "Give the type a name, such as Furniture."))
        elif fold(label) in {fold(self._schema.types[path].label or "") for path in self._schema.types_within(ROOT)}:
            message = f"There is already a type called {quote(label)}. Choose it as the type, or give another name."
            self.problems.append(Problem(("type_label",), message))
        return free_name(f"{ROOT}:{hyphenated_slug(label)[:_LONGEST_SLUG] or 'product'}", self._schema.types, "-")

    def _fault(self, column: ColumnPlan) -> tuple[str, str] | None:
        """The field of a column's plan that is wrong, and why."""
        if column.target != NEW:
            if rival := next((header for header, slug in self.targets.items() if slug == column.target), None):
                return "target", f"The column {quote(rival)} goes there already. Choose another for one of them."
            return None if column.target in (NAME, *self.existing) else ("target", "Choose where this column goes.")
        if not column.label:
            return "label", "Give the property a name."
        if fold(column.label) in self._labels:
            return "label", f"The type has a property called {quote(column.label)} already. Give another name."
        if column.type == PropertyType.MEASUREMENT and not column.unit:
            return "unit", "Choose the unit that these numbers are in."
        if column.type == PropertyType.NUMBER and column.currency:
            try:
                check_currency(column.currency)
            except ValueError as refusal:
                return "currency", str(refusal)
        if column.type in SELECT_TYPES:
            labels = self._option_labels(column)
            if len(labels) > MOST_OPTIONS or any(len(label) > _LONGEST_OPTION for label in labels):
                return "type", "These values are too many or too long to be options. Choose a kind of text."
        return None

    def _add(self, column: ColumnPlan) -> str:
        """Makes a column's new property, and returns its slug."""
        unit = column.unit if column.type == PropertyType.MEASUREMENT else None
        # Under one root a slug has one meaning, so another type's is shared only where it means the same.
        clashing = [slug for slug, prop in self._under_root.items() if (prop.type, prop.unit) != (column.type, unit)]
        wanted = property_slug(column.label)[:_LONGEST_SLUG] or "property"
        slug = free_name(wanted, {*BUILT_IN_COLUMNS, *self.existing, *self.new, *clashing}, "")
        self._labels.add(fold(column.label))
        self.new[slug] = PropertyDefinition(
            slug=slug,
            label=column.label,
            type=PropertyType(column.type),
            unit=unit,
            currency=column.currency if column.type == PropertyType.NUMBER and column.currency else None,
            option_set=self._add_options(column, self._under_root.get(slug)) if column.type in SELECT_TYPES else None,
            level="family" if column.on_family and self._plan.variants else "option",
        )
        return slug

    def _add_options(self, column: ColumnPlan, namesake: PropertyDefinition | None) -> str:
        """Puts a column's values into its namesake's option set or a new one, and returns that set's slug."""
        sets = {each.slug: each for each in self._schema.option_sets} | self.option_sets
        if namesake and namesake.option_set:
            target = sets[namesake.option_set]
        else:
            slug = free_name(hyphenated_slug(column.label)[:_LONGEST_SLUG] or "options", sets, "-")
            target = OptionSetDefinition(slug=slug, name=column.label)
        index = OptionIndex(target.options)
        options = {option.key: option for option in target.options}
        for label in self._option_labels(column):
            if not index.knows(label):
                key = free_name(option_key(label), options, "-")
                options[key] = OptionDefinition(key=key, label=label)
        self.option_sets[target.slug] = target.model_copy(update={"options": list(options.values())})
        return target.slug

    def _option_labels(self, column: ColumnPlan) -> list[str]:
        """A column's distinct values in the file's order, each in the first spelling that it has there."""
        cells = self._reader.without_placeholders(whole_column(self._file, column.header).column)
        cells = cells.put(is_sheet_error(cells.text), None)
        if column.type == PropertyType.MULTI_SELECT:
            cells = split_cells(cells)
        labels: dict[str, str] = {}
        for label in cells.text.str.split(MEMBER_SEPARATOR).explode().drop_nulls().unique(maintain_order=True):
            labels.setdefault(caseless(label), label)
        return list(labels.values())
