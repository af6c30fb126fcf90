"""Filters for the pages of types and option sets."""

from django import template

from loader_admin.services.rules.schema.removing import is_built_in
from loader_admin.web.schema.types import TYPE_NAMES

register = template.Library()
register.filter(is_built_in)


@register.filter
def type_name(property_type: str) -> str:
    return TYPE_NAMES[property_type]
