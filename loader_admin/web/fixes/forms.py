"""The questions of one fix."""

import hashlib
from typing import Any

from django import forms
from django.http import QueryDict

from loader_admin.infra.errors import errors_at
from loader_admin.models import LoaderProcess
from loader_admin.services.assist.fixes.checking import save_and_check
from loader_admin.services.assist.fixes.fix import TYPED, Fix, FixableLoad, FixAnswer


def field_name(key: str) -> str:
    """A short name for a key, which may be a user's header and so is no fit name or id for an element."""
    return hashlib.sha256(key.encode()).hexdigest()[:12]


class FixForm(forms.Form):
    """The form of one fix. Fields are named after their questions, so no answer lands on another if those change."""

    def __init__(self, fix: Fix, place: str, url: str, sent: QueryDict | None = None) -> None:
        """`place` tells it from the page's other forms."""
        super().__init__(sent, auto_id=f"fix-{place}-%s")
        self.fix = fix
        self.place = place
        self.url = url
        self.key = field_name(fix.key)
        for question in fix.questions:
            name = field_name(question.key)
            is_text_only = list(question.choices) == [TYPED]
            self.fields[name] = forms.ChoiceField(
                label=question.label,
                choices=list(question.choices.items()),
                initial=question.proposal,
                required=False,
                widget=forms.HiddenInput if is_text_only else None,
            )
            if TYPED in question.choices:
                label = question.label if is_text_only else f"Read {question.label} as"
                self.fields[f"{name}-text"] = forms.CharField(label=label, initial=question.text, required=False)

    def rows(self) -> list[dict[str, Any]]:
        names = {field_name(question.key): question for question in self.fix.questions}
        return [
            {"note": question.note, "choice": self[name], "text": TYPED in question.choices and self[f"{name}-text"]}
            for name, question in names.items()
        ]

    def save(self, load: FixableLoad) -> LoaderProcess | None:
        """Saves the fix and returns the new dry run, or None if the form has errors."""
        if not self.is_valid():
            return None
        names = {question.key: field_name(question.key) for question in self.fix.questions}
        given = self.cleaned_data
        answers = {
            key: FixAnswer(given[name], given.get(f"{name}-text", "")) for key, name in names.items() if given[name]
        }
        if names and not answers:
            self.add_error(next(iter(names.values())), "Choose what to do.")
            return None
        visible = {key: f"{name}-text" if self[name].is_hidden else name for key, name in names.items()}
        with errors_at(self, None, visible):
            return save_and_check(load, self.fix, answers)
        return None
