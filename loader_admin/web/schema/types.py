"""The pages of entity types and their properties, with their forms."""

from typing import Any, ClassVar

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.validators import RegexValidator
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.utils.html import format_html

from loader_admin.infra.access import Role
from loader_admin.models import EntityType, LoaderProcess, OptionSet, Property
from loader_admin.models.processes import CONVERSION
from loader_admin.services.catalog.figures import CompletenessTally, newly_broken
from loader_admin.services.processes.kinds.rewrites import start_rewrite
from loader_admin.services.rules.schema import current_schema, save_entity_type
from loader_admin.services.rules.schema.proposals import property_slug
from loader_admin.services.rules.schema.reading import property_definition, type_tree
from loader_admin.services.rules.schema.usage import has_values
from loader_admin.web.catalog.lists import completeness_panel
from loader_admin.web.common.views import PageRequest, Routes, posted
from loader_admin.web.schema.forms import SchemaForm, aliases_field, label_field, slug_field
from loader_admin.web.schema.views import form_page
from pipeline.context.records import MEMBER_TYPES
from pipeline.core.table import number_text
from pipeline.core.units import UNITS, symbols_of
from pipeline.definitions.entity_types import (
    NUMERIC_TYPES,
    OPTIONAL_SETTING_TYPES,
    SELECT_TYPES,
    EntityTypeDefinition,
    PropertyType,
)
from pipeline.definitions.schema import BUILT_IN_COLUMNS, FEDERATED_ID, NAME, TYPE_PATH, root_of
from pipeline.definitions.schema_changes import Conversion

TYPE_NAMES: dict[str, str] = {
    PropertyType.STRING: "Short text",
    PropertyType.TEXT: "Long text",
    PropertyType.URL: "Web address",
    PropertyType.NUMBER: "Number",
    PropertyType.BOOLEAN: "Yes or no",
    PropertyType.DATE: "Date",
    PropertyType.MEASUREMENT: "Measurement",
    PropertyType.SINGLE_SELECT: "One option from a set",
    PropertyType.MULTI_SELECT: "Several options from a set",
    PropertyType.REFERENCE: "Link to another entity",
    PropertyType.LIST: "List of texts",
    PropertyType.SIZE_RANGE: "Size range",
}
# The settings that only some types have.
SETTING_TYPES = {
    "option_set": SELECT_TYPES,
    "unit": {PropertyType.MEASUREMENT},
    "target": {PropertyType.REFERENCE},
    "currency": {PropertyType.NUMBER},
    "precision": NUMERIC_TYPES,
    "keep_case": {PropertyType.STRING},
    **OPTIONAL_SETTING_TYPES,
}
# The settings that stored values depend on.
_CONVERTED = ("type", "option_set", "unit", "target", "level", "precision")
_NEW_SET = "(new)"
_UNCHOSEN = ("", "Choose…")
_MEANINGS = {
    FEDERATED_ID: "The id by which a load finds the entity again",
    NAME: "What lists and searches call it",
    TYPE_PATH: "The type that it belongs to",
}

urlpatterns = Routes(EntityType)


def _type_choices() -> list[tuple[str, str]]:
    return [_UNCHOSEN, *((path, f"{branch.entity_type.label} ({path})") for path, branch in type_tree().items())]


def _option_set_choices() -> list[tuple[str, str]]:
    return [_UNCHOSEN, *OptionSet.objects.values_list("slug", "name")]


def _unit_choices() -> list[tuple[str, Any]]:
    families = dict.fromkeys(unit.family for unit in UNITS.values())
    return [_UNCHOSEN, *((name.title(), [(symbol, symbol) for symbol in symbols_of(name)]) for name in families)]


def _save_type(**definition: Any) -> EntityType:
    return save_entity_type(EntityTypeDefinition.parse(definition))


