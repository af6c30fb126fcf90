"""What an adapter's transform rule or a loader's conditional column did for the traced row, in words."""

from collections.abc import Sequence

from pipeline.core.names import listing, quote
from pipeline.core.table import Scalar, literal_cell
from pipeline.core.trail import Account, Owner, Place, Reason
from pipeline.definitions.rules import Condition, ConditionalColumn, TransformRule
from pipeline.expressions import is_expression

TRANSFORM_RULES = Place(Owner.ADAPTER, ("transform_rules",))
CONDITIONAL_COLUMNS = Place(Owner.LOADER, ("conditional_columns",))
_DEEDS = {
    "copy": "copies the column {source}",
    "copy_link": "takes the address of the link in the column {source}",
    "split": "takes part {part} of the column {source}, split at {separator}",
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
    "ending": "rounds it up to end in {operand}",
    "at_least": "raises it to at least {operand}",
    "lookup": "sets it to {operand}",
}


def worded(value: Scalar) -> str:
    """A rule's value as a sentence names it."""
    text = literal_cell(value)[0]
    return "empty" if text is None else quote(text)


def named_alike(header: str, name: str) -> str:
    return f"The column {quote(header)} is named like {name}, so it needs no mapping."


def explain_rule(account: Account, index: int, rule: TransformRule) -> None:
    """Complete the account of a rule that has run. The evaluator has noted its verdicts and inputs there."""
    title = f"Rule {index + 1}"
    place = TRANSFORM_RULES.within(index)
    if rule.when and not account.verdicts[rule.when]:
        account.reasons = [Reason(f"{title} does not apply to this row. It needs", place, rule.when)]
        return
    if rule.op == "set_value":
        account.reasons = [_setting(title, rule.value, place)]
    elif rule.op == "conditional":
        account.reasons = _choice(account, title, rule.conditions, rule.default, place)
    else:
        account.reasons = [Reason(f"{title} {_deed(rule)}.", place)]
        account.inputs += [*rule.fields, *filter(None, [rule.from_column])]
        account.copied_from = rule.from_column if rule.op == "copy" else None
    if rule.when:
        account.reasons.append(Reason("It applies because this holds:", None, rule.when))


def explain_conditional_column(account: Account, index: int, definition: ConditionalColumn) -> None:
    """The same for a conditional column."""
    title = f"Conditional column {index + 1}"
    place = CONDITIONAL_COLUMNS.within(index)
    source = definition.from_property
    if definition.conditions or source is None:
        account.reasons = _choice(account, title, definition.conditions, definition.default, place)
        return
    account.copied_from = source
    account.inputs.insert(0, source)
    account.reasons.insert(0, Reason(f"{title} copies the column {quote(source)}.", place))


def falling_back_to(default: Scalar) -> Reason:
    return _setting("That is empty, so it", default, None)


def _choice(
    account: Account, title: str, conditions: Sequence[Condition], default: Scalar, place: Place
) -> list[Reason]:
    for index, condition in enumerate(conditions):
        verdict = account.verdicts[condition.conditional]
        subject, own_place = f"{title}: condition {index + 1}", place.within("conditions", index)
        if verdict is None:
            return [Reason(f"{subject} fails with an error:", own_place, condition.conditional)]
        if verdict:
            holds = Reason(f"{subject} holds:", own_place, condition.conditional)
            return [holds, _setting("So it", condition.value, None)]
    subject = f"{title}: no condition holds, so it" if conditions else title
    if default is None:
        return [Reason(f"{subject} gives no value.", place)]
    return [_setting(subject, default, place.within("default"))]


def _setting(subject: str, value: Scalar, place: Place | None) -> Reason:
    if is_expression(value):
        return Reason(f"{subject} works it out as", place, str(value))
    return Reason(f"{subject} sets it to {worded(value)}.", place)


def _deed(rule: TransformRule) -> str:
    return _DEEDS[rule.operation or rule.op].format(
        source=quote(rule.from_column or ""),
        fields=listing(list(map(quote, rule.fields))),
        value=worded(rule.value),
        find=quote(rule.find),
        replace=quote(rule.replace) if rule.replace else "nothing",
        part=rule.part,
        separator=quote(rule.separator),
        length=rule.length,
        operand=_operand(rule),
    )


def _operand(rule: TransformRule) -> str:
    column = f"the column {quote(rule.from_column or '')}"
    if rule.table:
        return f"what the lookup {quote(rule.table)} has for {column}"
    return column if rule.from_column else str(rule.number or 0)
