"""A saved export's file."""

from collections.abc import Iterable, Iterator

import polars as pl

from pipeline.core.limits import Limits
from pipeline.definitions.export import ExportDefinition
from pipeline.definitions.schema import Schema
from pipeline.exports.layouts import ExportLayout, OwnLayout
from pipeline.exports.presets import PRESETS


class ExportFile:
    """It is made once, and counts as it goes. Making it raises `Invalid` for a definition that cannot work."""

    def __init__(self, export: ExportDefinition, schema: Schema, limits: Limits) -> None:
        self._layout: ExportLayout = PRESETS.get(export.format, OwnLayout)(export, schema, limits)
        self.has_own_columns = bool(export.columns) or export.format in PRESETS
        self.header = self._layout.header
        self.left_out = self._layout.left_out
        self.row_count = 0

    def frames(self, records: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        """Its rows. The records are beside their families, and a frame has all of a family, in a row."""
        for frame in map(self._layout.rows, filter(len, records)):
            self.row_count += frame.height
            yield frame

    def pieces(self, records: Iterable[pl.DataFrame]) -> Iterator[bytes]:
        return self._layout.write(self.frames(records))
