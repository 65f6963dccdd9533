"""What people do with a sheet: several tables, summaries among the months, crop years, ditto marks, odd names."""

import io
from datetime import date, timedelta

import pandas as pd
import polars as pl
import pytest

import pricevane
from pricevane.errors import InputError
from pricevane.prices.reading import read_prices
from pricevane.tables.dates import parse_dates

MONTHS = pd.date_range("2024-01-01", periods=5, freq="MS")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "Date,Maize,Beans\n2024-01,1,2\nDate,Beans,Maize\n2024-02,2,1\n",
            'row 3 starts another table: it has "Beans"',
        ),
        ("Item,Jan-23,Feb-23\nRice,1,2\nOil,3,4\nItem,Jan-24,Feb-24\nRice,5,6\nOil,7,8\n", "row 4 starts another"),
        ("Item,2020,2021\nRice,1,2\nOil,3,4\nItem,2022,2023\nRice,5,6\nOil,7,8\n", "row 4 starts another"),
        (
            "Maize\nDate,Gulu,Lira\n2024-01,1,2\n2024-02,1,2\nBeans\nDate,Gulu,Lira\n2024-01,3,4\n",
            "row 7 is in another",
        ),
        ("Date,Maize,,Date,Beans\n2024-01,1,,2020-01,2\n2024-02,1,,2020-02,2\n", "side by side"),
        ("Fiscal year,Month,Price\n2020/21,Dec,1\n2020/21,Jan,2\n", '"2020/21" is a crop or fiscal year'),
        ("Fiscal year,Month,Price\n2021,Dec,1\n2021,Jan,2\n", '"2021" is a crop or fiscal year'),
        ("Year,Jan,Feb,Mar\n2020/21,1,2,3\n2021/22,4,5,6\n", '"2020/21" is a crop or fiscal year'),
        ("Year,Nov,Dec,Jan\n2020,1,2,3\n2021,4,5,6\n", '"2020" is a crop or fiscal year'),
    ],
)
def test_what_would_get_wrong_labels_or_dates_is_refused(file, text, cause):
    with pytest.raises(InputError, match=cause):
        read_prices(file(text))


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (
            "Date,Maize (kg),Beans (kg)\n2024-01,1,2\nDate,Maize,Beans\n2024-02,3,4\n",
            ["Beans|kg|2024-01-01|2", "Beans|kg|2024-02-01|4", "Maize|kg|2024-01-01|1", "Maize|kg|2024-02-01|3"],
        ),
        ("Year,Nov,Dec,Jan\n2020/21,1,2,3\n", ["2020-11-01|1", "2020-12-01|2", "2021-01-01|3"]),
        ("Date,Month,Price\n2024,Jan,1\n2024,Feb,2\n", ["2024-01-01|1", "2024-02-01|2"]),
        ("Year,Months,Value\n2020,Annual value,1\n2021,Annual value,2\n", ["2020-01-01|1", "2021-01-01|2"]),
        ("Item,Jan-24,Feb-24,Q1 2024\nRice,1,3,2\n", ["Rice|2024-01-01|1", "Rice|2024-02-01|3"]),
        (
            "Period,Item,Price\n2024 Q1,Oil,9\n2023 Q4,Rice,1\n2024,Rice,7\n2024 Q1,Rice,8\n2024 Feb,Rice,2\n",
            ["Oil|2024-01-01|9", "Rice|2023-10-01|1", "Rice|2024-02-01|2"],
        ),
        (
            "Date,Market,Item,Price\n2024-01,Gulu,Rice,1\n2024-01,-do-,Oil,2\n2024-01,Lira,Rice,3\n2024-01,do,Oil,4\n",
            ["Gulu|Oil|2024-01-01|2", "Gulu|Rice|2024-01-01|1", "Lira|Oil|2024-01-01|4", "Lira|Rice|2024-01-01|3"],
        ),
        ("Month,2020/21\nNov,1\nDec,2\nJan,3\n", ["2020-11-01|1", "2020-12-01|2", "2021-01-01|3"]),
        (
            "Month,2020/21,2021/22\nNov,1,\nDec,2,\nJan,3,4\n",
            ["2020-11-01|1", "2020-12-01|2", "2021-01-01|3", "2022-01-01|4"],
        ),
        ("Week,Price\n2024-01,1\n2024-02,2\n", ["2024-01-01|1", "2024-01-08|2"]),
        ("Quarter,Price\n2024-1,1\n2024-2,2\n", ["2024-01-01|1", "2024-04-01|2"]),
        ("Quarter,Price\n2024-04,1\n2024-07,2\n", ["2024-04-01|1", "2024-07-01|2"]),
        ("Month,Price\n2024.09,1\n2024.1,2\n", ["2024-09-01|1", "2024-10-01|2"]),
        ("Item,Jan 2024 r,Feb 2024 (p)\nRice,1,2\n", ["Rice|2024-01-01|1", "Rice|2024-02-01|2"]),
        ("Date,Price,Status\n2024-01,1,Final\n2024-02,2,Forecast\n", ["2024-01-01|1"]),
        ("Date,Price,Type\n2024-01,1,Actual\n2024-02,2,Projected\n", ["2024-01-01|1"]),
        ("Last updated,Surveyed,Price\n2024-09-09,2024-01-15,1\n", ["2024-01-15|1"]),
        ("Timestamp,Date of visit,Price\n2024-09-09 10:00,2024-01-15,1\n", ["2024-01-15|1"]),
        (
            "Date,Round,Milk 2%,Rice No. 1,Rice % change\n2024-01,1,2,3,4\n",
            ["Milk 2%|2024-01-01|2", "Rice No. 1|2024-01-01|3"],
        ),
        (
            'Date,"Kenya, Kisumu, Maize, white","Kenya, Kitui, Beans"\n2024-01,1,2\n',
            ["Kenya|Kisumu|Maize, white|2024-01-01|1", "Kenya|Kitui|Beans|2024-01-01|2"],
        ),
    ],
)
def test_habits_are_read(file, read, text, lines):
    assert read(file(text)) == lines


