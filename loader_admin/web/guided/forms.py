"""The form of the guided first load's second page, and the fields that the first shares."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields
from functools import cache
from typing import Any

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS
from django.forms.utils import flatatt
from django.http import QueryDict
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from loader_admin.services.assist.guided.money import rate_field
from loader_admin.web.schema.types import TYPE_NAMES
from pipeline.core.currencies import USUAL_CODES
from pipeline.core.units import UNITS
from pipeline.definitions.base import Path, Problem
from pipeline.definitions.entity_types import PropertyType
from pipeline.suggest.proposals.families import CUTS
from pipeline.suggest.proposals.plan import IGNORE, PARENT, SHARED, STEM, ColumnPlan, FilePlan

_NEEDS_MORE_THAN_A_FILE = (PropertyType.REFERENCE, PropertyType.SIZE_RANGE)
UNCHOSEN = {"": "Choose…"}


class PlainSelect(forms.Select):
    """A select that is drawn without templates. Django's takes seconds on a page of a hundred columns."""

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        marked = ((key, " selected" * (key == (value or "")), label) for key, label in self.choices)
        options = format_html_join("", '<option value="{}"{}>{}</option>', marked)
        return format_html('<select name="{}"{}>{}</select>', name, flatatt(attrs or {}), options)


def _choice(label: str, choices: Mapping[str, str] | None = None) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=list((choices or {}).items()), required=False, widget=PlainSelect)


def open_choice(label: str) -> forms.CharField:
    """A select that takes any value, since its choices are known only once that has been tried."""
    return forms.CharField(label=label, required=False, strip=False, max_length=200, widget=PlainSelect)


def offer(form: forms.Form, name: str, choices: Mapping[str, str]) -> None:
    """Sets the choices of a form's field."""
    field = form.fields[name]
    (field if isinstance(field, forms.ChoiceField) else field.widget).choices = list(choices.items())


@cache
def currency_names() -> dict[str, str]:
    """The currencies that some country uses today, the usual ones first."""
    from babel.core import get_global
    from babel.numbers import get_currency_name, get_territory_currencies

    in_use = {code for territory in get_global("territory_currencies") for code in get_territory_currencies(territory)}
    codes = sorted((in_use | USUAL_CODES) - {"RMB"}, key=lambda code: (code not in USUAL_CODES, code))
    return {code: f"{code} ({get_currency_name(code, locale='en')})" for code in codes}


class ColumnForm(forms.Form):
    """Where one column goes."""

    target = open_choice("Store as")
    label = forms.CharField(label="Name", required=False, max_length=150)
    type = _choice("Kind", {kind: name for kind, name in TYPE_NAMES.items() if kind not in _NEEDS_MORE_THAN_A_FILE})
    unit = _choice("Unit", UNCHOSEN | {symbol: symbol for symbol in UNITS})
    currency = forms.CharField(
        required=False, max_length=10, widget=forms.TextInput({"placeholder": "Currency, as EUR"})
    )
    adds_options = forms.BooleanField(required=False)
    on_family = forms.BooleanField(label="The same for the whole family", required=False)

    def plan(self, header: str) -> ColumnPlan:
        self.is_valid()
        given = {name: value for name, value in self.cleaned_data.items() if value}
        return ColumnPlan(header, **{"target": IGNORE, **given})


