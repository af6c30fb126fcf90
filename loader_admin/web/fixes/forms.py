"""The questions of one fix. All the fixes of a page are sent together, as parts of one form."""

import hashlib
from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from loader_admin.infra.errors import Refused, errors_at
from loader_admin.models import LoaderProcess
from loader_admin.services.assist.fixes.checking import check_again
from loader_admin.services.assist.fixes.fix import TYPED, Fix, FixableLoad, FixAnswer
from loader_admin.services.rules.schema.editing import editing

# The fields stand beside their problems, and name the element that sends them.
_IN_PAGES_FORM = {"form": "fix-form", "autocomplete": "off"}


def field_name(key: str) -> str:
    """A short name for a key, which may be a user's header and so is no fit name or id for an element."""
    return hashlib.sha256(key.encode()).hexdigest()[:12]


class FixForm(forms.Form):
    """The fields of one fix. They are named after their questions, so no answer lands on another if those change."""

    def __init__(self, fix: Fix, place: str, sent: QueryDict | None = None) -> None:
        """`place` is the number of its cause, or `hold-` and that of its hold."""
        super().__init__(sent, prefix=field_name(fix.key), auto_id="fix-%s")
        self.fix = fix
        self.place = place
        if not fix.questions:
            self.fields["chosen"] = forms.BooleanField(label=fix.title, required=False)
        for question in fix.questions:
            name = field_name(question.key)
            self.fields[name] = forms.ChoiceField(
                label=question.label,
                choices=list(question.choices.items()),
                initial=question.proposal,
                required=False,
                widget=forms.HiddenInput if question.is_text_only else None,
            )
            if TYPED in question.choices:
                label = question.text_label or question.label
                self.fields[f"{name}-text"] = forms.CharField(label=label, initial=question.text, required=False)
        for field in self.fields.values():
            field.widget.attrs |= _IN_PAGES_FORM

    def rows(self) -> list[dict[str, Any]]:
        names = {field_name(question.key): question for question in self.fix.questions}
        return [
            {"note": question.note, "choice": self[name], "text": TYPED in question.choices and self[f"{name}-text"]}
            for name, question in names.items()
        ]

    @property
    def answers(self) -> dict[str, FixAnswer]:
        """The answers that were sent, by their questions' keys. A text box that is left empty gives none."""
        answers = {}
        for question in self.fix.questions:
            name = field_name(question.key)
            answer = FixAnswer(self[name].data or "", (self.data.get(self.add_prefix(f"{name}-text")) or "").strip())
            if answer.text if question.is_text_only else answer.choice:
                answers[question.key] = answer
        return answers

    @property
    def is_chosen(self) -> bool:
        return bool(self.answers if self.fix.questions else self["chosen"].data)

    def save(self) -> None:
        """Saves the fix, or adds the errors that keep it from being saved."""
        visible = {
            question.key: field_name(question.key) + ("-text" if question.is_text_only else "")
            for question in self.fix.questions
        }
        if self.is_valid():
            with errors_at(self, None, visible), editing():
                self.fix.save(self.answers)


@editing()
def save_and_check(load: FixableLoad, chosen: Sequence[FixForm]) -> LoaderProcess:
    """Saves all the fixes and starts the dry run that checks them, or raises `Refused` and does neither."""
    for form in chosen:
        form.save()
    if any(form.errors for form in chosen):
        raise Refused("Nothing was saved. Mend the answers that are marked.")
    return check_again(load)
