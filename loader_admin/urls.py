from django.urls import include, path

from loader_admin.admin import site
from loader_admin.api.health import health

handler500 = "loader_admin.outages.server_error"
urlpatterns = [
    path("", include("loader_admin.views.home")),
    path("", include("loader_admin.views.accounts")),
    path("processes/", include("loader_admin.views.processes")),
    path("processes/", include("loader_admin.views.steps")),
    path("processes/", include("loader_admin.views.review")),
    path("processes/", include("loader_admin.views.fixes")),
    path("", include("loader_admin.views.trace")),
    path("", include("loader_admin.views.previews")),
    path("", include("loader_admin.views.feeds")),
    path("files/", include("loader_admin.views.arrivals")),
    path("first-load/", include("loader_admin.views.guided")),
    path("catalog/", include("loader_admin.views.catalog")),
    path("catalog/", include("loader_admin.views.projects")),
    path("loaders/", include("loader_admin.views.configs")),
    path("loaders/", include("loader_admin.views.memory")),
    path("adapters/", include("loader_admin.views.adapters")),
    path("adapters/", include("loader_admin.views.inbox")),
    path("types/", include("loader_admin.views.types")),
    path("option-sets/", include("loader_admin.views.option_sets")),
    path("api/v1/", include("loader_admin.api.urls")),
    path("admin/", site.urls),
    path("health/", health, name="health"),
]
