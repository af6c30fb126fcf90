"""Saving and removing option sets and their options."""

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.rules.schema.editing import (
    Removal,
    delete_or_archive,
    editing,
    existing,
    label_and_archived,
    update,
)
from loader_admin.services.rules.schema.usage import has_option
from pipeline.core.names import listing, quote
from pipeline.definitions.entity_types import OptionSetDefinition
from pipeline.definitions.schema import root_of


@editing()
def save_option_set(definition: OptionSetDefinition) -> models.OptionSet:
    """Create or update the set and the options that it lists. Its other options stay."""
    option_set, _ = models.OptionSet.objects.get_or_create(slug=definition.slug, defaults={"name": definition.slug})
    update(option_set, name=definition.name or option_set.name)
    stored = {row.key: row for row in option_set.options.all()}
    new = []
    for option in definition.options:
        values = {"code": option.code or "", **label_and_archived(option)}
        if option.key in stored:
            update(stored[option.key], **values)
        else:
            new.append(models.Option(option_set=option_set, key=option.key, **{"label": option.key, **values}))
    models.Option.objects.bulk_create(new)
    return option_set


@editing()
def remove_option(set_slug: str, key: str) -> Removal:
    """Delete the option, or archive it if it is a stored value."""
    option_set = existing(models.OptionSet.objects, "slug", set_slug)
    option = existing(option_set.options, "key", key)
    users = {(root_of(path), slug) for path, slug in option_set.properties.values_list("entity_type__path", "slug")}
    return delete_or_archive(option, in_use=any(has_option(root, slug, key) for root, slug in users))


@editing()
def remove_option_set(slug: str) -> None:
    option_set = existing(models.OptionSet.objects, "slug", slug)
    if users := [f"{quote(prop.label)} of {prop.entity_type.path}" for prop in option_set.properties.all()]:
        raise Refused(f"The option set {quote(slug)} cannot be deleted while it is used by {listing(users)}.")
    option_set.delete()
