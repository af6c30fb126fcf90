"""The files in a zip archive: which of them hold data, and which one is the feed."""

import io
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from pipeline.core.codes import MISSING_MEMBER, NO_DATA, PROTECTED_FILE, SEVERAL_MEMBERS, UNSUPPORTED_FILE
from pipeline.core.issues import Remedy, StopLoad
from pipeline.core.limits import MIB, size_text
from pipeline.core.names import in_reading_order, listing, quote
from pipeline.formats.archives.gzip_stream import PIECE_BYTES, damaged_archive
from pipeline.formats.reading import over_limit

ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_DATA = re.compile(r"\.(?:csv|tsv|tab|json|jsonl|ndjson|xml|xls[xmb]?|ods|gz|zip)$")
_NO_DATA = re.compile(
    r"(?:^|/)(?:__macosx/|\.[^./]|~\$|thumbs\.db$|desktop\.ini$)"
    r"|\.(?:jpe?g|jfif|png|gif|webp|avif|heic|bmp|tiff?|svg|eps|psd|ico|mp4|mov|pdf|docx?|odt|rtf|pptx?|md"
    r"|xsd|dtd|xslt?|css|js|url|lnk|md5|sha1|sha256|sig)$"
)
_READ_ME = re.compile(
    r"(?:^|/)(?:[^/]{0,40}[\W_])?(?:read.?me|lies.?mich|lisez.?moi|l[eé]eme|leggimi|lees.?mij|licen[cs]e|changelog)"
    r"(?:[\W_][^/]*)?$"
)
_OFFICE_PARTS = {"[content_types].xml", "xl/workbook.xml", "xl/workbook.bin", "meta-inf/manifest.xml"}
_DELIMITERS = (rb"\t", rb";", rb"\|", rb",(?! )")
# `zipfile` holds the whole list in memory. This is room for some 80,000 pictures.
_LIST_BYTES = 8 * MIB
_MOST_LOOKED_INTO = 100
_START_BYTES = 8192
_MOST_LISTED = 20
_ENCRYPTED, _NAMED_IN_UTF_8 = 0x1, 0x800


class Member(NamedTuple):
    """A file in an archive. Its name is only ever shown and compared."""

    name: str
    info: ZipInfo


class _ArchiveFile(io.FileIO):
    """Refuses the one large read that `zipfile` makes, which is of the list of files."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _LIST_BYTES:
            raise over_limit("The archive's list of files is longer", size_text(_LIST_BYTES), "Pack only the feed.")
        return super().read(size)


@contextmanager
def _reading_zip() -> Iterator[None]:
    try:
        yield
    except (BadZipFile, EOFError, NotImplementedError, OSError, OverflowError, ValueError, zlib.error):
        raise damaged_archive() from None


@contextmanager
def opened(path: Path) -> Iterator[ZipFile]:
    with _ArchiveFile(path) as file:
        with _reading_zip():
            archive = ZipFile(file)
        with archive:
            yield archive


def is_zip_archive(path: Path, filename: str) -> bool:
    """Whether it is a zip, and no workbook or other document that is packed as one."""
    with path.open("rb") as file:
        if not file.read(4).startswith(ZIP_STARTS):
            return False
    try:
        with opened(path) as archive:
            members = {member.name.lower(): member for member in _members(archive)}
            if content := members.get("content.xml"):
                return b"<office:" not in _start_of(archive, content) and _OFFICE_PARTS.isdisjoint(members)
            return _OFFICE_PARTS.isdisjoint(members)
    except StopLoad as stop:
        if stop.kind is damaged_archive().kind and filename.lower().endswith(_WORKBOOK_SUFFIXES):
            return False
        raise


def data_files(path: Path, filename: str) -> list[str]:
    """The names that `source.member` could take. Empty for a file that is no zip archive. Raises `StopLoad`."""
    if not is_zip_archive(path, filename):
        return []
    with opened(path) as archive:
        return [member.name for member in _with_data(archive, _members(archive))]


def chosen_member(archive: ZipFile, wanted: str | None) -> Member:
    """The one data file, or the one that a name or a glob picks."""
    members = _members(archive)
    found = _called(archive, members, wanted) if wanted else _with_data(archive, members)
    if len(found) == 1:
        return found[0]
    if found:
        fitting = f" that fit {quote(wanted)}" if wanted else ""
        message = f"The archive holds {len(found):,} data files{fitting}: {_listed(found)}."
        raise StopLoad(SEVERAL_MEMBERS, f"{message} {SEVERAL_MEMBERS.advice}", remedy=Remedy("member"))
    if wanted and (others := _with_data(archive, members)):
        message = f"The archive has no file {quote(wanted)}, only {_listed(others)}."
        raise StopLoad(MISSING_MEMBER, f"{message} {MISSING_MEMBER.advice}", remedy=Remedy("member"))
    holds = f"holds no data file, only {_listed(members)}" if members else "is empty"
    raise StopLoad(NO_DATA, f"The ZIP archive {holds}. Pack the table as CSV, xlsx, xls, ods, JSON or XML.")


def content_of(archive: ZipFile, member: Member) -> Iterator[bytes]:
    """A member's bytes. No more come than it declares, and its checksum proves that there were no more."""
    if member.info.flag_bits & _ENCRYPTED:
        message = f"{quote(member.name)} in the archive has a password. Unpack it, and load the file itself."
        raise StopLoad(PROTECTED_FILE, message)
    # `zipfile` unpacks bzip2 and LZMA without a bound on memory.
    if member.info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        message = f"{quote(member.name)} is packed by another method than Deflate. Unpack it, and load the file itself."
        raise StopLoad(UNSUPPORTED_FILE, message)
    with _reading_zip(), archive.open(member.info) as file:
        while piece := file.read(PIECE_BYTES):
            yield piece


