"""Whether the catalog stores anything that depends on a part of the schema."""

import json
from typing import Any

from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Length, StrIndex
from django.db.models.lookups import GreaterThan

from loader_admin.models import DeletedRecord, Property, Record
from pipeline.definitions.schema import assortment_scope, lineage, project_scope, root_of, scope_of

_MEMBER_SCOPES = {"project-item": project_scope(""), "assortment-item": assortment_scope("")}


def properties_under(root: str) -> QuerySet[Property]:
    return Property.objects.filter(entity_type__path__startswith=root)


def properties_of(path: str) -> list[Property]:
    """A type's own and inherited properties. Of one slug, the nearest ancestor's."""
    rows = Property.objects.filter(entity_type__path__in=lineage(path)).order_by(Length("entity_type__path"))
    return list({row.slug: row for row in rows}.values())


def records_of(path: str) -> list[QuerySet[Any]]:
    """The records of a type and of its subtypes: those in the catalog, and those that people have deleted."""
    scope = _MEMBER_SCOPES.get(root_of(path), scope_of(path)).removesuffix(":")
    is_of_type = _within("scope", scope) & _within("type_path", path)
    return [Record.objects.filter(is_of_type), DeletedRecord.objects.filter(is_of_type)]


def has_records(path: str) -> bool:
    return any(records.exists() for records in records_of(path))


def has_values(path: str, slug: str) -> bool:
    """Whether any source has given a record of the type or of a subtype a value for the property."""
    return any(records.exists() for records in _with_property(path, slug))


def has_option(path: str, slug: str, key: str) -> bool:
    """Whether such a value is this option, or has it among its members."""
    # The text search also finds the key as another property's value, so each hit is read.
    hits = (records.filter(_contains(_as_json(key))) for records in _with_property(path, slug))
    texts = (text for records in hits for text in records.values_list("data", "statements").iterator())
    given = (values for data, statements in texts for values in (json.loads(data), *_values_in(statements)))
    values = (values.get(slug) for values in given)
    return any(key in value if isinstance(value, list) else key == value for value in values)


def _values_in(statements: str | None) -> list[dict[str, Any]]:
    """Those that the statements write out. All others are the record's own."""
    written = (each["values"] for each in json.loads(statements or "[]"))
    return [values if isinstance(values, dict) else values[1] for values in written if not isinstance(values, str)]


def _with_property(path: str, slug: str) -> list[QuerySet[Any]]:
    return [records.filter(_contains(f"\n{_as_json(slug)}:")) for records in records_of(path)]


def _as_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


# Neither of these is a LIKE, which ignores case on SQLite.
def _contains(text: str) -> Q:
    return Q(*(GreaterThan(StrIndex(field, Value(text)), 0) for field in ("data", "statements")), _connector=Q.OR)


def _within(field: str, path: str) -> Q:
    return Q(**{field: path}) | Q(**{f"{field}__gte": f"{path}:", f"{field}__lt": f"{path};"})
