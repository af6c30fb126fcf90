"""Processes in plain words, on any page."""

from collections import defaultdict
from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from loader_admin.models import LoaderProcess, PreprocessorCall, Status
from loader_admin.services.processes.kinds import kind_of
from loader_admin.services.processes.stored import results_of
from loader_admin.services.processes.timeline import Entry, State
from pipeline.core.codes import RENUMBERED
from pipeline.core.issues import Area, located
from pipeline.results.issue_list import issue_groups

register = template.Library()

_CALLS_SHOWN = 5
_TONES: dict[str, str] = {Status.COMPLETED: "good", Status.FAILED: "bad", Status.AWAITING_REVIEW: "warn"}
_MEMBER_WORDS = {"adds": "added", "updates": "changed", "deletes": "removed"}
_ICONS = {
    State.DONE: "circle-check",
    State.FAILED: "circle-x",
    State.RUNNING: "loader-2",
    State.WAITING: "circle-dashed",
    State.NOT_RUN: "circle-minus",
}
_AREAS = {
    Area.PARSING: "The file could not be read",
    Area.PREPROCESSOR: "The preprocessor did not return usable rows",
    Area.VALIDATING: "The data did not pass its checks",
    Area.TRANSFORMING: "Some values could not be converted",
    Area.UPLOADING: "The catalog could not be updated",
}
_FILE_SETTINGS = {
    "member": "File in the archive",
    "format": "Format",
    "sheet": "Sheet",
    "element": "Row element",
    "encoding": "Encoding",
    "delimiter": "Delimiter",
    "headerRow": "Header row",
    "unitRow": "Row of units",
    "sheets": "Sheets",
}
_DELIMITERS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar", " ": "Space"}
_COLUMN_SETTINGS = {".": "Decimal point", ",": "Decimal comma", "DMY": "Day first", "MDY": "Month first"}


@register.simple_tag
def status_pill(process: LoaderProcess) -> SafeString:
    tone = "info" if process.is_active else _TONES.get(process.status, "plain")
    return format_html('<span class="pill pill-{}">{}</span>', tone, process.get_status_display())


@register.filter
def process_title(process: LoaderProcess) -> str:
    return kind_of(process).title(process)


@register.filter
def member_changes(process: LoaderProcess) -> list[tuple[str, int]]:
    """How many members it added, changed and removed, as far as it did."""
    members = process.members
    return [(word, members[figure]) for figure, word in _MEMBER_WORDS.items() if members[figure]]


@register.filter
def state_icon(entry: Entry) -> str:
    return "alert-circle" if entry.state == State.DONE and (entry.errors or entry.warnings) else _ICONS[entry.state]


@register.filter
def area_title(area: str) -> str:
    return _AREAS[Area(area)]


@register.filter
def with_place(issue: dict[str, Any]) -> str:
    return located(issue["message"], issue["row"], issue["column"], issue.get("sheet"))


@register.filter
def duration(seconds: float) -> str:
    if round(seconds, 3) < 1:
        return f"{max(seconds * 1000, 1):.0f} ms"
    if round(seconds, 1) < 60:
        return f"{seconds:.1f} s"
    return "{} min {} s".format(*divmod(round(seconds), 60))


@register.filter
def reading_settings(source: dict[str, Any]) -> list[tuple[str, str]]:
    """How the file was read, and which columns were read with each decimal mark and date order."""
    used = {key: str(source[key]) for key in _FILE_SETTINGS if key in source}
    used |= {key: used[key].upper() for key in ("format", "encoding") if key in used}
    if delimiter := used.get("delimiter"):
        used["delimiter"] = _DELIMITERS.get(delimiter, delimiter)
    if "sheets" in used:
        used["sheets"] = ", ".join(source["sheets"])
    if source.get("headerRow") == 0:
        used["headerRow"] = "None"
    columns = defaultdict(list)
    for column, choices in source.get("columns", {}).items():
        for choice in choices.values():
            columns[_COLUMN_SETTINGS.get(choice, choice)].append(column)
    of_file = [(_FILE_SETTINGS[key], value) for key, value in used.items()]
    return of_file + [(label, ", ".join(names)) for label, names in columns.items()]


@register.simple_tag
def batches_of(process: LoaderProcess) -> dict[str, Any] | None:
    """A process's calls to its preprocessor. Only the latest are listed, since there may be thousands."""
    calls = list(process.calls.reverse()[:_CALLS_SHOWN])[::-1]
    if not calls:
        return None
    groups = [] if process.is_active else issue_groups(results_of(process))
    return {
        "latest": calls,
        "earlier": calls[0].batch - 1,
        "answered": calls[-1].batch if calls[-1].reply else calls[-1].batch - 1,
        "total": calls[-1].of_batches,
        "renumbered": any(group.kind == RENUMBERED for group in groups),
    }


@register.filter
def answer_time(call: PreprocessorCall) -> float:
    return (call.answered_at - call.sent_at).total_seconds() if call.answered_at else 0
