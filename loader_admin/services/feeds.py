"""Keeping an uploaded file."""

import unicodedata

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File

from loader_admin.models import Feed, LoaderConfig
from loader_admin.services.errors import Refused
from pipeline.issues import StopLoad
from pipeline.read import check_size


def store_feed(file: File, config: LoaderConfig | None, user: User | None) -> Feed:
    filename = _plain_filename(file.name or "")
    try:
        check_size(file.size, filename, settings.LIMITS)
    except StopLoad as stop:
        raise Refused(stop.message) from None
    feed = Feed(filename=filename, size=file.size, config=config, uploaded_by=user)
    try:
        feed.file.save(filename, file, save=False)
    except OSError as error:
        raise Refused(f"The file could not be stored: {error.strerror or error}.") from None
    feed.save()
    return feed


def _plain_filename(name: str) -> str:
    last = name.replace("\\", "/").rpartition("/")[2]
    return "".join(letter for letter in last if not unicodedata.category(letter).startswith("C"))[-255:] or "feed"
