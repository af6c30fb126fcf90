"""A feed under today's rules, and an adapter's feeds."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from loader_admin.infra.access import Role
from loader_admin.infra.downloads import download
from loader_admin.infra.errors import Refused
from loader_admin.models import Adapter, Feed, LoaderConfig
from loader_admin.services.assist.forecasts import MOST_ROWS_UNASKED, forecast
from loader_admin.services.assist.live_feeds import ExportForm, export_feed, export_name, live_feed, rules_for
from loader_admin.services.processes import actions, feeds
from loader_admin.services.rules.adapters import configs_using, feeds_of
from loader_admin.services.rules.conflicts import ChangedMeanwhile
from loader_admin.services.rules.versioning import version_in_use
from loader_admin.web.common.views import PageRequest, page_of, posted, posted_number
from loader_admin.web.editors.versions import VersionPages
from loader_admin.web.feeds.forms import FeedFilters, MappingsForm, UploadForm
from loader_admin.web.processes.views import follow, wants_review
from pipeline.context.vocabulary import Labels
from pipeline.definitions.base import Invalid

PAGE_SIZE = 25
LOADS_SHOWN = 5
# A wide feed gets fewer rows on a page, to keep the page light.
_PAGE_CELLS = 750
_FEWEST_ROWS = 5


class MappingPages(VersionPages[Feed, feeds.FeedMappings]):
    """The versions of a feed's own column mappings."""

    store = feeds.FEED_MAPPINGS
    role = Role.OPERATOR
    noun = "feed’s mappings"
    key = "feed"
    folder = "feeds"
    prefix = "feeds/"


MAPPING_PAGES = MappingPages()
urlpatterns = MAPPING_PAGES.urls()


@urlpatterns.page("feeds/<int:pk>/", "feed-detail", write=Role.OPERATOR)
def detail(request: PageRequest, feed: Feed) -> HttpResponse:
    """Show a feed's rows. A POST saves its own column mappings."""
    form = MappingsForm(feed.definition, posted(request))
    version = posted_number(request, "version") if request.method == "POST" else version_in_use(feed)
    if request.method == "POST":
        try:
            MAPPING_PAGES.save(request, feed, form.parse(), version)
        except Invalid as error:
            form.refuse(error)
        except ChangedMeanwhile as conflict:
            return MAPPING_PAGES.conflict_page(request, feed, conflict, version)
        else:
            return redirect("feed-detail", feed.pk)
    context: dict[str, Any] = {
        "feed": feed,
        "adapter": feeds.adapter_for(feed),
        "loaders": _loaders(feed),
        "loads": feed.processes.defer("snapshot")[:LOADS_SHOWN],
        "form": form,
        "version": version,
        "export": ExportForm({}),
    }
    try:
        context |= _rows(request, feed)
    except Refused as refusal:
        context["unreadable"] = str(refusal)
    return render(request, "feeds/detail.html", context, status=400 if form.is_refused else 200)


def _rows(request: PageRequest, feed: Feed) -> dict[str, Any]:
    """What the grid needs to show one page of the feed. Raises `Refused` if the file cannot be read."""
    live = live_feed(feed)
    filters = FeedFilters(request.GET, live.rows.sheets)
    headers = live.rows.headers
    size = min(PAGE_SIZE, max(_FEWEST_ROWS, _PAGE_CELLS // len(headers)))
    holding_row = filters.position(live.rows) // size + 1
    page = Paginator(range(live.rows.height), size).get_page(request.GET.get("page", holding_row))
    rows = live.page(page[0], len(page))
    filters.fields["column"].widget.choices = [("", "All columns"), *((pair.title, pair.title) for pair in rows.pairs)]
    pairs = [pair for pair in rows.pairs if pair.title == filters.cleaned_data.get("column")] or rows.pairs
    labels = live.context.attributes if live.context.adapter else Labels([], [])
    titles = labels.titles | {slug: prop.marked_title for slug, prop in labels.properties.items()}
    return {
        "filters": filters,
        "sheets": live.rows.sheets,
        "page": page,
        "rows": rows,
        "headings": [(pair, titles.get(pair.name or "")) for pair in pairs],
        "lines": rows.lines(pairs),
        "has_preprocessor": live.context.config.preprocessor is not None,
        "is_small": live.rows.height <= MOST_ROWS_UNASKED,
        "is_preprocessed": live.rows.is_preprocessed,
        "suggestions": {"headers": dict.fromkeys(headers, ""), "targets": titles},
    }


def _loaders(feed: Feed) -> list[LoaderConfig]:
    """The loaders that would load the feed as its page shows it."""
    if feed.config:
        return [feed.config]
    return configs_using(feed.adapter) if feed.adapter else list(LoaderConfig.objects.all())


@urlpatterns.button("feeds/<int:pk>/load/", "feed-load", Role.OPERATOR)
def load(request: PageRequest, feed: Feed) -> HttpResponse:
    config = {str(config.pk): config for config in _loaders(feed)}.get(request.POST.get("config", ""))
    if config is None:
        raise Refused("That loader is gone, or has another adapter. Choose again.")
    return follow(actions.upload(config, feed, request.user, dry_run=wants_review(request)))


@urlpatterns.page("feeds/<int:pk>/forecast/", "feed-forecast")
@never_cache
def feed_forecast(request: PageRequest, feed: Feed) -> HttpResponse:
    """The part of the feed's page that says what would stop or hold its load."""
    if not feed.config or not feed.file:
        raise Http404
    return render(request, "previews/forecast.html", {"forecast": forecast(feed, rules_for(feed))})


@urlpatterns.page("feeds/<int:pk>/export/", "feed-export")
def export(request: PageRequest, feed: Feed) -> HttpResponseBase:
    form = ExportForm(request.GET)
    if not form.is_valid():
        reason = " ".join(str(error) for errors in form.errors.values() for error in errors)
        return render(request, "common/no_download.html", {"reason": reason}, status=400)
    return download(export_feed(feed, **form.cleaned_data), export_name(feed, form.cleaned_data["format"]))


@urlpatterns.page("feeds/<int:pk>/file/", "feed-file")
def raw_file(request: PageRequest, feed: Feed) -> HttpResponseBase:
    try:
        feeds.require_file(feed)
    except Refused as refusal:
        return render(request, "common/no_download.html", {"reason": refusal}, status=410)
    return download(feed.file.chunks(), feed.filename)


@urlpatterns.page("adapters/<int:pk>/feeds/", "adapter-feeds", write=Role.OPERATOR, of=Adapter)
def adapter_feeds(request: PageRequest, adapter: Adapter) -> HttpResponse:
    """List an adapter's feeds. A POST stores a file for it without loading it."""
    form = UploadForm(posted(request), request.FILES or None)
    if feed := form.store(request.user, adapter):
        return redirect("feed-detail", feed.pk)
    page = page_of(request, feeds_of(adapter).select_related("config"), PAGE_SIZE)
    context = {"adapter": adapter, "form": form, "page": page}
    return render(request, "feeds/list.html", context, status=400 if form.errors else 200)
