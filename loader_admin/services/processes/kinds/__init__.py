"""The kinds of process. To add one, write a module with its `KIND` and list it here."""

from importlib import import_module

from loader_admin.models.processes import LOAD, UNDO, LoaderProcess
from loader_admin.services.processes.kinds.base import Planner, ProcessKind

# By name rather than imported, since a kind starts its processes through `actions`, which asks `kind_of`.
KINDS = {
    LOAD: f"{__name__}.load",
    UNDO: f"{__name__}.undo",
}


def kind_of(process: LoaderProcess) -> ProcessKind:
    return import_module(KINDS[process.kind]).KIND
