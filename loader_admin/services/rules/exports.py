"""Saving exports, and the secret that opens an export's file."""

import hashlib
import secrets
from collections.abc import Callable
from datetime import date
from functools import partial
from hmac import compare_digest
from typing import Any

import polars as pl
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Model
from django.http import QueryDict
from django.utils.crypto import salted_hmac

from loader_admin import models
from loader_admin.infra.storage import delete_folder
from loader_admin.services.catalog.entities import Selection, totals
from loader_admin.services.catalog.frames import texts_of
from loader_admin.services.catalog.query import EntityFilter
from loader_admin.services.events.queueing import follows_changes, queue_delivery
from loader_admin.services.events.timers import set_schedule
from loader_admin.services.rules.schema import current_schema
from loader_admin.services.rules.schema.editing import editing, find
from loader_admin.services.rules.versioning import NamedStore, version_in_use
from pipeline.catalog.stored import as_text, fragment_in, marker
from pipeline.core.table import MEMBER_SEPARATOR
from pipeline.definitions.export import ExportDefinition
from pipeline.definitions.schema import Schema
from pipeline.definitions.secrets import HasSecrets
from pipeline.exports.files import ExportFile
from pipeline.exports.presets.cells import CellKind
from pipeline.suggest.shop_columns import with_proposed_columns

_SAMPLED = 1_000


class ExportStore(NamedStore[models.SavedExport, ExportDefinition]):
    """A preset's proposals are saved with the export, so that a later property changes no file unseen."""

    model = models.SavedExport
    definition_type = ExportDefinition
    called = "an export"
    not_copied = ("deliver",)

    @editing()
    def save(
        self,
        definition: ExportDefinition,
        user: User | None = None,
        row: models.SavedExport | None = None,
        *,
        began_at: int | None = None,
    ) -> models.SavedExport:
        before = self.model.objects.filter(**({"pk": row.pk} if row else {"name": definition.name})).first()
        number = version_in_use(before) if before else 0
        saved = super().save(with_proposals(definition), user, row, began_at=began_at)
        # New credentials may be what the last delivery lacked.
        has_secrets = definition.pull_secret or (
            definition.deliver and any(definition.deliver.given_secrets().values())
        )
        if follows_changes(saved) and (version_in_use(saved) != number or has_secrets):
            queue_delivery(saved.pk)
        return saved

    def resolve(self, definition: ExportDefinition) -> dict[str, Model | None]:
        find(models.EntityType.objects, "path", definition.type_path, "typePath")
        name = definition.filters.loader
        loader = find(models.LoaderConfig.objects, "name", name, "filters", "loader") if name else None
        schema = current_schema()
        selection_of(definition, schema, lambda config, since: pl.Series(dtype=pl.String))
        ExportFile(definition, schema, settings.LIMITS)
        return {"loader": loader}

    def holders_of_secrets(self, definition: ExportDefinition) -> dict[str, HasSecrets | None]:
        return {"secrets": definition.deliver}

    def unversioned(self, row: models.SavedExport, definition: ExportDefinition) -> dict[str, Any]:
        fields = super().unversioned(row, definition)
        if definition.pull_secret is not None:
            fields["pull_digest"] = definition.pull_secret and _digest(definition.pull_secret)
        return fields

    def follow_up(self, row: models.SavedExport, definition: ExportDefinition) -> None:
        deliver = definition.deliver
        set_schedule(deliver.schedule if deliver else None, deliver.time_zone if deliver else None, export=row)

    @editing()
    def delete(self, row: models.SavedExport) -> None:
        transaction.on_commit(partial(delete_folder, row.folder))
        super().delete(row)


EXPORTS = ExportStore()


def definition_of(export: models.SavedExport) -> ExportDefinition:
    return ExportDefinition.parse(export.definition)


def with_proposals(definition: ExportDefinition) -> ExportDefinition:
    """Before the first load, any property may yet get values."""
    schema = current_schema()
    records = models.Record.objects.filter(type_path__in=schema.types_within(definition.type_path))
    is_empty = not totals(schema).get(definition.type_path)

    def has_usable(slug: str, kind: CellKind) -> bool:
        if is_empty:
            return True
        sample = texts_of(records.filter(data__contains=marker(slug))[:_SAMPLED], data="data")
        texts = sample.select(as_text(fragment_in(pl.col("data"), slug))).to_series()
        return any(kind.spell(text.replace("|", MEMBER_SEPARATOR)) for text in texts.unique())

    return with_proposed_columns(definition, schema, has_usable)


def selection_of(
    definition: ExportDefinition, schema: Schema, missing_ids: Callable[[int, date | None], pl.Series]
) -> Selection:
    """The entities that an export's filters choose. Raises `Invalid`."""
    query = QueryDict(mutable=True)
    query.update(definition.filters.dump() | {"type": definition.type_path})
    query.setlist("where", definition.filters.where)
    form = EntityFilter(query, schema, missing_ids)
    if not form.is_valid():
        raise form.problems().under("filters")
    return form.selection


@editing()
def renew_pull_secret(export: models.SavedExport, submission: str = "") -> str:
    """A new secret, with which the old one stops working. One random `submission`, sent twice, gives one secret."""
    subject = f"{export.pk} {submission or secrets.token_hex()}".encode(errors="replace")
    secret = salted_hmac("pull-secret", subject, algorithm="sha256").hexdigest()[:40]
    renewed = models.SavedExport.objects.filter(pk=export.pk).exclude(pull_digest=_digest(secret))
    if renewed.update(pull_digest=_digest(secret)):
        queue_delivery(export.pk)
    return secret


def remove_pull_secret(export: models.SavedExport) -> None:
    models.SavedExport.objects.filter(pk=export.pk).update(pull_digest="")


def opens(secret: str, export: models.SavedExport) -> bool:
    return compare_digest(_digest(secret), export.pull_digest)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
