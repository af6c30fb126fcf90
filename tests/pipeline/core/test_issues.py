import polars as pl
import pytest

from pipeline.core.files import write_frame
from pipeline.core.issues import ISSUE_SCHEMA, REMEDY_SCHEMA
from pipeline.results.manifest import IssueFile
from pipeline.results.reader import Results
from tests.pipeline.loads import MemoryFiles
from tests.pipeline.steps.normalize.support import normalize


@pytest.mark.parametrize(
    ("header", "cell", "source", "remedy"),
    [
        ("launch", "04/05/2026", {}, ("dateOrder", None)),
        ("launch", "30/03/2026", {"dateOrder": "MDY"}, ("dateOrder", "DMY")),
        ("price", "1,250", {}, ("decimalSeparator", None)),
        ("weight", "4.95 kg", {"decimalSeparator": ","}, ("decimalSeparator", ".")),
        ("price", "4 USD", {"currency": "EUR"}, ("exchangeRates", None)),
    ],
)
def test_an_issue_carries_the_setting_that_would_mend_it(header, cell, source, remedy):
    issues = normalize(f'sku,{header}\nA,(dateOrder)\nB,"{cell}"\n', source=source).issues
    assert [(issue["setting"], issue["setting_value"]) for issue in issues] == [(None, None), remedy]


def test_issues_that_were_stored_without_remedies_still_open():
    files = MemoryFiles()
    write_frame(files, "old", pl.DataFrame([{"row": 2}], schema=ISSUE_SCHEMA).drop(*REMEDY_SCHEMA))
    issues = Results(files, [], {}).issues(IssueFile("old", 1, 0, {}))
    assert issues.schema == ISSUE_SCHEMA
    assert issues.select("row", "setting").rows() == [(2, None)]
