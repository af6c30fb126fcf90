"""The list of saved exports, their editor, their deliveries and the address to pull them from."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from loader_admin import models
from loader_admin.infra.access import Role
from loader_admin.infra.errors import Refused
from loader_admin.services.delivery import exports
from loader_admin.services.delivery.making import PREVIEWED_ENTITIES, preview_of
from loader_admin.services.delivery.pulling import latest_file, pull_address
from loader_admin.services.events.queueing import queue_delivery
from loader_admin.services.rules.exports import (
    EXPORTS,
    definition_of,
    remove_pull_secret,
    renew_pull_secret,
    with_proposals,
)
from loader_admin.services.transfers.connecting import pinned_key
from loader_admin.services.transfers.overview import latest_by_owner
from loader_admin.web.common.views import PageRequest
from loader_admin.web.editors.forms import DefinitionForm, YamlForm
from loader_admin.web.editors.views import Editor
from loader_admin.web.exports.forms import FORMATS, SavedExportForm, SavedExportYamlForm, offers
from loader_admin.web.transfers.views import history_of, trial_result
from pipeline.definitions.base import Invalid
from pipeline.definitions.export import ExportDefinition, Filters

ROWS_SHOWN = 3


class ExportEditor(Editor[models.SavedExport, ExportDefinition]):
    """Its preview shows the file."""

    store = EXPORTS
    role = Role.ADMIN
    noun = key = "export"
    folder = setup_key = "exports"
    form_type = SavedExportForm
    yaml_form_type = SavedExportYamlForm

    def form_context(self, row: models.SavedExport) -> dict[str, Any]:
        return offers(row)

    def blank_for(self, request: PageRequest) -> dict[str, Any]:
        """The catalog's page hands its filters over."""
        names = (field.alias or "" for field in Filters.model_fields.values())
        filters: dict[str, Any] = {name: request.GET[name] for name in names if request.GET.get(name)}
        filters["where"] = request.GET.getlist("where")
        return {"typePath": request.GET.get("type") or "item", "filters": filters}

    def preview(
        self, request: PageRequest, form: DefinitionForm | YamlForm, row: models.SavedExport | None
    ) -> HttpResponse:
        context: dict[str, Any] = {"most": PREVIEWED_ENTITIES}
        try:
            typed = form.parse_for_preview() if isinstance(form, SavedExportForm) else form.parse()
            definition = with_proposals(typed)
            preview = preview_of(definition, ROWS_SHOWN)
        except Invalid as error:
            context["unfinished"] = [form.describe(problem) for problem in error.problems]
        except Refused as refusal:
            context["unfinished"] = [(str(refusal), "")]
        else:
            sources = [definition.columns.get(header) for header in preview.header]
            context["type_path"] = definition.type_path
            context |= {"preview": preview, "columns": list(zip(preview.header, sources, *preview.rows, strict=False))}
        return render(request, "exports/preview.html", context)


urlpatterns = ExportEditor().urls()


@urlpatterns.page("", "export-list")
def export_list(request: PageRequest) -> HttpResponse:
    latest = latest_by_owner(models.Delivery)
    saved = models.SavedExport.objects.select_related("schedule")
    rows = [(export, FORMATS[export.stored.get("format", "csv")], latest.get(export.pk)) for export in saved]
    return render(request, "exports/list.html", {"exports": rows})


@urlpatterns.button("new/test/", "export-trial", Role.ADMIN)
@urlpatterns.button("<int:pk>/test/", "export-trial", Role.ADMIN)
def trial(request: PageRequest, export: models.SavedExport | None = None) -> HttpResponse:
    row = export or models.SavedExport(stored={})
    form = SavedExportForm(row.definition, request.POST)
    return trial_result(request, lambda: exports.try_delivering(row, form.parse_for_trial()))


@urlpatterns.page("<int:pk>/deliveries/", "export-deliveries")
def deliveries(request: PageRequest, export: models.SavedExport) -> HttpResponse:
    remote = definition_of(export).deliver
    context = {"export": export, "remote": remote, "pinned_key": pinned_key(remote)}
    return render(request, "exports/deliveries.html", context | history_of(request, export.deliveries.all()))


@urlpatterns.button("<int:pk>/deliver/", "export-deliver", Role.OPERATOR)
def deliver_now(request: PageRequest, export: models.SavedExport) -> HttpResponse:
    queue_delivery(export.pk, is_demanded=True)
    return redirect("export-deliveries", export.pk)


@urlpatterns.button("deliveries/<int:pk>/approve/", "delivery-approve", Role.OPERATOR, of=models.Delivery)
def approve(request: PageRequest, delivery: models.Delivery) -> HttpResponse:
    exports.approve(delivery, request.user)
    return redirect("export-deliveries", delivery.export_id)


@urlpatterns.button("deliveries/<int:pk>/discard/", "delivery-discard", Role.OPERATOR, of=models.Delivery)
def discard(request: PageRequest, delivery: models.Delivery) -> HttpResponse:
    exports.discard(delivery)
    return redirect("export-deliveries", delivery.export_id)


@urlpatterns.page("<int:pk>/file/", "export-file")
def file(request: PageRequest, export: models.SavedExport) -> HttpResponseBase:
    return latest_file(request, export) if export.file else redirect("export-deliveries", export.pk)


@urlpatterns.button("<int:pk>/pull-address/", "export-pull-address", Role.ADMIN)
@never_cache
def new_pull_address(request: PageRequest, export: models.SavedExport) -> HttpResponse:
    """Shows the address in its answer, since no later page can."""
    # The token is masked anew in each page, so a second click or a reload shows the same address.
    address = pull_address(request, export, renew_pull_secret(export, request.POST.get("csrfmiddlewaretoken", "")))
    return render(request, "exports/address.html", {"export": export, "address": address})


@urlpatterns.button("<int:pk>/pull-address/remove/", "export-pull-remove", Role.ADMIN)
def remove_pull_address(request: PageRequest, export: models.SavedExport) -> HttpResponse:
    remove_pull_secret(export)
    messages.success(request, "The address no longer works.")
    return redirect("export-deliveries", export.pk)
