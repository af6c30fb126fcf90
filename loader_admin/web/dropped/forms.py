"""One dropped file: its loader, and what has become of the headers that it lacks."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict

from loader_admin.infra.errors import errors_at
from loader_admin.models import LoaderProcess
from loader_admin.services.assist.dropped import DroppedFile, start
from pipeline.suggest.dropped.matching import distinct_values
from pipeline.suggest.dropped.renames import LostHeader, Remapping

_SAMPLES = 3


class DroppedFileForm(forms.Form):
    """The choices for one dropped file. It is bound to what was sent, and to the proposals not shown yet."""

    loader = forms.TypedChoiceField(
        coerce=int, required=False, empty_value=None, error_messages={"invalid_choice": "This loader is gone."}
    )
    # Which loader's lost headers the page showed.
    shown = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, dropped: DroppedFile, sent: QueryDict) -> None:
        super().__init__({}, prefix=f"file-{dropped.feed.pk}")
        self.dropped = dropped
        self.feed = dropped.feed
        loaders = dropped.loaders.all
        names = [(pk, loader.config.name) for pk, loader in loaders.items()]
        self.fields["loader"].choices = [("", "Do not load it now"), *names]  # type: ignore[attr-defined]
        chosen = str(sent.get(self.add_prefix("loader"), dropped.match.loader or ""))
        self.chosen = next((loader for pk, loader in loaders.items() if str(pk) == chosen), None)
        self.lost = dropped.lost_headers(self.chosen) if self.chosen else []
        shown = repr([chosen, *(lost.header for lost in self.lost)])
        self.is_unseen = bool(self.lost) and sent.get(self.add_prefix("shown")) != shown
        values = {"loader": chosen, "shown": shown}
        for index, lost in enumerate(self.lost):
            name = f"now-{index}"
            choices = [("", "Not in this file"), *((header, header) for header in lost.candidates)]
            self.fields[name] = forms.ChoiceField(label=f"“{lost.header}” is now", choices=choices, required=False)
            values[name] = (lost.proposal or "") if self.is_unseen else str(sent.get(self.add_prefix(name), ""))
        self.data = {self.add_prefix(name): value for name, value in values.items()}

    def start(self, user: User) -> LoaderProcess | None:
        """Starts the file's load. None if the file is to wait, or the form has errors."""
        if not self.is_valid() or not self.chosen:
            return None
        if self.is_unseen:
            self.add_error("loader", "This file's headers differ from the loader's last. Check them, and start again.")
            return None
        names = {lost.header: f"now-{index}" for index, lost in enumerate(self.lost)}
        renames = {old: self.cleaned_data[name] for old, name in names.items() if self.cleaned_data[name]}
        with errors_at(self, "loader", names):
            return start(self.feed, self.chosen.config, renames, user)
        return None

    @property
    def unreadable(self) -> str | None:
        return self.dropped.why_unreadable(self.chosen)

    @property
    def is_match(self) -> bool:
        return bool(self.chosen and self.chosen.config.pk == self.dropped.match.loader)

    @property
    def is_new(self) -> bool:
        """Whether it seems to be a new supplier's."""
        return not (self.chosen or self.dropped.match.loader or self.rivals or self.unreadable)

    @property
    def rivals(self) -> list[str]:
        return [self.dropped.loaders.all[pk].config.name for pk in self.dropped.match.rivals]

    def rename_rows(self) -> list[dict[str, Any]]:
        return [self._rename_row(lost, self[f"now-{index}"]) for index, lost in enumerate(self.lost)]

    def _rename_row(self, lost: LostHeader, field: forms.BoundField) -> dict[str, Any]:
        assert self.chosen
        header = field.value()
        return {
            "field": field,
            "reasons": lost.reasons if header == lost.proposal else [],
            "samples": distinct_values(self.dropped.columns(self.chosen).get(header, []))[:_SAMPLES],
            "unit": header and Remapping(self.chosen.with_adapter, {lost.header: header}).unit_of(lost.header, header),
        }
