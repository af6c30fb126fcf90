"""The pages of option sets and their options, with their forms."""

from typing import Any, cast

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from loader_admin.infra.access import Role
from loader_admin.models import Option, OptionSet
from loader_admin.services.rules.schema import save_option_set
from loader_admin.services.rules.schema.option_sets import Pasted, paste_options
from loader_admin.services.rules.schema.reading import option_set_definition
from loader_admin.web.common.views import PageRequest, Routes, page_of, posted, url_of
from loader_admin.web.schema.forms import SchemaForm, aliases_field, label_field, slug_field
from loader_admin.web.schema.views import form_page
from pipeline.core.names import fold, listing, quote
from pipeline.definitions.entity_types import OptionSetDefinition
from pipeline.definitions.option_trees import STEP, placed, with_descendants

urlpatterns = Routes(OptionSet.objects.prefetch_related("properties__entity_type"))


def _save_set(**definition: Any) -> OptionSet:
    return save_option_set(OptionSetDefinition.parse(definition))


class NewOptionSetForm(SchemaForm):
    """Adds an empty option set."""

    label = label_field("Name", "Such as Material or Country of origin. You add its options next.")
    slug = slug_field("Its name in set-up files and the API.")

    def save(self) -> OptionSet:
        return _save_set(slug=self.unused_slug(OptionSet.objects.all()), name=self.cleaned_data["label"])


class RenameOptionSetForm(SchemaForm):
    """Changes an option set's name."""

    name = label_field("Name")

    def save(self) -> OptionSet:
        return _save_set(slug=self.row.slug, **self.cleaned_data)


class OptionForm(SchemaForm):
    """Changes an option's label, aliases, code and parent."""

    label = label_field(help_text="Entities store the key, so they all show the changed label.")
    aliases = aliases_field()
    code = forms.CharField(
        required=False, max_length=200, empty_value=None, help_text="Optional: what another system calls it."
    )
    parent = forms.TypedChoiceField(
        label="Lies below", required=False, empty_value=None, help_text="For a tree of categories."
    )

    def __init__(self, data: QueryDict | None, option: Option) -> None:
        super().__init__(data, option)
        options = option_set_definition(option.option_set).options
        own = with_descendants([option.key], options)
        titles = sorted(
            ((one.key, one.title) for one in placed(options) if one.key not in own), key=lambda pair: pair[1]
        )
        cast(forms.ChoiceField, self.fields["parent"]).choices = [("", "Nothing"), *titles]

    def save(self) -> OptionSet:
        return _save_set(slug=self.row.option_set.slug, options=[self.cleaned_data | {"key": self.row.key}])


class PasteForm(SchemaForm):
    """Adds options from pasted lines. After a save, `pasted` says what became of them."""

    options = forms.CharField(
        label="One option on each line",
        help_text="Type labels, also on one line with commas, or copy the columns label and code from a spreadsheet. "
        "A path such as Garden > Tools makes a tree. Repeats are left out.",
        # A line may start with the tab after an empty key.
        strip=False,
        widget=forms.Textarea({"rows": 7, "wrap": "off", "placeholder": "Oak\nStainless steel\nRecycled cotton"}),
    )

    def save(self) -> OptionSet:
        self.pasted = paste_options(self.row, self.cleaned_data["options"])
        return self.row


@urlpatterns.page("", "option-set-list")
def option_set_list(request: PageRequest) -> HttpResponse:
    sets = OptionSet.objects.annotate(size=Count("options")).prefetch_related("properties__entity_type")
    return render(request, "schema/option_sets/list.html", {"option_sets": sets.order_by("slug")})


@urlpatterns.page("<int:pk>/", "option-set-detail", write=Role.ADMIN)
def option_set_detail(request: PageRequest, option_set: OptionSet) -> HttpResponse:
    """List a set's options. A POST adds pasted ones."""
    form = PasteForm(posted(request), option_set)
    if form.submit():
        _report(request, form.pasted)
        return redirect(url_of(option_set))
    query = request.GET.get("q", "").strip()
    page = page_of(request, _search(option_set, query))
    context = {"option_set": option_set, "form": form, "page": page, "query": query}
    return render(request, "schema/option_sets/detail.html", context)


def _search(option_set: OptionSet, query: str) -> list[dict[str, object]]:
    # Not in SQL, where SQLite would tell É from é.
    options = option_set.options.values("pk", "key", "aliases", "code", "archived")
    defined = option_set_definition(option_set).options
    titles = {one.key: one.title for one in placed(defined)}
    rows: list[dict[str, Any]] = [dict(row) | {"label": titles[row["key"]]} for row in options if row["key"] in titles]
    if any(one.parent for one in defined):
        rows.sort(key=lambda row: str(row["label"]).casefold().split(STEP))
    return [
        row for row in rows if fold(query) in fold("|".join([row["key"], row["label"], row["code"], *row["aliases"]]))
    ]


def _report(request: PageRequest, pasted: Pasted) -> None:
    added = len(pasted.added)
    repeats = len(pasted.repeats)
    if added or not repeats:
        messages.success(request, f"Added {added:,} option{pluralize(added)}.")
    if repeats:
        names = dict.fromkeys(quote(row.title) + (" (archived)" if row.archived else "") for row in pasted.repeats)
        messages.warning(request, f"Left out {repeats:,} repeat{pluralize(repeats)}: {listing(list(names))}.")


@urlpatterns.form("new/", "option-set-new", Role.ADMIN)
@urlpatterns.form("<int:pk>/edit/", "option-set-edit", Role.ADMIN)
def option_set_edit(request: PageRequest, option_set: OptionSet | None = None) -> HttpResponse:
    form_type = RenameOptionSetForm if option_set else NewOptionSetForm
    form = form_type(posted(request), option_set)
    return form_page(request, form, "schema/option_sets/form.html", option_set=option_set)


@urlpatterns.form("options/<int:pk>/edit/", "option-edit", Role.ADMIN, of=Option)
def option_edit(request: PageRequest, option: Option) -> HttpResponse:
    form = OptionForm(posted(request), option)
    return form_page(request, form, "schema/option_sets/form.html", option_set=option.option_set, option=option)
