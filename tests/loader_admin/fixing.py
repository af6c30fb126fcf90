"""Answering a review's forms as a browser does."""

from loader_admin.services.processes import actions
from tests.loading import finish, stored


def send(client, form, answers=None):
    """`answers` gives, by a part of its label, the text of a question's choice. The others keep their proposals."""
    data = {"fix": form.key} | {field.html_name: field.initial or "" for field in form}
    for label, answer in (answers or {}).items():
        field = next(field for field in form if label in field.label)
        data[field.html_name] = {title: key for key, title in field.field.choices}.get(answer, "typed")
        data[f"{field.html_name}-text"] = answer
    return client.post(form.url, data)


def approved(process, slug):
    actions.approve(process, None)
    assert finish(process).status == "COMPLETED"
    return [values.get(slug) for values in stored().values()]
