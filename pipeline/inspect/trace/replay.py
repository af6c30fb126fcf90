"""The two steps of ordered rules. Only their end is stored, so the row goes through the real rules once more."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pipeline.context.context import Context
from pipeline.core.issues import Report
from pipeline.core.names import listing, quote
from pipeline.core.table import Scalar, Table
from pipeline.definitions.conditions import Condition, ConditionalColumn
from pipeline.definitions.rules import TransformRule
from pipeline.expressions import columns_named, is_expression
from pipeline.inspect.trace.hops import Address, Change, Hop, Input, Owner, Place, Reason, differs, value_of
from pipeline.inspect.trace.reasons import worded
from pipeline.steps.normalize.rules import apply_rule
from pipeline.steps.operands.readings import task_for
from pipeline.steps.preprocess.conditional import apply_definition

RULES, CONDITIONALS = "Transform Rules", "Evaluate Conditional Columns"
_DEEDS = {
    "copy": "copies the column {source}",
    "concatenate": "joins the columns {fields}",
    "prepend": "adds {value} at the start",
    "append": "adds {value} at the end",
    "find_replace": "replaces {find} with {replace}",
    "regex_replace": "replaces what matches {find} with {replace}",
    "uppercase": "writes it in capitals",
    "lowercase": "writes it in lower case",
    "slugify": "makes a slug of it",
    "truncate": "shortens it to {length} characters",
    "add": "adds {operand}",
    "subtract": "subtracts {operand}",
    "multiply": "multiplies it by {operand}",
    "divide": "divides it by {operand}",
    "percentage_add": "adds {operand} percent",
    "round": "rounds it to {operand} decimals",
    "ceil": "rounds it up to a whole number",
    "floor": "rounds it down to a whole number",
}


@dataclass
class _Account:
    """What one rule did for one row."""

    context: Context
    table: Table
    name: str
    reasons: list[Reason] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    # The column whose cell it took over.
    copied: str | None = None

    def holds(self, condition: str) -> bool | None:
        """None where it fails."""
        self.inputs += columns_named(condition)
        faults = Report()
        verdict = self.context.evaluator.test(task_for(self.table, self.name, self.context, faults), condition)[0]
        return None if faults else verdict

    def sets(self, subject: str, value: Scalar, place: Place | None) -> None:
        if is_expression(value):
            self.inputs += columns_named(str(value))
            self.reasons.append(Reason(f"{subject} works it out as", place, str(value)))
        else:
            self.reasons.append(Reason(f"{subject} sets it to {worded(value)}.", place))

    def chooses(self, title: str, conditions: Sequence[Condition], default: Scalar, place: Place) -> None:
        for index, condition in enumerate(conditions):
            if (verdict := self.holds(condition.conditional)) is not False:
                own = Place(place.owner, (*place.path, "conditions", index))
                outcome = "holds" if verdict else "fails with an error"
                self.reasons.append(Reason(f"{title}: condition {index + 1} {outcome}:", own, condition.conditional))
                if verdict:
                    self.sets("So it", condition.value, None)
                return
        subject = f"{title}: no condition holds, so it" if conditions else title
        if default is None:
            self.reasons.append(Reason(f"{subject} gives no value.", place))
        else:
            self.sets(subject, default, Place(place.owner, (*place.path, "default")))

    def of_rule(self, index: int, rule: TransformRule) -> None:
        title, place = f"Rule {index + 1}", Place(Owner.ADAPTER, ("transform_rules", index))
        if rule.when and not self.holds(rule.when):
            self.reasons.append(Reason(f"{title} does not apply to this row. It needs", place, rule.when))
            return
        if rule.op == "set_value":
            self.sets(title, rule.value, place)
        elif rule.op == "conditional":
            self.chooses(title, rule.conditions, rule.default, place)
        else:
            self.reasons.append(Reason(f"{title} {_deed(rule)}.", place))
            self.inputs += [*rule.fields, *filter(None, [rule.from_column])]
            self.copied = rule.from_column if rule.op == "copy" else None
        if rule.when:
            self.reasons.append(Reason("It applies because this holds:", None, rule.when))

    def of_definition(self, index: int, definition: ConditionalColumn) -> None:
        title, place = f"Conditional column {index + 1}", Place(Owner.CONFIG, ("conditional_columns", index))
        source = definition.from_property
        if definition.conditions or source is None:
            self.chooses(title, definition.conditions, definition.default, place)
            return
        self.copied = source
        self.inputs.append(source)
        self.reasons.append(Reason(f"{title} copies the column {quote(source)}.", place))
        if definition.default is not None and self.table[self.table.find(source) or source].text[0] is None:
            self.sets("That is empty, so it", definition.default, None)


def _deed(rule: TransformRule) -> str:
    return _DEEDS[rule.operation or rule.op].format(
        source=quote(rule.from_column or ""),
        fields=listing(list(map(quote, rule.fields))),
        value=worded(rule.value),
        find=quote(rule.find),
        replace=quote(rule.replace) if rule.replace else "nothing",
        length=rule.length,
        operand=f"the column {quote(rule.from_column)}" if rule.from_column else rule.number or 0,
    )


class Replay:
    """`tables` are the row before the step and after each of its first `most` rules. Raises `StopLoad` as they do."""

    def __init__(self, step: int, title: str, before: Table, context: Context, most: int | None = None) -> None:
        self._step = step
        self._context = context
        rules = context.rules.transform_rules if title == RULES else context.config.conditional_columns
        self._rules: Sequence[TransformRule | ConditionalColumn] = rules[:most]
        self.tables = [before]
        for rule in self._rules:
            if isinstance(rule, TransformRule):
                self.tables.append(apply_rule(self.tables[-1], rule, "", context, Report()))
            else:
                self.tables.append(apply_definition(self.tables[-1], rule, context, Report()))

    def hops(self, name: str, *, follows_copies: bool) -> list[Hop]:
        return list(self._backwards(name, follows_copies))[::-1]

    def _backwards(self, name: str, follows_copies: bool) -> Iterator[Hop]:
        for index, rule in reversed(list(enumerate(self._rules))):
            table, new = self.tables[index], self.tables[index + 1][name]
            if new is table.columns.get(name):
                continue
            account = _Account(self._context, table, name)
            if isinstance(rule, TransformRule):
                account.of_rule(index, rule)
            else:
                account.of_definition(index, rule)
            copied = table.find(account.copied) if account.copied and follows_copies else None
            source = copied or (name if name in table else None)
            if source == name and not differs(table[name], new):
                continue
            hop = Change(self._context, table, source, name, new).hop(self._step, account.reasons)
            for read in dict.fromkeys(map(table.find, account.inputs)):
                if read and read != source:
                    hop.inputs.append(Input(self._address(index, read), value_of(table[read])))
            yield hop
            if source is None:
                return
            name = source

    def _address(self, index: int, name: str) -> Address:
        """Of a cell as a rule saw it."""
        is_untouched = self.tables[index][name] is self.tables[0].columns.get(name)
        return Address(self._step - 1, name) if is_untouched else Address(self._step, name, index)
