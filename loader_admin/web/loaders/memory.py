"""What a loader remembers from its files and their approvals, and making it forget."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from loader_admin.infra.access import Role, requires
from loader_admin.models import LoaderConfig
from loader_admin.services.processes.earlier import forget, memory_of
from loader_admin.web.fixes.forms import field_name

_EVERYTHING = "all"


@requires(write=Role.ADMIN)
def memory(request: HttpRequest, pk: int) -> HttpResponse:
    config = get_object_or_404(LoaderConfig, pk=pk)
    facts = {field_name(repr(fact)): fact for fact in memory_of(config.pk).facts}
    if request.method == "POST":
        chosen = request.POST.get("forget")
        forget(config, (fact for key, fact in facts.items() if chosen in (key, _EVERYTHING)))
        messages.success(request, "Forgotten. The next file that needs it is asked again.")
        return redirect("config-memory", pk)
    listed = [(key, str(fact)) for key, fact in facts.items()]
    return render(request, "loaders/memory.html", {"config": config, "facts": listed, "everything": _EVERYTHING})


urlpatterns = [path("<int:pk>/memory/", memory, name="config-memory")]
