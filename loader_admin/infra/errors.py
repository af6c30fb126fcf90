"""The error that services raise for a user to read, and showing it in a form."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.forms import Form

from pipeline.definitions.base import Invalid


class Refused(Exception):
    """What was asked cannot be done, and the message tells the user why."""


@contextmanager
def errors_at(form: Form, field: str | None, by_key: Mapping[str, str] | None = None) -> Iterator[None]:
    """Make what is refused inside it an error of the form's `field`, or of the one `by_key` has for a problem's key."""
    try:
        yield
    except Refused as refusal:
        form.add_error(field, str(refusal))
    except Invalid as invalid:
        for problem in invalid.problems:
            if by_key and problem.path and (own := by_key.get(str(problem.path[0]))):
                form.add_error(own, problem.message)
            else:
                form.add_error(field, str(problem))
