"""The query parameters by which lists are filtered."""

from django.db.models import QuerySet
from django_filters import rest_framework as filters

from loader_admin import models
from loader_admin.services.rules.adapters import feeds_of
from pipeline.definitions.schema import is_within


class EntityTypeFilter(filters.FilterSet):
    """Filters entity-types/."""

    within = filters.CharFilter(method="_within", help_text="The path of a type: it and its subtypes.")

    class Meta:
        model = models.EntityType
        fields = ["path", "label", "archived"]

    def _within(self, types: QuerySet[models.EntityType], name: str, ancestor: str) -> QuerySet[models.EntityType]:
        paths = [path for path in types.values_list("path", flat=True) if is_within(path, ancestor)]
        return types.filter(path__in=paths)


class AssortmentFilter(filters.FilterSet):
    """Filters assortments/."""

    project = filters.CharFilter("project__identifier", help_text="A project's identifier.")

    class Meta:
        model = models.Assortment
        fields = ["identifier", "name"]


class FeedFilter(filters.FilterSet):
    """Filters feeds/."""

    config = filters.CharFilter("config__name", help_text="A loader config's name.")
    adapter = filters.CharFilter(method="_of_adapter", help_text="An adapter's name.")
    since = filters.IsoDateTimeFilter("created_at", "gte")
    until = filters.IsoDateTimeFilter("created_at", "lt")

    class Meta:
        model = models.Feed
        fields = ["filename"]

    def _of_adapter(self, feeds: QuerySet[models.Feed], field: str, name: str) -> QuerySet[models.Feed]:
        adapter = models.Adapter.objects.filter(name=name).first()
        return feeds & feeds_of(adapter) if adapter else feeds.none()


class LoaderProcessFilter(filters.FilterSet):
    """Filters loader-processes/."""

    config = filters.CharFilter("config_name", help_text="A loader config's name.")
    failureArea = filters.CharFilter("failure_area")
    feed = filters.NumberFilter("feed_id")
    since = filters.IsoDateTimeFilter("created_at", "gte")
    until = filters.IsoDateTimeFilter("created_at", "lt")

    class Meta:
        model = models.LoaderProcess
        fields = ["status"]
