"""The undo: another process's change set, reversed as far as nothing has changed since."""

from dataclasses import replace

from django.contrib.auth.models import User

from loader_admin.models import LoaderProcess
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.processes import actions
from loader_admin.services.processes.kinds import kind_of
from loader_admin.services.processes.kinds.base import ProcessKind
from loader_admin.services.processes.kinds.rewrites import RulesPlanner, rewrite_of
from loader_admin.services.processes.kinds.since import Since
from loader_admin.services.rules.rewriting import RuleEdit, edits_back
from pipeline.catalog.rewrites.resolve import Resolve
from pipeline.definitions.schema import Schema
from pipeline.definitions.schema_parts import carried_over
from pipeline.engine.compare import ChangePlan, RefusedPlan
from pipeline.engine.plans.undo import UndoPlan


class UndoPlanner(RulesPlanner):
    """Plans from the change set of the process that it takes back, whatever its kind."""

    def plan(self, schema: Schema) -> ChangePlan:
        undone = self.process.undoes
        assert undone
        own = rewrite_of(undone, StoredCatalog())
        since = Since(undone)
        restored, clashes = carried_over(own.after, own.before, schema) if own else (schema, [])
        self.schemas = (schema, restored)
        runner = self.new_runner(restored)
        if obstacle := since.obstacle(own, clashes):
            return RefusedPlan(runner, f"{undone} cannot be undone, since {obstacle}. Undo that first.")
        if own:
            self.attempt.update(snapshot=self.process.snapshot | {"schemas": [schema.dump(), restored.dump()]})
        catalog = self.catalog_after()
        back = own and own.opposite(schema, restored, catalog)
        only_resolved = isinstance(own, Resolve) and back is None
        return UndoPlan(
            runner, catalog, replace(since.undone(), back=back, only_resolved=only_resolved), since.schema()
        )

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
