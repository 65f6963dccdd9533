from datetime import date

import polars as pl
import pytest

from pricevane.errors import InputError
from pricevane.prices.reading import read_prices
from pricevane.tables.dates import parse_dates


@pytest.mark.parametrize(
    ("calendar", "dates"),
    [
        ("Minguo", ["112/03/14", "112/03/15"]),
        ("Minguo", ["1120314", "1120315"]),
        ("Minguo", ["99/12/14", "99/12/21", "100/01/04", "100/01/11"]),
        ("Buddhist", ["15/03/2566", "16/03/2566"]),
        ("Buddhist", ["2566-03-15", "2566-03-16"]),
        ("Buddhist", [date(2566, 3, 15)]),
        ("Solar Hijri", ["1402/05/14", "۱۴۰۲/۰۵/۱۵"]),  # noqa: RUF001
        ("Solar Hijri", ["140205", "140206"]),
        ("Hijri", ["1445-09-01", "1445-10-01"]),
        ("Hijri", ["Ramadan 1410"]),
        ("Bikram Sambat", ["Baisakh 2080", "Jestha 2080"]),
        ("Ethiopian", ["2015-Meskerem", "2015-Tikimt"]),
    ],
)
def test_dates_that_cannot_be_gregorian_are_refused_by_name(calendar, dates):
    with pytest.raises(InputError, match=f"the {calendar} calendar"):
        parse_dates(pl.Series(dates))


def test_one_stray_year_costs_only_its_row():
    assert parse_dates(pl.Series(["2024-01-01", "2524-02-01"])).to_list() == [date(2024, 1, 1), None]


@pytest.mark.parametrize("notes", [["Total 120", "Page 110"], ["Ramadan prices are high", "Closed for Ramadan"]])
def test_notes_are_no_calendar(notes):
    assert parse_dates(pl.Series(["2024-01-01", *notes])).to_list() == [date(2024, 1, 1), None, None]


def months(template, last):
    return [template.format(month) + f",{10 + month}" for month in range(1, last + 1)]


@pytest.mark.parametrize(
    ("calendar", "lines"),
    [
        ("Ethiopian", ["date,price", *months("2015-{:02}-01", 13)]),
        ("Ethiopian", ["date,price", *months("25/{:02}/2015", 12), "03/13/2015,9"]),
        ("Ethiopian", ["date,price", *months("01/{:02}/2014", 13), *months("01/{:02}/2015", 4)]),
        ("Ethiopian", ["year,month,price", *months("2015,{}", 13)]),
        ("Ethiopian", ["date,price", "2015-02-16,5", "2015-02-23,5", "2015-02-30,6"]),
        ("Ethiopian", ["Year (E.C.),month,price", *months("2015,{}", 3)]),
        ("Ethiopian", ["item,year,Meskerem,Tikimt,Hidar", "Teff,2014,5,6,7", "Teff,2015,8,9,9"]),
        ("Bikram Sambat", ["date,price", "2080-02-31,5", "2080-02-32,5", "2080-03-01,6"]),
        ("Bikram Sambat", ["date,Price (NPR)", "15/03/80,5", "16/03/80,6"]),
        ("Buddhist", ["date,Price (THB)", "15/03/66,5", "16/03/66,6"]),
    ],
)
def test_dates_that_pass_for_gregorian_are_refused_where_the_table_shows_it(file, calendar, lines):
    with pytest.raises(InputError, match=f"the {calendar} calendar"):
        read_prices(file("\n".join(lines)))


@pytest.mark.parametrize(
    ("lines", "count"),
    [
        (["year,month,price", *months("2015,{}", 12), "2015,13,16.5"], 12),
        (["date,price", *months("2015-{:02}-01", 6), "2015-13-01,5"], 6),
        (["date,price", *months("2015-{:02}-01", 13), "2015-01-31,5"], 13),
        (["date,price", *months("2015-{:02}-30", 4)], 3),
        (["date,Price (THB)", *months("1966-{:02}-01", 3)], 3),
    ],
)
def test_slips_and_yearly_means_are_no_calendar(file, lines, count):
    assert read_prices(file("\n".join(lines))).rows.height == count
