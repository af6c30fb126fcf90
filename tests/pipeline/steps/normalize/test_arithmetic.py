import random

import polars as pl
import pytest

from pipeline.core.table import number_text
from pipeline.definitions.rules import TransformRule
from pipeline.steps.normalize.arithmetic import _answer, _short_answers


@pytest.mark.parametrize("operation", ["add", "subtract", "multiply", "percentage_add", "round", "ceil", "floor"])
def test_the_short_cut_agrees_with_decimal_arithmetic(operation):
    chance = random.Random(7)

    def numbers():
        sizes = (chance.randint(-(10**digits), 10**digits) for digits in chance.choices(range(12), k=2_000))
        return pl.Series([number_text(size / 10 ** chance.randrange(8)) for size in sizes])

    value = None if operation in ("ceil", "floor") else 2
    rule = TransformRule.parse({"op": "math", "field": "price", "operation": operation, "value": value})
    first, second = numbers(), pl.Series(["2"] * 2_000) if operation == "round" else numbers()
    short = {
        f"{a}|{b}": answer for a, b, answer in zip(first, second, _short_answers(rule, first, second), strict=True)
    }
    answered = {pair: answer for pair, answer in short.items() if answer is not None}
    assert len(answered) > 500
    assert answered == {pair: _answer(operation, pair) for pair in answered}
