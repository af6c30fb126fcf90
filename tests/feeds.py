"""A supplier with an adapter, and feeds that are only stored."""

from django.core.files.base import ContentFile

from loader_admin.models import Adapter
from loader_admin.services.processes.feeds import store_feed
from tests.loading import apply, configure

GERMAN = "sku;Titel;Farbe;Preis;Start;Intern\nA; oak  JAR ;Midnight;1.234,5;30.03.2026;x\nB;mug;Puce;2;01.04.2026;y\n"
RULES = {
    "columnMappings": {"Titel": "name", "Farbe": "color", "Preis": "price", "Start": "launch"},
    "ignoredColumns": ["Intern"],
    "valueMappings": {"color": {"Midnight": "navy"}},
    "dateFormat": "j M Y",
}
DIVIDE = {"op": "math", "field": "price", "operation": "divide", "from": "stock"}


def supplier(**rules):
    """The adapter "acme", which the loader "case" uses."""
    apply(adapters=[{"name": "acme", "typePath": "item:product", **RULES, **rules}])
    configure(adapter="acme", onRowError="skip")
    return Adapter.objects.get(name="acme")


def keep(content, adapter=None, filename="feed.csv"):
    return store_feed(ContentFile(content.encode(), filename), None, None, adapter=adapter)