def test_a_summary_is_listed_as_left_out(file):
    rejects = pricevane.clean(file("Period,Price\n2024,7\n2024 Jan,1\n2024 Feb,2\n"), table="rejects")
    assert rejects.select("row", "price", "reason").rows() == [(2, "7", "summary of finer prices")]


def test_a_survey_phone_makes_no_series(file):
    rows = "".join(f"2024-0{month}-15,phone{n},Gulu,{10 + 2 * n}\n" for month in range(1, 7) for n in (0, 1))
    assert pricevane.clean(file("start,deviceid,market,maize_price\n" + rows))["price"].to_list() == [11] * 6


@pytest.mark.parametrize("names", [["Gulu", "Centre", "Area"], ["Maize", "Food"], [1, 2001, 2002, 2003]])
@pytest.mark.parametrize("step", [1, 0.5])
def test_every_column_of_a_wide_frame_is_a_series(names, step):
    frame = pd.DataFrame({name: [100 + step * month for month in range(5)] for name in names}, index=MONTHS)
    series = pricevane.clean(frame, table="series")
    assert sorted(series.select("commodity", "prices").rows()) == sorted((str(name), 5) for name in names)


def test_y_is_the_price_beside_a_regressor_named_price():
    frame = pd.DataFrame({"unique_id": 1, "ds": MONTHS, "y": [5, 6, 7, 8, float("inf")], "price": 2.5})
    assert pricevane.clean(frame)["price"].to_list() == [5, 6, 7, 8]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"column": "price=y"}, "Give a mapping"),
        ({"column": {"ignore": ["a"]}}, "Give roles and headers as text"),
        ({"aliases": {"a": "b"}}, "A dict is no table"),
        ({"data": io.StringIO("date,price\n")}, "The prices are a StringIO"),
    ],
)
def test_options_of_the_wrong_type_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        pricevane.clean(**{"data": pl.DataFrame({"date": [date(2024, 1, 1)], "price": [1]})} | options)


def test_aliases_have_an_encoding_of_their_own(file):
    options = {"aliases": file("from,to\nSégou,Segu\n".encode("cp1252"), "aliases.csv"), "encoding": "cp1252"}
    prices = file("date,market,price\n2024-01,Ségou,1\n".encode("cp1252"))
    with pytest.raises(InputError, match="`aliases_encoding='cp1252'`"):
        pricevane.clean(prices, **options)
    assert pricevane.clean(prices, aliases_encoding="cp1252", **options)["market"].to_list() == ["Segu"]


@pytest.mark.parametrize(("count", "step"), [(31, 1), (40, 7), (800, 1)])
def test_dates_that_a_spreadsheet_swapped_are_swapped_back(workbook, count, step):
    days = [date(2023, 1, 1) + timedelta(step * number) for number in range(count)]
    cells = [date(day.year, day.day, day.month) if day.day <= 12 else f"{day:%d/%m/%Y}" for day in days]
    path = workbook({"Sheet": [["Date", "Price"], *([cell, 1] for cell in cells)]})
    assert read_prices(path).rows["date"].to_list() == days


@pytest.mark.parametrize("later", [2023, 2024])
def test_two_spellings_of_right_dates_are_left_alone(later):
    firsts, middles = ([date(year, month, day) for month in range(1, 13)] for year, day in ((2023, 1), (later, 15)))
    texts = [*map(str, firsts), *(f"{day:%d/%m/%Y}" for day in middles)]
    assert parse_dates(pl.Series(texts)).to_list() == firsts + middles


