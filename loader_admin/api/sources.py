"""An entity's sources as JSON. It is joined as text, as changes are."""

from rest_framework import serializers as fields

from loader_admin.api.changes import json_array, json_object
from loader_admin.models import LoaderProcess
from loader_admin.services.reports.sources import EntitySource, EntitySources


class StatedValueSerializer(fields.Serializer):
    """What one source says of one property."""

    property = fields.CharField(help_text="A slug, or `name`.")
    value = fields.JSONField(help_text="Null where a correction says that there is none.")
    shown = fields.BooleanField(help_text="Whether it is the value that the catalog shows.")
    contested = fields.BooleanField(help_text="Whether it is a correction that a supplier has since contradicted.")
    whenMissing = fields.BooleanField(help_text="Whether the loader says it because its file lacks the entity.")
    process = fields.IntegerField(allow_null=True)
    date = fields.DateTimeField(allow_null=True)


class EntitySourceSerializer(fields.Serializer):
    """A loader that states the entity, or the people who have corrected it."""

    kind = fields.ChoiceField(["loader", "correction"])
    loader = fields.IntegerField(allow_null=True, help_text="The loader config's id.")
    config = fields.CharField(allow_null=True, help_text="Its name, unless it has been deleted.")
    ownId = fields.CharField(help_text="The id under which this source knows the entity.")
    missingSince = fields.DateTimeField(allow_null=True)
    values = StatedValueSerializer(many=True)


class EntitySourcesSerializer(fields.Serializer):
    """All of an entity's sources."""

    results = EntitySourceSerializer(many=True)


def source_json(source: EntitySource, found: EntitySources, federated_id: str) -> str:
    words = (
        json_object(
            {
                "property": slug,
                "shown": word.is_shown,
                "contested": source.is_person and slug in found.contested,
                "whenMissing": word.is_for_missing,
                "process": word.process and word.process.pk,
                "date": _date(word.process),
            },
            value=word.fragment,
        )
        for slug, word in sorted(source.words.items())
    )
    plain = {
        "kind": "correction" if source.is_person else "loader",
        "loader": None if source.is_person else source.loader,
        "config": source.name,
        "ownId": source.own_id or federated_id,
        "missingSince": _date(source.missing_since),
    }
    return json_object(plain, values=json_array(words))


def _date(process: LoaderProcess | None) -> str | None:
    return process.finished_at.isoformat() if process and process.finished_at else None
