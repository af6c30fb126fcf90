"""Fetches as a kind of job, and the test of an address."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from loader_admin.infra.errors import Refused
from loader_admin.infra.outbound.terms import PassingFault, RemoteFile, TransferFault
from loader_admin.models import Feed, Fetch, FetchedFile, LoaderConfig, Outcome, Status
from loader_admin.services.events.announcing import RECOVERED, Event
from loader_admin.services.fetching.finders import Finder, finder_for
from loader_admin.services.fetching.pages import check_is_feed
from loader_admin.services.jobs.kind import Attempt
from loader_admin.services.processes.actions import start_load
from loader_admin.services.processes.feeds import unsaved_feed
from loader_admin.services.rules.loaders import definition_of
from loader_admin.services.transfers.connecting import TEST_SECONDS, connected, with_host_key
from loader_admin.services.transfers.report import fetch_json
from loader_admin.services.transfers.retrying import TransferJob
from pipeline.core.names import listing, quote
from pipeline.definitions.remote import FetchDefinition


def require_address(config: LoaderConfig) -> FetchDefinition:
    remote = definition_of(config).fetch
    if remote is None:
        raise Refused(f"{quote(config.name)} has no address to fetch from (fetch).")
    return remote


def try_fetching(config: LoaderConfig, remote: FetchDefinition) -> str:
    """What a fetch with these settings would find. Nothing is loaded. Raises `TransferFault`."""
    with _finder(config, remote, TEST_SECONDS) as finder:
        return with_host_key(finder.describe(), remote)


class FetchJob(TransferJob[Fetch]):
    """Starts a load for each new file."""

    model = Fetch
    patience = timedelta(hours=1)

    def transfer(self, attempt: Attempt[Fetch]) -> None:
        config = attempt.job.config
        remote = definition_of(config).fetch
        if remote is None:
            self.finish(attempt, Outcome.DISCARDED, "The loader no longer has an address to fetch from.")
            return
        is_first = not _dealt_with(config).filter(address=remote.address).exists()
        refusals = []
        with _finder(config, remote) as finder:
            for file in finder.new_files():
                try:
                    finder.download(file)
                    _take(attempt, finder, file)
                except PassingFault:
                    raise
                except TransferFault as refusal:
                    refusals.append(refusal.message)
                    if finder.has_more:  # a newer file has overtaken it
                        _remember(attempt.job, finder, file)
        if refusals:
            raise TransferFault(" ".join(refusals))
        names = [quote(file.name) for file in attempt.job.files.exclude(process=None)]
        message = f"Fetched {listing(names)}." if names else "There is no new file."
        self.finish(
            attempt,
            Outcome.DONE if names else Outcome.UNCHANGED,
            with_host_key(message, remote) if is_first else message,
        )

    def event_about(self, transfer: Fetch, event_type: str) -> Event:
        config = transfer.config
        happening = "fetching works again" if event_type == RECOVERED else "the fetch has failed"
        return Event(
            type=event_type,
            title=f"{config.name}: {happening}",
            lines=[transfer.message, *(["It is being tried again."] if transfer.is_waiting else [])],
            page=("config-fetches", config.pk),
            data=fetch_json(transfer),
            config_id=config.pk,
        )


@contextmanager
def _finder(config: LoaderConfig, remote: FetchDefinition, seconds: int | None = None) -> Iterator[Finder]:
    earlier = _dealt_with(config).filter(address=remote.address)
    with TemporaryDirectory(prefix="loader-admin-") as folder, connected(remote, config.fetch_secrets, seconds) as link:
        yield finder_for(remote)(remote, link, earlier, Path(folder, "download"))


def _dealt_with(config: LoaderConfig) -> QuerySet[FetchedFile]:
    """A dry run's file counts once its load, or that of a later file of the same run, is approved."""
    approved = FetchedFile.objects.filter(process__status=Status.COMPLETED)
    overtaken = Exists(approved.filter(fetch=OuterRef("fetch"), pk__gt=OuterRef("pk")))
    counts = Q(is_dry_run=False) | Q(process__status=Status.COMPLETED) | overtaken
    return FetchedFile.objects.filter(counts, config=config.pk or 0)


def _take(attempt: Attempt[Fetch], finder: Finder, file: RemoteFile) -> None:
    """Start the load of a downloaded file, unless it is the last one loaded, or an old one that was touched."""
    fetch = attempt.job
    check_is_feed(finder.path, file.name)
    with finder.path.open("rb") as content:
        checksum = hashlib.file_digest(content, "sha256").hexdigest()
    same_name = finder.earlier.filter(name=file.name).last() if finder.remembers_names else None
    last = _dealt_with(fetch.config).exclude(process=None).last()
    if any(one and one.checksum == checksum for one in (same_name, last)):
        _remember(fetch, finder, file, checksum=checksum)
        return
    feed = _feed_of(finder.path, file.name, fetch.config)
    # Of a file that was passed over only the size is known, so nothing tells a new one from an old one with a new date.
    may_be_old = same_name is not None and not same_name.checksum and same_name.size == file.size
    with transaction.atomic():
        attempt.update(message="")  # raises unless the fetch is still this attempt's
        feed.save()
        process = start_load(fetch.config, feed, None, dry_run=fetch.dry_run or finder.remote.review or may_be_old)
        _remember(fetch, finder, file, checksum=checksum, process=process)


def _feed_of(path: Path, name: str, config: LoaderConfig) -> Feed:
    try:
        with path.open("rb") as content:
            return unsaved_feed(File(content, name), config, None)
    except Refused as refusal:
        raise TransferFault(f"{quote(name)} was not loaded. {refusal}") from None


@transaction.atomic
def _remember(fetch: Fetch, finder: Finder, file: RemoteFile, **fields: Any) -> None:
    """Note the file as dealt with, and with it those that were passed over for it."""
    own = {"config": fetch.config, "fetch": fetch, "address": finder.remote.address}
    # Even for a dry run: once that is approved, they must not be taken for new.
    FetchedFile.objects.bulk_create(FetchedFile(**own, **older._asdict()) for older in finder.passed_over)
    if not fetch.dry_run:
        finder.earlier.filter(name=file.name, process=None).delete()
    FetchedFile.objects.create(**own, **file._asdict(), is_dry_run=fetch.dry_run, **fields)
