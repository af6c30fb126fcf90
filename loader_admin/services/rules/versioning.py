"""The one way to save rules: as a version with an author, checked against what others have saved meanwhile.

A new kind of rules needs a `models.Rules` with its `models.Version`, and a subclass of `NamedStore`.
"""

from functools import cached_property
from itertools import count
from typing import Any, Generic, TypeVar

from django.contrib.auth.models import User
from django.db.models import Model
from django.utils import timezone

from loader_admin import models
from loader_admin.infra.secrets import seal, secrets_for
from loader_admin.services.rules.changes import describe_changes, is_same
from loader_admin.services.rules.conflicts import ChangedMeanwhile
from loader_admin.services.rules.schema.editing import editing, update
from pipeline.core.names import caseless, did_you_mean, quote
from pipeline.definitions.base import Definition, Invalid
from pipeline.definitions.references import Rules, Use, references
from pipeline.definitions.secrets import HasSecrets

Row = TypeVar("Row", bound=models.Versioned)
Named = TypeVar("Named", bound=models.Rules)
Parsed = TypeVar("Parsed", bound=Definition)

# Leaves room for " (copy 12)" within the 200 characters of a name.
_COPIED_NAME_LENGTH = 180


class RuleStore(Generic[Row, Parsed]):
    """Saves and restores one kind of rules."""

    model: type[Row]
    definition_type: type[Parsed]

    def resolve(self, definition: Parsed) -> dict[str, Model | None]:
        """Check that all that the definition names exists, and return the foreign keys of its row and its version."""
        return {}

    def holders_of_secrets(self, definition: Parsed) -> dict[str, HasSecrets | None]:
        """By the row's field that keeps them, the parts of a definition that can have secrets."""
        return {}

    def secrets_of(self, row: Row) -> dict[str, dict[str, Any]]:
        """The stored secrets in plain text, by those fields."""
        holders = self.holders_of_secrets(self.definition_type.parse(row.definition)) if row.pk else {}
        return {field: secrets_for(holder, getattr(row, field)) for field, holder in holders.items() if holder}

    def unversioned(self, row: Row, definition: Parsed) -> dict[str, Any]:
        """The row's fields that a save sets but no version keeps."""
        return {
            field: seal(holder, getattr(row, field)) for field, holder in self.holders_of_secrets(definition).items()
        }

    def follow_up(self, row: Row, definition: Parsed) -> None:
        """Bring other rows in step with the rules that have just been saved."""

    @editing()
    def save(
        self, definition: Parsed, user: User | None = None, row: Row | None = None, *, began_at: int | None = None
    ) -> Row:
        """Create or replace the rules of that name, or replace (and perhaps rename) `row`.

        Only a change makes a version. An edit that `began_at` a version's number raises `ChangedMeanwhile` rather
        than undo a later one. Callers that read the rules within the same `editing()` need no such check.
        """
        dumped = definition.dump()
        if row and row.pk:
            self._reread(row)
            if began_at is not None:
                self._check_for_conflict(row, dumped, began_at)
        keys = self.resolve(definition)
        _require_lookups(definition)
        row = self._row_to_hold(dumped, row)
        unversioned = self.unversioned(row, definition)
        if row.pk and is_same(dumped, self._in_normal_form(row.definition)):
            update(row, **unversioned)
        else:
            update(row, **self._fields(dumped), **keys, **unversioned)
            row.versions.create(number=version_in_use(row) + 1, stored=dumped, author=user, **keys)
        self.follow_up(row, definition)
        return row

    def version(self, row: Row, number: int) -> Parsed:
        """An old version's values. Saving them restores it."""
        return self.definition_type.parse(row.versions.get(number=number).definition)

    def conflict(self, row: Row, mine: dict[str, Any], began_at: int, theirs_at: int) -> ChangedMeanwhile:
        """An edit that began at one version's number, beside the version of another."""
        began = row.versions.filter(number=began_at).first()
        latest = row.versions.get(number=theirs_at)
        began_with = self._in_normal_form(began.definition) if began else {}
        return ChangedMeanwhile(began_with, mine, self._in_normal_form(latest.definition), latest)

    def changes(self, old: dict[str, Any], new: dict[str, Any]) -> list[str]:
        """What differs between two stored definitions, in sentences."""
        return describe_changes(old, new, self._defaults)

    @cached_property
    def _defaults(self) -> dict[str, Any]:
        return self.definition_type.model_construct().model_dump(mode="json", by_alias=True)

    def _in_normal_form(self, stored: dict[str, Any]) -> dict[str, Any]:
        """As this release would store it, unless it no longer accepts it."""
        try:
            return self.definition_type.parse(stored).dump()
        except Invalid:
            return stored

    def _reread(self, row: Row) -> None:
        try:
            row.refresh_from_db()
        except row.DoesNotExist:
            raise Invalid.at(f"Someone has just deleted {quote(str(row))}.") from None

    def _check_for_conflict(self, row: Row, mine: dict[str, Any], began_at: int) -> None:
        if (latest := version_in_use(row)) not in (0, began_at):
            conflict = self.conflict(row, mine, began_at, latest)
            if not is_same(conflict.theirs, conflict.began) and not is_same(conflict.theirs, mine):
                raise conflict

    def _row_to_hold(self, dumped: dict[str, Any], given: Row | None) -> Row:
        assert given
        return given

    def _fields(self, dumped: dict[str, Any]) -> dict[str, Any]:
        """The row's own fields for a definition."""
        raise NotImplementedError


