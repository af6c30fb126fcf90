import pytest

from pipeline.core.table import Kind
from tests.pipeline.values.support import fault, prop, read, texts

DATE = prop("date")


@pytest.mark.parametrize(
    "cell",
    ["2026-03-30", "2026/03/30", "2026.03.30", "20260330", "30.03.2026", "30/03/2026", "03/30/2026", "30-03-2026",
     "03-30-2026", "30-Mar-2026", "30 March 2026", "March 30, 2026", "30.3.26", "30-MAR-26", "Mon, 30 Mar 2026",
     "Mar. 30th 2026", "2026-3-30", "46111", "46111.75", "2026-03-30T23:30:00-05:00", "2026-03-30T00:30:00.123Z",
     "2026-03-30 10:30", "3/30/2026 11:59 PM", "20260330T103000Z", "30 March 2026, 10:30:00 GMT+1"],
)  # fmt: skip
def test_spellings(cell):
    assert texts([cell], DATE) == ["2026-03-30"]


@pytest.mark.parametrize("kind", [Kind.RAW, Kind.CANONICAL])
@pytest.mark.parametrize(
    "cell",
    ["2026-02-29", "2026-04-31", "31.02.2026", "13/13/2026", "0000-00-00", "30032026", "2026", "March 2026", "soon",
     "30/03-2026", "30 Foo 2026", "2026-03-30 or later", "٢٠٢٦-03-30", "123456"],
)  # fmt: skip
def test_faults(cell, kind):
    assert cell in fault([cell], DATE, kind=kind)


def test_two_digit_years_follow_posix():
    assert texts(["31.12.68", "31.12.69"], DATE) == ["2068-12-31", "1969-12-31"]


@pytest.mark.parametrize(
    ("cells", "source", "day"),
    [
        (["04/05/2026", "23/05/2026"], {}, "2026-05-04"),
        (["04/05/2026", "5/23/26 10:30"], {}, "2026-04-05"),
        (["04.05.2026", "05/23/2026"], {}, "2026-05-04"),
        (["04.05.2026", "05.23.2026"], {}, "2026-04-05"),
        (["04.05.2026"], {"dateOrder": "MDY"}, "2026-04-05"),
        (["05/05/2026"], {}, "2026-05-05"),
    ],
)
def test_the_order_follows_the_setting_or_the_column(cells, source, day):
    assert texts(cells, DATE, **source)[0] == day


@pytest.mark.parametrize(
    ("cells", "source"),
    [
        (["04/05/2026"], {}),
        (["04/05/2026", "23-05-2026"], {}),
        (["04/05/2026", "31/02/2026"], {}),
        (["04.05.2026", "23.05.2026", "05.23.2026"], {}),
        (["23/05/2026"], {"dateOrder": "MDY"}),
    ],
)
def test_an_open_order_names_the_setting(cells, source):
    assert "dateOrder" in fault(cells, DATE, **source)


def test_the_message_gives_both_readings():
    assert "could be 4 May or 5 April" in read(["04/05/2026"], DATE).faults[0]


def test_typed_dates_ignore_the_setting():
    cells = ["2024-02-29T10:30:00", "46111", "20260330"]
    assert texts(cells, DATE, kind=Kind.CANONICAL, dateOrder="MDY") == ["2024-02-29", "2026-03-30", "2026-03-30"]