def _members(archive: ZipFile) -> list[Member]:
    members = [Member(_name_of(info), info) for info in archive.infolist()]
    return [member for member in members if member.name and not member.name.endswith("/")]


def _name_of(info: ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _NAMED_IN_UTF_8:
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name.replace("\\", "/").removeprefix("./"))


def _called(archive: ZipFile, members: list[Member], wanted: str) -> list[Member]:
    """By its whole name, or else in any case and any folder, or else as a glob among the data files."""
    if exact := [member for member in members if member.name == wanted]:
        return exact
    wanted = unicodedata.normalize("NFC", wanted).replace("\\", "/").casefold()
    by_name = [member for member in members if wanted in _spellings(member)]
    by_glob = (member for member in members if any(fnmatchcase(name, wanted) for name in _spellings(member)))
    return _with_data(archive, by_name) or by_name or _with_data(archive, list(by_glob))


def _spellings(member: Member) -> tuple[str, str]:
    name = member.name.casefold()
    return name, PurePosixPath(name).name


def _with_data(archive: ZipFile, members: list[Member]) -> list[Member]:
    """The data files. One such as `info.txt` counts if it holds a table, or if nothing else does."""
    sure, doubtful = [], []
    for member in members:
        name = member.name.lower()
        if _NO_DATA.search(name):
            continue
        if _DATA.search(name):
            sure.append(member)
        elif not _READ_ME.search(name):
            doubtful.append(member)
    looked_into, others = doubtful[:_MOST_LOOKED_INTO], doubtful[_MOST_LOOKED_INTO:]
    return [*sure, *(member for member in looked_into if _may_be_table(archive, member)), *others] or doubtful


def _may_be_table(archive: ZipFile, member: Member) -> bool:
    """Whether it is JSON or XML, a web page with a table, or has two lines in a row with the same delimiters."""
    start = _start_of(archive, member).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if member.name.lower().endswith((".htm", ".html")):
        return b"<table" in start.lower()
    if re.match(rb'\[?\s*\{\s*"|<[?!\w]', start):
        return True
    lines = [line.strip(b" ").removesuffix(b";") for line in start.splitlines() if line.strip()]
    counts = ([len(re.findall(delimiter, line)) for line in lines] for delimiter in _DELIMITERS)
    return any(first and first == second for of_lines in counts for first, second in pairwise(of_lines))


def _start_of(archive: ZipFile, member: Member) -> bytes:
    """Nothing for a member that cannot be read, which is refused only if it is chosen."""
    with suppress(StopLoad):
        return next(content_of(archive, member), b"")[:_START_BYTES]
    return b""


def _listed(members: list[Member]) -> str:
    names = sorted((member.name for member in members), key=lambda name: in_reading_order(name[:200]))
    return listing(list(map(quote, names)), most=_MOST_LISTED)
