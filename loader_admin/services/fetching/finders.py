"""Finding and downloading what is new at an address: one file on the web, or the files of a folder."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from django.conf import settings
from django.db.models import QuerySet
from django.template.defaultfilters import filesizeformat

from loader_admin.infra.outbound.connection import Connection
from loader_admin.infra.outbound.terms import PassingFault, RemoteFile, TransferFault
from loader_admin.models import FetchedFile
from loader_admin.services.fetching.pages import check_is_feed
from pipeline.core.names import in_reading_order, quote
from pipeline.definitions.remote import WEB, FetchDefinition

# A file is watched for this part of the settling time however old it looks, since its server's clock may be wrong.
_LEAST_WATCHED = 0.1


@dataclass
class Finder:
    """Downloads each file into `path`. `earlier` are the files that were dealt with at this address."""

    remote: FetchDefinition
    connection: Connection
    earlier: QuerySet[FetchedFile]
    path: Path
    # Whether a name stands for one file, rather than for whatever is the latest.
    remembers_names: ClassVar[bool] = False

    def __post_init__(self) -> None:
        # Of a first fetch by a pattern: the files that are older than the one which it takes.
        self.passed_over: list[RemoteFile] = []
        # Whether more new files follow the one that was last given.
        self.has_more = False

    def new_files(self) -> Iterator[RemoteFile]:
        """Those that may be new, the oldest first."""
        raise NotImplementedError

    def download(self, file: RemoteFile) -> None:
        """See to it that the file which was last given is complete in `path`."""

    def describe(self) -> str:
        """What there is, for a test. The start of the file may be in `path` afterwards."""
        raise NotImplementedError


def finder_for(remote: FetchDefinition) -> type[Finder]:
    return WebFinder if remote.scheme in WEB else FolderFinder


class WebFinder(Finder):
    """Asks with the last file's ETag."""

    def new_files(self) -> Iterator[RemoteFile]:
        last = self.earlier.last()
        file = self.connection.call("get", last.etag if last else "", self.path, settings.LIMITS.upload_bytes)
        if file is None:
            return
        if file.size and (wait := _time_to_settle(file)) > 0:
            time.sleep(wait)
            if self.connection.call("length_now") > file.size:
                raise _still_growing(file)
        yield file

    def describe(self) -> str:
        file = self.connection.call("get", "", self.path, settings.LIMITS.upload_bytes, True)
        check_is_feed(self.path, file.name)
        return f"Found {_in_words(file)}."


class FolderFinder(Finder):
    """A file is new if its name, size or date is. These must be the same before and after it is read."""

    remembers_names = True

    def new_files(self) -> Iterator[RemoteFile]:
        seen = {file.name: file for file in self.earlier}
        listed = self._listed(may_be_none=bool(seen))
        if not seen:
            self.passed_over, listed = listed[:-1], listed[-1:]
        new = [file for file in listed if self._may_be_new(file, seen.get(file.name))]
        if new:
            time.sleep(max(_LEAST_WATCHED * settings.LIMITS.settle_seconds, _time_to_settle(new[-1])))
        for file in new:
            self.has_more = file is not new[-1]
            yield file

    def describe(self) -> str:
        listed = self._listed(may_be_none=False)
        if len(listed) == 1:
            return f"Found {_in_words(listed[0])}."
        return f"Found {len(listed):,} files. The newest is {_in_words(listed[-1])}."

    def _listed(self, *, may_be_none: bool) -> list[RemoteFile]:
        listed: list[RemoteFile] = self.connection.call("files")
        if not listed and not may_be_none:
            raise TransferFault(f"No file matches {self.connection.peer.path}.")
        return sorted(listed, key=lambda file: (file.modified, in_reading_order(file.name)))

    def _may_be_new(self, file: RemoteFile, seen: FetchedFile | None) -> bool:
        if seen is None or seen.size != file.size:
            return True
        if not seen.checksum:
            return int(seen.modified) != int(file.modified)
        # A date has whole seconds at best, so the one file of an address is read in any case, unless it has an ETag.
        is_only_file = self.connection.peer.path.endswith(f"/{file.name}")
        return (seen.modified, seen.etag) != (file.modified, file.etag) or (is_only_file and not file.etag)

    def download(self, file: RemoteFile) -> None:
        self.connection.call("download", file, self.path, settings.LIMITS.upload_bytes)
        now: RemoteFile = self.connection.call("describe", file.name)
        if (now.size, int(now.modified)) != (file.size, int(file.modified)):
            raise _still_growing(file)
        if (arrived := self.path.stat().st_size) != file.size:
            raise PassingFault(f"Only {arrived:,} of the {file.size:,} bytes of {quote(file.name)} arrived.")


def _time_to_settle(file: RemoteFile) -> float:
    """How long it is until the file has been left alone for long enough."""
    seconds = settings.LIMITS.settle_seconds
    return min(seconds, file.modified + seconds - time.time())


def _still_growing(file: RemoteFile) -> PassingFault:
    return PassingFault(f"{quote(file.name)} is still being written, so it was not loaded yet.")


def _in_words(file: RemoteFile) -> str:
    return f"{quote(file.name)} ({filesizeformat(file.size)})" if file.size else quote(file.name)
