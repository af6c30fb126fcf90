"""Whether a workbook that cannot be opened has a password. Calamine says so only for some."""

import io
import mmap
import zipfile
from pathlib import Path

from .parts import events

# The stream in which Office wraps an encrypted xlsx or xlsb.
_ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")


def has_password(path: Path) -> bool:
    try:
        return _is_encrypted(path)
    except Exception:  # the file is damaged, which the first fault says better
        return False


def _is_encrypted(path: Path) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content[:2] != b"PK":
            return content.find(_ENCRYPTED_PACKAGE) >= 0 or _is_encrypted_xls(path)
    with zipfile.ZipFile(path) as archive:
        has_encrypted_part = any(part.flag_bits & 1 for part in archive.infolist())
        manifest = events(archive, "META-INF/manifest.xml")
        return has_encrypted_part or any(tag == "encryption-data" for _, tag, _ in manifest)


def _is_encrypted_xls(path: Path) -> bool:
    import xlrd

    try:
        xlrd.open_workbook(path, logfile=io.StringIO(), on_demand=True, ignore_workbook_corruption=True)
    except xlrd.XLRDError as error:
        return "encrypted" in str(error)
    return False
