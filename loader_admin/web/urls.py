"""The console's routes, one line for each area."""

from django.urls import include, path

from loader_admin.web.home.views import health

handler404 = "loader_admin.api.requests.not_found"
handler500 = "loader_admin.infra.outages.server_error"
urlpatterns = [
    path("", include("loader_admin.web.home.views")),
    path("", include("loader_admin.web.accounts.views")),
    path("", include("loader_admin.web.common.session")),
    path("processes/", include("loader_admin.web.processes.views")),
    path("processes/", include("loader_admin.web.steps.views")),
    path("processes/", include("loader_admin.web.review.views")),
    path("processes/", include("loader_admin.web.fixes.views")),
    path("", include("loader_admin.web.trace.views")),
    path("", include("loader_admin.web.feeds.views")),
    path("files/", include("loader_admin.web.dropped.views")),
    path("first-load/", include("loader_admin.web.guided.views")),
    path("catalog/", include("loader_admin.web.catalog.grid")),
    path("catalog/", include("loader_admin.web.catalog.views")),
    path("catalog/", include("loader_admin.web.catalog.downloads")),
    path("catalog/", include("loader_admin.web.corrections.views")),
    path("catalog/", include("loader_admin.web.sources.views")),
    path("catalog/", include("loader_admin.web.projects.views")),
    path("loaders/", include("loader_admin.web.loaders.views")),
    path("", include("loader_admin.web.suppliers.views")),
    path("lookups/", include("loader_admin.web.lookups.views")),
    path("", include("loader_admin.web.transfers.views")),
    path("exports/", include("loader_admin.web.exports.views")),
    path("notices/", include("loader_admin.web.notices.views")),
    path("adapters/", include("loader_admin.web.adapters.views")),
    path("adapters/", include("loader_admin.web.inbox.views")),
    path("", include("loader_admin.web.schema.views")),
    path("", include("loader_admin.web.schema.changes")),
    path("types/", include("loader_admin.web.schema.types")),
    path("option-sets/", include("loader_admin.web.schema.option_sets")),
    path("api/v1/", include("loader_admin.api.urls")),
    path("admin/", include("loader_admin.web.accounts.users")),
    path("admin/tokens/", include("loader_admin.web.accounts.tokens")),
    path("health/", health, name="health"),
]
