"""The API's routes."""

from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.routers import DefaultRouter

from loader_admin.api import corrections, definitions, entities, exports, feeds, processes, transfers
from loader_admin.api.callback import CallbackView
from loader_admin.api.change_feed import ChangeFeedView

router = DefaultRouter()
router.include_format_suffixes = False
router.register("entity-types", definitions.EntityTypeViewSet)
router.register("option-sets", definitions.OptionSetViewSet)
router.register("adapters", definitions.AdapterViewSet)
router.register("lookups", definitions.LookupViewSet)
router.register("loader-configs", definitions.LoaderConfigViewSet)
router.register("feeds", feeds.FeedViewSet)
router.register("loader-processes", processes.ProcessViewSet)
router.register("entities", entities.EntityViewSet, basename="entity")
router.register("projects", definitions.ProjectViewSet)
router.register("assortments", definitions.AssortmentViewSet)
router.register("fetches", transfers.FetchViewSet)
router.register("exports", exports.ExportViewSet)
router.register("deliveries", transfers.DeliveryViewSet)
router.register("notices", definitions.RecipientViewSet)
router.register("sent-notices", transfers.SentNoticeViewSet)

app_name = "api"
urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(content_negotiation_class=DefaultContentNegotiation), name="schema"),
    path("docs/", SpectacularSwaggerView.as_view(url_name="api:schema"), name="docs"),
    path("restendpoint/callback", CallbackView.as_view(), name="callback"),
    path("changes/", ChangeFeedView.as_view(), name="changes"),
    path("pull/<int:pk>/<str:filename>", exports.PullView.as_view(), name="pull"),
    *(path(route, view) for route, view in corrections.VIEWS.items()),
    path("", include(router.urls)),
]
