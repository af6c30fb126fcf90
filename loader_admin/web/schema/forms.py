"""What the forms of types, properties and option sets share. They carry input; the definitions judge it."""

import unicodedata
from collections.abc import Callable
from typing import Any, ClassVar
from urllib.parse import urlencode

from django import forms
from django.db.models import Model, QuerySet
from django.http import QueryDict
from pydantic.alias_generators import to_snake

from loader_admin.services.rules.schema.editing import editing_schema
from loader_admin.services.rules.schema.proposals import hyphenated_slug
from pipeline.core.names import quote
from pipeline.definitions.base import Invalid

MOST_PROBLEMS = 10


def label_field(label: str = "Label", help_text: str = "") -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "off"})
    return forms.CharField(label=label, max_length=200, help_text=help_text, widget=widget)


def slug_field(purpose: str, label: str = "Slug") -> forms.CharField:
    help_text = f"{purpose} It cannot be changed later."
    return forms.CharField(label=label, required=False, max_length=200, help_text=help_text)


class AliasesField(forms.CharField):
    """Other names, one on each line."""

    widget = forms.Textarea({"rows": 2})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


def aliases_field() -> AliasesField:
    help_text = "Other names that files may use, one on each line. A label that you change is added here."
    return AliasesField(label="Also called", required=False, help_text=help_text)


class SchemaForm(forms.Form):
    """A form that saves a part of the schema, and shows the definition's problems beside its fields."""

    # The field for a problem whose key in the definition is no field of the form.
    field_for_key: ClassVar[dict[str, str]] = {}
    propose_slug: Callable[[str], str] = staticmethod(hyphenated_slug)

    def __init__(self, data: QueryDict | None, row: Any = None, **initial: object) -> None:
        """`row` is the one to change. Its slug cannot."""
        super().__init__(data, initial=(forms.model_to_dict(row) if row else {}) | initial)
        self.row = row
        if row and row.pk:
            self.fields.pop("slug", None)
        self.began_with = {name: self._as_posted(name) for name in self.fields}
        if data and "began_with" in data:
            self._keep_others_changes(data)

    def _as_posted(self, name: str) -> str:
        """A field's stored value, as a browser would send it back."""
        field = self.fields[name]
        value = field.prepare_value(self.get_initial_for_field(field, name))
        if isinstance(value, bool):
            return "on" if value else ""
        return "" if value is None else str(value)

    def _keep_others_changes(self, data: QueryDict) -> None:
        """Give each field that the user has left alone its value of today, which another tab may have saved."""
        shown = QueryDict(data.get("began_with"))
        self.data = merged = data.copy()
        for name, today in self.began_with.items():
            if data.get(name, "").replace("\r\n", "\n") == shown.get(name):
                merged[name] = today

    @property
    def began_with_text(self) -> str:
        return urlencode(self.began_with)

    def save(self) -> Model:
        """Store the input and return the row whose page comes next. May raise `Invalid`."""
        raise NotImplementedError

    def submit(self) -> Model | None:
        """Save valid input as `save` does. Otherwise return None, with the form's errors set."""
        if not self.is_valid():
            return None
        try:
            with editing_schema():
                return self.save()
        except Invalid as error:
            for problem in error.problems[:MOST_PROBLEMS]:
                key = next((to_snake(part) for part in reversed(problem.path) if isinstance(part, str)), "")
                self.add_error(key if key in self.fields else self.field_for_key.get(key), problem.message)
            if len(error.problems) > MOST_PROBLEMS:
                self.add_error(None, f"These are the first {MOST_PROBLEMS} of {len(error.problems):,} problems.")
            return None

    def unused_slug(self, rows: QuerySet[Any], field: str = "slug", prefix: str = "") -> str:
        """The typed or proposed slug. A save merges by slug, so one that is taken would overwrite its owner."""
        slug = unicodedata.normalize("NFC", self.cleaned_data["slug"]) or self.propose_slug(self.cleaned_data["label"])
        noun, source = (self[name].label.lower() for name in ("slug", "label"))
        if not slug:
            raise Invalid.at(f"Type the {noun}: the {source} has no letters or digits to make one from.", "slug")
        if rows.filter(**{field: prefix + slug}).exists():
            raise Invalid.at(f"{quote(slug)} is taken. Choose another {noun}.", "slug")
        return slug
