"""The page of an adapter's inbox."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from loader_admin import models
from loader_admin.infra.access import Role
from loader_admin.infra.errors import Refused
from loader_admin.services.assist.inbox import Inbox, decide, inbox_of
from loader_admin.services.rules.adapters import feeds_of
from loader_admin.web.common.views import PageRequest, Routes, page_of
from pipeline.definitions.base import Invalid
from pipeline.suggest.inbox.decisions import Action, Decision
from pipeline.suggest.inbox.items import Item, RefusedValue

urlpatterns = Routes(models.Adapter)


@urlpatterns.page("<int:pk>/inbox/", "adapter-inbox", write=Role.OPERATOR)
def inbox(request: PageRequest, adapter: models.Adapter) -> HttpResponse:
    feed = _chosen_feed(request, adapter)
    found = inbox_of(adapter, feed)
    errors = {}
    if request.method == "POST":
        try:
            decisions = _decisions(request.POST, found)
            decide(adapter, decisions, request.user)
        except Refused as refusal:
            messages.error(request, str(refusal))
        except Invalid as invalid:
            errors = {problem.path[0]: problem.message for problem in invalid.problems}
            beside_items = errors.keys() <= {item.id for item in found.items}
            messages.error(request, f"Nothing is saved. {'Mend what is marked below.' if beside_items else invalid}")
        else:
            saved = f"{len(decisions)} decision{pluralize(decisions)}"
            messages.success(request, f"Saved {saved}. The catalog changes with the next load.")
            return redirect(request.get_full_path())
    page = page_of(request, found.items)
    entries = [
        {
            "item": item,
            "choices": item.choices.items(),  # in a template, a key called "items" would hide the method
            "target": request.POST.get(f"to-{item.id}", _preselected(item)),
            "suggestion": item.choices.get(item.suggestion or ""),
            "is_selected": item.id in request.POST.getlist("selected"),
            "error": errors.get(item.id),
        }
        for item in page
    ]
    suggested = [item for item in page if item.suggestion]
    context = {
        "adapter": adapter,
        "feed": feed,
        "inbox": found,
        "page": page,
        "entries": entries,
        "suggested": suggested,
    }
    return render(request, "inbox/inbox.html", context, status=400 if request.method == "POST" else 200)


def _preselected(item: Item) -> str:
    """The choice that is made beforehand. A suggestion that would replace a value is only named."""
    return "" if isinstance(item, RefusedValue) else item.suggestion or ""


def _chosen_feed(request: PageRequest, adapter: models.Adapter) -> models.Feed | None:
    try:
        return forms.ModelChoiceField(feeds_of(adapter), required=False).clean(request.GET.get("feed"))
    except forms.ValidationError:
        raise Http404 from None


def _decisions(posted: QueryDict, found: Inbox) -> list[Decision]:
    """The decisions that were sent. The button is named after its action, and holds an item's id or a field's name."""
    action = next((action for action in Action if action in posted), Action.MAP)
    subject = posted.get(action, "selected")
    # A refused value's suggestion is only named, so it stands unless another target is chosen.
    suggestions = {item.id: item.suggestion for item in found.items if item.suggestion and not _preselected(item)}
    if subject == "suggested":
        chosen = [name.removeprefix("to-") for name, target in posted.items() if name.startswith("to-") and target]
        ids = [*chosen, *(id for id in posted.getlist(subject) if id in suggestions)]
    else:
        ids = posted.getlist(subject) if subject == "selected" else [subject]
        suggestions = {}
    if not ids:
        raise Refused("Tick the items to decide first.")
    items = [item for item in found.items if item.id in ids]
    if len(items) < len(set(ids)):
        raise Refused("Nothing is saved: some of this was decided in the meantime. What is still open is below.")
    return [Decision(item, action, posted.get(f"to-{item.id}") or suggestions.get(item.id, "")) for item in items]
