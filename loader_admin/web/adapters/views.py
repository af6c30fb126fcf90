"""The list of adapters, and their editor."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from loader_admin import models
from loader_admin.infra.access import Role
from loader_admin.services.rules.adapters import ADAPTERS, configs_using, feeds_of
from loader_admin.services.rules.changes import is_same, key_in_words, merge
from loader_admin.services.rules.versioning import ChangedMeanwhile
from loader_admin.web.adapters.forms import AdapterForm, AdapterYamlForm, offers
from loader_admin.web.editors.views import Editor
from pipeline.definitions.adapter import KEEP_WORDS, AdapterDefinition


class AdapterEditor(Editor[models.Adapter, AdapterDefinition]):
    """On a conflict it shows both edits together, since the inbox and fixes often add to an adapter that is open."""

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

    def conflict_context(self, conflict: ChangedMeanwhile, form_type: type) -> dict[str, Any]:
        began, theirs = conflict.began, conflict.theirs
        changed = [key for key in began | theirs if not is_same(began.get(key), theirs.get(key))]
        merged = merge(*({"keepWords": KEEP_WORDS} | side for side in (began, conflict.mine, theirs)))
        has_their_rules = is_same(merged.get("transformRules"), theirs.get("transformRules"))
        return {
            "form": form_type(merged),
            "changed": [key_in_words(key) for key in changed],
            "rules_clash": "transformRules" in changed and not has_their_rules,
        }


urlpatterns = AdapterEditor().urls()


@urlpatterns.page("", "adapter-list")
def adapter_list(request: HttpRequest) -> HttpResponse:
    adapters = [(adapter, configs_using(adapter)) for adapter in models.Adapter.objects.all()]
    return render(request, "adapters/list.html", {"adapters": adapters})
