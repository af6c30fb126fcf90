"""The undo: another process's change set, reversed as far as nothing has changed since."""

from dataclasses import replace

from django.contrib.auth.models import User

from loader_admin.infra.storage import FILES
from loader_admin.models import LoaderProcess
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.processes import actions
from loader_admin.services.processes.kinds.base import Planner, ProcessKind
from loader_admin.services.processes.stored import context_from
from pipeline.catalog.change_set import ChangeSet
from pipeline.definitions.schema import Schema
from pipeline.engine.compare import ChangePlan
from pipeline.engine.runner import Runner
from pipeline.engine.undo_plan import UndoPlan
from pipeline.results.writer import ResultWriter


class UndoPlanner(Planner):
    """Plans from the change set of the process that it takes back, whatever its kind."""

    def plan(self, schema: Schema) -> ChangePlan:
        undone = self.process.undoes
        assert undone
        then = context_from(undone.snapshot)
        runner = Runner(replace(then, schema=schema), ResultWriter(FILES, self.attempt.results_folder), self.attempt)
        return UndoPlan(runner, StoredCatalog(), ChangeSet.open(FILES, undone.changes), then.schema)


def _undo_again(undo: LoaderProcess, user: User | None, dry_run: bool) -> LoaderProcess:
    assert undo.undoes
    return actions.undo(undo.undoes, user)


KIND = ProcessKind(
    planner=UndoPlanner,
    rerun=_undo_again,
    undo_refusal="An undo cannot be undone. Run the load again instead.",
    title=lambda undo: f"Undo of {str(undo.undoes).lower()}",
    counts=("updated", "unchanged", "deleted"),
    figures=("update", "cleared", "delete"),
    problems_title="Left alone",
    no_problems="Everything was taken back.",
    retry_question="Try this undo again?",
)
