"""Which fixes a group of problems has, and the dry run that follows one."""

from contextlib import suppress

from django.contrib.auth.models import User
from django.db.models import Q

from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderProcess, Status
from loader_admin.models.processes import FINISHED
from loader_admin.services.assist.fixes import decisions, settings, source
from loader_admin.services.assist.fixes.fix import Fix, FixableLoad
from loader_admin.services.processes import actions
from loader_admin.services.processes.feeds import require_file
from loader_admin.services.processes.stored import take_snapshot
from loader_admin.services.rules.schema.editing import editing
from pipeline.results.issue_list import IssueGroup

# Mending comes before leaving out.
_OFFERS = (
    source.source_fixes,
    settings.rename_fixes,
    settings.notation_fixes,
    settings.currency_fixes,
    decisions.decision_fixes,
    settings.repeat_fixes,
    settings.skip_fixes,
)


def fixable(process: LoaderProcess, user: User) -> FixableLoad | None:
    """The process as a load to fix. None for an undo, a load that still runs, or one whose loader or file is gone."""
    if process.config and process.feed and process.feed.file and not process.is_active:
        return FixableLoad(process, process.config, process.feed, user)
    return None


def fixes_for(load: FixableLoad, group: IssueGroup) -> list[Fix]:
    return [fix for offer in _OFFERS for fix in offer(load, group)]


def has_new_rules(load: FixableLoad) -> bool:
    return load.process.status != Status.COMPLETED and load.process.snapshot != take_snapshot(load.config, load.feed)


@editing()
def check_again(load: FixableLoad) -> LoaderProcess:
    """Starts a dry run under today's rules, in place of the file's unapproved ones. Asked twice, it starts one."""
    require_file(load.feed)
    load.config.refresh_from_db()
    unapproved = Q(status=Status.AWAITING_REVIEW) | Q(dry_run=True, approved_at=None)
    earlier = list(load.feed.processes.filter(unapproved, config=load.config).exclude(status__in=FINISHED))
    snapshot = take_snapshot(load.config, load.feed)
    if same := next((process for process in earlier if process.snapshot == snapshot), None):
        return same
    for process in earlier:
        with suppress(Refused):  # it has just failed
            actions.cancel(process)
    return actions.start_load(load.config, load.feed, load.user, kind=load.process.kind, dry_run=True)
