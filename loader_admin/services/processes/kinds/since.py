"""What has been applied since a process, as far as taking that process back depends on it."""

from collections.abc import Iterable
from typing import Any

from loader_admin.infra.storage import FILES
from loader_admin.models import LoaderProcess
from loader_admin.models.processes import LOAD
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.processes.earlier import applied_since
from loader_admin.services.processes.kinds.rewrites import rewrite_of
from loader_admin.services.processes.stored import changes_of, context_from
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.rewrites.base import Rewrite
from pipeline.catalog.rewrites.resolve import Resolve
from pipeline.catalog.statements.text import DELETED_LOADER
from pipeline.catalog.undo.reversal import Undone
from pipeline.core.names import quote
from pipeline.definitions.schema import Schema
from pipeline.definitions.schema_parts import Part, carried_over, redefined_parts


class Since:
    """The loads and the changes to the schema that came after a process, and still stand. It must have a change set."""

    def __init__(self, process: LoaderProcess) -> None:
        self._process = process
        self._changes = ChangeSet.open(FILES, process.changes)
        later = list(applied_since(process))
        self._loads = [load for load in later if load.kind == LOAD]
        rewrites = {one: rewrite_of(one, StoredCatalog()) for one in later}
        self._rewrites = {one: its for one, its in rewrites.items() if its and not isinstance(its, Resolve)}

    def undone(self) -> Undone:
        loads = ((load.config_id or DELETED_LOADER, changes_of(load)) for load in self._loads)
        said = [(loader, changes) for loader, changes in loads if changes]
        return Undone(self._process.pk, self._changes, said, list(self._rewrites.values()))

    def schema(self) -> Schema:
        """The schema that the process had, as the later changes would have left it."""
        then = context_from(self._process.snapshot).schema
        for rewrite in self._rewrites.values():
            then, _ = carried_over(rewrite.before, rewrite.after, then)
        return then

    def obstacle(self, own: Rewrite[Any] | None, edited: Iterable[Part]) -> str:
        """Why it cannot be undone, if so. `own` is its change to the schema, some parts of which are `edited`."""
        if own:
            redefined = {
                part for other in self._rewrites.values() for part in redefined_parts(other.before, other.after)
            }
            if again := sorted({*edited, *redefined.intersection(redefined_parts(own.before, own.after))}):
                return f"the {again[0].kind} {quote(again[0].name)} has been changed again"
            loaders = own.loaders_in_the_way(self._changes) if self._loads else set()
            for load in reversed(self._loads):
                if (load.config_id or DELETED_LOADER) in loaders:
                    return f"the values of {str(load).lower()} could belong to either property"
        for process, rewrite in reversed(self._rewrites.items()):
            if rewrite.blocks_undo_of(self._changes):
                return f"{str(process).lower()} has moved some of its values to another level"
        return ""
