"""How the latest transfers went."""

from django.db.models import Max, Q

from loader_admin.models import Delivery, Fetch, Notice, Outcome, Transfer
from loader_admin.services.events.queueing import AnyTransfer


def latest_by_owner(model: type[AnyTransfer]) -> dict[int, AnyTransfer]:
    """Each owner's latest transfer that has been tried."""
    tried = model._default_manager.exclude(Q(outcome=Outcome.WAITING, failed_tries=0))
    latest = tried.order_by().values(model.owner_field).annotate(latest=Max("pk")).values("latest")
    found = model._default_manager.filter(pk__in=latest).select_related(model.owner_field)
    return {transfer.owner_id: transfer for transfer in found}


def in_trouble() -> list[Transfer]:
    """Those of the latest that have failed, are failing or are held, unless their address has been removed since."""
    latest: list[Transfer] = [
        *(one for one in latest_by_owner(Fetch).values() if "fetch" in one.config.stored),
        *(
            one
            for one in latest_by_owner(Delivery).values()
            if "deliver" in one.export.stored or one.export.pull_digest
        ),
        *latest_by_owner(Notice).values(),
    ]
    return [one for one in latest if one.outcome in (Outcome.FAILED, Outcome.WAITING, Outcome.HELD)]
