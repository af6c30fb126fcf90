"""What people do to entities by hand: corrections, deletions, restorations, and taking links apart."""

from typing import Any, ClassVar

import polars as pl
from django.contrib.auth.models import User
from django.http import QueryDict

from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderProcess
from loader_admin.services.catalog.entities import Selection
from loader_admin.services.catalog.exports import BATCH
from loader_admin.services.processes import actions
from loader_admin.services.processes.filtering import catalog_filter
from loader_admin.services.processes.kinds.base import Planner, ProcessKind
from loader_admin.services.processes.kinds.since import Since
from loader_admin.services.processes.stored import ranked_catalog
from loader_admin.services.rules.schema import current_schema
from pipeline.catalog.by_hand import Edits
from pipeline.catalog.change_set import beside_stored
from pipeline.catalog.undo.reversal import Undone
from pipeline.context.records import KEY, KEY_SCHEMA, MEMBER_TYPES
from pipeline.core.names import did_you_mean, quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.corrections import Correction, Entities
from pipeline.definitions.schema import Schema, root_of, scope_of
from pipeline.engine.compare import ChangePlan, RefusedPlan
from pipeline.engine.plans.by_hand import CorrectionPlan, DeletionPlan, HandPlan, UnlinkingPlan
from pipeline.engine.plans.restoration import RestorationPlan

_CHECKED = 50


def start_by_hand(kind: str, request: Entities, user: User | None, **fields: Any) -> LoaderProcess:
    """Queue a process of one of these kinds. One for all that a filter matches always waits for a review."""
    schema = current_schema()
    if request.filter is not None:
        root = root_of(_selection(request.filter, schema).type_path)
        return actions.start_request(kind, request, root, user, **fields | {"dry_run": True})
    scopes = sorted({scope_of(path) for path in schema.types if root_of(path) not in MEMBER_TYPES})
    if request.scope not in scopes:
        raise Invalid.at(f"There is no scope {quote(request.scope)}.{did_you_mean(request.scope, scopes)}", "scope")
    return actions.start_request(kind, request, root_of(request.scope), user, **fields)


def check_correction(request: Correction, schema: Schema) -> None:
    """Raise `Invalid` for what its process would fail on, as far as a few of its entities show that."""
    catalog = ranked_catalog(schema)
    edits = Edits(request, schema, catalog)
    keys = pl.DataFrame({"scope": request.scope, "id": request.ids[:_CHECKED]}, KEY_SCHEMA)
    if request.filter is not None:
        keys = _selection(request.filter, schema).page(_CHECKED).keys
    records = beside_stored(keys, catalog).drop_nulls("pk")
    if not request.create:
        edits.of(records)
        if len(request.ids) == 1:
            edits.check_all_found(set(records["before_type"]))
    elif records.is_empty():
        edits.of_new()
    else:
        raise Invalid.at(
            f"There is already an entity with the id {quote(request.ids[0])}, perhaps a deleted one.", "ids"
        )


def _selection(query: str, schema: Schema) -> Selection:
    form = catalog_filter(QueryDict(query.removeprefix("?")), schema)
    # A mistyped filter would otherwise match everything.
    if unknown := sorted(set(form.data) - set(form.fields)):
        raise Invalid.at(f"There is no filter {quote(unknown[0])}.{did_you_mean(unknown[0], form.fields)}", "filter")
    if not form.is_valid():
        raise Invalid.at(" ".join(str(error) for errors in form.errors.values() for error in errors), "filter")
    return form.selection


class HandPlanner(Planner):
    """Finds the entities that the process's request is about."""

    plan_type: ClassVar[type[HandPlan[Any]]]

    def plan(self, schema: Schema) -> ChangePlan:
        request = self.plan_type.request_type.parse(self.process.snapshot["request"])
        self.attempt.update(snapshot=self.process.snapshot | {"schema": schema.dump()})
        runner = self.new_runner(schema)
        keys = pl.DataFrame({"scope": request.scope, "id": request.ids}, KEY_SCHEMA).unique()
        if request.filter is not None:
            try:
                found = _selection(request.filter, schema).batches(BATCH)
            except (Invalid, Refused) as error:
                return RefusedPlan(runner, str(error))
            keys = pl.concat([keys, *(batch.select(KEY) for batch in found)])
        # A filter reads the catalog's columns, and a restoration reads later processes too.
        is_watched = request.filter is None and self.plan_type is not StoredRestoration
        catalog = self.watched_catalog(schema) if is_watched else ranked_catalog(schema)
        return self.plan_type(runner, catalog, request, keys, self.process.pk)


class StoredRestoration(RestorationPlan):
    """Finds the deletions among the stored processes."""

    def deletion(self, process: int) -> tuple[Undone, Schema] | None:
        deletion = LoaderProcess.objects.get(pk=process)
        since = Since(deletion) if deletion.changes else None
        return (since.undone(), since.schema()) if since else None


def _kind(plan: type[HandPlan[Any]], verb: str, **differences: Any) -> ProcessKind:
    class OwnPlanner(HandPlanner):
        plan_type = plan

    def request_of(process: LoaderProcess) -> Entities:
        return plan.request_type.parse(process.snapshot["request"])

    def start_again(process: LoaderProcess, user: User | None, dry_run: bool) -> LoaderProcess:
        try:
            return start_by_hand(process.kind, request_of(process), user)
        except Invalid as error:
            raise Refused(error.problems[0].message) from None

    def title(process: LoaderProcess) -> str:
        return f"{'Create' if 'create' in process.snapshot['request'] else verb} {request_of(process).in_words()}"

    return ProcessKind(
        planner=OwnPlanner,
        rerun=start_again,
        title=title,
        retry_question="Try this again?",
        no_problems="It was done as asked.",
        **differences,
    )


CORRECTING = _kind(CorrectionPlan, "Correct", counts=("updated", "unchanged"), figures=("update", "cleared"))
DELETING = _kind(DeletionPlan, "Delete", counts=("deleted",), figures=("delete",))
RESTORING = _kind(StoredRestoration, "Restore", counts=("created",), figures=("create",))
UNLINKING = _kind(UnlinkingPlan, "Take apart", counts=("created", "updated"), figures=("create", "update"))
