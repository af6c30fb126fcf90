from django.db.models import QuerySet
from django_filters import rest_framework as filters

from loader_admin import models
from pipeline.definitions.schema import is_within


class EntityTypeFilter(filters.FilterSet):
    within = filters.CharFilter(method="_within", help_text="The path of a type: it and its subtypes.")

    class Meta:
        model = models.EntityType
        fields = ["path", "label", "archived"]

    def _within(self, types: QuerySet[models.EntityType], name: str, ancestor: str) -> QuerySet[models.EntityType]:
        return types.filter(
            path__in=[path for path in types.values_list("path", flat=True) if is_within(path, ancestor)]
        )


class AssortmentFilter(filters.FilterSet):
    project = filters.CharFilter("project__identifier", help_text="A project's identifier.")

    class Meta:
        model = models.Assortment
        fields = ["identifier", "name"]