@pytest.mark.parametrize("step", [1, -1])
def test_dates_that_run_in_order_through_a_change_of_spelling_are_left_alone(step):
    texts = [*(f"2024-{month:02}-05" for month in (1, 2, 3, 4)), *(f"15/{month:02}/2024" for month in (5, 6, 7))]
    days = [date(2024, month, 5 if month < 5 else 15) for month in range(1, 8)]
    assert parse_dates(pl.Series(texts[::step])).to_list() == days[::step]


def test_months_listed_year_by_year_since_2000_are_not_taken_for_days():
    days = [date(year, month, 1) for month in (1, 2) for year in range(2000, 2029)]
    assert parse_dates(pl.Series([f"{day:%b-%y}" for day in days])).to_list() == days


def test_months_whose_year_became_a_day_are_refused(workbook):
    rows = [[date(2025, month, year), 1] for year in (22, 23) for month in range(1, 13)]
    with pytest.raises(InputError, match=r"Jan-22 became 2025-01-22\. Write them like 2022-01-01"):
        read_prices(workbook({"Sheet": [["Date", "Price"], *rows]}))


@pytest.mark.parametrize(
    ("sheets", "rows", "days"),
    [
        (["Jan 2024", "2024-02"], [["Item", "Price"], ["Rice", 1]], ["2024-01-01", "2024-02-01"]),
        (["Round 5 March 2024"], [["Item", "Price"], ["Rice", 1]], ["2024-03-05"]),
        (["2023", "2024"], [["Month", "Rice"], ["Feb", 1]], ["2023-02-01", "2024-02-01"]),
        (["2024"], [["Item", "Jan", "Feb", "Mar"], ["Rice", 1, 1, 1]], ["2024-01-01", "2024-02-01", "2024-03-01"]),
    ],
)
def test_a_sheet_without_dates_takes_them_from_its_name(workbook, read, sheets, rows, days):
    assert read(workbook(dict.fromkeys(sheets, rows))) == [f"Rice|{day}|1" for day in days]


def test_a_file_for_each_month(file, read):
    for name, price in (("survey_March_2024", 1), ("survey_2024_04", 2)):
        path = file(f"Market,Rice,Beans\nGulu,{price},\n", f"months/{name}.csv")
    file("District,People\nGulu,9\n", "months/census_2024_05.csv")
    assert read(path.parent) == ["Gulu|Rice|2024-03-01|1", "Gulu|Rice|2024-04-01|2"]


@pytest.mark.parametrize(("names", "role"), [(["KES", "USD"], "currency"), (["Nominal", "Real"], "variety")])
def test_sheets_that_disagree_stay_apart(workbook, names, role):
    header = ["Date", "Market", "Item", "Price"]
    sheets = {
        name: [header, *([f"2024-0{month}", "Gulu", "Rice", price] for month in (1, 2))]
        for price, name in enumerate(names, 1)
    }
    series = pricevane.clean(workbook(sheets), table="series")
    assert series.select(role, "last_price").rows() == [(names[0], 1), (names[1], 2)]


@pytest.mark.parametrize("written", ["-1.25,36.8", "\u22121.25,36.8°", "1.25° S,36.8 E"])
def test_coordinates_as_a_map_gives_them(file, written):
    series = read_prices(file(f"Date,Market,Price,Latitude,Longitude\n2024-01,Kibera,5,{written}\n")).series
    assert series.select("latitude", "longitude").rows() == [(-1.25, 36.8)]


def sheets_of(months):
    return {name: [["Date", "Rice"], *([f"2024-{each:02}", each] for each in own)] for name, own in months.items()}


def test_markets_whose_dates_alternate_stay_apart(workbook):
    series = read_prices(workbook(sheets_of({"Gulu": [1, 3, 5, 7], "Lira": [2, 4, 6, 8]}))).series
    assert series.select("market", "commodity").rows() == [("Gulu", "Rice"), ("Lira", "Rice")]


@pytest.mark.parametrize(
    ("months", "told"),
    [({"Archive": [1, 2, 3], "Recent": [4, 5]}, True), ({"Sheet1": [1, 3, 5, 7], "Sheet2": [2, 4, 6, 8]}, False)],
)
def test_sheets_that_complete_each_other_are_one_series(workbook, caplog, months, told):
    assert read_prices(workbook(sheets_of(months))).series.height == 1
    assert ("parts of the same series" in caplog.text) == told


