"""A feed under today's rules, and an adapter's feeds."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from loader_admin.access import requires
from loader_admin.models import Adapter, Feed


@requires()
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "base.html", {"feed": get_object_or_404(Feed, pk=pk)})


@requires()
def adapter_feeds(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "base.html", {"adapter": get_object_or_404(Adapter, pk=pk)})


urlpatterns = [
    path("feeds/<int:pk>/", detail, name="feed-detail"),
    path("adapters/<int:pk>/feeds/", adapter_feeds, name="adapter-feeds"),
]
