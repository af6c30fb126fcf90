import pytest

from pipeline.suggest.headers import Likeness, clear_pairs, likeness


@pytest.mark.parametrize(
    ("header", "name", "expected"),
    [
        ("NET_weight", "Net weight", Likeness.SAME),
        ("Größe", "size", Likeness.SYNONYM),
        ("Wieght", "weight", Likeness.SLIP),
        ("Height", "weight", Likeness.SIMILAR),
        ("Price 2", "price", Likeness.SIMILAR),
        ("Shelf", "Shelf life", Likeness.SIMILAR),
        ("Prix net HT", "price", Likeness.RELATED),
        ("Hersteller", "brand", Likeness.STAND_IN),
        ("Shade", "Tint", Likeness.NONE),
        ("?", "!", Likeness.NONE),
    ],
)
def test_how_alike_two_names_are(header, name, expected):
    assert likeness(header, name) == expected


@pytest.mark.parametrize(
    ("scores", "pairs"),
    [
        ({"ax": 3, "ay": 1, "by": 2}, {"a": "x", "b": "y"}),
        ({"ax": 3, "bx": 2}, {"a": "x"}),
        ({"ax": 2, "bx": 2}, {}),
        ({"ax": 2, "ay": 2}, {}),
        ({"ax": 4, "ay": 3, "by": 2}, {"a": "x"}),
        ({"ax": 0}, {}),
    ],
)
def test_a_pair_is_clear_only_if_each_is_the_others_best(scores, pairs):
    assert clear_pairs({tuple(pair): score for pair, score in scores.items()}) == pairs
