"""Every route of the console and the API, with an address for each."""

import re

from django.urls import URLResolver, get_resolver


def addresses(patterns=None, prefix="/"):
    """Django's admin is left out."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        address = prefix + re.sub(r"\(\?P<.*?\)|<.*?>", "1", str(pattern.pattern)).strip("^$")
        if not isinstance(pattern, URLResolver):
            yield address
        elif pattern.namespace != "admin":
            yield from addresses(pattern.url_patterns, address)
