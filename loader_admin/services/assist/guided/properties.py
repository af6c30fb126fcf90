"""The type, properties and option sets that a plan adds to the schema."""

from loader_admin.models import Record
from loader_admin.services.assist.guided.money import Money, key_of
from loader_admin.services.rules.schema.proposals import hyphenated_slug, property_slug
from pipeline.core.currencies import check_currency
from pipeline.core.names import caseless, fold, free_name, quote
from pipeline.core.sheet_errors import is_sheet_error
from pipeline.core.table import MEMBER_SEPARATOR
from pipeline.definitions.base import Problem
from pipeline.definitions.entity_types import (
    LIST_TYPES,
    SELECT_TYPES,
    EntityTypeDefinition,
    OptionSetDefinition,
    PropertyDefinition,
    PropertyType,
)
from pipeline.definitions.schema import BUILT_IN_COLUMNS, NAME, Schema, lineage
from pipeline.definitions.source import Source
from pipeline.suggest.proposals.plan import IGNORE, NEW, ColumnPlan, FilePlan
from pipeline.suggest.proposals.profile import FileProfile
from pipeline.suggest.proposals.results import whole_column
from pipeline.suggest.proposals.types import MOST_OPTIONS, as_lists
from pipeline.suggest.proposals.usual import offered_properties, with_proposed_rules
from pipeline.values.choices import OptionIndex, new_options
from pipeline.values.reader import ValueReader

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
        self._stored = schema.properties(self.type_path)
        self.offered = offered_properties(schema, self.type_path)
        self.money = Money(plan, file, self.offered, {*self._stored} if _has_items() else set())
        self.new: dict[str, PropertyDefinition] = {}
        self.option_sets: dict[str, OptionSetDefinition] = {}
        self.targets: dict[str, str] = {}  # by header
        self.new_options: dict[str, list[str]] = {}  # by header, the values that a stored option set lacks
        self._under_root = schema.properties_within(ROOT)
        self._labels = {fold(title) for title in BUILT_IN_COLUMNS.values()}
        self._labels |= {fold(prop.title) for prop in self._stored.values()}
        self._gain_usual()
        for index, column in enumerate(plan.columns):
            if column.target == IGNORE:
                continue
            if fault := self._fault(column):
                field, message = fault
                self.problems.append(Problem(("columns", index, field), message))
            else:
                self.targets[column.header] = self._add(column) if column.target == NEW else self._use(column)
        for header, slug in self.targets.items():
            if slug in self.new:
                self.new[slug] = with_proposed_rules(self.new[slug], file.columns[header])

    def _gain_usual(self) -> None:
        """The first type starts with all of the usual properties, and any other gains those that columns go to."""
        used = {column.target for column in self._plan.columns}
        own = {fold(column.label) for column in self._plan.columns if column.target == NEW}
        is_starter = not self._plan.type_path and not usable_types(self._schema)
        for slug, prop in self.offered.items():
            is_wanted = slug in used or (is_starter and fold(prop.title) not in own)
            if slug in self._stored or not is_wanted:
                continue
            # In a stored type, it would make the other suppliers' products incomplete.
            is_recommended = prop.recommended and not self._plan.type_path
            currency = self.money.kept(slug) or prop.currency
            self.new[slug] = prop.model_copy(update={"currency": currency, "recommended": is_recommended})
            self._labels.add(fold(prop.title))
            if prop.option_set and prop.option_set not in self._sets:
                self.option_sets[prop.option_set] = OptionSetDefinition(slug=prop.option_set, name=prop.label)

    @property
    def _sets(self) -> dict[str, OptionSetDefinition]:
        return {each.slug: each for each in self._schema.option_sets} | self.option_sets

    @property
    def entity_types(self) -> list[EntityTypeDefinition]:
        """The type with its new properties, and those along its path whose prices get their currency."""
        types = []
        for path in lineage(self.type_path):
            stored = self._schema.types[path].properties if path in self._schema.types else []
            priced = [prop for prop in stored if not prop.currency and self.money.kept(prop.slug)]
            properties = [prop.model_copy(update={"currency": self.money.kept(prop.slug)}) for prop in priced]
            if path == self.type_path:
                named = {} if self._plan.type_path else {"label": self._plan.type_label or None}
                properties += self.new.values()
                types.append(EntityTypeDefinition.parse({"path": path, "properties": properties, **named}))
            elif properties:
                types.append(EntityTypeDefinition(path=path, properties=properties))
        return types

    def applied(self) -> Schema:
        """The schema as it would be."""
        types = dict(self._schema.types)
        for changed in self.entity_types:
            stored = types[changed.path].properties if changed.path in types else []
            properties = {prop.slug: prop for prop in (*stored, *changed.properties)}
            types[changed.path] = EntityTypeDefinition(path=changed.path, properties=list(properties.values()))
        return Schema(
            option_sets=list(self._sets.values()), entity_types=list(types.values()), lookups=self._schema.lookups
        )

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
            if column.target not in (NAME, *self.offered):
                return "target", "Choose where this column goes."
            is_select = column.target != NAME and self.offered[column.target].type in SELECT_TYPES
            if is_select and self._adds_options(column) and not self._can_be_options(column):
                return "target", "These values are too many or too long to be options. Choose a new property."
            return None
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
        if column.type in SELECT_TYPES and not self._can_be_options(column):
            return "type", "These values are too many or too long to be options. Choose a kind of text."
        return None

    def _can_be_options(self, column: ColumnPlan) -> bool:
        labels = self._option_labels(column)
        return len(labels) <= MOST_OPTIONS and all(len(label) <= _LONGEST_OPTION for label in labels)

    def _adds_options(self, column: ColumnPlan) -> bool:
        """A set without options takes none of the values, so there is nothing to ask."""
        return column.adds_options or not self._schema.options(self.offered[column.target])

    def _use(self, column: ColumnPlan) -> str:
        """Gives an offered property the options that a column needs, and returns its slug."""
        prop = self.offered.get(column.target)
        if prop and prop.option_set:
            stored = OptionIndex(self._schema.options(prop))
            if self._schema.options(prop):
                self.new_options[column.header] = [
                    each for each in self._option_labels(column) if not stored.knows(each)
                ]
            if self._adds_options(column):
                self._add_options(column, prop)
        return column.target

    def _add(self, column: ColumnPlan) -> str:
        """Makes a column's new property, and returns its slug."""
        unit = column.unit if column.type == PropertyType.MEASUREMENT else None
        # Under one root a slug has one meaning, so another type's is shared only where it means the same.
        clashing = [slug for slug, prop in self._under_root.items() if (prop.type, prop.unit) != (column.type, unit)]
        wanted = property_slug(column.label)[:_LONGEST_SLUG] or "property"
        slug = free_name(wanted, {*BUILT_IN_COLUMNS, *self._stored, *self.new, *clashing}, "")
        self._labels.add(fold(column.label))
        currency = column.currency or self.money.kept(key_of(column))
        self.new[slug] = PropertyDefinition(
            slug=slug,
            label=column.label,
            type=PropertyType(column.type),
            unit=unit,
            currency=currency if column.type == PropertyType.NUMBER and currency else None,
            option_set=self._add_options(column, self._under_root.get(slug)) if column.type in SELECT_TYPES else None,
            level="family" if column.on_family and self._plan.variants else "option",
        )
        return slug

    def _add_options(self, column: ColumnPlan, namesake: PropertyDefinition | None) -> str:
        """Puts a column's values into its namesake's option set or a new one, and returns that set's slug."""
        sets = self._sets
        if namesake and namesake.option_set:
            target = sets[namesake.option_set]
        else:
            slug = free_name(hyphenated_slug(column.label)[:_LONGEST_SLUG] or "options", sets, "-")
            target = OptionSetDefinition(slug=slug, name=column.label)
        options = [*target.options, *new_options(target.options, self._option_labels(column))]
        self.option_sets[target.slug] = target.model_copy(update={"options": options})
        return target.slug

    def _holds_lists(self, column: ColumnPlan) -> bool:
        """Where rows are merged, each may hold one whole value, such as `Sideboards, buffets & tables`."""
        prop = self.offered.get(column.target)
        if column.type not in LIST_TYPES or (prop and prop.type not in LIST_TYPES):
            return False
        return self._plan.duplicates != "merge" or bool(self._file.columns[column.header].sample.matching(r"[|;\x00]"))

    def _option_labels(self, column: ColumnPlan) -> list[str]:
        """A column's distinct values in the file's order, each in the first spelling that it has there."""
        cells = self._reader.without_placeholders(whole_column(self._file, column.header).column)
        cells = cells.put(is_sheet_error(cells.text), None)
        if self._holds_lists(column):
            prop = self.offered.get(column.target)
            stored = OptionIndex(self._schema.options(prop) if prop else [])
            cells = as_lists(cells, self._file.columns[column.header], stored.knows)
        labels: dict[str, str] = {}
        for label in cells.text.str.split(MEMBER_SEPARATOR).explode().drop_nulls().unique(maintain_order=True):
            labels.setdefault(caseless(label), label)
        return list(labels.values())


def usable_types(schema: Schema) -> list[str]:
    return [path for path in schema.types_within(ROOT) if path != ROOT and not schema.is_archived(path)]


def _has_items() -> bool:
    return Record.objects.filter(scope=ROOT).exists()
