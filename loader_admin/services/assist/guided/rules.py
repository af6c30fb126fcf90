"""The adapter and loader that carry out a plan."""

from functools import cached_property
from typing import Any

from pipeline.definitions.builder import ColumnComparison, write_comparison
from pipeline.definitions.entity_types import PropertyType
from pipeline.definitions.schema import FAMILY_ID, FEDERATED_ID, NAME, OPTION_ID, OPTION_NAME
from pipeline.suggest.meanings import thing_of
from pipeline.suggest.proposals.derived import Rule, array_of
from pipeline.suggest.proposals.families import CUTS, Families
from pipeline.suggest.proposals.identity import joining_expression
from pipeline.suggest.proposals.pairs import NO_OPTION, find_pairs
from pipeline.suggest.proposals.plan import PARENT, FilePlan
from pipeline.suggest.proposals.profile import FileProfile

_IS_VARIANT = write_comparison(ColumnComparison(FAMILY_ID, "filled"))
# Some shops write a line break as `\n`. The one in `C:\new` is none.
_SHOWS_ESCAPED_BREAKS = r"\\n(?:$|[^a-z])"
_BREAKS = r"\s*(?:(?:\\r)?\\n\s*)+"
_HAS_ID = write_comparison(ColumnComparison(FEDERATED_ID, "filled"))


def column_names(plan: FilePlan, targets: dict[str, str]) -> dict[str, str]:
    """What the adapter calls each column that is stored, or that an id or a family is made from."""
    names = dict(targets)
    for place, header in enumerate(plan.id_columns, 1):
        names.setdefault(header, FEDERATED_ID if len(plan.id_columns) == 1 else f"Id part {place}")
    if plan.family:
        names.setdefault(plan.family, FAMILY_ID)
    return names


class PlanRules:
    """The rules for a plan whose columns go to `targets`."""

    def __init__(self, plan: FilePlan, file: FileProfile, targets: dict[str, str], families: Families | None) -> None:
        self._plan = plan
        self._file = file
        self._targets = targets
        self._families = families
        self._names = column_names(plan, targets)
        self._derived = [column for header, column in file.derived.items() if header in self._names]
        self._traits = self._trait_columns(families) if families else []
        for header in [*(header for column in self._derived for header in column.inputs), *self._traits]:
            self._names.setdefault(header, f"{header} as written")

    @property
    def column_mappings(self) -> dict[str, str]:
        return {header: name for header, name in self._names.items() if header not in self._file.derived}

    def for_adapter(self) -> list[Rule]:
        """The transform rules."""
        names = self._names
        rules = []
        for derived in self._derived:
            rules += derived.rules(names[derived.header], [names[header] for header in derived.inputs])
        for column in self._plan.columns:
            is_prose = column.header in self._targets and column.type == PropertyType.TEXT
            if is_prose and self._file.columns[column.header].sample.matching(_SHOWS_ESCAPED_BREAKS):
                rules.append({"op": "regex_replace", "field": names[column.header], "find": _BREAKS, "replace": " "})
        if len(self._plan.id_columns) > 1:
            joined = joining_expression([names[header] for header in self._plan.id_columns])
            rules.append({"op": "set_value", "field": FEDERATED_ID, "value": joined})
        if self._traits:
            traits = array_of([names[header] for header in self._traits])
            named = f"{traits}.filter(value => value && value !== '{NO_OPTION}').join(' / ')"
            rules.append({"op": "set_value", "field": OPTION_NAME, "value": named})
        return rules

    def for_loader(self, *, updates: bool) -> dict[str, Any]:
        """The loader's settings. A file without names that `updates` stored items leaves theirs alone."""
        plan, names = self._plan, self._names
        own_id = names[plan.id_columns[0]] if len(plan.id_columns) == 1 else FEDERATED_ID
        sources = {FEDERATED_ID: own_id}
        if plan.family:
            sources[FAMILY_ID] = names[plan.family]
        has_name = NAME in names.values()
        if not has_name and not updates:
            sources[NAME] = own_id
        parts = [name for header, name in names.items() if header not in self._targets and name not in sources]
        return {
            "federatedMappings": {target: source for target, source in sources.items() if target != source},
            "propertiesToRemove": parts,
            "conditionalColumns": self._family_rules(is_named=has_name or not updates),
            "idPrefix": plan.id_prefix,
            "duplicates": plan.duplicates,
            "onRowError": plan.on_row_error,
        }

    @cached_property
    def _share_a_name(self) -> bool:
        """Whether all of a family's rows have one name, which then does not tell its variants apart."""
        name, families = self._plan.header_for(NAME), self._families
        return bool(name and families and not families.have_rows and not families.differing(name))

    def _trait_columns(self, families: Families) -> list[str]:
        """The columns, such as a size and a color, whose values name the variants. None unless they tell them apart."""
        if not self._share_a_name:
            return []
        if paired := [pair.value for pair in find_pairs(self._file)]:
            return paired
        kinds = {column.header: column.type for column in self._plan.columns if column.header in self._targets}
        things = {header: thing_of(self._file.columns[header].name) for header in kinds}
        traits = [
            header for header in kinds if things[header] in ("color", "size") and self._file.columns[header].filled
        ]
        for header, kind in kinds.items():
            may_be_one = kind in (PropertyType.SINGLE_SELECT, PropertyType.MEASUREMENT) and things[header] != "weight"
            if may_be_one and families.told_apart_by([*traits, header]) > families.told_apart_by(traits):
                traits.append(header)
        return traits if families.told_apart_by(traits) == families.variants else []

    def _family_rules(self, *, is_named: bool) -> list[Rule]:
        """The conditional columns that make each variant's row an option of its family."""
        plan, families = self._plan, self._families
        if not families:
            return []
        own_id = f"{{{FEDERATED_ID}}}"
        rules = [
            # A row that names itself as its family is no variant.
            _rule(FAMILY_ID, f"{{{FAMILY_ID}}} === {own_id}", None),
            _rule(OPTION_ID, _IS_VARIANT, own_id),
        ]
        if plan.cut:
            rules.insert(0, _rule(FAMILY_ID, _HAS_ID, CUTS[plan.cut].expression(FEDERATED_ID)))
        if not is_named:
            return rules
        options = [OPTION_NAME] if self._traits else []
        if self._traits or not self._share_a_name:
            options.append(NAME)
        first_filled = " || ".join(f"{{{name}}}" for name in (*options, FEDERATED_ID))
        rules.append(_rule(OPTION_NAME, f"{_IS_VARIANT} && {_HAS_ID}", first_filled))
        if plan.variants == PARENT or families.have_rows:
            rules.append(_rule(NAME, _IS_VARIANT, None))
        elif not self._share_a_name:
            rules.append(_rule(NAME, _IS_VARIANT, f"{{{FAMILY_ID}}}"))
        return rules


def _rule(target: str, condition: str, value: str | None) -> Rule:
    return {"toProperty": target, "conditions": [{"conditional": condition, "value": value}]}
