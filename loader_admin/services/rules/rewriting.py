"""Storing what a change to the schema or to priorities makes of the definitions, and the way back."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from django.contrib.auth.models import User

from loader_admin import models
from loader_admin.services.rules.adapters import ADAPTERS
from loader_admin.services.rules.changes import is_same
from loader_admin.services.rules.conflicts import ChangedMeanwhile
from loader_admin.services.rules.exports import EXPORTS
from loader_admin.services.rules.loaders import LOADERS
from loader_admin.services.rules.schema.editing import update
from loader_admin.services.rules.schema.entity_types import property_fields
from loader_admin.services.rules.schema.option_sets import option_fields
from loader_admin.services.rules.schema.removing import is_in_use
from loader_admin.services.rules.versioning import NamedStore
from pipeline.core.names import quote
from pipeline.definitions.entity_types import OptionDefinition, PropertyDefinition
from pipeline.definitions.references import Rules
from pipeline.definitions.schema import Schema
from pipeline.definitions.schema_parts import OPTION, OPTION_SET, PROPERTY, Part, parts_of

LOADER, ADAPTER, EXPORT = "loader", "adapter", "export"
_STORES: dict[str, NamedStore[Any, Any]] = {ADAPTER: ADAPTERS, LOADER: LOADERS, EXPORT: EXPORTS}
# Each kind of part comes after those that it can refer to.
_ORDER = (OPTION_SET, OPTION, PROPERTY)


class RuleEdit(NamedTuple):
    """A loader, an adapter or an export, before and after. A process keeps these for its undo."""

    noun: str
    pk: int
    before: dict[str, Any]
    after: dict[str, Any]

    def in_words(self) -> list[str]:
        whose = f"The {self.noun} {quote(self.before['name'])}"
        return [f"{whose}: {sentence}" for sentence in _STORES[self.noun].changes(self.before, self.after)]


def all_rules() -> Iterator[tuple[str, int, Rules]]:
    """Each adapter, loader and export, with its noun and its key."""
    for noun, store in _STORES.items():
        for row in store.model.objects.all():
            yield noun, row.pk, store.definition_type.parse(row.definition)


def row_of(noun: str, pk: int) -> models.Rules:
    return _STORES[noun].model.objects.get(pk=pk)


def edits_of(rewritten: Callable[[Rules, int], dict[str, Any]]) -> list[RuleEdit]:
    edits = (RuleEdit(noun, pk, rules.dump(), rewritten(rules, pk)) for noun, pk, rules in all_rules())
    return [edit for edit in edits if not is_same(edit.before, edit.after)]


def edits_back(edits: Iterable[RuleEdit]) -> list[RuleEdit]:
    """The edits that take these back, except in the settings that someone has changed since."""
    today = {(noun, pk): rules.dump() for noun, pk, rules in all_rules()}
    found = []
    for edit in edits:
        if now := today.get((edit.noun, edit.pk)):
            both = ChangedMeanwhile(edit.after, edit.before, now, None)
            theirs = [one.path for one in both.disagreements() if one.is_their_change]
            found.append(edit._replace(before=now, after=both.settled(theirs)))
    return found


def store_edits(edits: Iterable[RuleEdit], user: User | None) -> None:
    for edit in edits:
        store = _STORES[edit.noun]
        store.save(store.definition_type.parse(edit.after), user, row_of(edit.noun, edit.pk))


def store_schema(today: Schema, wanted: Schema) -> None:
    """Write the parts that differ. The stored values must fit already. A part that they still need is not removed."""
    before, after = parts_of(today), parts_of(wanted)
    for part in sorted(after, key=lambda part: _ORDER.index(part.kind)):
        if before.get(part) != after[part]:
            _store(part, after[part])
    for part in sorted(before.keys() - after.keys(), key=lambda part: -_ORDER.index(part.kind)):
        row = _row(part)
        is_needed = row.properties.exists() if isinstance(row, models.OptionSet) else is_in_use(row)
        if not is_needed:
            row.delete()


def _store(part: Part, definition: dict[str, Any]) -> None:
    row = _row(part)
    if part.kind == OPTION_SET:
        update(row, name=definition["name"] or part.name)
        return
    parsed = (OptionDefinition if part.kind == OPTION else PropertyDefinition).parse(definition)
    own = option_fields(parsed) if isinstance(parsed, OptionDefinition) else property_fields(parsed)
    update(row, label=parsed.title, aliases=list(parsed.aliases), archived=parsed.archived, **own)


def _row(part: Part) -> Any:
    """The part's row, which is unsaved if it is new."""
    model: Any = models.OptionSet
    key: dict[str, Any] = {"slug": part.name}
    if part.kind == OPTION:
        model, key = models.Option, {"option_set": models.OptionSet.objects.get(slug=part.owner), "key": part.name}
    elif part.kind == PROPERTY:
        model, key = models.Property, key | {"entity_type": models.EntityType.objects.get(path=part.owner)}
    return model.objects.filter(**key).first() or model(**key)
