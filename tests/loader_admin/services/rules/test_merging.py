import pytest

from loader_admin.services.rules.changes import merge

ROUND = {"op": "math", "field": "price", "operation": "round"}


def markup(percent):
    return {"op": "math", "field": "price", "operation": "percentage_add", "value": percent}


@pytest.mark.parametrize(
    ("began", "mine", "theirs", "merged"),
    [
        ({"a": "1"}, {"a": "1", "b": "2"}, {"c": "3"}, {"b": "2", "c": "3"}),
        ({"a": "1"}, {"a": "mine"}, {"a": "theirs"}, {"a": "mine"}),
        (["a", "b"], ["a", "b", "c"], ["b", "d"], ["b", "c", "d"]),
        ([markup(25)], [markup(25)], [markup(30), ROUND], [markup(30), ROUND]),
        ([markup(25), ROUND], [markup(20), ROUND], [markup(30), ROUND], [markup(20), ROUND]),
        ([markup(25), ROUND], [markup(25), ROUND, ROUND], [markup(30), ROUND], [markup(25), ROUND, ROUND]),
    ],
    ids=["other keys", "the same key", "names", "only their rules", "the same rule", "other rules"],
)
def test_both_edits_count_but_lists_of_rules_are_never_mixed(began, mine, theirs, merged):
    assert merge({"setting": began}, {"setting": mine}, {"setting": theirs}) == {"setting": merged}
