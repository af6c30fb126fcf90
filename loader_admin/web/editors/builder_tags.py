"""Drawing the builders of conditions and results in the form of a definition."""

from typing import Any

from django import template

from loader_admin.web.editors import builders
from loader_admin.web.editors.field_tags import field_at
from pipeline.definitions.builder import OPERATORS

register = template.Library()

_OPERATORS = {key: operator.label for key, operator in OPERATORS.items()}
_JOINS = {"all": "All of these are true", "any": "Any of these is true", "code": "This JavaScript is true"}
_RESULTS = {
    "text": "This text or number",
    "column": "A column's value",
    "empty": "Empty the cell",
    "code": "JavaScript",
}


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
