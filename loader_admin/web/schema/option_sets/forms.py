"""The forms of option sets and their options."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.urls import reverse

from loader_admin import models
from loader_admin.services.rules.schema import save_option_set
from loader_admin.services.rules.schema.pasting import paste_options
from loader_admin.web.schema.forms import SchemaForm, label_field, slug_field
from pipeline.definitions.entity_types import OptionSetDefinition


def _save_set(**definition: Any) -> str:
    return reverse("option-set-detail", args=[save_option_set(OptionSetDefinition.parse(definition)).pk])


class NewOptionSetForm(SchemaForm):
    """Adds an empty option set."""

    label = label_field("Name", "Such as Material or Country of origin. You add its options next.")
    slug = slug_field("Its name in set-up files and the API.")

    def save(self) -> str:
        return _save_set(slug=self.unused_slug(models.OptionSet.objects.all()), name=self.cleaned_data["label"])


class RenameOptionSetForm(SchemaForm):
    """Changes an option set's name."""

    name = label_field("Name")

    def __init__(self, data: QueryDict | None, option_set: models.OptionSet) -> None:
        super().__init__(data, initial={"name": option_set.name})
        self.slug = option_set.slug

    def save(self) -> str:
        return _save_set(slug=self.slug, **self.cleaned_data)


class OptionForm(SchemaForm):
    """Changes an option's label and code."""

    label = label_field(help_text="Entities store the key, so they all show the changed label.")
    code = forms.CharField(
        required=False, max_length=200, empty_value=None, help_text="Optional: what another system calls it."
    )

    def __init__(self, data: QueryDict | None, option: models.Option) -> None:
        super().__init__(data, initial=forms.model_to_dict(option))
        self.option = option

    def save(self) -> str:
        return _save_set(slug=self.option.option_set.slug, options=[self.cleaned_data | {"key": self.option.key}])


class PasteForm(SchemaForm):
    """Adds options from pasted lines. After a save, `pasted` says what became of them."""

    options = forms.CharField(
        label="One option on each line",
        help_text="Type labels, or copy the columns key, label and code from a spreadsheet. Repeats are left out.",
        # A line may start with the tab after an empty key.
        strip=False,
        widget=forms.Textarea({"rows": 7, "wrap": "off", "placeholder": "Oak\nStainless steel\nRecycled cotton"}),
    )

    def __init__(self, data: QueryDict | None, option_set: models.OptionSet) -> None:
        super().__init__(data)
        self.option_set = option_set

    def save(self) -> str:
        self.pasted = paste_options(self.option_set, self.cleaned_data["options"])
        return reverse("option-set-detail", args=[self.option_set.pk])