class NewTypeForm(SchemaForm):
    """Adds a subtype."""

    parent = forms.ChoiceField(
        label="Subtype of", choices=_type_choices, help_text="It inherits the properties of this type."
    )
    label = label_field()
    slug = slug_field("The last part of its path, by which files and loaders name it.")
    slug.validators.append(RegexValidator(":", "A slug has no colons. Add one level at a time.", inverse_match=True))

    field_for_key: ClassVar = {"path": "slug"}

    def save(self) -> EntityType:
        prefix = f"{self.cleaned_data['parent']}:"
        slug = self.unused_slug(EntityType.objects.all(), "path", prefix)
        return _save_type(path=prefix + slug, label=self.cleaned_data["label"])


class RenameTypeForm(SchemaForm):
    """Changes a type's label."""

    label = label_field(help_text="Its path stays the same, so files and loaders need no change.")

    def save(self) -> EntityType:
        return _save_type(path=self.row.path, **self.cleaned_data)


class PropertyForm(SchemaForm):
    """Adds or changes a property. For a new one, `prop` is an unsaved row that has only its entity type."""

    label = label_field(help_text="A column with this header is loaded into it.")
    slug = slug_field("Its name in expressions and exports.")
    aliases = aliases_field()
    type = forms.ChoiceField(
        choices=TYPE_NAMES, help_text="If you change it, the stored values are converted, after a review."
    )
    option_set = forms.ChoiceField(
        required=False, choices=_option_set_choices, help_text="If none fits, first add one under Option sets."
    )
    unit = forms.ChoiceField(required=False, choices=_unit_choices, help_text="Other units are converted to this one.")
    target = forms.ChoiceField(label="Links to", required=False, choices=_type_choices)
    currency = forms.CharField(
        required=False,
        empty_value=None,
        max_length=10,
        help_text="For money, its code, such as EUR. An amount in another currency is then refused or converted.",
    )
    precision = forms.IntegerField(
        label="Decimal places", required=False, help_text="Values are rounded to this many. Empty keeps them all."
    )
    level = forms.ChoiceField(
        label="In a family of variants",
        choices={"option": "Each variant has its own value", "family": "The whole family shares one value"},
    )
    required = forms.BooleanField(required=False, help_text="Every entity of this type must have a value.")
    recommended = forms.BooleanField(required=False, help_text="It counts toward completeness, as a required one does.")
    picture = forms.BooleanField(label="Show as pictures", required=False, help_text="For the web addresses of photos.")
    keep_case = forms.BooleanField(
        label="Keep capitals as they are", required=False, help_text="For codes and brands such as iPad or IKEA."
    )
    min = forms.FloatField(
        label="Lowest value", required=False, help_text="A value that breaks this or a rule below is not stored."
    )
    max = forms.FloatField(label="Highest value", required=False)
    max_length = forms.IntegerField(label="Most characters", required=False)
    pattern = forms.CharField(
        required=False, empty_value=None, help_text="A regular expression for the whole value, such as [A-Z]{2}-[0-9]+"
    )
    format = forms.TypedChoiceField(
        required=False, empty_value=None, choices={"": "Any", "gtin": "A barcode (GTIN) with its check digit"}
    )
    unique = forms.BooleanField(required=False, help_text="No two entities may have the same value.")

    propose_slug = staticmethod(property_slug)

    def __init__(self, data: QueryDict | None, prop: Property, user: User) -> None:
        bounds = {
            name: number_text(bound) for name, bound in {"min": prop.min, "max": prop.max}.items() if bound is not None
        }
        super().__init__(data, prop, option_set=prop.option_set and prop.option_set.slug, **bounds)
        if root_of(prop.entity_type.path) != "item":
            self.fields["level"].disabled = True
            self.fields["level"].widget = forms.HiddenInput()
        self.has_values = bool(prop.pk) and has_values(root_of(prop.entity_type.path), prop.slug)
        if self.has_values and not prop.option_set:
            choices = [*_option_set_choices(), (_NEW_SET, "A new one, from the stored values")]
            self.fields["option_set"] = forms.ChoiceField(required=False, choices=choices)
        self.user = user
        for name, types in SETTING_TYPES.items():
            self.fields[name].widget.attrs["data-for-types"] = " ".join(sorted(types))

    def clean(self) -> None:
        """Drop the settings that the chosen type does not have, and ask for those that it needs."""
        for name, types in SETTING_TYPES.items():
            if self.cleaned_data.get("type") not in types:
                self.cleaned_data.pop(name, None)
            elif self.cleaned_data.get(name) == "":
                self.add_error(name, "Choose one.")

    def save(self) -> EntityType | LoaderProcess:
        """What stored values depend on is left to a conversion, and the rest is saved at once."""
        owner = self.row.entity_type
        wanted = self.cleaned_data | {"slug": self.row.slug or self.unused_slug(owner.properties.all())}
        stored = property_definition(self.row) if self.has_values else None
        changed = {
            key: wanted.get(key) for key in _CONVERTED if stored and wanted.get(key) not in (None, getattr(stored, key))
        }
        if not stored or not changed:
            return _save_type(path=owner.path, properties=[wanted])
        kept = {
            key: getattr(stored, key)
            for key in (*_CONVERTED, *(["currency", "keep_case", *OPTIONAL_SETTING_TYPES] if "type" in changed else []))
        }
        _save_type(path=owner.path, properties=[wanted | kept])
        if changed.get("option_set") == _NEW_SET:
            del changed["option_set"]
        request = Conversion.parse({"typePath": owner.path, "slug": stored.slug, **changed})
        return start_rewrite(CONVERSION, request, self.user, dry_run=True)


