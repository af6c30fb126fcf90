"""Answering a review's forms as a browser does."""

from loader_admin.services.processes import actions
from tests.loading import finish, stored


def filled(form, answers=None):
    """`answers` gives, by a part of its label, the text of a question's choice. The others keep their proposals."""
    data = {field.html_name: "on" if field.name == "chosen" else field.initial or "" for field in form}
    for label, answer in (answers or {}).items():
        field = next(field for field in form if label in field.label)
        data[field.html_name] = {title: key for key, title in field.field.choices}.get(answer, "typed")
        data[f"{field.html_name}-text"] = answer
    return data


def send(client, form, answers=None, also=()):
    """Presses the button, with answers to one fix and to each pair of a form and its answers in `also`."""
    data = {"place": [one.place for one, _ in [(form, answers), *also]]} | filled(form, answers)
    for other, its_answers in also:
        data |= filled(other, its_answers)
    return client.post(f"/processes/{form.process.pk}/fixes/save/", data)


def of_process(form, process):
    form.process = process
    return form


def approved(process, slug):
    actions.approve(process, None)
    assert finish(process).status == "COMPLETED"
    return [values.get(slug) for values in stored().values()]
