"""The filters of a step's page."""

from typing import Any

from django import forms

from pipeline.results.step_rows import CHANGED, ISSUES


class StepFilters(forms.Form):
    show = forms.ChoiceField(
        required=False, choices=[("", "All rows"), (CHANGED, "Changed rows"), (ISSUES, "Rows with issues")]
    )
    column = forms.CharField(required=False, strip=False, widget=forms.Select)
    row = forms.IntegerField(label="Row number", required=False, min_value=1)
    id = forms.CharField(required=False)

    def __init__(self, data: dict[str, Any], columns: list[str]) -> None:
        """A column that the step lacks stays on offer, so that the form shows what was asked for."""
        super().__init__(data)
        names = dict.fromkeys(filter(None, [*columns, data.get("column")]))
        self.fields["column"].widget.choices = [("", "All columns"), *((name, name) for name in names)]
