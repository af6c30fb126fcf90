"""A process as JSON, for the API and the command line."""

from typing import Any

from loader_admin.models import LoaderProcess
from loader_admin.services.processes.stored import results_of
from pipeline.core.issues import ERROR, Area, with_place
from pipeline.core.sheets import shown_row
from pipeline.results.issue_list import IssueList

ISSUES_SHOWN = 1_000
_NO_COUNTS = dict.fromkeys(("created", "updated", "unchanged", "deleted", "skipped"), 0)


def process_summary(process: LoaderProcess, site: str = "") -> dict[str, Any]:
    """A process without its issues, so that no file is read. `site` goes in front of each step's URL."""
    steps_url = f"{site}/api/v1/loader-processes/{process.pk}/steps"
    return {
        "id": process.pk,
        "kind": process.kind,
        "status": process.status,
        "failureArea": process.failure_area or None,
        "config": process.config_name,
        "feed": process.feed_id,
        "undoes": process.undoes_id,
        "dryRun": process.dry_run,
        "createdAt": process.created_at.isoformat(),
        "finishedAt": process.finished_at and process.finished_at.isoformat(),
        "counts": _NO_COUNTS | process.counts,
        "assortments": process.assortments,
        "projects": process.projects,
        "holdReasons": process.hold_reasons,
        "digest": process.digest or None,
        "source": process.source,
        "steps": [step | {"url": f"{steps_url}/{number}/"} for number, step in enumerate(process.steps, start=1)],
    }


def process_json(process: LoaderProcess, site: str = "") -> dict[str, Any]:
    """A process with its first issues."""
    try:
        issues = IssueList(results_of(process))[0:ISSUES_SHOWN]
    except FileNotFoundError:
        # On a full disk, a load removes its results before it has room to say that it failed.
        if not process.is_active:
            raise
        issues = []
    # No step can record these failures, nor keep any once its results are pruned.
    if process.failure and (process.failure_area == Area.UPLOADING or not issues):
        issues = [{**process.failure, "severity": ERROR}, *issues][:ISSUES_SHOWN]
    return process_summary(process, site) | {"issues": list(map(issue_json, issues))}


def issue_json(issue: dict[str, Any]) -> dict[str, Any]:
    place = {"row": issue["row"] and shown_row(issue["row"]), "column": issue["column"]}
    if issue.get("sheet"):
        place["sheet"] = issue["sheet"]
    return {"severity": issue["severity"], "code": issue["code"], **place, "message": with_place(issue)}


def count_lines(process: LoaderProcess) -> list[str]:
    """Its figures in words: a line for the entities, and one for each project and assortment."""
    figures = {"Entities": process.counts, **process.projects, **process.assortments}
    return [
        f"{label}: " + ", ".join(f"{count:,} {word}" for word, count in counts.items())
        for label, counts in figures.items()
        if counts
    ]
