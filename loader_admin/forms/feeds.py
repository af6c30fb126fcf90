"""Uploading, viewing and exporting a feed."""

from collections.abc import Mapping
from typing import Any

from django import forms

from loader_admin.forms.definitions import DefinitionForm
from loader_admin.services.exports import FORMATS
from loader_admin.services.feeds import FeedMappings
from pipeline.normalize.presentation import OPTION_FORMS
from pipeline.preview import FeedRows

_FORMAT_NAMES = {"csv": "CSV", "xlsx": "Excel", "jsonl": "JSON Lines"}


class UploadForm(forms.Form):
    file = forms.FileField(
        error_messages={"required": "Choose a file to upload.", "empty": "This file is empty. Choose another."}
    )


class MappingsForm(DefinitionForm[FeedMappings]):
    model = FeedMappings


class FeedFilters(forms.Form):
    column = forms.CharField(required=False, strip=False, widget=forms.Select)
    row = forms.IntegerField(label="Go to row", required=False, min_value=1)

    def position(self, rows: FeedRows) -> int:
        """Of the row to go to, or else of the first."""
        self.is_valid()
        number = self.cleaned_data.get("row")
        position = rows.position(number) if number else 0
        if position is None:
            self.add_error("row", "The file has no data in this row.")
        return position or 0


class ExportForm(forms.Form):
    format = forms.ChoiceField(
        choices=[(name, _FORMAT_NAMES[name]) for name in sorted(FORMATS)],
        error_messages={"invalid_choice": "The format is csv, xlsx or jsonl."},
    )
    options = forms.ChoiceField(
        label="Write options as",
        choices=[(name, name.title()) for name in OPTION_FORMS],
        error_messages={"invalid_choice": "Options are written as labels, keys or codes."},
    )

    def __init__(self, query: Mapping[str, Any]) -> None:
        super().__init__({"format": "csv", "options": "labels", **dict(query.items())})
