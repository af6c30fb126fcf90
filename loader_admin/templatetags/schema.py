"""Filters for the pages of types and option sets."""

from django import template

from loader_admin.forms.types import TYPE_NAMES
from loader_admin.services.schema.archiving import is_built_in

register = template.Library()
register.filter(is_built_in)


@register.filter
def type_name(property_type: str) -> str:
    return TYPE_NAMES[property_type]
