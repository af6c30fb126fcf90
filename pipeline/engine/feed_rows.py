"""A feed's rows, read back from the step that brought them in."""

from collections.abc import Collection, Iterator
from typing import Any

import polars as pl

from pipeline.context.context import Context
from pipeline.core.table import Table, concatenated
from pipeline.definitions.entity_types import PropertyDefinition
from pipeline.engine.steps import run_stage
from pipeline.remote.protocol import PREPROCESSOR
from pipeline.results.reader import Results
from pipeline.steps.normalize import CLEANUP
from pipeline.values.evidence import Evidence
from pipeline.values.reader import PLAIN_NUMBER, ValueReader


class FeedRows:
    """The rows of a Parse or Preprocessor step. It remembers what each whole column shows about its notation."""

    def __init__(self, results: Results, step: int) -> None:
        self.results = results
        self.step = step
        self.headers = [column.name for column in results.steps[step].columns]
        self.spans = results.spans(step)
        self.height = results.height(step)
        self.is_preprocessed = any(entry.name == PREPROCESSOR for entry in results.steps[: step + 1])
        self._evidence: dict[tuple[Any, ...], dict[str, Any]] = {}

    def tables(self, headers: Collection[str] | None = None) -> Iterator[Table]:
        return self.results.tables(self.step, headers)

    def page(self, offset: int, length: int) -> Table:
        """Consecutive rows, of however many chunks."""
        pieces = []
        for chunk, span in enumerate(self.spans):
            start, end = max(offset, 0), min(offset + length, span.height)
            if start < end:
                pieces.append(self.results.table(self.step, chunk).slice(start, end - start))
            offset -= span.height
        return concatenated(pieces)

    def position(self, number: int) -> int | None:
        """How many rows come before the one of this number."""
        found = self.results.locate(self.step, number)
        if found is None:
            return None
        chunk, index = found
        return index + sum(span.height for span in self.spans[:chunk])

    def issues(self, table: Table) -> pl.DataFrame:
        """What was found on reading these consecutive rows, and the file as a whole."""
        entry = self.results.steps[self.step]
        first, last = table.rows[0], table.rows[-1]
        chunks = zip(entry.chunks, entry.spans, strict=True)
        files = [chunk.issues for chunk, span in chunks if span.overlaps(first, last)]
        found = pl.concat(map(self.results.issues, [entry.general, *files]))
        return found.filter(pl.col("row").is_between(first, last).fill_null(True))

    def evidence(
        self, header: str, prop: PropertyDefinition, mapped: Collection[str], context: Context
    ) -> dict[str, Any]:
        """What a whole column shows about its notation, in the form that `Notation.load` takes."""
        keeps_html = context.adapter and context.adapter.keep_html
        is_stored = prop.slug != PLAIN_NUMBER.slug
        key = (header, prop.type, is_stored, frozenset(mapped), keeps_html, *context.source.empty_values)
        if key not in self._evidence:
            reader = ValueReader(context.source, context.schema)
            for table in self.tables([header]):
                cleaned = run_stage(table, CLEANUP, context)[-1].after if context.adapter else table
                reader.survey(header, cleaned[header], prop, mapped)
            self._evidence[key] = reader.notation.columns.get(header, Evidence()).dump()
        return self._evidence[key]
