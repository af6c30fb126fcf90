import json

import pytest
from django.core.management import CommandError, call_command

from loader_admin.models import Feed
from tests.loading import stored


def test_it_needs_no_server_and_prints_only_json(stocked):
    feed, steps = stocked.write("feed.csv", "sku,name,price\nA,Jar,4\n"), stocked.folder / "steps"
    process = json.loads(stocked.run("load", "case", feed, "--json", "--steps-dir", steps).stdout)
    assert process["counts"] == {"created": 1, "updated": 0, "unchanged": 0, "deleted": 0, "skipped": 0}
    assert {file.name for file in steps.iterdir()} == {
        f"loader-process-step-{step['name']}.json" for step in process["steps"]
    }
    assert "No such file" in stocked.run("load", "case", "nothing.csv", status=1).stderr
    stocked.run("load", "case", status=2)


def test_it_prints_any_letter_in_an_ascii_locale(stocked):
    stocked.environment |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    feed = stocked.write("feed.csv", "sku,name,price\nA,Jar,fünf\n")
    assert '"fünf"' in stocked.run("load", "case", feed, status=1).stdout


def test_a_failure_exits_with_1_says_why_and_keeps_the_file(products, tmp_path, capsys):
    (tmp_path / "feed.csv").write_text("sku,name,price\nA,Jar,4\nB,Mug,ask\n")
    with pytest.raises(SystemExit, match="1"):
        call_command("load", "case", tmp_path / "feed.csv")
    printed = capsys.readouterr().out
    assert 'error: Row 3, "price": "ask"' in printed
    assert "Failed (TRANSFORMING_DATA)" in printed
    assert stored() == {}
    assert Feed.objects.get().file.read() == (tmp_path / "feed.csv").read_bytes()


def test_an_unknown_loader_names_the_nearest(products, tmp_path):
    with pytest.raises(CommandError, match='Did you mean "case"'):
        call_command("load", "caze", tmp_path / "feed.csv")