@pytest.mark.parametrize(
    ("rows", "as_of", "expected"),
    [
        (["01,kg,KES", "02,,", "03,KG,"], None, 1),
        (["01,kg,KES", "02,,KES", "03,bag,KES"], None, 3),
        (["01,kg,KES", "02,,KES", "03,bag,KES"], date(2024, 2, 29), 2),
        (["01,kg,KES", "01,,KES", "02,kg,KES"], None, 2),
    ],
)
def test_a_blank_unit_is_the_usual_one_if_there_is_no_doubt(file, rows, as_of, expected):
    path = file("Market,Item,Date,Unit,Currency,Price\n" + "".join(f"Gulu,Rice,2024-{row},5\n" for row in rows))
    assert read_prices(path, as_of=as_of).series.height == expected


def test_columns_that_sound_like_no_price_are_listed_and_can_be_had(file, read, caplog):
    caplog.set_level("INFO", "pricevane")
    path = file("Date,Rice,Stock held,CPI\n2024-01,1,2,3\n")
    assert read(path) == ["Rice|2024-01-01|1"]
    assert 'Not used: "Stock held", "CPI"' in caplog.text
    assert read(path, column={"price": "*"}) == ["CPI|2024-01-01|3", "Rice|2024-01-01|1", "Stock held|2024-01-01|2"]


@pytest.mark.parametrize("step", [1, 7])
def test_days_without_years_are_not_taken_for_months(step):
    days = [date(2023, 1, 1) + timedelta(step * number) for number in range(40)]
    with pytest.raises(InputError, match='"Jan-01" has no year'):
        parse_dates(pl.Series([f"{day:%b-%d}" for day in days]))


def test_months_in_any_order_keep_their_years():
    months = [date(year, month, 1) for month in range(1, 13) for year in range(2001, 2027)]
    assert parse_dates(pl.Series([f"{month:%b-%y}" for month in months])).to_list() == months


def test_a_unit_in_a_cell_holds_for_its_own_commodity_alone(file, read):
    path = file("Date,Item,Price\n2024-01,Rice,5/kg\n2024-02,Rice,6\n2024-01,Eggs,9\n")
    assert read(path) == ["Eggs|2024-01-01|9", "Rice|kg|2024-01-01|5", "Rice|kg|2024-02-01|6"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("prices_2024-03.csv", "Day,Item,Price\n1,Rice,1\n2,Rice,2\n", '"Day" holds "1", "2", not dates'),
        ("export_2024-03-05.csv", "Month,Item,Price\nJan,Rice,1\nFeb,Rice,2\n", '"Month" holds "Jan", "Feb"'),
        ("rice_2024.csv", "Month,Price\nNov,1\nDec,2\nJan,3\n", "months that run into another year"),
    ],
)
def test_a_name_does_not_date_rows_of_other_dates(file, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_prices(file(text, name))


def test_a_market_that_starts_late_keeps_the_names_year(file, read):
    path = file("Month,Market,Price\nMar,A,1\nApr,A,2\nFeb,B,3\nMar,B,4\n", "prices_2024.csv")
    assert read(path) == ["A|2024-03-01|1", "A|2024-04-01|2", "B|2024-02-01|3", "B|2024-03-01|4"]


@pytest.mark.parametrize(("years", "count"), [(lambda month: (2022, 2023), 2), (lambda month: (2024 + month // 7,), 1)])
def test_a_crop_year_tells_series_apart_only_where_two_sell_at_once(file, years, count):
    lines = [f"2024-{month:02},Gulu,Rice,{year},{year % 10}" for month in range(1, 13) for year in years(month)]
    assert read_prices(file("\n".join(["Date,Market,Item,Crop year,Price", *lines]))).series.height == count


def test_without_a_market_a_blank_region_is_another_series(file, read):
    path = file("Date,Region,Item,Price\n2024-01-01,,Rice,1\n2024-01-15,North,Rice,3\n")
    assert read(path) == ["North|Rice|2024-01-15|3", "Rice|2024-01-01|1"]


@pytest.mark.parametrize(
    "tables",
    [
        {"Gulu": [f"2024-0{month},,1" for month in "12468"], "Lira": [f"2024-0{month},,2" for month in "579"]},
        {"Gulu": [f"2024-{month:02},{stall},1" for month in range(1, 13) for stall in "AB"[: 1 + (month > 3)]]},
        {"Gulu": ["2023,,1", "2024,,2", "2024-06,,3"]},
        {"Gulu": ["2023-11,,1", "2023-12,,1", "2024,,2", "2024-06,,3"]},
    ],
)
def test_later_rows_do_not_change_how_earlier_ones_are_read(file, read, tables):
    def until_march(last):
        paths = [
            file("\n".join(["Date,Lot,Price", *kept, ""]), f"{name}.csv")
            for name, lines in tables.items()
            if (kept := [line for line in lines if line < last])
        ]
        return [line for line in read(paths, as_of=date(2024, 3, 31)) if line.split("|")[-2] < "2024-04"]

    assert until_march("2025") == until_march("2024-04") != []
