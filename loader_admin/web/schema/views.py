"""Saving, archiving and deleting, which are alike for all parts of the schema."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from loader_admin import models
from loader_admin.infra.access import Role
from loader_admin.services.rules.schema.dependents import dependents_of
from loader_admin.services.rules.schema.removing import Archivable, SchemaPart, remove, set_archived
from loader_admin.web.common.views import PageRequest, Routes, url_of
from loader_admin.web.processes.views import follow
from loader_admin.web.schema.forms import SchemaForm
from pipeline.core.names import quote

# Where to go on after deleting a row that had a page of its own.
_LISTS: dict[type, str] = {
    models.EntityType: "type-list",
    models.OptionSet: "option-set-list",
    models.Project: "project-list",
    models.Assortment: "project-list",
}

urlpatterns = Routes()


def form_page(request: PageRequest, form: SchemaForm, template: str, **context: Any) -> HttpResponse:
    """Save a posted form and go on, or else show it."""
    if row := form.submit():
        if isinstance(row, models.LoaderProcess):
            return follow(row)
        messages.success(request, "Saved.")
        return redirect(url_of(row))
    first_to_mend = next((name for name in form.fields if name in form.errors), next(iter(form.fields)))
    form.fields[first_to_mend].widget.attrs["autofocus"] = True
    # While the label is typed, the page asks for itself again to show the slug that it would get.
    proposal = form.propose_slug(request.POST.get("label") or request.GET.get("label", ""))
    return render(request, template, {"form": form, "proposal": proposal, **context})


@urlpatterns.button("types/<int:pk>/archive/", "type-archive", Role.ADMIN, of=models.EntityType)
@urlpatterns.button("types/properties/<int:pk>/archive/", "property-archive", Role.ADMIN, of=models.Property)
@urlpatterns.button("option-sets/options/<int:pk>/archive/", "option-archive", Role.ADMIN, of=models.Option)
def archive(request: PageRequest, row: Archivable) -> HttpResponse:
    """Archive the row, or restore it if that button was pressed. The search and the page of its list stay."""
    archived = "restore" not in request.POST
    if archived and "is_sure" not in request.POST and (dependents := dependents_of(row)):
        context = {"row": row, "dependents": dependents, "back": url_of(row, request.GET)}
        return render(request, "schema/archive.html", context)
    set_archived(row, archived)
    outcome = "archived. What is stored stays, and loads no longer use it" if archived else "restored"
    messages.success(request, f"{quote(row.label)} is {outcome}.")
    return redirect(url_of(row, request.GET))


@urlpatterns.button("types/<int:pk>/delete/", "type-delete", Role.ADMIN, of=models.EntityType)
@urlpatterns.button("types/properties/<int:pk>/delete/", "property-delete", Role.ADMIN, of=models.Property)
@urlpatterns.button("option-sets/<int:pk>/delete/", "option-set-delete", Role.ADMIN, of=models.OptionSet)
@urlpatterns.button("option-sets/options/<int:pk>/delete/", "option-delete", Role.ADMIN, of=models.Option)
@urlpatterns.button("catalog/projects/<int:pk>/delete/", "project-delete", Role.ADMIN, of=models.Project)
@urlpatterns.button("catalog/assortments/<int:pk>/delete/", "assortment-delete", Role.ADMIN, of=models.Assortment)
def delete(request: PageRequest, row: SchemaPart) -> HttpResponse:
    name = quote(row.label if isinstance(row, Archivable) else row.name)
    own_page = url_of(row, request.GET)
    if remove(row) == "archived":
        messages.warning(request, f"{name} is in use, so it is archived instead of deleted. Nothing is lost.")
        return redirect(own_page)
    messages.success(request, f"{name} is deleted.")
    return redirect(_LISTS.get(type(row), own_page))
