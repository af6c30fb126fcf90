"""The query string that chooses entities, for the catalog page, its exports and the API alike."""

from typing import Any

from django import forms
from django.db.models import Q
from django.http import QueryDict

from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderConfig
from loader_admin.services.catalog import entity_filters
from loader_admin.services.catalog.entities import Key, Page, Selection, totals
from pipeline.core.names import quote
from pipeline.definitions.schema import Schema

_CURSORS = ("after", "before")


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
    after = KeyField(required=False, strip=False)
    before = KeyField(required=False, strip=False)

    selection: Selection

    def __init__(self, query: QueryDict, schema: Schema) -> None:
        super().__init__(query)
        self.schema = schema
        self.totals = totals(schema)
        self.type_path = query.get("type") or "item"
        self.properties = schema.properties_within(self.type_path)
        self.loaders = {loader.name: loader for loader in LoaderConfig.objects.only("name")}
        self._offer("type", {path: self._type_choice(path) for path in sorted(self.totals, key=_items_first)})
        self._offer("loader", {"": "Any loader"} | {name: name for name in self.loaders})
        self._offer("property", {"": "None"} | {slug: prop.title for slug, prop in self.properties.items()})
        for name, defined in (("assortment", schema.assortments), ("project", schema.projects)):
            self._offer(name, {"": "Any"} | {each.identifier: each.name or each.identifier for each in defined})

    def clean(self) -> None:
        given = self.cleaned_data
        # A family is seldom a member itself, so its name has to find the options that are.
        of_members = bool(given.get("assortment") or given.get("project"))
        conditions = entity_filters.with_words(given.get("search", ""), of_members) & self._value_condition()
        if given.get("loader"):
            conditions &= entity_filters.written_by(self.loaders[given["loader"]])
        if given.get("id"):
            conditions &= Q(federated_id=given["id"])
        if given.get("parent"):
            conditions &= entity_filters.options_of(given["parent"])
        if not self.errors:
            candidates = entity_filters.items_with_rare_word(given["search"]) if of_members else None
            try:
                self.selection = Selection(
                    self.schema, self.type_path, given["assortment"], given["project"], conditions, candidates
                )
            except Refused as error:
                self.add_error("project" if given["project"] else "assortment", str(error))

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

    def _value_condition(self) -> Q:
        value = self.cleaned_data.get("value", "")
        if slug := self.cleaned_data.get("property"):
            try:
                return entity_filters.with_value(self.properties[slug], value, self.schema)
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
