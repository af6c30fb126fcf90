"""The list of lookups, and their editor."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from loader_admin import models
from loader_admin.infra.access import Role
from loader_admin.services.rules.lookups import LOOKUPS, readers_of
from loader_admin.web.common.views import PageRequest
from loader_admin.web.editors.views import Editor
from loader_admin.web.lookups.forms import LookupForm, LookupYamlForm
from pipeline.definitions.lookup import LookupDefinition


class LookupEditor(Editor[models.Lookup, LookupDefinition]):
    """Operators keep lookups, as they do adapters."""

    store = LOOKUPS
    role = Role.OPERATOR
    noun = key = "lookup"
    folder = setup_key = "lookups"
    form_type = LookupForm
    yaml_form_type = LookupYamlForm
    has_preview = False

    def form_context(self, row: models.Lookup) -> dict[str, Any]:
        return {"readers": readers_of(row) if row.pk else []}


urlpatterns = LookupEditor().urls()


@urlpatterns.page("", "lookup-list")
def lookup_list(request: PageRequest) -> HttpResponse:
    return render(request, "lookups/list.html", {"lookups": models.Lookup.objects.all()})
