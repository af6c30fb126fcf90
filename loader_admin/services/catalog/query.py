"""The query string that chooses entities, for the catalog page, its exports and the API alike."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import Any

import polars as pl
from django import forms
from django.db.models import Q
from django.http import QueryDict

from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderConfig, Record
from loader_admin.services.catalog.entities import Key, Page, Selection, totals
from loader_admin.services.catalog.finding import Criteria, stated_by
from loader_admin.services.catalog.records import IS_OPTION
from pipeline.catalog.filters import Fields
from pipeline.catalog.statements.text import CONTESTED, CORRECTION, FILE, PERSON, source_mark
from pipeline.core.names import quote
from pipeline.core.table import MEMBER_SEPARATOR, Column
from pipeline.definitions.base import Invalid, Problem
from pipeline.definitions.clauses import Clause
from pipeline.definitions.entity_types import TEXT_TYPES
from pipeline.definitions.schema import Schema
from pipeline.definitions.source import Source
from pipeline.formats.clean import clean_value
from pipeline.values.reader import ValueReader

MOST_CLAUSES = 20
MOST_WORDS = 10
_CURSORS = ("after", "before", "start")
SHOWN = {
    "": "All",
    "stated": "Stated by a supplier",
    "missing": "Missing from their supplier's file",
    "shared": "From several suppliers",
    "corrected": "Corrected by hand",
    "contested": "Corrected, and changed by a supplier since",
}
_SOURCES = pl.col("sources")
_BY_SOURCES = {
    "stated": _SOURCES.str.contains(source_mark("[0-9]+", FILE)).fill_null(True),
    "shared": _SOURCES.str.count_matches(source_mark("[0-9]+", FILE)) > 1,
    "corrected": _SOURCES.str.contains(source_mark(PERSON, CORRECTION), literal=True),
    "contested": _SOURCES.str.contains(source_mark(PERSON, CONTESTED), literal=True),
}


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


class ClausesField(forms.Field):
    """A parameter that may come several times, each with a clause."""

    widget = forms.MultipleHiddenInput

    def clean(self, value: Any) -> tuple[Clause, ...]:
        texts = [text.replace("\0", "") for text in value or () if text]
        if len(texts) > MOST_CLAUSES:
            raise forms.ValidationError(f"At most {MOST_CLAUSES} filters can be combined.")
        try:
            return tuple(dict.fromkeys(map(Clause.parse, texts)))
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class SlugsField(ClausesField):
    """Slugs with commas between them, in one parameter or several."""

    def clean(self, value: Any) -> Any:
        return list(dict.fromkeys(slug.strip() for text in value or () for slug in text.split(",") if slug.strip()))


class EntityFilter(forms.Form):
    """The catalog's filters as a form. Once it is valid, `selection` holds what it chose."""

    type = _choice("type")
    search = _text(forms.SearchInput)
    loader = _choice("loader")
    id = _text()
    parent = _text()
    where = ClausesField(required=False)
    property = _choice("property")
    value = _text()
    assortment = _choice("assortment")
    project = _choice("project")
    show = _choice("kind of entity")
    missingSince = forms.DateField(
        label="Missing since", required=False, input_formats=["%Y-%m-%d"], widget=forms.DateInput({"type": "date"})
    )
    sort = _text()
    columns = SlugsField(required=False)
    after = KeyField(required=False, strip=False)
    before = KeyField(required=False, strip=False)
    start = forms.IntegerField(required=False, min_value=0, max_value=10**9)

    selection: Selection

    def __init__(self, query: QueryDict, schema: Schema, missing_ids: Callable[[int, date | None], pl.Series]) -> None:
        """`missing_ids` gives those that a loader's files have lacked, since a day or at all."""
        super().__init__(query)
        self.query = query
        self._missing_ids = missing_ids
        self._offer("show", SHOWN)
        self.schema = schema
        self.totals = totals(schema)
        self.type_path = query.get("type") or "item"
        self.properties = schema.properties_within(self.type_path)
        self.loaders = {loader.name: loader for loader in LoaderConfig.objects.only("name")}
        self._offer("type", {path: self._type_choice(path) for path in sorted(self.totals, key=_items_first)})
        self._offer("loader", {"": "Any supplier"} | {name: name for name in self.loaders})
        self._offer("property", {"": "None"} | {slug: prop.marked_title for slug, prop in self.properties.items()})
        self._offer("assortment", {"": "Any"} | schema.assortment_titles())
        self._offer(
            "project", {"": "Any"} | {each.identifier: each.name or each.identifier for each in schema.projects}
        )

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("value") and not given.get("property") and "property" not in self.errors:
            self.add_error("property", f"Choose the property in which to look for {quote(given['value'])}.")
        words = tuple(dict.fromkeys(clean_value(given.get("search", "")).lower().split()))
        if len(words) > MOST_WORDS:
            self.add_error("search", f"Search for at most {MOST_WORDS} words.")
        if self.errors:
            return
        try:
            selection = Selection(self.schema, self.type_path, given["assortment"], given["project"], self._by_index())
        except Refused as error:
            self.add_error("project" if given["project"] else "assortment", str(error))
            return
        criteria = Criteria(words, given["where"], self._own_clauses(), self._tests())
        self.selection = replace(selection, criteria=criteria, sort=given["sort"])
        self._check(selection.fields, criteria, given["sort"])

    def problems(self) -> Invalid:
        """Its errors, each at the name of its filter."""
        return Invalid(*(Problem((name,), str(error)) for name, errors in self.errors.items() for error in errors))

    def page(self, size: int) -> tuple[Page, str | None, str | None]:
        """The page asked for, and the query strings of the previous and the next."""
        start = self.cleaned_data["start"] or 0
        page = self.selection.page(size, self.cleaned_data["after"], self.cleaned_data["before"], start)
        if page.keys.is_empty():
            is_past_the_end = page.has_previous or page.has_next
            return page, self.query_string() if is_past_the_end else None, None
        if self.selection.sort:
            back, on = self.query_string(start=str(max(0, start - size))), self.query_string(start=str(start + size))
        else:
            back, on = (
                self.query_string(before=Key(*page.keys.row(0))),
                self.query_string(after=Key(*page.keys.row(-1))),
            )
        return page, back if page.has_previous else None, on if page.has_next else None

    def changed(self, **changes: str | Key | list[str]) -> QueryDict:
        """These filters from their first page, or from the cursor that is given. An empty change takes one off."""
        query = QueryDict(mutable=True)
        kept: dict[str, Any] = {name: texts for name, texts in self.query.lists() if name not in _CURSORS}
        for name, change in (kept | changes).items():
            given = f"{change.scope} {change.federated_id}" if isinstance(change, Key) else change
            if texts := list(filter(None, [given] if isinstance(given, str) else given)):
                query.setlist(name, texts)
        return query

    def query_string(self, **changes: str | Key | list[str]) -> str:
        return f"?{self.changed(**changes).urlencode()}"

    def _check(self, fields: Fields, criteria: Criteria, sort: str) -> None:
        checks: list[tuple[str, Callable[[Any], object], Any]] = [
            *(("where", fields.test, clause) for clause in criteria.clauses),
            *(("value", fields.test, clause) for clause in criteria.own_clauses),
            *([("sort", fields.find, sort.removeprefix("-"))] if sort else []),
        ]
        for name, check, subject in checks:
            try:
                check(subject)
            except ValueError as error:
                self.add_error(name, str(error))

    def _by_index(self) -> Q:
        given = self.cleaned_data
        return (Q(federated_id=given["id"]) if given["id"] else Q()) & (
            options_of(given["parent"]) if given["parent"] else Q()
        )

    def _own_clauses(self) -> tuple[Clause, ...]:
        """`property` and `value`: a part of a text, each member of a list, or any other value as a whole."""
        slug, value = self.cleaned_data["property"], clean_value(self.cleaned_data["value"])
        if not slug or not value:
            return (Clause(slug, "filled"),) if slug else ()
        prop = self.properties[slug]
        if prop.type in TEXT_TYPES:
            return (Clause(slug, "contains", (value,)),)
        members = ValueReader(Source(), self.schema).split(Column.of(pl.Series([value])), prop).text.item() or value
        return tuple(Clause(slug, "=", (member,)) for member in members.split(MEMBER_SEPARATOR))

    def _tests(self) -> tuple[pl.Expr, ...]:
        given = self.cleaned_data
        loader = self.loaders.get(given["loader"])
        tests = [_BY_SOURCES[given["show"]]] if given["show"] in _BY_SOURCES else []
        if given["show"] == "missing" or given["missingSince"]:
            absent = (
                stated_by(one.pk) & pl.col("id").is_in(self._missing_ids(one.pk, given["missingSince"]).implode())
                for one in ([loader] if loader else self.loaders.values())
            )
            tests.append(pl.any_horizontal(pl.col("id").is_null(), *absent))
        elif loader:
            tests.append(stated_by(loader.pk) if given["show"] == "stated" else _written_by(loader))
        return tuple(tests)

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


def _written_by(loader: LoaderConfig) -> pl.Expr:
    """Entities that the loader created, states, or was the last to change."""
    changed = pl.col("last_process").is_in(list(loader.processes.order_by().values_list("pk", flat=True)))
    return (pl.col("creator") == loader.pk) | stated_by(loader.pk) | changed


def options_of(family_id: str) -> Q:
    # As a subquery, or SQLite would walk every item in order to spare itself a sort.
    return Q(federated_id__in=Record.objects.filter(IS_OPTION, parent=family_id).values("federated_id"))
