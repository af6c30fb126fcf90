"""The undo: another process's change set, reversed as far as nothing has changed since."""

from django.contrib.auth.models import User

from loader_admin.infra.storage import FILES
from loader_admin.models import LoaderProcess
from loader_admin.models.processes import LOAD
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.processes import actions
from loader_admin.services.processes.earlier import applied_since
from loader_admin.services.processes.kinds import kind_of
from loader_admin.services.processes.kinds.base import ProcessKind
from loader_admin.services.processes.kinds.rewrites import RulesPlanner, rewrite_of
from loader_admin.services.processes.stored import changes_of, context_from
from loader_admin.services.rules.rewriting import RuleEdit, edits_back
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.rewrites.resolve import Resolve
from pipeline.catalog.statements.text import DELETED_LOADER
from pipeline.catalog.undo.reversal import Undone
from pipeline.core.names import quote
from pipeline.definitions.schema import Schema
from pipeline.definitions.schema_parts import carried_over, redefined_parts
from pipeline.engine.compare import ChangePlan, RefusedPlan
from pipeline.engine.undo_plan import UndoPlan


class UndoPlanner(RulesPlanner):
    """Plans from the change set of the process that it takes back, whatever its kind."""

    def plan(self, schema: Schema) -> ChangePlan:
        undone = self.process.undoes
        assert undone
        own = rewrite_of(undone, StoredCatalog())
        later = list(applied_since(undone))
        rewrites = [rewrite for process in later if (rewrite := rewrite_of(process, StoredCatalog()))]
        restored, clashes = carried_over(own.after, own.before, schema) if own else (schema, [])
        self.schemas = (schema, restored)
        runner = self.new_runner(restored)
        if own:
            redefined = {part for other in rewrites for part in redefined_parts(other.before, other.after)}
            if again := sorted({*clashes, *redefined.intersection(redefined_parts(own.before, own.after))}):
                changed = f"the {again[0].kind} {quote(again[0].name)} has been changed again"
                return RefusedPlan(runner, f"{undone} cannot be undone, since {changed}. Undo that first.")
            self.attempt.update(snapshot=self.process.snapshot | {"schemas": [schema.dump(), restored.dump()]})

        catalog = self.catalog_after()
        then = context_from(undone.snapshot).schema
        rewrites = [rewrite for rewrite in rewrites if not isinstance(rewrite, Resolve)]
        for rewrite in rewrites:
            then, _ = carried_over(rewrite.before, rewrite.after, then)
        loads = ((load.config_id or DELETED_LOADER, changes_of(load)) for load in later if load.kind == LOAD)
        said = [(loader, changes) for loader, changes in loads if changes]
        back = own and own.opposite(schema, restored, catalog)
        only_resolved = isinstance(own, Resolve) and back is None
        changes = ChangeSet.open(FILES, undone.changes)
        return UndoPlan(runner, catalog, Undone(undone.pk, changes, said, rewrites, back, only_resolved), then)

    def rule_edits(self) -> list[RuleEdit]:
        assert self.process.undoes
        return edits_back(RuleEdit(*edit) for edit in self.process.undoes.snapshot.get("ruleEdits", []))

    def changes_rules(self) -> bool:
        return bool(self.process.undoes and kind_of(self.process.undoes).rewrite)


def _undo_again(undo: LoaderProcess, user: User | None, dry_run: bool) -> LoaderProcess:
    assert undo.undoes
    return actions.undo(undo.undoes, user)


KIND = ProcessKind(
    planner=UndoPlanner,
    rerun=_undo_again,
    undo_refusal="An undo cannot be undone. Load the file or make the change again instead.",
    title=lambda undo: f"Undo of {str(undo.undoes).lower()}",
    counts=("updated", "unchanged", "deleted"),
    figures=("update", "cleared", "delete"),
    problems_title="Left alone",
    no_problems="Everything was taken back.",
    retry_question="Try this undo again?",
)
