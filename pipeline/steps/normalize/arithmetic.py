"""The `math` rule and a lookup with an operation, in decimal arithmetic."""

from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from decimal import Context as Precision

import polars as pl

from pipeline.context.context import Context
from pipeline.core.codes import LOOKUP_MISSING, RULE_FAILED, RULE_NOT_APPLIED
from pipeline.core.issues import Report, quoted
from pipeline.core.names import quote
from pipeline.core.table import Column, Kind, Table, map_distinct, number_text, only, repeated
from pipeline.core.units import TEMPERATURE, UNITS
from pipeline.definitions.entity_types import NUMERIC_TYPES, PropertyDefinition
from pipeline.definitions.rules import TransformRule
from pipeline.steps.operands.amounts import Amounts, warning_of_own_rates
from pipeline.steps.operands.lookups import looked_up, lookup_named
from pipeline.steps.operands.readings import input_column
from pipeline.values.cells import Parsed
from pipeline.values.decimals import decimal_text
from pipeline.values.numbers import round_decimal
from pipeline.values.reader import PLAIN_NUMBER

_EXACT = Precision(prec=60, rounding=ROUND_HALF_UP)
# A quotient keeps one digit more than other fractions, so that 10 / 3 * 3 is 10.
_QUOTIENT = Precision(prec=16, rounding=ROUND_HALF_UP)
_FRACTION = Precision(prec=15, rounding=ROUND_HALF_UP)
_OPERATIONS: dict[str | None, Callable[[Decimal, Decimal], Decimal]] = {
    "add": _EXACT.add,
    "subtract": _EXACT.subtract,
    "multiply": _EXACT.multiply,
    "divide": _QUOTIENT.divide,
    "percentage_add": lambda number, percent: _EXACT.multiply(number, _EXACT.add(percent, 100)).scaleb(-2, _EXACT),
    "round": lambda number, decimals: round_decimal(number, int(decimals)),
    "ceil": lambda number, _: number.to_integral_value(ROUND_CEILING),
    "floor": lambda number, _: number.to_integral_value(ROUND_FLOOR),
    "ending": lambda number, ending: _with_ending(number, ending),
    "at_least": max,
}
_OF_LIKE_AMOUNTS = ("add", "subtract", "at_least")
_SHORT = r"^-?[0-9]{1,9}(\.[0-9]{1,6})?$"
_NUMBER = r"^-?[0-9]{1,30}(\.[0-9]{1,30})?$"
_FIXED = pl.Decimal(38, 14)


def as_number(name: str, context: Context) -> PropertyDefinition:
    """The property as which `math` reads a column: its own if that is numeric."""
    prop = context.attributes.live(name)
    return prop if prop and prop.type in NUMERIC_TYPES else PLAIN_NUMBER


