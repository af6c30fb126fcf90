"""Whether the catalog stores anything that depends on a part of the schema."""

import json

from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Length, StrIndex
from django.db.models.lookups import GreaterThan

from loader_admin.models import Property, Record
from pipeline.definitions.schema import assortment_scope, lineage, project_scope, root_of, scope_of

_MEMBER_SCOPES = {"project-item": project_scope(""), "assortment-item": assortment_scope("")}


def properties_under(root: str) -> QuerySet[Property]:
    return Property.objects.filter(entity_type__path__startswith=root)


def properties_of(path: str) -> list[Property]:
    """A type's own and inherited properties. Of one slug, the nearest ancestor's."""
    rows = Property.objects.filter(entity_type__path__in=lineage(path)).order_by(Length("entity_type__path"))
    return list({row.slug: row for row in rows}.values())


def records_of(path: str) -> QuerySet[Record]:
    """The records of a type and of its subtypes."""
    scope = _MEMBER_SCOPES.get(root_of(path), scope_of(path)).removesuffix(":")
    return Record.objects.filter(_within("scope", scope), _within("type_path", path))


def has_values(path: str, slug: str) -> bool:
    """Whether a record of the type or of a subtype has a value for the property."""
    return _with_property(path, slug).exists()


def has_option(path: str, slug: str, key: str) -> bool:
    """Whether such a record has this option as the property's value, or among its values."""
    # The text search also finds the key as another property's value, so each hit is read.
    hits = _with_property(path, slug).filter(_contains(_as_json(key))).values_list("data", flat=True)
    values = (json.loads(data)[slug] for data in hits.iterator())
    return any(key in value if isinstance(value, list) else key == value for value in values)


def _with_property(path: str, slug: str) -> QuerySet[Record]:
    return records_of(path).filter(_contains(f"\n{_as_json(slug)}:"))


def _as_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


# Neither of these is a LIKE, which ignores case on SQLite.
def _contains(text: str) -> GreaterThan:
    return GreaterThan(StrIndex("data", Value(text)), 0)


def _within(field: str, path: str) -> Q:
    return Q(**{field: path}) | Q(**{f"{field}__gte": f"{path}:", f"{field}__lt": f"{path};"})
