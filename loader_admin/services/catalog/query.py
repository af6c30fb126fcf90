"""The query string that chooses entities, for the catalog page, its exports and the API alike."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any

import polars as pl
from django import forms
from django.db.models import Exists, OuterRef, Q
from django.http import QueryDict

from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderConfig, Record
from loader_admin.services.catalog.entities import IS_OPTION, Key, Page, Selection, totals
from loader_admin.services.catalog.records import IS_SHARED, has_statement, is_among, is_stated_by, texts_of
from pipeline.catalog import stored
from pipeline.catalog.statements.text import CONTESTED, CORRECTION
from pipeline.core.issues import Report
from pipeline.core.names import did_you_mean, quote
from pipeline.core.table import MEMBER_SEPARATOR, Column
from pipeline.definitions.base import Invalid, Problem
from pipeline.definitions.entity_types import LIST_TYPES, TEXT_TYPES, PropertyDefinition
from pipeline.definitions.schema import Schema, root_of
from pipeline.definitions.source import Source
from pipeline.formats.clean import clean_value
from pipeline.values.reader import ValueReader

_CURSORS = ("after", "before")
_SAME_LINE = r"[^\n]*"
# A word that more items have than this is found sooner by walking through the list.
RARE = 20_000
SHOWN = {
    "": "All",
    "missing": "Missing from their supplier's file",
    "shared": "From several suppliers",
    "corrected": "Corrected by hand",
    "contested": "Corrected, and changed by a supplier since",
}
_BY_SOURCES = {"shared": IS_SHARED, "corrected": has_statement(CORRECTION), "contested": has_statement(CONTESTED)}


def _text(widget: type[forms.Widget] = forms.TextInput) -> forms.CharField:
    return forms.CharField(required=False, max_length=255, widget=widget)


def _choice(noun: str) -> forms.ChoiceField:
    messages = {"invalid_choice": f'There is no {noun} "%(value)s" here.'}
    return forms.ChoiceField(required=False, error_messages=messages)


class KeyField(forms.CharField):
    """A cursor in a query string: a scope, a space and an id."""

    def clean(self, value: Any) -> Key | None:
        scope, _, federated_id = super().clean(value).partition(" ")
        return Key(federated_id, scope) if scope else None


class EntityFilter(forms.Form):
    """The catalog's filters as a form. Once it is valid, `selection` holds what it chose."""

    type = _choice("type")
    search = _text(forms.SearchInput)
    loader = _choice("loader")
    id = _text()
    parent = _text()
    property = _choice("property")
    value = _text()
    assortment = _choice("assortment")
    project = _choice("project")
    show = _choice("kind of entity")
    missingSince = forms.DateField(
        label="Missing since", required=False, input_formats=["%Y-%m-%d"], widget=forms.DateInput({"type": "date"})
    )
    after = KeyField(required=False, strip=False)
    before = KeyField(required=False, strip=False)

    selection: Selection

    def __init__(self, query: QueryDict, schema: Schema, missing_ids: Callable[[int, date | None], pl.Series]) -> None:
        """`missing_ids` gives those that a loader's files have lacked, since a day or at all."""
        super().__init__(query)
        self._missing_ids = missing_ids
        self._offer("show", SHOWN)
        self.schema = schema
        self.totals = totals(schema)
        self.type_path = query.get("type") or "item"
        self.properties = schema.properties_within(self.type_path)
        self.loaders = {loader.name: loader for loader in LoaderConfig.objects.only("name")}
        self._offer("type", {path: self._type_choice(path) for path in sorted(self.totals, key=_items_first)})
        self._offer("loader", {"": "Any loader"} | {name: name for name in self.loaders})
        self._offer("property", {"": "None"} | {slug: prop.marked_title for slug, prop in self.properties.items()})
        for name, defined in (("assortment", schema.assortments), ("project", schema.projects)):
            self._offer(name, {"": "Any"} | {each.identifier: each.name or each.identifier for each in defined})

    def clean(self) -> None:
        given = self.cleaned_data
        # A family is seldom a member itself, so its name has to find the options that are.
        of_members = bool(given.get("assortment") or given.get("project"))
        words = _words(given.get("search", ""))
        spans_families = of_members or (len(words) > 1 and self._may_list_options())
        conditions = with_words(words, spans_families) & self._value_condition()
        if spans_families and not of_members:
            # The family stands for the options that only its own name finds.
            conditions = Q(*words, _connector=Q.OR) & conditions
        loader = self.loaders.get(given.get("loader", ""))
        if given.get("show") == "missing" or given.get("missingSince"):
            conditions &= self._missing([loader] if loader else list(self.loaders.values()), given.get("missingSince"))
        elif loader:
            conditions &= written_by(loader)
        conditions &= _BY_SOURCES.get(given.get("show", ""), Q())
        if given.get("id"):
            conditions &= Q(federated_id=given["id"])
        if given.get("parent"):
            conditions &= options_of(given["parent"])
        if not self.errors:
            candidates = items_with_rare_word(words) if spans_families else None
            try:
                self.selection = Selection(
                    self.schema, self.type_path, given["assortment"], given["project"], conditions, candidates
                )
            except Refused as error:
                self.add_error("project" if given["project"] else "assortment", str(error))

    def problems(self) -> Invalid:
        """Its errors, each at the name of its filter."""
        return Invalid(*(Problem((name,), str(error)) for name, errors in self.errors.items() for error in errors))

    def page(self, size: int) -> tuple[Page, str | None, str | None]:
        """The page asked for, and the query strings of the previous and the next."""
        page = self.selection.page(size, self.cleaned_data["after"], self.cleaned_data["before"])
        if page.keys.is_empty():
            is_past_the_end = page.has_previous or page.has_next
            return page, self.query_string() if is_past_the_end else None, None
        previous = self.query_string(before=Key(*page.keys.row(0))) if page.has_previous else None
        following = self.query_string(after=Key(*page.keys.row(-1))) if page.has_next else None
        return page, previous, following

    def query_string(self, **changes: str | Key) -> str:
        """These filters from their first page, or from the key given as `after` or `before`."""
        query = QueryDict(mutable=True)
        query.update({name: text for name, text in self.data.items() if text and name not in _CURSORS})
        for name, change in changes.items():
            query[name] = f"{change.scope} {change.federated_id}" if isinstance(change, Key) else change
        return f"?{query.urlencode()}"

    def _missing(self, loaders: list[LoaderConfig], since: date | None) -> Q:
        of_each = (
            is_stated_by(one.pk) & Q(is_among("federated_id", self._missing_ids(one.pk, since))) for one in loaders
        )
        return Q(*of_each, _connector=Q.OR) if loaders else Q(federated_id=None)

    def _may_list_options(self) -> bool:
        return root_of(self.type_path) == "item" and Record.objects.filter(IS_OPTION).exists()

    def _value_condition(self) -> Q:
        value = self.cleaned_data.get("value", "")
        if slug := self.cleaned_data.get("property"):
            try:
                return with_value(self.properties[slug], value, self.schema)
            except Refused as error:
                self.add_error("value", str(error))
        elif value and "property" not in self.errors:
            self.add_error("property", f"Choose the property in which to look for {quote(value)}.")
        return Q()

    def _offer(self, name: str, choices: dict[str, str]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = list(choices.items())

    def _type_choice(self, path: str) -> str:
        indent = "\N{EM SPACE}" * path.count(":")
        return f"{indent}{self.schema.types[path].label or path} ({self.totals[path]:,})"


def _items_first(path: str) -> tuple[bool, list[str]]:
    parts = path.split(":")
    return parts[0] != "item", parts


def with_words(words: list[Q], or_in_family: bool) -> Q:
    """Entities with every word in their id or name, or else in those of an option's family."""
    family = Record.objects.filter(scope="item", federated_id=OuterRef("parent"))
    return Q(*(word | Exists(family.filter(word)) if or_in_family else word for word in words))


def items_with_rare_word(words: list[Q]) -> pl.Series | None:
    """The ids that one rare word finds, with their options. One pass over the index spares a look at each family."""
    for word in words:
        ids = texts_of(Record.objects.filter(word, scope="item")[: RARE + 1], id="federated_id")["id"]
        if len(ids) <= RARE:
            options = Record.objects.filter(IS_OPTION, is_among("parent", ids))
            return ids.append(texts_of(options, id="federated_id")["id"])
    return None


def _words(text: str) -> list[Q]:
    return [Q(search__contains=word) for word in clean_value(text).lower().split()]


def written_by(loader: LoaderConfig) -> Q:
    """Entities that the loader created, states, or was the last to change."""
    changed = Q(last_process_id__in=loader.processes.order_by().values("pk"))
    return Q(creator_config_id=loader.pk) | is_stated_by(loader.pk) | changed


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
