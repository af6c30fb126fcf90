import random

import pytest

from pipeline.expressions import check_syntax, columns_named, is_expression


@pytest.mark.parametrize(
    ("value", "expected"), [("{a}", True), ("a {", True), ("a + b", False), (3, False), (None, False)]
)
def test_a_value_with_a_brace_is_an_expression(value, expected):
    assert is_expression(value) is expected


@pytest.mark.parametrize(
    ("source", "columns"),
    [
        ("{a} + {Pack Size} + {a}", ["a", "Pack Size"]),
        ("{Size 3/4\"} + {men's}", ['Size 3/4"', "men's"]),
        ("'item:{kind}' + \"{b}\"", ["kind", "b"]),
        (r"/^\d{3}\w{1,2}\p{L}\P{Lu}\u{1F600}/u.test({a})", ["a"]),
        ("({ x: {a}, y: {} }).x", ["a"]),
        ("(() => {\nreturn {a} })()", ["a"]),
        ("{a} /* {b} */ // {c}", ["a"]),
        (r'{"a {b}"} + {"2"} + {"\"\ud800"}', ["a {b}", "2", '"?']),
        ("`${a} {b} ${ {c} }`", ["a", "b", "c"]),
    ],
)
def test_innermost_braces_name_columns(source, columns):
    check_syntax(source)
    assert columns_named(source) == columns


@pytest.mark.parametrize(
    "source",
    ["{a} +", "item:{kind}", "{a} {b}", "'{a}", "`{a}", "/{a}", "", "1), ({a}", "1], [{a}", "1); }); (function () { (1",
     "with ({a}) 1", "(" * 5000, "`${ " * 5000],
    ids=lambda source: source[:30],
)  # fmt: skip
def test_anything_but_one_expression_is_refused(source):
    with pytest.raises(ValueError, match=r"expression|never closed"):
        check_syntax(source)


def test_a_single_equals_sign_is_refused():
    with pytest.raises(ValueError, match="==="):
        check_syntax("{gender} = 'M'")


def test_checking_runs_nothing():
    assert check_syntax("(() => { throw 1 })()") is None


def test_any_source_is_accepted_or_explained():
    rng = random.Random(1)
    pieces = ["{a}", *"'\"`/\\{}()[]$+* \n1x", "${", "//", "/*", "*/", "é"]
    accepted = 0
    for _ in range(600):
        try:
            check_syntax("".join(rng.choices(pieces, k=rng.randint(1, 6))))
            accepted += 1
        except ValueError as error:
            assert str(error).endswith(".")
    assert 0 < accepted < 600
