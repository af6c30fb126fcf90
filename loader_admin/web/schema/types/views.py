"""The pages of entity types and their properties."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from loader_admin.infra.access import Role, requires
from loader_admin.models import EntityType, Property
from loader_admin.services.rules.schema import remove_entity_type, remove_property
from loader_admin.services.rules.schema.tree import type_tree
from loader_admin.web.common.requests import posted
from loader_admin.web.schema.actions import archive, delete, form_page
from loader_admin.web.schema.types.forms import NewTypeForm, PropertyForm, RenameTypeForm
from pipeline.context.records import MEMBER_TYPES
from pipeline.definitions.schema import BUILT_IN_COLUMNS, FEDERATED_ID, NAME, TYPE_PATH, root_of

_MEANINGS = {
    FEDERATED_ID: "The id by which a load finds the entity again",
    NAME: "What lists and searches call it",
    TYPE_PATH: "The type that it belongs to",
}


@requires()
def type_list(request: HttpRequest) -> HttpResponse:
    return render(request, "schema/types/list.html", {"tree": type_tree().values()})


@requires()
def type_detail(request: HttpRequest, pk: int) -> HttpResponse:
    entity_type = get_object_or_404(EntityType, pk=pk)
    tree = type_tree()
    subtypes = [branch for branch in tree.values() if branch.ancestors[-1:] == [entity_type]]
    context = {
        "type": entity_type,
        "branch": tree[entity_type.path],
        "subtypes": subtypes,
        "built_in": [(BUILT_IN_COLUMNS[slug], slug, meaning) for slug, meaning in _MEANINGS.items()],
        "is_listed": root_of(entity_type.path) not in MEMBER_TYPES,
    }
    return render(request, "schema/types/detail.html", context)


@requires(Role.ADMIN, Role.ADMIN)
def type_new(request: HttpRequest) -> HttpResponse:
    form = NewTypeForm(posted(request), initial={"parent": request.GET.get("parent", "item")})
    return form_page(request, form, "schema/types/type_form.html")


@requires(Role.ADMIN, Role.ADMIN)
def type_edit(request: HttpRequest, pk: int) -> HttpResponse:
    entity_type = get_object_or_404(EntityType, pk=pk)
    form = RenameTypeForm(posted(request), entity_type)
    return form_page(request, form, "schema/types/type_form.html", type=entity_type)


@requires(write=Role.ADMIN)
@require_POST
def type_archive(request: HttpRequest, pk: int) -> HttpResponse:
    archive(request, get_object_or_404(EntityType, pk=pk))
    return redirect("type-detail", pk)


@requires(write=Role.ADMIN)
@require_POST
def type_delete(request: HttpRequest, pk: int) -> HttpResponse:
    entity_type = get_object_or_404(EntityType, pk=pk)
    is_gone = delete(request, entity_type.label, lambda: remove_entity_type(entity_type.path))
    return redirect("type-list") if is_gone else redirect("type-detail", pk)


@requires(Role.ADMIN, Role.ADMIN)
def property_new(request: HttpRequest, pk: int) -> HttpResponse:
    return _property_page(request, Property(entity_type=get_object_or_404(EntityType, pk=pk)))


@requires(Role.ADMIN, Role.ADMIN)
def property_edit(request: HttpRequest, pk: int) -> HttpResponse:
    return _property_page(request, get_object_or_404(Property, pk=pk))


def _property_page(request: HttpRequest, prop: Property) -> HttpResponse:
    form = PropertyForm(posted(request), prop)
    return form_page(request, form, "schema/types/property_form.html", prop=prop, type=prop.entity_type)


@requires(write=Role.ADMIN)
@require_POST
def property_archive(request: HttpRequest, pk: int) -> HttpResponse:
    prop = get_object_or_404(Property, pk=pk)
    archive(request, prop)
    return redirect("type-detail", prop.entity_type_id)


@requires(write=Role.ADMIN)
@require_POST
def property_delete(request: HttpRequest, pk: int) -> HttpResponse:
    prop = get_object_or_404(Property, pk=pk)
    delete(request, prop.label, lambda: remove_property(prop.entity_type.path, prop.slug))
    return redirect("type-detail", prop.entity_type_id)


urlpatterns = [
    path("", type_list, name="type-list"),
    path("new/", type_new, name="type-new"),
    path("<int:pk>/", type_detail, name="type-detail"),
    path("<int:pk>/edit/", type_edit, name="type-edit"),
    path("<int:pk>/archive/", type_archive, name="type-archive"),
    path("<int:pk>/delete/", type_delete, name="type-delete"),
    path("<int:pk>/properties/new/", property_new, name="property-new"),
    path("properties/<int:pk>/edit/", property_edit, name="property-edit"),
    path("properties/<int:pk>/archive/", property_archive, name="property-archive"),
    path("properties/<int:pk>/delete/", property_delete, name="property-delete"),
]