def calculate(table: Table, name: str, rule: TransformRule, title: str, context: Context, report: Report) -> Column:
    """The column after the rule. A cell that cannot be worked out is refused, with a row error."""

    def report_rows(where: pl.Series, message: pl.Series | str, *, fails: bool = True) -> None:
        report.add_cells(RULE_FAILED if fails else RULE_NOT_APPLIED, table, name, where, message)

    source = input_column(table, rule.operand_column, name, context) if rule.operand_column else None
    amounts = Amounts(table, context, name)
    multiplied = bool(source) and rule.operation not in _OF_LIKE_AMOUNTS
    converted = amounts.converted([name, source] if source else [name], multiplied=multiplied)

    def read(own: str) -> Parsed:
        if own in converted:
            return warning_of_own_rates(amounts.read(own, table[own], multiplied=multiplied))
        return context.values.extract_units(own, table[own], as_number(own, context), report)

    field = read(name)
    unreadable = field.faults.is_not_null()
    # A number property's own step reports its unreadable cells.
    failed = unreadable & (as_number(name, context) is PLAIN_NUMBER)
    report_rows(failed, f"{title} cannot use it: " + field.faults)
    due = field.column.text.is_not_null() & ~unreadable
    operands = repeated(number_text(rule.number or Decimal(0)), table.height)
    if source:
        operand = read(source)
        header = quote(table[source].header or source)
        unusable = due & operand.faults.is_not_null()
        report_rows(unusable, f"{title} cannot use {header}: " + operand.faults)
        operands = operand.column.text
        lacking = due & operands.is_null()
        if rule.operation in ("multiply", "divide"):
            report_rows(lacking, f"{title} needs {header}, which is empty. Fill it in, or give the rule a condition.")
            unusable |= lacking
        else:
            report_rows(lacking, f"{title} left it as it is, since {header} is empty.", fails=False)
        failed |= unusable
        due = due & ~lacking & ~unusable
    elif rule.table:
        keys = input_column(table, rule.from_column or "", name, context)
        found = looked_up(table, keys, lookup_named(rule.table, context), due, context, report)
        operands = only(found.text, found.text.str.contains(_NUMBER).fill_null(False))
        wrong = due & operands.is_null() & ~found.is_kind(Kind.REFUSED)
        given = f"The lookup {quote(rule.table)} gives " + quoted(found.text.fill_null(""))
        advice = ", which is no number. Write it there with a point before its decimals, as in 1.25."
        report.add_cells(LOOKUP_MISSING, table, keys, wrong, given + advice)
        failed |= due & operands.is_null()
        due = due & operands.is_not_null()

    numbers = only(field.column.text, due)
    answers = _short_answers(rule, numbers, operands)
    if (rest := due & answers.is_null()).any():
        pairs = only(numbers, rest) + "|" + operands
        answers = answers.fill_null(map_distinct(pairs, lambda pair: _answer(rule.operation, pair)))
    unanswered = due & answers.is_null()
    reason = "would divide by zero" if rule.operation == "divide" else "cannot combine units of different kinds"
    report_rows(unanswered, f"{title} {reason}.")
    return table[name].put(due, answers, Kind.CANONICAL).put(failed | unanswered, None, Kind.REFUSED)


def _short_answers(rule: TransformRule, numbers: pl.Series, operands: pl.Series) -> pl.Series:
    """What `_answer` gives, where Polars' fixed-point numbers are exact. Null for the rest."""
    decimals = int(rule.number or 0)
    if rule.operation in ("divide", "ending") or (rule.operation == "round" and decimals < 0):
        return repeated(None, len(numbers))
    number, operand = (pl.lit(only(text, text.str.contains(_SHORT))).cast(_FIXED) for text in (numbers, operands))
    result = {
        "add": number + operand,
        "subtract": number - operand,
        "multiply": number * operand,
        "percentage_add": number * (operand + 100) / 100,
        "at_least": pl.when(number < operand).then(operand).when(number >= operand).then(number),
        "ceil": number.ceil(),
        "floor": number.floor(),
    }.get(str(rule.operation))
    answers = decimal_text(number.round(decimals, "half_away_from_zero") if result is None else result)
    return only(answers, answers.str.len_bytes().fill_null(0) <= _FRACTION.prec)


def _answer(operation: str | None, pair: str) -> str | None:
    """The result for `number|operand`, each perhaps with a unit. None where there is none."""
    first, second = pair.split("|")
    number, _, unit = first.partition(" ")
    digits, _, other_unit = second.partition(" ")
    operand = Decimal(digits)
    if unit and other_unit and operation in _OF_LIKE_AMOUNTS:
        if UNITS[unit].family != UNITS[other_unit].family:
            return None
        if operation == "at_least" and unit != other_unit and UNITS[unit].family == TEMPERATURE:
            return None
        # What is added to a temperature is a difference, so the units' offsets play no part.
        operand = _QUOTIENT.divide(_EXACT.multiply(operand, UNITS[other_unit].size), UNITS[unit].size)
    if operation == "divide" and not operand:
        return None
    result = _OPERATIONS[operation](Decimal(number), operand)
    answer = number_text(result if operation == "divide" or result == int(result) else _FRACTION.plus(result))
    return f"{answer} {unit}" if unit else answer


def _with_ending(number: Decimal, ending: Decimal) -> Decimal:
    """The least number from this one up that ends so: 12.99 for 0.99, and 19.90 for 9.90. A price of 0 stays none."""
    if number <= 0:
        return number
    step = 10 ** len(str(int(ending))) if ending >= 1 else 1
    return _EXACT.add(
        _EXACT.divide(_EXACT.subtract(number, ending), step).to_integral_value(ROUND_CEILING) * step, ending
    )
