"""The kinds of process. To add one, write its `ProcessKind` and list it here."""

from django.utils.module_loading import import_string

from loader_admin.models import processes
from loader_admin.services.processes.kinds.base import Planner, ProcessKind

# By name rather than imported, since a kind starts its processes through `actions`, which asks `kind_of`.
KINDS = {
    processes.LOAD: f"{__name__}.load.KIND",
    processes.UNDO: f"{__name__}.undo.KIND",
    processes.CORRECTIONS: f"{__name__}.load.AS_CORRECTIONS",
    processes.CORRECTION: f"{__name__}.by_hand.CORRECTING",
    processes.DELETION: f"{__name__}.by_hand.DELETING",
    processes.RESTORATION: f"{__name__}.by_hand.RESTORING",
    processes.UNLINKING: f"{__name__}.by_hand.UNLINKING",
    processes.RESOLUTION: f"{__name__}.rewrites.RESOLVING",
    processes.CONVERSION: f"{__name__}.rewrites.CONVERTING",
    processes.OPTION_MERGE: f"{__name__}.rewrites.MERGING_OPTIONS",
    processes.PROPERTY_MERGE: f"{__name__}.rewrites.MERGING_PROPERTIES",
    processes.MOVE: f"{__name__}.rewrites.MOVING",
}


def kind_of(process: processes.LoaderProcess) -> ProcessKind:
    return kind_named(process.kind)


def kind_named(name: str) -> ProcessKind:
    return import_string(KINDS[name])
