"""The pages that merge options or properties, or move entities. Each starts a process, which is reviewed."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import HttpResponse, QueryDict
from django.shortcuts import render

from loader_admin.infra.access import Role
from loader_admin.models import EntityType, LoaderProcess, Option, Property
from loader_admin.models.processes import CONVERSION, MOVE, OPTION_MERGE, PROPERTY_MERGE
from loader_admin.services.processes.kinds import kind_named
from loader_admin.services.processes.kinds.rewrites import start_again, start_rewrite
from loader_admin.services.rules.schema import current_schema
from loader_admin.web.common.views import PageRequest, Routes, posted, url_of
from loader_admin.web.processes.views import follow
from pipeline.core.names import fold
from pipeline.definitions.base import Invalid
from pipeline.definitions.schema import root_of, scope_of

urlpatterns = Routes()


class TargetForm(forms.Form):
    """Asks what something is to go into. `request` has the other keys of a request of this `kind`."""

    def __init__(self, data: QueryDict | None, kind: str, request: dict[str, Any], targets: dict[str, str]) -> None:
        super().__init__(data)
        self.kind = kind
        self.request = request
        choices = sorted(
            ((key, label) for key, label in targets.items() if key != request["source"]), key=lambda pair: fold(pair[1])
        )
        self.fields["target"] = forms.ChoiceField(label="Into", choices=[("", "Choose…"), *choices])

    def start(self, user: User) -> LoaderProcess | None:
        rewrite = kind_named(self.kind).rewrite
        assert rewrite
        try:
            request = self.is_valid() and rewrite.request_type.parse(self.request | self.cleaned_data)
            return start_rewrite(self.kind, request, user, dry_run=True) if request else None
        except Invalid as error:
            self.add_error("target", [problem.message for problem in error.problems])
            return None


def _page(request: PageRequest, form: TargetForm, row: Any, title: str, explanation: str) -> HttpResponse:
    if process := form.start(request.user):
        return follow(process)
    context = {"form": form, "title": title, "explanation": explanation, "back": url_of(row)}
    return render(request, "schema/change.html", context)


@urlpatterns.form("option-sets/options/<int:pk>/merge/", "option-merge", Role.ADMIN, of=Option)
def merge_option(request: PageRequest, option: Option) -> HttpResponse:
    targets = dict(option.option_set.options.filter(archived=False).values_list("key", "label"))
    form = TargetForm(
        posted(request), OPTION_MERGE, {"optionSet": option.option_set.slug, "source": option.key}, targets
    )
    explanation = "Stored values and rules get the other option. Files may go on using this one's names."
    return _page(request, form, option, f"Merge {option.label} into another option", explanation)


@urlpatterns.form("types/properties/<int:pk>/merge/", "property-merge", Role.ADMIN, of=Property)
def merge_property(request: PageRequest, prop: Property) -> HttpResponse:
    path = prop.entity_type.path
    properties = current_schema().properties_within(root_of(path))
    targets = {slug: f"{other.title} ({slug})" for slug, other in properties.items() if not other.archived}
    form = TargetForm(posted(request), PROPERTY_MERGE, {"typePath": path, "source": prop.slug}, targets)
    explanation = "The other property gets its values and its rules. Files may go on using this one's names."
    return _page(request, form, prop, f"Merge {prop.label} into another property", explanation)


@urlpatterns.form("types/<int:pk>/move/", "type-merge", Role.ADMIN, of=EntityType)
def move(request: PageRequest, entity_type: EntityType) -> HttpResponse:
    schema = current_schema()
    within_reach = (kind for path, kind in schema.types.items() if scope_of(path) == scope_of(entity_type.path))
    targets = {kind.path: f"{kind.label} ({kind.path})" for kind in within_reach if not schema.is_archived(kind.path)}
    form = TargetForm(posted(request), MOVE, {"source": entity_type.path}, targets)
    explanation = "The other type gets its entities, its loaders and the properties that it lacks. Subtypes stay."
    return _page(request, form, entity_type, f"Move the entities of {entity_type.label}", explanation)


_MAY_DROP = LoaderProcess.objects.filter(kind__in=[CONVERSION, PROPERTY_MERGE])


@urlpatterns.button("processes/<int:pk>/drop-unreadable/", "process-drop-unreadable", Role.ADMIN, of=_MAY_DROP)
def drop_unreadable(request: PageRequest, failed: LoaderProcess) -> HttpResponse:
    return follow(start_again(failed, request.user, dry_run=True, dropUnreadable=True))
