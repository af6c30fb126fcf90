from dataclasses import dataclass

import pytest

from pipeline.core.issues import StopLoad
from pipeline.core.limits import Limits
from pipeline.core.table import Kind
from pipeline.definitions.source import Source
from pipeline.formats.files import peek, read_file

KNOWN = ("sku", "name", "price")


@dataclass
class Result:
    columns: list
    rows: dict  # row number → values; an absent cell has no key
    kinds: dict
    issues: list
    used: dict

    @property
    def records(self):
        return list(self.rows.values())

    @property
    def codes(self):
        return [(issue["row"], issue["code"]) for issue in self.issues]


@pytest.fixture
def save(tmp_path):
    def save(content):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    def read(content, filename="feed.csv", known=KNOWN, limits=None, **source):
        limits = Limits(**limits or {})
        reading = read_file(save(content), filename, Source(**source), known, limits)
        chunks = list(reading.chunks())
        assert reading.progress == 1
        result = Result(reading.columns, {}, {}, [], reading.used)
        for table, report in chunks:
            assert 0 < table.height <= limits.rows_per_chunk(len(table.columns))
            result.issues += report.frame().to_dicts()
            for at, (row, record) in enumerate(zip(table.rows, table.records(), strict=True)):
                result.rows[row] = {name: value for name, value in record.items() if name in reading.columns}
                result.kinds[row] = {name: Kind(table[name].kind[at]) for name in result.rows[row]}
        result.issues.sort(key=lambda issue: (issue["row"] or 0, issue["code"], issue["message"]))
        return result

    return read


@pytest.fixture
def refusal(read):
    def refusal(*args, **options):
        with pytest.raises(StopLoad) as stop:
            read(*args, **options)
        assert stop.value.kind.area == "PARSING_CSV"
        return stop.value

    return refusal


@pytest.fixture
def look(save):
    return lambda content, filename="feed.csv", rows=25: peek(save(content), filename, Source(), KNOWN, Limits(), rows)
