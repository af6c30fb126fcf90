"""Starting a load, and choosing among processes."""

import django_filters
from django import forms
from django.contrib.auth.models import User

from loader_admin.infra.errors import errors_at
from loader_admin.models import LoaderConfig, LoaderProcess, Status
from loader_admin.services.processes import actions

_LOADERS = LoaderConfig.objects.only("name")
_NO_LOADER = {"required": "Choose the loader for this file.", "invalid_choice": "This loader is gone. Choose another."}


class StartForm(forms.Form):
    """A file and the loader to load it with."""

    config = forms.ModelChoiceField(_LOADERS, label="Loader", empty_label="Choose a loader", error_messages=_NO_LOADER)
    file = forms.FileField(
        error_messages={"required": "Choose a file to load.", "empty": "This file is empty. Choose another."}
    )
    as_corrections = forms.BooleanField(label="These are our own corrections", required=False)
    skip_review = forms.BooleanField(label="Load without a review", required=False)

    def start(self, user: User) -> LoaderProcess | None:
        """The queued process, or None if the form has errors."""
        if not self.is_valid():
            return None
        config = self.cleaned_data["config"]
        file = self.cleaned_data["file"]
        dry_run = not self.cleaned_data["skip_review"]
        with errors_at(self, "file"):
            return actions.upload(
                config, file, user, dry_run=dry_run, as_corrections=self.cleaned_data["as_corrections"]
            )
        return None


def _day(label: str, lookup: str) -> django_filters.DateFilter:
    return django_filters.DateFilter("created_at", lookup, label=label, widget=forms.DateInput({"type": "date"}))


class ProcessListFilter(django_filters.FilterSet):
    """The filters above the list of processes."""

    config = django_filters.ModelChoiceFilter(
        queryset=_LOADERS, label="Loader", empty_label="Any loader", error_messages=_NO_LOADER
    )
    status = django_filters.ChoiceFilter(choices=Status.choices, label="Status", empty_label="Any status")
    since = _day("From", "date__gte")
    until = _day("To", "date__lte")
