"""Saving lookups."""

from django.contrib.auth.models import User
from django.db.models import Model

from loader_admin import models
from loader_admin.infra.errors import Refused
from loader_admin.services.events.queueing import catalog_has_changed
from loader_admin.services.rules.rewriting import all_rules, row_of
from loader_admin.services.rules.schema.editing import editing
from loader_admin.services.rules.versioning import NamedStore, version_in_use
from pipeline.core.names import caseless, listing, quote
from pipeline.definitions.base import Invalid
from pipeline.definitions.lookup import LookupDefinition
from pipeline.definitions.references import Use, names_in


class LookupStore(NamedStore[models.Lookup, LookupDefinition]):
    """Expressions hold a lookup's name, so one that is read can be neither renamed nor deleted."""

    model = models.Lookup
    definition_type = LookupDefinition
    called = "a lookup"

    @editing()
    def save(
        self,
        definition: LookupDefinition,
        user: User | None = None,
        row: models.Lookup | None = None,
        *,
        began_at: int | None = None,
    ) -> models.Lookup:
        namesake = next(
            (one for one in self.model.objects.all() if caseless(one.name) == caseless(definition.name)), None
        )
        if row and row != namesake:
            if namesake:
                raise Invalid.at(f"There is already a lookup called {quote(namesake.name)}.", "name")
            if row.pk and (users := readers_of(row)):
                raise Invalid.at(f"It keeps its name while it is read by {_in_words(users)}.", "name")
        number = version_in_use(namesake) if namesake else 0
        saved = super().save(definition, user, row or namesake, began_at=began_at)
        if version_in_use(saved) != number:
            catalog_has_changed()  # an export may read it
        return saved

    @editing()
    def delete(self, row: models.Lookup) -> None:
        if users := readers_of(row):
            raise Refused(f"{quote(row.name)} cannot be deleted while it is read by {_in_words(users)}.")
        super().delete(row)


LOOKUPS = LookupStore()


def readers_of(lookup: models.Lookup) -> list[tuple[str, Model]]:
    """The adapters, loaders and exports that read it, each with its noun."""
    name = caseless(lookup.name)
    return [
        (noun, row_of(noun, pk))
        for noun, pk, rules in all_rules()
        if name in map(caseless, names_in(rules, Use.LOOKUP))
    ]


def _in_words(readers: list[tuple[str, Model]]) -> str:
    return listing([f"the {noun} {quote(str(row))}" for noun, row in readers])
