"""How far a process has come: its planned steps beside those that have run."""

from dataclasses import dataclass
from enum import StrEnum

from loader_admin.models import LoaderProcess, Status
from loader_admin.services.processes.kinds import kind_of
from pipeline.context.context import Context
from pipeline.remote.protocol import PREPROCESSOR


class State(StrEnum):
    """Where a step stands. A phase has the first of these that any of its steps has."""

    FAILED = "failed"
    RUNNING = "running"
    WAITING = "waiting"
    NOT_RUN = "not run"
    DONE = "done"


@dataclass(frozen=True)
class Entry:
    """A step, or a phase of several `steps`. A step that has run has a `number`, from 1."""

    name: str
    state: State
    number: int | None = None
    seconds: float = 0
    errors: int = 0
    warnings: int = 0
    rows_changed: int = 0
    steps: tuple["Entry", ...] = ()


def timeline(process: LoaderProcess, context: Context) -> list[Entry]:
    """The phases that the process's kind plans, and then any other steps that have run."""
    ran = {step["name"]: _ran(process, number) for number, step in enumerate(process.steps, start=1)}
    planned = kind_of(process).phases(context)
    if _sent_before_parsing(process):
        planned = {PREPROCESSOR: [PREPROCESSOR]} | planned
    entries = [
        _phase(title, [ran.pop(name, Entry(name, _state_ahead(process, title))) for name in names])
        for title, names in planned.items()
    ]
    return [*entries, *ran.values()]


def _sent_before_parsing(process: LoaderProcess) -> bool:
    """Whether the file went to the preprocessor unparsed, as JSON and XML do."""
    return process.steps[0]["name"] == PREPROCESSOR if process.steps else process.calls.exists()


def _ran(process: LoaderProcess, number: int) -> Entry:
    step = process.steps[number - 1]
    state = State.FAILED if step["errors"] and process.status == Status.FAILED else State.DONE
    return Entry(step["name"], state, number, step["seconds"], step["errors"], step["warnings"], step["rowsChanged"])


def _state_ahead(process: LoaderProcess, phase: str) -> State:
    if process.is_finished:
        return State.NOT_RUN
    return State.RUNNING if process.activity == phase else State.WAITING


def _phase(title: str, steps: list[Entry]) -> Entry:
    if len(steps) == 1:
        return steps[0]
    return Entry(
        title,
        min((step.state for step in steps), key=list(State).index),
        seconds=sum(step.seconds for step in steps),
        errors=sum(step.errors for step in steps),
        warnings=sum(step.warnings for step in steps),
        steps=tuple(steps),
    )
