from random import Random

import pytest

from pipeline.core.names import fold
from pipeline.core.selectors import Pick, is_faulty_selector, parse_selector, with_first_entry, written_test


def test_a_selector_is_taken_apart():
    selector = parse_selector("a.b[ t = x.y [z] ][2].c[u='It''s'].d")
    assert selector.picks == (Pick("a.b", 0, "t", "x.y [z]"), Pick("a.b", 2), Pick("a.b.c", 0, "u", "It's"))
    assert selector.path == "a.b.c.d"


@pytest.mark.parametrize("name", ["price", "Weight [g]", "Weight[g]", "Season [2026]", "[1]", "a=b"])
def test_other_names_are_left_alone(name):
    assert (parse_selector(name), is_faulty_selector(name)) == (None, False)


@pytest.mark.parametrize(
    "name", ["a[0]", "a[-1]", "a[]", "a[*].b", "a[1", "a[b=c", "a[b!=c]", "a[1]b", "a[1].", "a[=c]"]
)
def test_mistyped_selectors(name):
    assert is_faulty_selector(name)


def test_fold_keeps_what_a_selector_tests_for():
    assert fold("Param [ Name = Net  weight ].Value") == "param[name=Net weight].value"
    assert fold("A = B") == "a=b"


def test_any_value_can_be_tested_for_and_no_two_fold_alike():
    random = Random(0)
    values = {" ".join("".join(random.choices("aA []=.\"'", k=random.randint(0, 6))).split()) for _ in range(3000)}
    names = {value: f"p{written_test('n', value)}.v" for value in values}
    for value, name in names.items():
        assert parse_selector(name).picks == parse_selector(fold(name)).picks == (Pick("p", 0, "n", value),)
    assert len(set(map(fold, names.values()))) == len(values)


def test_the_first_entry():
    assert with_first_entry("images.src", "images") == "images[1].src"
    assert with_first_entry("p[n=A]", "p") == "p[n=A][1]"