class NamedStore(RuleStore[Named, Parsed]):
    """Rules that have a name, and so can be created, copied and deleted."""

    called: str  # in a sentence, such as "a loader"
    # The keys that a copy goes without, since it would start to do by itself what the first does already.
    not_copied: tuple[str, ...] = ()

    @editing()
    def duplicate(self, row: Named, user: User | None) -> Named:
        """Save a copy under a free name. Its history starts afresh."""
        copied = {key: value for key, value in row.definition.items() if key not in self.not_copied}
        definition = self.definition_type.parse(copied | {"name": self.name_for_copy(row.name)})
        return self.save(definition, user, self.model(**self.unversioned(row, definition)))

    @editing()
    def delete(self, row: Named) -> None:
        """Delete the rules and their versions. Their feeds and processes stay."""
        row.delete()

    def name_for_copy(self, name: str) -> str:
        """The first free one of "Name (copy)", "Name (copy 2)" and so on."""
        taken = set(self.model._default_manager.values_list("name", flat=True))
        stem = name[:_COPIED_NAME_LENGTH]
        names = (f"{stem} (copy {number})" if number > 1 else f"{stem} (copy)" for number in count(1))
        return next(name for name in names if name not in taken)

    def _row_to_hold(self, dumped: dict[str, Any], given: Named | None) -> Named:
        name = dumped["name"]
        namesake = self.model._default_manager.filter(name=name).first()
        if given and namesake and namesake != given:
            raise Invalid.at(f"There is already {self.called} called {quote(name)}.", "name")
        return given or namesake or self.model()

    def _fields(self, dumped: dict[str, Any]) -> dict[str, Any]:
        return {"name": dumped["name"], "stored": dumped, "updated_at": timezone.now()}


def version_in_use(row: models.Versioned) -> int:
    """The number of the newest version, or 0 before the first save."""
    latest = row.versions.first() if row.pk else None
    return latest.number if latest else 0


def _require_lookups(definition: Definition) -> None:
    for named in references(definition, Use.LOOKUP) if isinstance(definition, Rules) else ():
        names = models.Lookup.objects.values_list("name", flat=True)
        if caseless(named.name) not in map(caseless, names):
            raise Invalid.at(f"There is no lookup {quote(named.name)}.{did_you_mean(named.name, names)}", *named.path)
