"""A file's rows, without Django."""

import tempfile
from pathlib import Path

from pipeline.engine.feed_rows import FeedRows
from pipeline.engine.intake import PARSE, FileRows
from pipeline.engine.runner import Runner
from pipeline.results.writer import ResultWriter
from tests.pipeline.loads import MemoryFiles


def rows_of(text, context):
    runner = Runner(context, ResultWriter(MemoryFiles(), "results"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "feed.csv")
        path.write_text(text, encoding="utf-8")
        runner.bring_rows(PARSE, FileRows(path, path.name, context))
    return FeedRows(runner.results, 0)
