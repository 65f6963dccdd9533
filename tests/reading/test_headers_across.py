"""Headers of several rows, and dates or weeks that run across."""

from pathlib import Path

import pytest

from pricevane.errors import InputError
from pricevane.prices.reading import read_prices

CASES = Path(__file__).parents[1] / "cases/reading"


def test_a_stacked_header_gives_the_prevailing_prices(read):
    lines = read(CASES / "stacked-header.xlsx")
    assert len(lines) == 27
    assert [line for line in lines if line.startswith("North") and "03-15" in line] == [
        "North|Coarse Rice|Retail|2023-03-15|36",
        "North|Coarse Rice|Wholesale|2023-03-15|32",
        "North|Fine Rice|Retail|2023-03-15|42",
        "North|Fine Rice|Wholesale|2023-03-15|38",
        "North|Paddy|Farm|2023-03-15|17",
    ]


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1), (2, 0, 1)])
def test_a_column_between_the_low_and_the_high_is_the_price(file, read, order):
    def table(third):
        groups = [("Min", "Max", "Corrente")] * 2, [(11, 15, third), (21, 25, 23)]
        names, prices = (",".join(str(each[place]) for each in row for place in order) for row in groups)
        return file(f"Date,Rice,,,Beans,,\n,{names}\n2024-01,{prices}\n")

    assert read(table(13)) == ["Beans|2024-01-01|23", "Rice|2024-01-01|13"]
    with pytest.raises(InputError, match="not clear which"):
        read(table(400))


def test_a_row_of_merged_cells_between_two_others_is_a_level(file, read):
    text = "Date,Retail,,,,,\n,Rice,,,Beans,,\n,Gulu,Lira,Arua,Gulu,Lira,Arua\n2024-01,11,12,13,14,15,16\n"
    assert read(file(text))[:2] == ["Arua|Beans|Retail|2024-01-01|16", "Arua|Rice|Retail|2024-01-01|13"]


def test_weeks_across(read):
    days = [f"2023-01-{day:02}" for day in (2, 9, 16, 23)]
    prices = {"Bayside": (140, 138, 145, 150), "Hilltown": (120, 125, 130, 128)}
    expected = [f"{place}|Leeks|{day}|{own[week]}" for place, own in prices.items() for week, day in enumerate(days)]
    assert read(CASES / "weeks-across.csv") == expected


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Year,Month,Item,1st week,2nd week\n2024,Feb,Rice,1,2\n", ["2024-02-01", "2024-02-08"]),
        ("Año,Producto,Semana 9,Semana 10\n2024,Rice,1,2\n", ["2024-02-26", "2024-03-04"]),
        ("Year,Item,M01,M02\n2024,Rice,1,2\n", ["2024-01-01", "2024-02-01"]),
        ("Item,45292,45323\nRice,1,2\n", ["2024-01-01", "2024-02-01"]),
        ("Weekly prices\n\nItem,45292.0,45299.0\nRice,1,2\n", ["2024-01-01", "2024-01-08"]),
        ("Item,202401,202402\nRice,1,2\n", ["2024-01-01", "2024-02-01"]),
        ("Item,20240115,20240215\nRice,1,2\n", ["2024-01-15", "2024-02-15"]),
    ],
)
def test_dates_across_that_are_numbered(file, read, text, days):
    assert read(file(text)) == [f"Rice|{day}|{price}" for price, day in enumerate(days, 1)]


def test_prices_that_could_be_day_counts_stay_prices(file, read):
    assert read(file("Item,Jan 2024,Feb 2024\nRice,45292,45299\n")) == [
        "Rice|2024-01-01|45292",
        "Rice|2024-02-01|45299",
    ]
    with pytest.raises(InputError, match="starts with data"):
        read(file("Rice,45000,45500,46000\nOil,1,2,3\n"))


def test_a_footer_does_not_erase_the_commodity(read):
    prices = 210.5, 214.25, 219
    assert read(CASES / "unheaded-labels.xlsx") == [
        f"Sorghum|US Dollars|2023-0{n}-01|{each}" for n, each in enumerate(prices, 1)
    ]


def test_a_column_of_units_needs_no_header(file, read):
    assert read(file("Item,,Jan 2024,Feb 2024\nRice,kg,1,\nOil,litre,,2\n")) == [
        "Oil|litre|2024-02-01|2",
        "Rice|kg|2024-01-01|1",
    ]


def test_footnotes_and_a_unit_under_the_header_are_no_unreadable_prices(file):
    rejects = read_prices(CASES / "unit-under-first-month.csv").rejects
    assert rejects.filter(reason="line of notes")["row"].to_list() == [5, 10, 11, 12]
    assert set(rejects["reason"]) == {"line of notes", "no price"}
    long = file("Date,Item,Price\n2024-01,Rice,5\n2024-02,Rice,6\n2024-03,Rice,five\nSource: our survey,,\n")
    assert read_prices(long).rejects["reason"].to_list() == ["unreadable price", "line of notes"]
