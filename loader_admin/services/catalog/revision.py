"""The catalog's revision, by which a comparison that held no lock learns whether it still stands."""

from django.db.models import F

from loader_admin.models import CatalogRevision


def current_revision() -> int:
    return CatalogRevision.objects.values_list("number", flat=True).first() or 0


def raise_revision() -> None:
    """Call this in the transaction of each change to the records, a loader's memory or the stored change sets."""
    CatalogRevision.objects.get_or_create(pk=1)
    CatalogRevision.objects.update(number=F("number") + 1)
