"""Running fetches, deliveries and notices inside a test, as the sweeper and a worker would."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from loader_admin.models import Delivery, Fetch, LoaderConfig, LoaderProcess, Notice, SavedExport
from loader_admin.services.events.queueing import queue_delivery, queue_fetch
from loader_admin.services.jobs.kind import job_kinds
from loader_admin.services.jobs.running import run_job
from pipeline.core.table import number_text
from tests.loading import apply


def prices(price, count=1):
    return "sku,name,price\n" + "".join(f"S{number:05},Jar {number},{number_text(price)}\n" for number in range(count))


def work(*models):
    """Run all that is due, of these kinds or of any."""
    kinds = [kind for kind in job_kinds().values() if not models or kind.model in models]
    while due := [(kind, job.pk) for kind in kinds for job in kind.due().order_by("pk") if kind.may_start(job)]:
        for kind, pk in due:
            run_job(kind, pk)


def make_due(model):
    """As if its time had come."""
    model.objects.exclude(due_at=None).update(due_at=timezone.now() - timedelta(seconds=1))


def fetch(config="case"):
    """A fetch, after its loads."""
    queued = queue_fetch(LoaderConfig.objects.get(name=config).pk)
    work(Fetch, LoaderProcess)
    return Fetch.objects.get(pk=queued.pk)


def save_export(name="Shop", **settings):
    apply(exports=[{"name": name, "typePath": "item:product", **settings}])
    return SavedExport.objects.get(name=name)


def deliver(name="Shop"):
    queued = queue_delivery(SavedExport.objects.get(name=name).pk, is_demanded=True)
    work(Delivery)
    return Delivery.objects.get(pk=queued.pk)


def listen(*events, name="Buyers", **settings):
    apply(notices=[{"name": name, "to": "mailto:buyers@example.com", "events": events, **settings}])


def told():
    """The types of the notices so far, sent or not."""
    return [notice.event["type"] for notice in Notice.objects.order_by("pk")]


def be_impatient(settings):
    settings.LIMITS = replace(settings.LIMITS, silence_seconds=2)
    settings.EMAIL_TIMEOUT = 1
