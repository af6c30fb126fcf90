"""Showing suppliers."""

from django import template

from loader_admin.models import LoaderConfig
from loader_admin.web.loaders.forms import LOAD_TYPES

register = template.Library()


@register.filter
def what_it_loads(config: LoaderConfig) -> str:
    return LOAD_TYPES[" ".join(config.stored["loadType"])]
