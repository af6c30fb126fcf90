from django.urls import include, path

from loader_admin.admin import site
from loader_admin.api.health import health

urlpatterns = [
    path("api/v1/", include("loader_admin.api.urls")),
    path("admin/", site.urls),
    path("health/", health, name="health"),
]
