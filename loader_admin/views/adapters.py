"""Adapters: their list, form and YAML."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from loader_admin import models
from loader_admin.access import requires


@requires()
def adapter_list(request: HttpRequest) -> HttpResponse:
    return render(request, "adapters/page.html")


@requires()
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "adapters/page.html", {"adapter": get_object_or_404(models.Adapter, pk=pk)})


urlpatterns = [
    path("", adapter_list, name="adapter-list"),
    path("<int:pk>/", edit, name="adapter-edit"),
]
