"""Runs each small input in cases/*.yaml and checks its stated result."""

import json
import re
from dataclasses import replace

import pytest
import yaml
from django.core.management import call_command

from loader_admin.services.processes import actions
from loader_admin.services.processes.report import process_json
from loader_admin.services.processes.stored import results_of
from pipeline.results.step_file import step_file
from tests.loading import CASES, apply, command, configure, finish, load, workbook

ALL_CASES = [
    pytest.param(case, id=f"{file.stem}: {case['name']}")
    for file in sorted(CASES.glob("*.yaml"))
    if file.stem != "setup"
    for case in yaml.safe_load(file.read_text())
]


@pytest.mark.parametrize("case", ALL_CASES)
def test_case(case, products, any_chunk_size, tmp_path, settings):
    # A long file is cut into a few chunks, since one for each row would take minutes.
    chunk_rows = max(settings.LIMITS.chunk_rows, case.get("repeat", 0) // 5)
    settings.LIMITS = replace(settings.LIMITS, expression_seconds=1, chunk_rows=chunk_rows)
    apply(**case.get("setup", {}))
    if "adapter" in case:
        apply(adapters=[{"name": "supplier", "typePath": "item:product", **case["adapter"]}])
    configure(**case.get("config", {}), adapter="supplier" if "adapter" in case else None)
    for name, config in case.get("others", {}).items():
        configure(name, **config)
    done = []
    for given in case.get("before", []):
        action = {"csv": given} if isinstance(given, str) else given
        if "apply" in action:
            done.append(apply(**action["apply"]))
            continue
        done.append(perform(action, done))
        waits = "held" in action or "--dry-run" in action.get("args", action.get("run", []))
        assert done[-1].status == ("AWAITING_REVIEW" if waits else "COMPLETED"), process_json(done[-1])
    done.append(perform(case, done))
    check_process(case, done[-1])
    check_catalog(case, tmp_path / "export.jsonl")


def perform(action, done):
    if "run" in action:
        return command(*action["run"])
    if "undo" in action:
        return finish(actions.undo(done[action["undo"] - 1], None))
    if "approve" in action:
        actions.approve(done[action["approve"] - 1], None)
        return finish(done[action["approve"] - 1])
    (extension,) = action.keys() & {"csv", "json", "xml", "xlsx"}
    given = repeated(action[extension], action["repeat"]) if "repeat" in action else action[extension]
    content = workbook(given) if extension == "xlsx" else given.encode(action.get("encoding", "utf-8"))
    options = {flag.removeprefix("--").replace("-", "_"): True for flag in action.get("args", [])}
    return load(content, action.get("loader", "case"), f"feed.{extension}", **options)


def repeated(text, times):
    """The last line that many times, with {n} counting from 10."""
    *head, last = text.splitlines(keepends=True)
    return "".join([*head, *(last.replace("{n}", str(n)) for n in range(10, 10 + times))])


def check_process(case, process):
    outcome = process_json(process)
    status = "FAILED" if "fails" in case else "AWAITING_REVIEW" if "held" in case else case.get("status", "COMPLETED")
    assert (outcome["status"], outcome["failureArea"]) == (status, case.get("fails")), outcome
    for word in case.get("held", []):
        assert word.casefold() in " ".join(outcome["holdReasons"]).casefold()
    assert_holds(outcome, {key: case[key] for key in ("counts", "assortments") if key in case})
    if "issueCount" in case:
        assert len(outcome["issues"]) == case["issueCount"]
    for wanted in case.get("issues", []):
        assert any(is_like(issue, wanted) for issue in outcome["issues"]), (wanted, outcome["issues"])
    names = [step["name"] for step in outcome["steps"]]
    assert [name for name in names if name in case.get("steps", {})] == list(case.get("steps", {}))
    for name, rows in case.get("steps", {}).items():
        result = json.loads(b"".join(step_file(results_of(process), names.index(name))))
        assert_holds(dict(enumerate(result["rows"])), dict(enumerate(rows)))


def check_catalog(case, output):
    call_command("export", *case.get("export", ["item"]), output=output)
    lines = map(json.loads, output.read_bytes().splitlines())
    entities = {entity["federatedId"]: entity["properties"] | entity for entity in lines}
    exactly = case.get("entities", {} if "fails" in case and "before" not in case else None)
    if exactly is not None:
        assert list(entities) == sorted(exactly)
    assert_holds(entities, (exactly or {}) | case.get("some", {}))
    if "total" in case:
        assert len(entities) == case["total"]


def is_like(issue, wanted):
    text = f"{issue['message']} {issue['column']}"
    mentioned = (re.search(rf"(?<!\d){re.escape(word)}(?!\d)", text, re.I) for word in wanted.get("mentions", []))
    return all(mentioned) and all(issue[key] == wanted[key] for key in wanted.keys() - {"mentions"})


def assert_holds(actual, expected):
    """Keys that `expected` leaves out may hold anything."""
    for key, value in expected.items():
        if value == "ABSENT":
            assert key not in actual
        elif isinstance(value, dict):
            assert_holds(actual[key], value)
        else:
            assert (key, actual.get(key), actual.get(key) is True) == (key, value, value is True)
