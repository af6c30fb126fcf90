"""Links to cell traces."""

from urllib.parse import urlencode

from django import template
from django.urls import reverse

from loader_admin.models import LoaderProcess
from pipeline.definitions.builder import in_words
from pipeline.inspect.trace.replay import Address

register = template.Library()
register.filter(in_words)


@register.simple_tag
def cell_trace_url(process: LoaderProcess, row: int, address: Address) -> str:
    query = {"row": row, "column": address.column} | ({} if address.rules is None else {"rules": address.rules})
    return f"{reverse('cell-trace', args=[process.pk, address.step + 1])}?{urlencode(query)}"


@register.simple_tag
def value_trace_url(scope: str, federated_id: str, slug: str, process_id: int | None = None, source: int = 0) -> str:
    """The trace of a value as that process left it, or else as it is today. A `source` is a loader's key."""
    query = {"scope": scope, "id": federated_id, "property": slug}
    if process_id:
        query["process"] = str(process_id)
    if source > 0:
        query["source"] = str(source)
    return f"{reverse('value-trace')}?{urlencode(query)}"
