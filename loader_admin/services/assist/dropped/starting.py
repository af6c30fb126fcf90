"""Giving a dropped file to a loader, or throwing it away."""

from collections import Counter
from collections.abc import Mapping

from django.contrib.auth.models import User

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.assist.guided import unfinished_feeds
from loader_admin.services.assist.live_feeds import rules_for
from loader_admin.services.processes.actions import upload
from loader_admin.services.rules import adapters, loaders
from loader_admin.services.rules.schema.editing import editing
from loader_admin.services.rules.supplier_rules import change_adapter, change_config, with_adapter
from pipeline.core.names import quote
from pipeline.definitions.base import Invalid
from pipeline.suggest.dropped.remapping import Remapping


@editing()
def start(
    feed: models.Feed, config: models.LoaderConfig, renames: Mapping[str, str], user: User
) -> models.LoaderProcess:
    """Saves the mappings of renamed headers and queues a dry run, or does neither. Asked twice, it starts one."""
    if first := feed.processes.last():
        return first
    config.refresh_from_db()
    if not models.Feed.objects.filter(pk=feed.pk).update(config=config):
        raise Refused("Someone has just removed this file. Upload it again.")
    if renames:
        save_renames(config, feed, renames, user)
    return upload(config, feed, user, dry_run=True)


def save_renames(config: models.LoaderConfig, feed: models.Feed, renames: Mapping[str, str], user: User) -> None:
    """Maps each new header as its old one is, for every loader that shares the adapter. Call it while `editing`."""
    for header, count in Counter(renames.values()).items():
        if count > 1:
            old = [old for old, new in renames.items() if new == header][-1]
            raise Invalid.at(f"{quote(header)} can take the place of only one column.", old)
    rules = with_adapter(rules_for(feed, loaders.definition_of(config)))
    remapping = Remapping(rules, renames)
    change_adapter(config, rules.rules, remapping.adapter(), user)
    for other in adapters.configs_using(models.Adapter(name=rules.rules.name)):
        change_config(other, remapping.config(loaders.definition_of(other)), user)
    config.refresh_from_db()


def discard(pk: int) -> None:
    """Deletes a dropped file, unless something has been made of it."""
    with editing():
        feed = unfinished_feeds().filter(pk=pk).first()
        if feed is None:
            return
        feed.delete()
    feed.file.delete(save=False)
