"""A process's calls to its preprocessor."""

from typing import Any

from django import template

from loader_admin.models import LoaderProcess, PreprocessorCall
from loader_admin.services.processes.stored import results_of
from pipeline.core.codes.preprocessor import RENUMBERED
from pipeline.results.issue_list import issue_groups

register = template.Library()

_CALLS_SHOWN = 5


@register.simple_tag
def batches_of(process: LoaderProcess) -> dict[str, Any] | None:
    """Only the latest calls are listed, since there may be thousands."""
    calls = list(process.calls.reverse()[:_CALLS_SHOWN])[::-1]
    if not calls:
        return None
    groups = [] if process.is_active else issue_groups(results_of(process))
    return {
        "latest": calls,
        "earlier": calls[0].batch - 1,
        "answered": calls[-1].batch - (not calls[-1].reply),
        "total": calls[-1].of_batches,
        "renumbered": any(group.kind == RENUMBERED for group in groups),
    }


@register.filter
def answer_time(call: PreprocessorCall) -> float:
    return (call.answered_at - call.sent_at).total_seconds() if call.answered_at else 0