@urlpatterns.page("", "type-list")
def type_list(request: PageRequest) -> HttpResponse:
    return render(request, "schema/types/list.html", {"tree": type_tree().values()})


@urlpatterns.page("<int:pk>/", "type-detail")
def type_detail(request: PageRequest, entity_type: EntityType) -> HttpResponse:
    tree = type_tree()
    subtypes = [branch for branch in tree.values() if branch.ancestors[-1:] == [entity_type]]
    context = {
        "type": entity_type,
        "branch": tree[entity_type.path],
        "subtypes": subtypes,
        "built_in": [(BUILT_IN_COLUMNS[slug], slug, meaning) for slug, meaning in _MEANINGS.items()],
        "is_listed": root_of(entity_type.path) not in MEMBER_TYPES,
    }
    if context["is_listed"] and tree[entity_type.path].entities:
        tally = CompletenessTally(current_schema(), entity_type.path)
        context["completeness"] = completeness_panel(tally.of(), tally.fields.properties, type=entity_type.path)
    return render(request, "schema/types/detail.html", context)


@urlpatterns.form("new/", "type-new", Role.ADMIN)
def type_new(request: PageRequest) -> HttpResponse:
    form = NewTypeForm(posted(request), parent=request.GET.get("parent", "item"))
    return form_page(request, form, "schema/types/type_form.html")


@urlpatterns.form("<int:pk>/edit/", "type-edit", Role.ADMIN)
def type_edit(request: PageRequest, entity_type: EntityType) -> HttpResponse:
    form = RenameTypeForm(posted(request), entity_type)
    return form_page(request, form, "schema/types/type_form.html", type=entity_type)


@urlpatterns.form("<int:pk>/properties/new/", "property-new", Role.ADMIN)
@urlpatterns.form("properties/<int:pk>/edit/", "property-edit", Role.ADMIN, of=Property)
def property_edit(request: PageRequest, row: EntityType | Property) -> HttpResponse:
    prop = row if isinstance(row, Property) else Property(entity_type=row)
    form = PropertyForm(posted(request), prop, request.user)
    before = current_schema() if form.is_bound else None
    response = form_page(request, form, "schema/types/property_form.html", prop=prop, type=prop.entity_type)
    for ruled, broken in newly_broken(before, current_schema()) if before else ():
        url = reverse("entity-list", query={"type": broken.type_path, "where": f"{ruled.slug} invalid"})
        text = 'Stored values of {} that break its rules stay as they are. <a href="{}">See the {}</a>'
        messages.warning(request, format_html(text, ruled.title, url, f"{broken.total():,}"))
    return response
