"""Files dropped on Home: each is kept, matched to its loader, and loaded for review."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache

from loader_admin.infra.access import Role, has_role
from loader_admin.infra.errors import Refused
from loader_admin.models import LoaderConfig, LoaderProcess
from loader_admin.services.assist.dropped import DroppedFile, KnownLoaders, discard
from loader_admin.services.assist.guided.files import unfinished_feeds
from loader_admin.services.processes.feeds import store_feed
from loader_admin.web.common.views import PageRequest, Routes
from loader_admin.web.dropped.forms import DroppedFileForm
from loader_admin.web.processes.views import follow
from pipeline.core.names import in_reading_order, quote

urlpatterns = Routes()


@urlpatterns.button("drop/", "drop-files", Role.OPERATOR)
def drop(request: PageRequest) -> HttpResponse:
    feeds = []
    files = request.FILES.getlist("files")
    for file in sorted(files, key=lambda file: in_reading_order(file.name or "")):
        try:
            if not file.size:
                raise Refused("It is empty.")
            feeds.append(store_feed(file, None, request.user))
        except Refused as refusal:
            messages.error(request, f"{quote(file.name or '')} was not kept. {refusal}")
    if not files:
        messages.error(request, "Choose a file to load.")
    if len(feeds) == 1 and not LoaderConfig.objects.exists() and has_role(request.user, Role.ADMIN):
        return redirect("guided-file", feeds[0].pk)
    query = urlencode([("file", feed.pk) for feed in feeds])
    return redirect(f"{reverse('dropped-files')}?{query}" if query else "home")


@urlpatterns.form("", "dropped-files", Role.OPERATOR)
@never_cache
def dropped_files(request: PageRequest) -> HttpResponse:
    """The page of dropped files. A POST without a button only shows what follows from a changed choice."""
    asked = [pk for pk in request.GET.getlist("file") if pk.isascii() and pk.isdigit() and len(pk) < 19]
    if (unwanted := request.POST.get("discard")) in asked:
        discard(int(unwanted))
    feeds = list(unfinished_feeds().filter(pk__in=asked).order_by("pk"))
    loaders = KnownLoaders()
    forms = [DroppedFileForm(DroppedFile(feed, loaders), request.POST) for feed in feeds]
    is_starting = "start" in request.POST
    if is_starting:
        forms = _start(request, forms)
    if not forms:
        # Also after a second click on Start.
        process = LoaderProcess.objects.filter(feed=int(asked[0])).first() if len(asked) == 1 else None
        return follow(process) if process else redirect("home")
    context = {"forms": forms, "has_loaders": bool(loaders.all), "ready": sum(bool(form.chosen) for form in forms)}
    is_refused = is_starting and any(form.errors for form in forms)
    return render(request, "dropped/list.html", context, status=400 if is_refused else 200)


def _start(request: PageRequest, forms: list[DroppedFileForm]) -> list[DroppedFileForm]:
    """Starts the load of each file that has a loader, and returns the forms of the files that are left."""
    if not any(form.chosen for form in forms):
        for form in forms:
            form.add_error("loader", "Choose the loader for this file.")
        return forms
    left = [form for form in forms if not form.start(request.user)]
    count = len(forms) - len(left)
    if count and len(forms) > 1:
        messages.success(request, f"Started {count} load{pluralize(count)}. Each waits on Home for your review.")
    return left
