"""The fields by which a page is asked for one row of a file."""

from typing import Any

from django import forms

from pipeline.core.sheets import Sheets


class RowFilters(forms.Form):
    """A row by the number that its sheet shows. `sheet` is there only for a table of several."""

    row = forms.IntegerField(label="Row number", required=False, min_value=1)
    sheet = forms.ChoiceField(label="That row’s sheet", required=False)

    def __init__(self, data: Any, sheets: Sheets) -> None:
        super().__init__(data)
        self._sheets = sheets
        if sheets:
            self.fields["sheet"].choices = [(name, name) for name in sheets.names]  # type: ignore[attr-defined]
        else:
            del self.fields["sheet"]

    @property
    def wanted_row(self) -> int | None:
        """The row, as the steps number it."""
        self.is_valid()
        number = self.cleaned_data.get("row")
        sheet = self.cleaned_data.get("sheet") or next(iter(self._sheets.names), None)
        return number and self._sheets.row(sheet, number)
