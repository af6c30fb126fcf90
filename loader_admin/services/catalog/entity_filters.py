"""The conditions that a `Selection` can be given."""

import re

import polars as pl
from django.db.models import Exists, OuterRef, Q

from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderConfig, Record
from loader_admin.services.catalog.entities import IS_OPTION
from loader_admin.services.catalog.records import is_among, texts_of
from pipeline.catalog import stored
from pipeline.core.issues import Report
from pipeline.core.names import did_you_mean, quote
from pipeline.core.table import MEMBER_SEPARATOR, Column
from pipeline.definitions.entity_types import LIST_TYPES, TEXT_TYPES, PropertyDefinition
from pipeline.definitions.schema import Schema
from pipeline.definitions.source import Source
from pipeline.formats.clean import clean_value
from pipeline.values.reader import ValueReader

_SAME_LINE = r"[^\n]*"
# A word that more items have than this is found sooner by walking through the members.
RARE = 20_000


def with_words(text: str, or_in_family: bool = False) -> Q:
    """Entities with every word in their id or name, or else in those of an option's family."""
    family = Record.objects.filter(scope="item", federated_id=OuterRef("parent"))
    return Q(*(word | Exists(family.filter(word)) if or_in_family else word for word in _words(text)))


def items_with_rare_word(text: str) -> pl.Series | None:
    """The ids that one rare word finds, with their options. One pass over the index spares a look at each member."""
    for word in _words(text):
        ids = texts_of(Record.objects.filter(word, scope="item")[: RARE + 1], id="federated_id")["id"]
        if len(ids) <= RARE:
            options = Record.objects.filter(IS_OPTION, is_among("parent", ids))
            return ids.append(texts_of(options, id="federated_id")["id"])
    return None


def _words(text: str) -> list[Q]:
    return [Q(search__contains=word) for word in clean_value(text).lower().split()]


def written_by(loader: LoaderConfig) -> Q:
    """Entities that the loader created, or was the last to change."""
    return Q(creator_config_id=loader.pk) | Q(last_process_id__in=loader.processes.order_by().values("pk"))


def options_of(family_id: str) -> Q:
    # As a subquery, or SQLite would walk every item in order to spare itself a sort.
    return Q(federated_id__in=Record.objects.filter(IS_OPTION, parent=family_id).values("federated_id"))


def with_value(prop: PropertyDefinition, typed: str, schema: Schema) -> Q:
    """Entities whose text contains what was typed, whose list holds it, or whose other value equals it.

    With nothing typed, those that have any value.
    """
    typed = clean_value(typed)
    marker = stored.marker(prop.slug)
    line = re.escape(marker)
    # Each plain search comes first and spares most records the pattern, which is slow on SQLite.
    if not typed:
        return Q(data__contains=marker) & Q(data__regex=line)
    if prop.type in TEXT_TYPES:
        part = _text_fragment(typed)[1:-1]
        plain = part if part.isascii() else marker
        return Q(data__icontains=plain) & Q(data__iregex=f'{line}"{_SAME_LINE}{re.escape(part)}')
    value = _canonical(typed, prop, schema)
    if prop.type in LIST_TYPES:
        members = map(_text_fragment, value.split(MEMBER_SEPARATOR))
        return Q(*(Q(data__contains=each) & Q(data__regex=line + _SAME_LINE + re.escape(each)) for each in members))
    whole = marker + pl.select(stored.fragment(pl.lit(value), prop)).item()
    return Q(data__contains=whole) & Q(data__regex=rf"{re.escape(whole)},?\n")


def _text_fragment(text: str) -> str:
    return pl.select(stored.text_fragment(pl.lit(text))).item()


def _canonical(typed: str, prop: PropertyDefinition, schema: Schema) -> str:
    """What was typed, read as a file's cell would be, except that archived options can be looked for too."""
    options = [option.model_copy(update={"archived": False}) for option in schema.options(prop)]
    sets = [each.model_copy(update={"options": options}) for each in schema.option_sets if each.slug == prop.option_set]
    reader = ValueReader(Source(), Schema(option_sets=sets))
    parsed = reader.read(prop.slug, Column.of(pl.Series([typed])), prop, Report())
    if fault := parsed.faults.item():
        raise Refused(fault)
    if not parsed.unknown.is_empty():
        unknown = parsed.unknown["value"][0]
        hint = did_you_mean(unknown, [option.title for option in options])
        raise Refused(f"{quote(unknown)} is not an option of {prop.title}.{hint}")
    return parsed.column.text.item() or typed
