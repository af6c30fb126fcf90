"""Saving, archiving and deleting, as the pages of types, option sets and projects do alike."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from loader_admin.infra.errors import Refused
from loader_admin.services.rules.schema.archiving import set_archived
from loader_admin.services.rules.schema.editing import Archivable, Removal
from loader_admin.web.schema.forms import SchemaForm
from pipeline.core.names import quote


def form_page(request: HttpRequest, form: SchemaForm, template: str, **context: Any) -> HttpResponse:
    """Save a posted form and go on, or else show it."""
    if url := form.submit():
        messages.success(request, "Saved.")
        return redirect(url)
    first_to_mend = next((name for name in form.fields if name in form.errors), next(iter(form.fields)))
    form.fields[first_to_mend].widget.attrs["autofocus"] = True
    # While the label is typed, the page asks for itself again to show the slug that it would get.
    proposal = form.propose_slug(request.POST.get("label") or request.GET.get("label", ""))
    return render(request, template, {"form": form, "proposal": proposal, **context})


def archive(request: HttpRequest, row: Archivable) -> None:
    """Archive the row, or restore it if that button was pressed."""
    archived = "restore" not in request.POST
    try:
        set_archived(row, archived)
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        outcome = "archived. What is stored stays, and loads no longer use it" if archived else "restored"
        messages.success(request, f"{quote(row.label)} is {outcome}.")


def delete(request: HttpRequest, name: str, remove: Callable[[], Removal | None]) -> bool:
    """Call `remove`, tell the user what became of the thing, and return whether it is gone."""
    try:
        removal = remove()
    except Refused as refusal:
        messages.error(request, str(refusal))
        return False
    if removal == "archived":
        messages.warning(request, f"{quote(name)} is in use, so it is archived instead of deleted. Nothing is lost.")
        return False
    messages.success(request, f"{quote(name)} is deleted.")
    return True
