import random
from datetime import date, datetime, timedelta

import polars as pl
import pytest

from pricevane.errors import InputError
from pricevane.tables.dates import parse_dates, parse_times
from pricevane.tables.spellings import is_date


def parse(*texts, **options):
    return [day and str(day) for day in parse_dates(pl.Series(texts), **options)]


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%m/%d/%y", "%d/ %m/ %Y",
        "%d %B %Y", "%d-%b-%y", "%d%b%Y", "%b %d, %Y", "%A, %B %d, %Y", "%Y-%m-%dT23:30:00-05:00", "%m/%d/%Y 11:05 PM",
        "%a %b %d 20:19:24 +0000 %Y", "%d/%m/%Y 00:00:00", " %Y-%m-%d ",
    ],
)  # fmt: skip
def test_any_dates_read_back_in_any_spelling(spelling):
    rng = random.Random(spelling)
    days = [date(1960, 1, 1) + timedelta(rng.randrange(30_000)) for _ in range(200)]
    assert parse_dates(pl.Series([day.strftime(spelling) for day in days])).to_list() == days


def test_a_short_column_is_right_or_refused():
    rng, outcomes = random.Random(1), set()
    for _ in range(150):
        days = [date(2020, 1, 1) + timedelta(rng.randrange(900)) for _ in range(rng.randint(1, 3))]
        spelling = rng.choice(["%d/%m/%Y", "%m/%d/%Y"])
        doubtful = all(day.day <= 12 for day in days) and any(day.day != day.month for day in days)
        outcomes.add(doubtful)
        texts = pl.Series([day.strftime(spelling) for day in days])
        if doubtful:
            with pytest.raises(InputError, match="`date_order='dmy'` or `date_order='mdy'`"):
                parse_dates(texts)
        else:
            assert parse_dates(texts).to_list() == days
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    "text",
    [
        "2024-04",
        "04/2024",
        "2024M04",
        "202404",
        "Apr-24",
        "avril 2024",
        "1er avr. 2024",
        "2024-Q2",
        "T2 2024",
        "2024-W14",
        "45383",
        "1711929600",
    ],
)
def test_periods_give_their_first_day(text):
    assert parse(text) == ["2024-04-01"]


@pytest.mark.parametrize(
    "text", ["2024-02-30", "0224-01-01", "9024-01-01", "31/31/2024", "soon", "12", "", "2024Q5", "9" * 99, None]
)
def test_what_is_no_date_costs_only_its_row(text):
    assert parse("2024-01-31", text) == ["2024-01-31", None]


def test_the_message_names_the_row_and_both_readings():
    with pytest.raises(InputError, match=r'a.csv, row 14: the date "03/04/2024" could be 3 April 2024 or 4 March'):
        parse("01/01/2024", "03/04/2024", name="a.csv", rows=pl.Series([13, 14]))
    assert parse("03/04/2024", order="mdy") == ["2024-03-04"]


def test_the_order_is_never_decided_cell_by_cell():
    with pytest.raises(InputError, match="one way"):
        parse("13/01/2024", "01/14/2024")
    assert parse(*(f"{day}/01/2024" for day in range(13, 30)), "01/14/2024")[-1] is None


def test_a_column_that_settles_its_order_outweighs_the_option(caplog):
    assert parse("01/02/2024", "01/13/2024", order="dmy") == ["2024-01-02", "2024-01-13"]
    assert "is not dmy" in caplog.text


def test_more_than_a_year_of_months_settles_the_order():
    months = [date(2022 + each // 12, each % 12 + 1, 1) for each in range(14)]
    for spelling in ("%d/%m/%Y", "%m/%d/%Y"):
        assert parse_dates(pl.Series([each.strftime(spelling) for each in months])).to_list() == months


def test_a_short_year_in_front_is_not_taken_for_a_day():
    texts = [f"{year}-{month:02}-15" for year in (21, 22, 23) for month in range(1, 13)]
    with pytest.raises(InputError, match="ymd"):
        parse(*texts)
    assert parse(*texts, order="ymd")[0] == "2021-01-15"


@pytest.mark.parametrize(
    ("text", "time", "hours"),
    [
        ("2024-03-15T09:39:21.5+05:30", "09:39:21.5", 5.5),
        ("2024-03-15T09:39:21Z", "09:39:21", 0),
        ("Fri Mar 15 20:19:24 -0800 2024", "20:19:24", -8),
        ("3/15/2024 12:05 AM", "00:05", None),
        ("15 Maret 2024 14:05 WIB", "14:05", 7),
        ("2024-03-15", "00:00", None),
        ("1710500000", "10:53:20", 0),
    ],
)
def test_times(text, time, hours):
    offset = None if hours is None else timedelta(hours=hours)
    assert parse_times(pl.Series([text, "never"])).rows() == [
        (datetime.fromisoformat(f"2024-03-15T{time}"), offset),
        (None, None),
    ]


def test_typed_times_keep_their_clock():
    times = pl.Series([datetime(2024, 7, 1, 0, 30)])
    assert parse_times(times).row(0) == (times[0], None)
    assert parse_times(times.dt.replace_time_zone("Europe/Paris")).row(0) == (times[0], timedelta(hours=2))


@pytest.mark.parametrize("text", ["4.8E+01", "1,2e-03", "4.8E01"])
def test_scientific_notation_is_no_date(text):
    assert not is_date(text)
