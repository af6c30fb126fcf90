"""The pages of option sets and their options."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from loader_admin.infra.access import Role, requires
from loader_admin.models import Option, OptionSet
from loader_admin.services.rules.schema import remove_option, remove_option_set
from loader_admin.services.rules.schema.pasting import Pasted
from loader_admin.web.common.requests import posted
from loader_admin.web.schema.actions import archive, delete, form_page
from loader_admin.web.schema.option_sets.forms import NewOptionSetForm, OptionForm, PasteForm, RenameOptionSetForm
from pipeline.core.names import fold, listing, quote

PAGE_SIZE = 50


@requires()
def option_set_list(request: HttpRequest) -> HttpResponse:
    sets = OptionSet.objects.annotate(size=Count("options")).prefetch_related("properties__entity_type")
    return render(request, "schema/option_sets/list.html", {"option_sets": sets.order_by("slug")})


@requires(write=Role.ADMIN)
def option_set_detail(request: HttpRequest, pk: int) -> HttpResponse:
    """List a set's options. A POST adds pasted ones."""
    option_set = get_object_or_404(OptionSet.objects.prefetch_related("properties__entity_type"), pk=pk)
    form = PasteForm(posted(request), option_set)
    if url := form.submit():
        _report(request, form.pasted)
        return redirect(url)
    query = request.GET.get("q", "").strip()
    page = Paginator(_search(option_set, query), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"option_set": option_set, "form": form, "page": page, "query": query}
    return render(request, "schema/option_sets/detail.html", context)


def _search(option_set: OptionSet, query: str) -> list[dict[str, object]]:
    # Not in SQL, where SQLite would tell É from é.
    options = option_set.options.values("pk", "key", "label", "code", "archived")
    return [dict(row) for row in options if fold(query) in fold(f"{row['key']}|{row['label']}|{row['code']}")]


def _report(request: HttpRequest, pasted: Pasted) -> None:
    added = len(pasted.added)
    repeats = len(pasted.repeats)
    if added or not repeats:
        messages.success(request, f"Added {added:,} option{pluralize(added)}.")
    if repeats:
        names = dict.fromkeys(quote(row.title) + (" (archived)" if row.archived else "") for row in pasted.repeats)
        messages.warning(request, f"Left out {repeats:,} repeat{pluralize(repeats)}: {listing(list(names))}.")


@requires(Role.ADMIN, Role.ADMIN)
def option_set_new(request: HttpRequest) -> HttpResponse:
    return form_page(request, NewOptionSetForm(posted(request)), "schema/option_sets/form.html")


@requires(Role.ADMIN, Role.ADMIN)
def option_set_edit(request: HttpRequest, pk: int) -> HttpResponse:
    option_set = get_object_or_404(OptionSet, pk=pk)
    form = RenameOptionSetForm(posted(request), option_set)
    return form_page(request, form, "schema/option_sets/form.html", option_set=option_set)


@requires(write=Role.ADMIN)
@require_POST
def option_set_delete(request: HttpRequest, pk: int) -> HttpResponse:
    option_set = get_object_or_404(OptionSet, pk=pk)
    is_gone = delete(request, option_set.name, lambda: remove_option_set(option_set.slug))
    return redirect("option-set-list") if is_gone else redirect("option-set-detail", pk)


@requires(Role.ADMIN, Role.ADMIN)
def option_edit(request: HttpRequest, pk: int) -> HttpResponse:
    option = get_object_or_404(Option, pk=pk)
    form = OptionForm(posted(request), option)
    return form_page(request, form, "schema/option_sets/form.html", option_set=option.option_set, option=option)


@requires(write=Role.ADMIN)
@require_POST
def option_archive(request: HttpRequest, pk: int) -> HttpResponse:
    option = get_object_or_404(Option, pk=pk)
    archive(request, option)
    return _back_to_options(request, option)


@requires(write=Role.ADMIN)
@require_POST
def option_delete(request: HttpRequest, pk: int) -> HttpResponse:
    option = get_object_or_404(Option, pk=pk)
    delete(request, option.label, lambda: remove_option(option.option_set.slug, option.key))
    return _back_to_options(request, option)


def _back_to_options(request: HttpRequest, option: Option) -> HttpResponse:
    """Go back to the option's set, with the search and the page that the user was on."""
    return redirect(reverse("option-set-detail", args=[option.option_set_id], query=request.GET))


urlpatterns = [
    path("", option_set_list, name="option-set-list"),
    path("new/", option_set_new, name="option-set-new"),
    path("<int:pk>/", option_set_detail, name="option-set-detail"),
    path("<int:pk>/edit/", option_set_edit, name="option-set-edit"),
    path("<int:pk>/delete/", option_set_delete, name="option-set-delete"),
    path("options/<int:pk>/edit/", option_edit, name="option-edit"),
    path("options/<int:pk>/archive/", option_archive, name="option-archive"),
    path("options/<int:pk>/delete/", option_delete, name="option-delete"),
]
