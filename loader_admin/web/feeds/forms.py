"""Uploading, viewing and exporting a feed."""

from django import forms
from django.contrib.auth.models import User

from loader_admin.infra.errors import errors_at
from loader_admin.models import Adapter, Feed
from loader_admin.services.processes.feeds import FeedMappings, store_feed
from loader_admin.web.common.row_filters import RowFilters
from loader_admin.web.editors.forms import DefinitionForm
from pipeline.engine.feed_rows import FeedRows


class UploadForm(forms.Form):
    """One file."""

    file = forms.FileField(
        error_messages={"required": "Choose a file to upload.", "empty": "This file is empty. Choose another."}
    )

    def store(self, user: User, adapter: Adapter | None = None) -> Feed | None:
        """Keep the file that was sent, without a loader. None if none was, or the form has errors."""
        if self.is_valid():
            with errors_at(self, "file"):
                return store_feed(self.cleaned_data["file"], None, user, adapter=adapter)
        return None


class MappingsForm(DefinitionForm[FeedMappings]):
    """A feed's own column mappings."""

    model = FeedMappings


class FeedFilters(RowFilters):
    """Which column to show, and which row to go to."""

    column = forms.CharField(required=False, strip=False, widget=forms.Select)
    row = forms.IntegerField(label="Go to row", required=False, min_value=1)
    field_order = ["column"]

    def position(self, rows: FeedRows) -> int:
        """The position in the file of the row to go to, or else of the first."""
        number = self.wanted_row
        position = rows.position(number) if number else 0
        if position is None:
            self.add_error("row", "The file has no data in this row.")
        return position or 0
