"""The forms of corrections. They carry text, which the parsers of cells judge."""

import json
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl, urlencode

import polars as pl
from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict

from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderProcess
from loader_admin.models.processes import CORRECTION
from loader_admin.services.processes.kinds.by_hand import check_correction, start_by_hand
from pipeline.catalog.export import cell_texts
from pipeline.definitions.base import Invalid
from pipeline.definitions.corrections import Correction
from pipeline.definitions.entity_types import LIST_TYPES, SELECT_TYPES, PropertyDefinition, PropertyType
from pipeline.definitions.schema import NAME, Schema, scope_of

# A longer list of options is typed into instead.
_MOST_CHOICES = 300
_NONE = ("", "No value")
_HINTS = {PropertyType.DATE: "As in 2026-03-30.", PropertyType.REFERENCE: "The id of the entity that it links to."}


def typed_text(fragment: str | None, prop: PropertyDefinition | None, schema: Schema) -> str:
    """A stored value as it would be typed."""
    if fragment is None:
        return ""
    return cell_texts(pl.Series([fragment]), prop, schema).item() if prop else json.loads(fragment)


def value_field(prop: PropertyDefinition | None, text: str, schema: Schema) -> forms.Field:
    """The field for a property, or without one for the name, with `text` in it."""
    widget: forms.Widget = forms.TextInput({"autocomplete": "off"})
    hint = ""
    if "\n" in text or (prop and prop.type == PropertyType.TEXT):
        widget = forms.Textarea({"rows": 3})
    if prop:
        options = [(one.key, one.title) for one in schema.options(prop) if not one.archived or one.key == text]
        if prop.type == PropertyType.BOOLEAN:
            widget = forms.Select(choices=[_NONE, ("true", "Yes"), ("false", "No")])
        elif prop.type == PropertyType.SINGLE_SELECT and len(options) <= _MOST_CHOICES:
            widget = forms.Select(choices=[_NONE, *options])
        hint = _hint(prop)
    return forms.CharField(
        label=prop.title if prop else "Name", required=False, initial=text, help_text=hint, widget=widget
    )


def _hint(prop: PropertyDefinition) -> str:
    if prop.type in LIST_TYPES:
        return f"Put | between several {'options' if prop.type in SELECT_TYPES else 'values'}."
    if prop.unit:
        return f"In {prop.unit}, unless you type another unit."
    return f"In {prop.currency}." if prop.currency else _HINTS.get(prop.type, "")


class CorrectionForm(forms.Form):
    """A form that starts a correction, and shows what cannot be read beside its field."""

    def __init__(self, data: QueryDict | None, schema: Schema, **options: Any) -> None:
        super().__init__(data, **options)
        self.schema = schema

    def request(self) -> dict[str, Any]:
        """The valid form as the keys of a `Correction`."""
        raise NotImplementedError

    def field_for(self, path: tuple[str | int, ...]) -> str | None:
        name = f"value-{path[1]}" if len(path) > 1 else "id"
        return name if name in self.fields else None

    def start(self, user: User) -> LoaderProcess | None:
        """The queued process, or None if the form has errors."""
        if not self.is_valid():
            return None
        try:
            request = Correction.parse(self.request())
            check_correction(request, self.schema)
            return start_by_hand(CORRECTION, request, user)
        except Invalid as error:
            for problem in error.problems:
                self.add_error(self.field_for(problem.path), problem.message)
        except Refused as refusal:
            self.add_error(None, str(refusal))
        return None


class ValuesForm(CorrectionForm):
    """Some of an entity's values, given as fragments by slug. Only those that the user changes become corrections."""

    def __init__(
        self,
        data: QueryDict | None,
        schema: Schema,
        entity: dict[str, Any],
        properties: Iterable[PropertyDefinition | None],
        fragments: dict[str, str],
        **options: Any,
    ) -> None:
        super().__init__(data, schema, **options)
        self.entity = entity
        self.began_with: dict[str, str] = {}
        for prop in properties:
            slug = prop.slug if prop else NAME
            self.began_with[slug] = typed_text(fragments.get(slug), prop, schema)
            self.fields[f"value-{slug}"] = value_field(prop, self.began_with[slug], schema)
        if data and "began_with" in data:
            # What the page showed, so that a value which a load has changed meanwhile is not put back.
            self.began_with |= dict(parse_qsl(data.get("began_with", ""), keep_blank_values=True))

    @property
    def began_with_text(self) -> str:
        return urlencode(self.began_with)

    def changed_values(self) -> dict[str, str]:
        typed = {
            name.removeprefix("value-"): name for name in self.fields if name.startswith("value-") and name in self.data
        }
        texts = {slug: self.cleaned_data[name].replace("\r\n", "\n") for slug, name in typed.items()}
        return {
            slug: text for slug, text in texts.items() if text != self.began_with[slug].replace("\r\n", "\n").strip()
        }

    def request(self) -> dict[str, Any]:
        return self.entity | {"values": self.changed_values()}


class NewEntityForm(ValuesForm):
    """Creates an entity of one type."""

    id = forms.CharField(label="Id", max_length=255, help_text="A supplier's file with this id adds its values to it.")

    def __init__(self, data: QueryDict | None, schema: Schema, path: str) -> None:
        properties = [prop for prop in schema.properties(path).values() if not prop.archived]
        super().__init__(data, schema, {"scope": scope_of(path), "create": path}, [None, *properties], {})
        self.fields[f"value-{NAME}"].required = True

    def request(self) -> dict[str, Any]:
        return super().request() | {"ids": [self.cleaned_data["id"]]}


class MatchesForm(CorrectionForm):
    """Corrects one value of all that a filter matches."""

    property = forms.ChoiceField()
    action = forms.ChoiceField(
        label="What to do", choices={"set": "Correct it to the value below", "release": "Release its corrections"}
    )
    value = forms.CharField(required=False, help_text="Type it as it would stand in a file. Empty means no value.")

    def __init__(
        self, data: QueryDict | None, schema: Schema, properties: Iterable[PropertyDefinition], query: str
    ) -> None:
        super().__init__(data, schema)
        self.query = query
        titles = [(prop.slug, prop.title) for prop in properties if not prop.archived]
        self.fields["property"] = forms.ChoiceField(choices=[("", "Choose…"), *titles, (NAME, "Name")])

    def request(self) -> dict[str, Any]:
        slug = self.cleaned_data["property"]
        is_release = self.cleaned_data["action"] == "release"
        return {"filter": self.query} | (
            {"release": [slug]} if is_release else {"values": {slug: self.cleaned_data["value"]}}
        )

    def field_for(self, path: tuple[str | int, ...]) -> str | None:
        return "value" if path[:1] == ("values",) else None
