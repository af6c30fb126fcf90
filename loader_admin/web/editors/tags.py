"""Drawing form fields, rows and builders. Django's forms and the forms of definitions share `common/field.html`."""

from typing import Any

from django import template
from django.forms import BoundField, CheckboxInput, Select
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from loader_admin.web.editors import builders
from loader_admin.web.editors.nodes import FieldNode
from pipeline.definitions.builder import OPERATORS

register = template.Library()

_CSS_CLASSES = {CheckboxInput: "form-check-input", Select: "form-select"}
_OPERATORS = {key: operator.label for key, operator in OPERATORS.items()}
_JOINS = {"all": "All of these are true", "any": "Any of these is true", "code": "This JavaScript is true"}
_RESULTS = {
    "text": "This text or number",
    "column": "A column's value",
    "empty": "Empty the cell",
    "code": "JavaScript",
}


@register.inclusion_tag("common/field.html")
def form_field(field: BoundField, label: str = "", help: str = "") -> dict[str, object]:
    """A Django form's field with its label, help and errors."""
    widget = field.field.widget
    css_class = next((name for kind, name in _CSS_CLASSES.items() if isinstance(widget, kind)), "form-control")
    attrs: dict[str, str | bool] = {"class": f"{css_class} is-invalid" if field.errors else css_class}
    control: SafeString = field.as_widget(attrs={**attrs, "aria-describedby": f"{field.auto_id}-notes"})
    return {
        "id": field.auto_id,
        "label": label or field.label,
        "help": help or field.help_text,
        "errors": field.errors,
        "control": control,
        "is_check": isinstance(widget, CheckboxInput),
    }


@register.simple_tag(takes_context=True)
def field_at(context: template.Context, path: str) -> FieldNode:
    """A `DefinitionForm`'s field. The path starts at the row being drawn, or else at the context's `form`."""
    start: FieldNode = context.get("form_row") or context["form"].root
    return start.at(path)


@register.inclusion_tag("common/field.html", takes_context=True)
def field(context: template.Context, path: str, label: str, help: str = "", **options: Any) -> dict[str, object]:
    """A `DefinitionForm`'s field with its label, help and errors. `editors/control.html` lists the options."""
    node = field_at(context, path)
    control = render_to_string("editors/control.html", {"node": node, "is_long": "\n" in node.text, **options})
    return {"id": node.name, "label": label, "help": help, "errors": node.errors, "control": control, **options}


@register.inclusion_tag("editors/rows.html", takes_context=True)
def rows(
    context: template.Context, path: str, row_template: str, noun: str, ordered: bool = False, anchor: str = ""
) -> dict[Any, Any]:
    """A list or dict as rows that can be added and removed. `row_template` draws the fields of one `noun`.

    With an `anchor`, the rows have the ids `anchor-1`, `anchor-2` and so on.
    """
    node = field_at(context, path)
    # rows.js gives a new row its number in place of this mark, which differs from those of the lists around it.
    mark = f"__{node.name.count('.')}__"
    return context.flatten() | {
        "group": node,
        "blank_row": FieldNode(f"{node.name}.{mark}"),
        "mark": mark,
        "row_template": row_template,
        "noun": noun,
        "ordered": ordered,
        "anchor": anchor,
    }


@register.simple_tag(takes_context=True)
def any_filled(context: template.Context, *paths: str) -> bool:
    return any(field_at(context, path).is_filled for path in paths)


@register.filter
def entries(mapping: dict[str, Any]) -> list[tuple[str, Any]]:
    """A dict's items. In a template, `mapping.items` would find a column that is called "items"."""
    return list(mapping.items())


@register.inclusion_tag("editors/condition.html", takes_context=True)
def condition(context: template.Context, path: str, label: str, blank: str = "") -> dict[str, Any]:
    """The builder of a condition. With `blank`, which says what that means, the field may be left out."""
    node = field_at(context, path)
    parts = builders.condition_parts(context["form"].root, node, bool(blank))
    return {"code": node, "form_row": parts, "label": label, "modes": _modes(_JOINS, blank), "operators": _OPERATORS}


@register.inclusion_tag("editors/result.html", takes_context=True)
def result(context: template.Context, path: str, label: str, blank: str = "") -> dict[str, Any]:
    """The builder of the value that a rule gives. `blank` is as for `condition`."""
    node = field_at(context, path)
    parts = builders.result_parts(context["form"].root, node, bool(blank))
    return {"code": node, "form_row": parts, "label": label, "modes": _modes(_RESULTS, blank)}


def _modes(modes: dict[str, str], blank: str) -> dict[str, str]:
    return {"blank": blank} | modes if blank else modes
