"""The list of notices, their editor, and what has been sent to each."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from loader_admin import models
from loader_admin.infra.access import Role
from loader_admin.infra.outbound.terms import TransferFault
from loader_admin.services.delivery.notices import check_chat_address, try_notifying
from loader_admin.services.rules.recipients import RECIPIENTS
from loader_admin.services.transfers.overview import latest_by_owner
from loader_admin.web.common.views import PageRequest
from loader_admin.web.editors.views import Editor
from loader_admin.web.notices.forms import NEW_NOTICE, NoticeForm, NoticeYamlForm, offers
from loader_admin.web.transfers.views import history_of, trial_result
from pipeline.definitions.base import Invalid
from pipeline.definitions.notice import NoticeDefinition


class NoticeEditor(Editor[models.Recipient, NoticeDefinition]):
    """It also refuses a new chat address that Apprise cannot read."""

    store = RECIPIENTS
    role = Role.ADMIN
    noun = key = "notice"
    folder = setup_key = "notices"
    form_type = NoticeForm
    yaml_form_type = NoticeYamlForm
    blank = NEW_NOTICE
    has_preview = False

    def form_context(self, row: models.Recipient) -> dict[str, Any]:
        return offers(row)

    def check(self, row: models.Recipient, definition: NoticeDefinition) -> None:
        try:
            check_chat_address(definition)
        except TransferFault as fault:
            raise Invalid.at(fault.message, "to") from None


urlpatterns = NoticeEditor().urls()


@urlpatterns.page("", "notice-list")
def notice_list(request: PageRequest) -> HttpResponse:
    latest = latest_by_owner(models.Notice)
    recipients = models.Recipient.objects.prefetch_related("loaders")
    return render(request, "notices/list.html", {"notices": [(one, latest.get(one.pk)) for one in recipients]})


@urlpatterns.button("new/test/", "notice-trial", Role.ADMIN)
@urlpatterns.button("<int:pk>/test/", "notice-trial", Role.ADMIN)
def trial(request: PageRequest, recipient: models.Recipient | None = None) -> HttpResponse:
    row = recipient or models.Recipient(stored=NEW_NOTICE)
    form = NoticeForm(row.definition, request.POST)
    return trial_result(request, lambda: try_notifying(row, form.parse_for_trial()))


@urlpatterns.page("<int:pk>/sent/", "notice-sent")
def sent(request: PageRequest, recipient: models.Recipient) -> HttpResponse:
    return render(request, "notices/sent.html", {"notice": recipient} | history_of(request, recipient.notices.all()))
