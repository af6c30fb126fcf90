"""The rules under which a new header is read as an old one was. Files with the old header load as before."""

import re
from collections.abc import Mapping
from typing import Any

from pipeline.context.context import Context
from pipeline.context.mapping import new_names
from pipeline.core.names import fold
from pipeline.core.units import UNITS, unit_in_header
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.builder import write_column
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.references import Use, references
from pipeline.expressions import columns_named

_EXPRESSION_KEYS = {"when", "conditional", "default", "value"}
_PLACEHOLDER = re.compile(r'\{"(?:[^"\\]|\\.)+"\}|\{(?!\s)[^{}]+\}')


class Remapping:
    """Rewrites rules for `renames`, each old header's new one. A rule then names what both headers become."""

    def __init__(self, rules: Context, renames: Mapping[str, str]) -> None:
        self._rules = rules
        self._renames = renames
        self._names = new_names(renames, rules)
        self._common = {fold(old): name for old, name in self._names.items() if fold(old) != fold(name)}

    def adapter(self) -> AdapterDefinition:
        adapter = self._rules.rules
        rules = self._with_common_names(adapter, Use.READ | Use.COMPUTED)
        rules["columnMappings"] = adapter.column_mappings | {self._renames[old]: to for old, to in self._names.items()}
        ignored = [new for old, new in self._renames.items() if old not in self._names]
        rules["ignoredColumns"] = adapter.ignored_columns + ignored
        rules["defaults"] = {self._name(key): value for key, value in adapter.defaults.items()}
        rules["valueMappings"] = {}
        for key, values in adapter.value_mappings.items():
            rules["valueMappings"].setdefault(self._name(key), {}).update(values)
        units = {new: unit for old, new in self._renames.items() if (unit := self.unit_of(old, new))}
        rules["source"] = adapter.source.dump() | {"units": adapter.source.units | units}
        return AdapterDefinition.parse(rules)

    def config(self, config: LoaderDefinition) -> LoaderDefinition:
        mappings = {target: self._name(source) for target, source in config.federated_mappings.items()}
        # Under its common name, a column that is mapped and then removed would take the mapped copy with it.
        removed = [name if self._name(name) in mappings else self._name(name) for name in config.properties_to_remove]
        rules = self._with_common_names(config, Use.READ | Use.STEERING)
        return LoaderDefinition.parse(rules | {"federatedMappings": mappings, "propertiesToRemove": removed})

    def unit_of(self, old: str, new: str) -> str | None:
        """The unit of a measurement's bare numbers: the new header's own, or else the old header's."""
        name = self._names.get(old, old)
        labels = self._rules.attributes
        copies = [to for to, source in self._rules.config.federated_mappings.items() if fold(source) == fold(old)]
        props = (labels.live(slug) for target in (name, *copies) for slug in labels.slugs_for(target))
        family = next((UNITS[prop.unit].family for prop in props if prop and prop.unit), None)
        if family is None:
            return None
        stated = {fold(header): UNITS[symbol] for header, symbol in self._rules.source.units.items()}
        known = stated.get(fold(old)) or stated.get(fold(name)) or unit_in_header(old, family)
        return (unit_in_header(new, family) or known).symbol if known else None

    def _name(self, column: str) -> str:
        return self._common.get(fold(column), column)

    def _placeholder(self, found: re.Match[str]) -> str:
        names = columns_named(found[0])
        return write_column(self._name(names[0])) if names and fold(names[0]) in self._common else found[0]

    def _with_common_names(self, definition: AdapterDefinition | LoaderDefinition, uses: Use) -> dict[str, Any]:
        """A definition's dump, with the old headers replaced wherever it names them for one of these uses."""
        dumped = definition.dump()
        for *parents, key in {reference.path for reference in references(definition, uses)}:
            rule: Any = dumped
            for parent in parents:
                rule = rule[parent]
            if key in _EXPRESSION_KEYS:
                rule[key] = _PLACEHOLDER.sub(self._placeholder, rule[key])
            elif isinstance(rule[key], list):
                rule[key] = list(map(self._name, rule[key]))
            else:
                rule[key] = self._name(rule[key])
        return dumped
