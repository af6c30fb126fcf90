"""Making a saved export's file, whole or for a preview."""

import hashlib
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.template.defaultfilters import pluralize
from django.utils.text import slugify

from loader_admin.infra.downloads import started
from loader_admin.infra.errors import Refused
from loader_admin.services.catalog.entities import Selection
from loader_admin.services.catalog.exports import counted_export, key_batches, records_by_family
from loader_admin.services.catalog.records import one_moment
from loader_admin.services.processes.filtering import missing_ids
from loader_admin.services.rules.exports import selection_of
from loader_admin.services.rules.schema import current_schema
from pipeline.core.issues import StopLoad
from pipeline.definitions.export import ExportDefinition
from pipeline.exports.files import ExportFile
from pipeline.exports.presets import PRESETS
from pipeline.exports.products import LeftOut

PREVIEWED_ENTITIES = 1_000


class MadeFile(NamedTuple):
    """What there is to say of a file that has been written."""

    filename: str
    checksum: str
    rows: int
    left_out: LeftOut

    @property
    def rows_in_words(self) -> str:
        return f"{self.rows:,} row{pluralize(self.rows)}"


class ExportPreview(NamedTuple):
    """The rows that the first entities give."""

    header: list[str]
    rows: list[tuple[str | None, ...]]
    row_count: int
    left_out: LeftOut
    is_whole: bool


def filename_of(definition: ExportDefinition) -> str:
    preset = PRESETS.get(definition.format)
    return f"{slugify(definition.name) or 'export'}.{preset.suffix if preset else definition.format}"


def make_file(definition: ExportDefinition, path: Path) -> MadeFile:
    """Write the file, from the catalog of one moment. Raises `Invalid` and `Refused`."""
    with one_moment(), path.open("w+b") as output:
        selection, file = _prepared(definition)
        try:
            if file.has_own_columns:
                output.writelines(started(file.pieces(records_by_family(selection, key_batches(selection)))))
                rows = file.row_count
            else:
                pieces, rows = counted_export(selection, definition.format)
                output.writelines(started(pieces))
        except StopLoad as stop:
            raise Refused(stop.message) from None
        output.seek(0)
        checksum = hashlib.file_digest(output, "sha256").hexdigest()
    return MadeFile(filename_of(definition), checksum, rows, file.left_out)


def preview_of(definition: ExportDefinition, rows_shown: int) -> ExportPreview:
    """Raises `Invalid` and `Refused`."""
    with one_moment():
        selection, file = _prepared(definition)
        page = selection.page(PREVIEWED_ENTITIES)
        keys = [page.keys] if page.has_next else key_batches(selection)
        try:
            frames = list(file.frames(records_by_family(selection, keys)))
        except StopLoad as stop:
            raise Refused(stop.message) from None
    shown = islice((row for frame in frames for row in frame.iter_rows()), rows_shown)
    return ExportPreview(file.header, list(shown), file.row_count, file.left_out, not page.has_next)


def _prepared(definition: ExportDefinition) -> tuple[Selection, ExportFile]:
    schema = current_schema()
    return selection_of(definition, schema, missing_ids), ExportFile(definition, schema, settings.LIMITS)
