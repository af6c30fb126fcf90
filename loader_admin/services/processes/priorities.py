"""New priorities, which take effect through a process wherever they could change what the catalog shows."""

from django.contrib.auth.models import User

from loader_admin.models import LoaderConfig, LoaderProcess, Record, Status
from loader_admin.models.processes import RESOLUTION
from loader_admin.services.catalog.records import IS_SHARED, is_stated_by
from loader_admin.services.processes import actions
from loader_admin.services.processes.kinds.rewrites import start_rewrite
from loader_admin.services.rules.loaders import LOADERS, definition_of
from pipeline.catalog.rewrites.resolve import NewPriorities
from pipeline.definitions.loader import LoaderDefinition

_FIELDS = {"priority", "property_priorities"}


def save_with_review(
    definition: LoaderDefinition, user: User, config: LoaderConfig, began_at: int | None
) -> LoaderProcess | None:
    """Save a loader. Where it shares entities, new priorities are left to the process that this returns."""
    wanted = definition.model_dump(include=_FIELDS)
    saved = definition_of(config).model_dump(include=_FIELDS) if config.pk else wanted
    needs_review = wanted != saved and shares_entities(config.pk)
    LOADERS.save(definition.model_copy(update=saved) if needs_review else definition, user, config, began_at=began_at)
    if not needs_review:
        return None
    if earlier := waiting_priorities(config):
        actions.cancel(earlier)
    return start_rewrite(RESOLUTION, NewPriorities(loader=config.pk, name=config.name, **wanted), user, dry_run=True)


def shares_entities(config_id: int) -> bool:
    return Record.objects.filter(IS_SHARED, is_stated_by(config_id)).exists()


def waiting_priorities(config: LoaderConfig) -> LoaderProcess | None:
    """The review of new priorities for this loader, if one is under way."""
    unapproved = LoaderProcess.objects.filter(kind=RESOLUTION, approved_at=None, dry_run=True)
    waiting = unapproved.filter(status__in=[Status.PENDING, Status.RUNNING, Status.AWAITING_REVIEW])
    return next((one for one in waiting if config.pk and one.snapshot["request"].get("loader") == config.pk), None)