class WordsField(forms.CharField):
    """A list of words, typed with commas between them."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [word.strip() for word in super().clean(value).split(",") if word.strip()]


class PlanForm(forms.Form):
    """The whole plan, with a form for each column. With `data` it is read, and with a `plan` it is drawn."""

    type_path = _choice("Type")
    type_label = forms.CharField(label="Name of the new type", required=False, max_length=160)
    id_columns = forms.MultipleChoiceField(required=False)
    id_prefix = forms.CharField(label="Put in front of every id", required=False, max_length=100)
    joins_on_barcode = forms.BooleanField(label="Join products that have the same barcode", required=False)
    duplicates = _choice(
        "If rows share an id but differ",
        {"error": "They are errors", "first": "Take the first", "last": "Take the last", "merge": "Merge them"},
    )
    on_row_error = _choice(
        "If a row has an error",
        {"skipCell": "Skip the value, or else the row", "skip": "Skip the row", "stop": "Load nothing"},
    )
    variants = _choice(
        "Are rows variants of a family?",
        {
            "": "No, each row stands alone",
            SHARED: "Yes, they share a value",
            PARENT: "Yes, they name a parent row",
            STEM: "Yes, their ids begin alike",
        },
    )
    family_column = _choice("Column that names the family")
    id_cut = _choice("Part of the id that names the family", UNCHOSEN | {key: key for key in CUTS})
    decimal_separator = _choice(
        "What is the decimal mark?", UNCHOSEN | {".": "Point: 1,250 is over a thousand", ",": "Comma: 1,250 is 1¼"}
    )
    date_order = _choice(
        "Which comes first?", UNCHOSEN | {"DMY": "The day: 04/05 is 4 May", "MDY": "The month: 04/05 is 5 April"}
    )
    currency = open_choice("Which currency do you keep?")
    file_currency = open_choice("This file’s prices are in")
    catalog_currency = open_choice("The prices in the catalog are in")
    empty_values = WordsField(label="Words that mean empty", required=False, max_length=2000)
    # What the targets and the levels on the page were proposed for.
    shown_type = forms.CharField(required=False, widget=forms.HiddenInput)
    shown_family = forms.CharField(required=False, widget=forms.HiddenInput)
    shown_keys = forms.MultipleChoiceField(required=False, widget=forms.MultipleHiddenInput)

    def __init__(
        self,
        headers: Iterable[str],
        types: Mapping[str, str],
        data: QueryDict | None = None,
        plan: FilePlan | None = None,
    ) -> None:
        initial = asdict(plan) | _shown(plan) if plan else {}
        super().__init__(data, initial=initial)
        columns = {header: header for header in headers}
        offer(self, "type_path", {"": "A new type", **types})
        offer(self, "id_columns", columns)
        offer(self, "shown_keys", columns)
        offer(self, "family_column", UNCHOSEN | columns)
        for name in ("file_currency", "catalog_currency"):
            offer(self, name, UNCHOSEN | currency_names())
        self.columns = {
            header: ColumnForm(data, prefix=f"column{index}", initial=initial["columns"][index] if plan else None)
            for index, header in enumerate(columns)
        }

    def plan(self) -> FilePlan:
        """The plan that was sent. A field that is not valid has its default."""
        self.is_valid()
        names = {each.name for each in fields(FilePlan)}
        given = {name: value for name, value in self.cleaned_data.items() if value and name in names}
        rates = {code: self.data[rate_field(code)][:30] for code in currency_names() if rate_field(code) in self.data}
        return FilePlan([form.plan(header) for header, form in self.columns.items()], rates=rates, **given)

    def ask_rates(self, foreign: Mapping[str, str]) -> None:
        """Adds a field for each currency that is to become another."""
        for code, kept in foreign.items():
            self.fields[rate_field(code)] = forms.CharField(
                label=f"One {code} in {kept}",
                required=False,
                initial=self.initial["rates"].get(code),
                widget=forms.TextInput({"inputmode": "decimal"}),
            )
        self.rates = [self[rate_field(code)] for code in foreign]

    def outdated(self) -> dict[str, Any]:
        """What the page was drawn for and has been changed since."""
        now = _shown(self.plan())
        then = {name: self.cleaned_data.get(name, "") for name in now}
        return {name: shown for name, shown in then.items() if shown != now[name]}

    def faults(self) -> list[Problem]:
        """What was sent and cannot be used."""
        forms_by_path: dict[Path, forms.Form] = {(): self}
        forms_by_path |= {("columns", index): form for index, form in enumerate(self.columns.values())}
        return [
            Problem((*path, name), str(errors[0]))
            for path, form in forms_by_path.items()
            for name, errors in form.errors.items()
        ]

    def refuse(self, problems: Iterable[Problem]) -> None:
        """Shows each problem beside its field."""
        columns = list(self.columns.values())
        for problem in problems:
            match problem.path:
                case ("columns", int(index), str(name)):
                    _add_error(columns[index], name, problem.message)
                case (str(name),) if name in self.fields:
                    _add_error(self, name, problem.message)
                case _:
                    _add_error(self, NON_FIELD_ERRORS, problem.message)


def _shown(plan: FilePlan) -> dict[str, Any]:
    return {"shown_type": plan.type_path, "shown_family": plan.family or plan.cut, "shown_keys": plan.key_columns}


def _add_error(form: forms.Form, name: str, message: str) -> None:
    """Adds an error to a form that is not bound, as `Form.add_error` cannot."""
    form.errors.setdefault(name, form.error_class()).append(message)
