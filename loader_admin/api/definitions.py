"""The resources that a set-up file can also define."""

from typing import Any

from django.db.models import QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema, extend_schema_view
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from loader_admin import models
from loader_admin.api.definition_views import DefinitionSerializer, DefinitionViewSet
from loader_admin.api.transfers import FetchRunSerializer, TestResultSerializer, accepted, tested
from loader_admin.infra.access import Role
from loader_admin.services.delivery.notices import try_notifying
from loader_admin.services.events.queueing import queue_fetch
from loader_admin.services.fetching.running import require_address, try_fetching
from loader_admin.services.rules import schema
from loader_admin.services.rules.adapters import ADAPTERS
from loader_admin.services.rules.loaders import LOADERS
from loader_admin.services.rules.lookups import LOOKUPS
from loader_admin.services.rules.recipients import RECIPIENTS
from loader_admin.services.rules.schema import reading
from loader_admin.services.rules.schema.editing import editing, existing
from loader_admin.services.rules.versioning import NamedStore
from pipeline.definitions.adapter import AdapterDefinition
from pipeline.definitions.base import Definition
from pipeline.definitions.entity_types import (
    AssortmentDefinition,
    EntityTypeDefinition,
    OptionSetDefinition,
    ProjectDefinition,
)
from pipeline.definitions.loader import LoaderDefinition
from pipeline.definitions.lookup import LookupDefinition
from pipeline.definitions.notice import NoticeDefinition
from pipeline.definitions.schema import is_within

DELETED_OR_ARCHIVED = {
    200: OpenApiResponse(DefinitionSerializer, "It is in use, so it was archived."),
    204: OpenApiResponse(description="It was deleted."),
}


class EntityTypeFilter(filters.FilterSet):
    """Filters entity-types/."""

    within = filters.CharFilter(method="_within", help_text="The path of a type: it and its subtypes.")

    class Meta:
        model = models.EntityType
        fields = ["path", "label", "archived"]

    def _within(self, types: QuerySet[models.EntityType], name: str, ancestor: str) -> QuerySet[models.EntityType]:
        paths = [path for path in types.values_list("path", flat=True) if is_within(path, ancestor)]
        return types.filter(path__in=paths)


@extend_schema_view(destroy=extend_schema(responses=DELETED_OR_ARCHIVED))
class EntityTypeViewSet(DefinitionViewSet):
    """Entity types with their own properties. An update keeps the properties that it leaves out."""

    queryset = reading.ENTITY_TYPES
    definition = EntityTypeDefinition
    key = "path"
    filterset_class = EntityTypeFilter
    search_fields = ["path", "label"]
    definition_of = staticmethod(reading.entity_type_definition)
    save_definition = staticmethod(schema.save_entity_type)

    @extend_schema(parameters=[OpenApiParameter("slug", str, "path")], responses=DELETED_OR_ARCHIVED)
    @action(["delete"], detail=True, url_path=r"properties/(?P<slug>[^/\x00]+)")
    def remove_property(self, request: Request, slug: str, **kwargs: Any) -> Response:
        """Delete a property, or archive it if it has stored values."""
        row = self.get_object()
        return self.removed(row, schema.remove(existing(row.properties, "slug", slug)))


class OptionSetViewSet(DefinitionViewSet):
    """Option sets with their options. An update keeps the options that it leaves out."""

    queryset = reading.OPTION_SETS
    definition = OptionSetDefinition
    key = "slug"
    filterset_fields = search_fields = ["slug", "name"]
    definition_of = staticmethod(reading.option_set_definition)
    save_definition = staticmethod(schema.save_option_set)

    @extend_schema(parameters=[OpenApiParameter("key", str, "path")], responses=DELETED_OR_ARCHIVED)
    @action(["delete"], detail=True, url_path=r"options/(?P<key>[^\x00]+)")
    def remove_option(self, request: Request, key: str, **kwargs: Any) -> Response:
        """Delete an option, or archive it if it is a stored value."""
        row = self.get_object()
        return self.removed(row, schema.remove(existing(row.options, "key", key)))


class ProjectViewSet(DefinitionViewSet):
    """Projects, which hold items and assortments."""

    queryset = models.Project.objects.all()
    definition = ProjectDefinition
    key = "identifier"
    filterset_fields = search_fields = ["identifier", "name"]
    definition_of = staticmethod(reading.project_definition)
    save_definition = staticmethod(schema.save_project)


class AssortmentFilter(filters.FilterSet):
    """Filters assortments/."""

    project = filters.CharFilter("project__identifier", help_text="A project's identifier.")

    class Meta:
        model = models.Assortment
        fields = ["identifier", "name"]


class AssortmentViewSet(DefinitionViewSet):
    """Assortments, which hold items."""

    queryset = reading.ASSORTMENTS
    definition = AssortmentDefinition
    key = "identifier"
    filterset_class = AssortmentFilter
    search_fields = ["identifier", "name"]
    definition_of = staticmethod(reading.assortment_definition)
    save_definition = staticmethod(schema.save_assortment)


class RulesViewSet(DefinitionViewSet):
    """What the kinds of versioned rules share."""

    store: NamedStore[Any, Any]
    key = "name"
    editing = staticmethod(editing)
    can_rename = True
    filterset_fields = search_fields = ["name"]

    def definition_of(self, row: models.Rules) -> Definition:
        return self.definition.parse(row.definition)

    def save(self, definition: Definition, row: models.Rules | None) -> models.Rules:
        return self.store.save(definition, self.request.user, row)

    def remove(self, row: models.Rules) -> None:
        self.store.delete(row)


class AdapterViewSet(RulesViewSet):
    """Adapters: each is one supplier's saved rules."""

    queryset = models.Adapter.objects.all()
    definition = AdapterDefinition
    store = ADAPTERS
    write_role = Role.OPERATOR


class LookupViewSet(RulesViewSet):
    """Lookups: the tables that all rules share."""

    queryset = models.Lookup.objects.all()
    definition = LookupDefinition
    store = LOOKUPS
    write_role = Role.OPERATOR


class LoaderConfigViewSet(RulesViewSet):
    """Loader configs. Each change makes a version."""

    queryset = models.LoaderConfig.objects.select_related("adapter")
    definition = LoaderDefinition
    store = LOADERS

    @extend_schema(request=None, responses={202: FetchRunSerializer})
    @action(["post"], detail=True, write_role=Role.OPERATOR)
    def fetch(self, request: Request, **kwargs: Any) -> Response:
        """Queue a fetch now."""
        config = self.get_object()
        require_address(config)
        return accepted(queue_fetch(config.pk), FetchRunSerializer, request)

    @extend_schema(request=None, responses=TestResultSerializer)
    @action(["post"], detail=True, url_path="test-fetch")
    def test_fetch(self, request: Request, **kwargs: Any) -> Response:
        """See what is at its address. Nothing is loaded."""
        config = self.get_object()
        return tested(lambda: try_fetching(config, require_address(config)))


class RecipientViewSet(RulesViewSet):
    """Notices: who is told of which events. Each change makes a version."""

    queryset = models.Recipient.objects.prefetch_related("loaders")
    definition = NoticeDefinition
    store = RECIPIENTS

    @extend_schema(request=None, responses=TestResultSerializer)
    @action(["post"], detail=True)
    def test(self, request: Request, **kwargs: Any) -> Response:
        """Send a test message."""
        recipient = self.get_object()
        return tested(lambda: try_notifying(recipient, NoticeDefinition.parse(recipient.definition)))
