"""The list of adapters, and their editor."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from loader_admin import models
from loader_admin.infra.access import Role
from loader_admin.services.rules.adapters import ADAPTERS, configs_using, feeds_of
from loader_admin.web.adapters.forms import AdapterForm, AdapterYamlForm, offers
from loader_admin.web.editors.views import FeedEditor
from pipeline.definitions.adapter import AdapterDefinition


class AdapterEditor(FeedEditor[models.Adapter, AdapterDefinition]):
    """The editor of adapters, which operators may use too."""

    store = ADAPTERS
    role = Role.OPERATOR
    noun = key = "adapter"
    folder = setup_key = "adapters"
    form_type = AdapterForm
    yaml_form_type = AdapterYamlForm

    def form_context(self, row: models.Adapter) -> dict[str, Any]:
        return {"loaders": configs_using(row), **offers(row)}

    def latest_feed(self, row: models.Adapter) -> models.Feed | None:
        return feeds_of(row).first()


urlpatterns = AdapterEditor().urls()


@urlpatterns.page("", "adapter-list")
def adapter_list(request: HttpRequest) -> HttpResponse:
    adapters = [(adapter, configs_using(adapter)) for adapter in models.Adapter.objects.all()]
    return render(request, "adapters/list.html", {"adapters": adapters})
