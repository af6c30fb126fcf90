"""Drawing form fields. Django's forms and the forms of definitions share `partials/field.html`."""

from django import template
from django.forms import BoundField, CheckboxInput, Select
from django.utils.safestring import SafeString

register = template.Library()


@register.inclusion_tag("partials/field.html")
def form_field(field: BoundField, label: str = "", help: str = "") -> dict[str, object]:
    """A Django form's field with its label, help and errors."""
    widget = field.field.widget
    is_check = isinstance(widget, CheckboxInput)
    css_class = "form-check-input" if is_check else "form-select" if isinstance(widget, Select) else "form-control"
    attrs: dict[str, str | bool] = {"class": f"{css_class} is-invalid" if field.errors else css_class}
    control: SafeString = field.as_widget(attrs={**attrs, "aria-describedby": f"{field.auto_id}-notes"})
    return {
        "id": field.auto_id,
        "label": label or field.label,
        "help": help or field.help_text,
        "errors": field.errors,
        "control": control,
        "is_check": is_check,
    }
