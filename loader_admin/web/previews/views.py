"""The panel beside an editor: its latest feed under what the form holds now."""

from contextlib import suppress
from pathlib import PurePath
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from loader_admin import models
from loader_admin.infra.downloads import download
from loader_admin.infra.errors import Refused
from loader_admin.services.assist.feed_reading import rows_of
from loader_admin.services.assist.forecasts import MOST_ROWS_UNASKED, forecast
from loader_admin.services.assist.live_feeds import edit_of, rules_for
from loader_admin.web.editors import builders
from loader_admin.web.editors.forms import DefinitionForm, YamlForm
from pipeline.definitions.base import Invalid
from pipeline.definitions.loader import LoaderDefinition

ROWS_TRIED = 200
ROWS_SHOWN = 5


def panel(
    request: HttpRequest, form: DefinitionForm | YamlForm, feed: models.Feed | None, **context: Any
) -> HttpResponseBase:
    asked = request.POST.get("show")
    context["feed"] = feed
    if isinstance(form, DefinitionForm):
        context["written"] = builders.written_fields(form.root)
        if asked == "written":
            return JsonResponse(context["written"])
    if feed is None:
        return render(request, "previews/panel.html", context)
    try:
        edit = edit_of(feed, form.parse())
    except Invalid as error:
        context["unfinished"] = [form.describe(problem) for problem in error.problems]
        with suppress(Refused):
            context["headers"] = rows_of(feed, rules_for(feed)).headers
    except Refused as refusal:
        context["stopping"] = [str(refusal)]
    else:
        if asked == "file":
            return download(edit.impact_csv(), f"{PurePath(feed.filename).stem}-impact.csv")
        rows, service = edit.unsaved.rows, edit.unsaved.context.config.preprocessor
        context |= {"edit": edit, "lacks_preprocessor": service and not rows.is_preprocessed}
        if asked == "impact" and edit.saved:
            impact = edit.impact()
            context |= {"impact": impact, "stopping": impact.stopping}
        else:
            first = edit.first_rows(ROWS_TRIED)
            context |= {"first": first, "sample": first.sample(ROWS_SHOWN), "stopping": first.unsaved.stopping}
            is_compared = edit.saved and edit.saved is not edit.unsaved and not context["stopping"]
            context["has_more_to_check"] = is_compared and (first.masks or first.height < rows.height)
        has_loader = feed.config_id or form.model is LoaderDefinition
        if has_loader and feed.file and not service and not context["stopping"]:
            if asked == "impact" or rows.height <= MOST_ROWS_UNASKED:
                context["forecast"] = forecast(feed, edit.unsaved.context)
            else:
                context["has_more_to_check"] = True
    return render(request, "previews/panel.html", context)
