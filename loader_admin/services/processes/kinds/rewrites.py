"""Changes to the schema and to priorities, which rewrite definitions together with what is stored."""

from contextlib import AbstractContextManager
from typing import Any

from django.contrib.auth.models import User

from loader_admin.infra.access import Role
from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderProcess
from loader_admin.services.catalog.records import StoredCatalog
from loader_admin.services.processes import actions
from loader_admin.services.processes.kinds import kind_named, kind_of
from loader_admin.services.processes.kinds.base import Planner, ProcessKind
from loader_admin.services.rules.loaders import priorities_of, stored_priorities
from loader_admin.services.rules.rewriting import LOADER, RuleEdit, all_rules, edits_of, store_edits, store_schema
from loader_admin.services.rules.schema import current_schema
from loader_admin.services.rules.schema.editing import editing_schema
from pipeline.catalog.change_set import ChangeSet
from pipeline.catalog.rewrites.base import Rewrite
from pipeline.catalog.rewrites.convert import Convert
from pipeline.catalog.rewrites.merge_options import MergeOptions
from pipeline.catalog.rewrites.merge_properties import MergeProperties
from pipeline.catalog.rewrites.move import MoveEntities
from pipeline.catalog.rewrites.resolve import Resolve
from pipeline.context.named import NamedParts
from pipeline.context.records import Catalog
from pipeline.core.names import quote
from pipeline.definitions.base import Definition, Invalid
from pipeline.definitions.schema import Schema, root_of
from pipeline.definitions.schema_parts import carried_over, describe_changes
from pipeline.engine.compare import ChangePlan, RefusedPlan
from pipeline.engine.plans.rewrite import RewritePlan


def start_rewrite(kind: str, request: Definition, user: User | None, **fields: Any) -> LoaderProcess:
    """Queue a process of one of these kinds. Raises `Invalid` if the schema shows that it cannot be done."""
    rewrite = kind_named(kind).rewrite
    assert rewrite
    request = rewrite.checked(request, current_schema())
    about = getattr(request, "type_path", None) or getattr(request, "source", "")
    return actions.start_request(kind, request, root_of(about), user, **fields)


def rewrite_of(process: LoaderProcess, catalog: Catalog) -> Rewrite[Any] | None:
    """What an applied process did, if it is of one of these kinds or the undo of one."""
    if process.undoes:
        undone = rewrite_of(process.undoes, catalog)
        today, restored = map(Schema.parse, process.snapshot["schemas"]) if undone else (Schema(), Schema())
        return undone and undone.opposite(today, restored, catalog)
    if (rewrite := kind_of(process).rewrite) is None:
        return None
    snapshot = process.snapshot
    before, after = (Schema.parse(snapshot[key]) for key in ("schema", "schemaAfter"))
    return rewrite(rewrite.request_type.parse(snapshot["request"]), before, after, catalog)


class RulesPlanner(Planner):
    """The planner of a process that may change definitions too. `plan` sets `schemas`: today's, and the one to come."""

    schemas: tuple[Schema, Schema]

    def rule_edits(self) -> list[RuleEdit]:
        """What it does to loaders and adapters as they are now."""
        raise NotImplementedError

    def changes_rules(self) -> bool:
        return True

    def catalog_after(self) -> StoredCatalog:
        """The catalog under the priorities that the process leaves."""
        edited = {edit.pk: edit.after for edit in self.rule_edits() if edit.noun == LOADER}
        return StoredCatalog(priorities_of(stored_priorities() | edited, self.schemas[1]))

    def committing(self) -> AbstractContextManager[Any]:
        return editing_schema() if self.changes_rules() else super().committing()

    def at_commit(self, changes: ChangeSet) -> dict[str, Any]:
        if not self.changes_rules():
            return {}
        edits = self.rule_edits()
        # An option may have been added or renamed since the comparison, which takes no catalog lock.
        today = current_schema()
        store_schema(today, carried_over(*self.schemas, today)[0])
        store_edits(edits, self.process.approved_by or self.process.started_by)
        return {"snapshot": self.process.snapshot | {"ruleEdits": edits}}


class RewritePlanner(RulesPlanner):
    """Plans from a request, by the `Rewrite` of the process's kind."""

    def plan(self, schema: Schema) -> ChangePlan:
        rewrite = kind_of(self.process).rewrite
        assert rewrite
        runner = self.new_runner(schema)
        try:
            request = rewrite.checked(rewrite.request_type.parse(self.process.snapshot["request"]), schema)
            after = rewrite.schema_after(request, schema, StoredCatalog())
        except Invalid as error:
            return RefusedPlan(runner, " ".join(problem.message for problem in error.problems))
        self.schemas = (schema, after)
        self.attempt.update(snapshot=self.process.snapshot | {"schema": schema.dump(), "schemaAfter": after.dump()})
        self._rewrite = rewrite(request, schema, after, StoredCatalog())
        notes = [*describe_changes(schema, after), *(line for edit in self.rule_edits() for line in edit.in_words())]
        doubts = ((noun, rules.name, self._rewrite.doubt(NamedParts(rules, schema))) for noun, _, rules in all_rules())
        to_check = [f"The {noun} {quote(name)} {doubt}." for noun, name, doubt in doubts if doubt]
        return RewritePlan(runner, rewrite(request, schema, after, self.catalog_after()), notes, to_check)

    def rule_edits(self) -> list[RuleEdit]:
        return edits_of(lambda rules, pk: self._rewrite.rules(NamedParts(rules, self.schemas[0], pk)))


def start_again(process: LoaderProcess, user: User | None, dry_run: bool, **changed: Any) -> LoaderProcess:
    rewrite = kind_of(process).rewrite
    assert rewrite
    actions.require_rights(process, user)
    request = rewrite.request_type.parse(process.snapshot["request"] | changed)
    try:
        return start_rewrite(process.kind, request, user, dry_run=dry_run)
    except Invalid as error:
        raise Refused(error.problems[0].message) from None


def _kind(rewrite: type[Rewrite[Any]]) -> ProcessKind:
    return ProcessKind(
        planner=RewritePlanner,
        role=Role.ADMIN,
        rewrite=rewrite,
        rerun=start_again,
        title=lambda process: rewrite.title(rewrite.request_type.parse(process.snapshot["request"])),
        counts=("updated", "unchanged"),
        figures=("update", "cleared"),
        no_problems="Every value was carried over.",
        retry_question="Try this change again?",
    )


RESOLVING = _kind(Resolve)
CONVERTING = _kind(Convert)
MERGING_OPTIONS = _kind(MergeOptions)
MERGING_PROPERTIES = _kind(MergeProperties)
MOVING = _kind(MoveEntities)
