"""Which columns are prices, and which dates them. The tables are invented, in the style of real publishers."""

import re
from ast import literal_eval
from datetime import date, timedelta
from pathlib import Path

import pytest

from pricevane.errors import InputError
from pricevane.prices.reading import read_prices
from pricevane.prices.schema import KEY

CASES = Path(__file__).parents[1] / "cases" / "reading"
DAYS = [date(2023, 11, 15) + timedelta(weeks=week) for week in range(10)]
WOBBLE = [0, 3, 1, 7, 4, 9, 2, 8, 5, 6]


def near(level):
    return [round(level * (1 + step / 100), 2) for step in WOBBLE]


def whole(level):
    return [level + 2 * step for step in WOBBLE]


def table(columns, dates=DAYS):
    """A CSV text. A number stands for prices near it, and a text for itself in every row."""
    cells = {"Date": dates} if dates else {}
    for name, each in columns.items():
        cells[name] = [each] * 10 if isinstance(each, str) else near(each) if isinstance(each, int | float) else each
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in [cells, *zip(*cells.values(), strict=True)])


def names(data, **column):
    return {"|".join(filter(None, row)) for row in read_prices(data, column=column).series.select(KEY).rows()}


def advice(message):
    """Each option that a message suggests."""
    return [
        each
        for written in re.findall(r"`column=(.*?)`", str(message))
        if "HEADER" not in str(each := literal_eval(written))
    ]


@pytest.mark.parametrize(
    ("name", "column", "count", "first"),
    [
        ("reference-week.csv", {}, 16, ["Northland|2022-11-30|300", "Southland|2022-11-30|320"]),
        ("average-and-range.xlsx", {}, 8, ["Butter|2023-01-01|4010", "Cheese|2023-01-01|3515"]),
        ("average-and-range.xlsx", {"ignore": "Range"}, 8, ["Butter|2023-01-01|4010", "Cheese|2023-01-01|3515"]),
        ("average-and-range.xlsx", {"price": "Average"}, 8, ["Butter|2023-01-01|4010", "Cheese|2023-01-01|3515"]),
        ("kobo.csv", {}, 6, ["Hilltown|petrol|2023-01-24|401", "Hilltown|soap|2023-01-24|101"]),
        (
            "by-weight.csv",
            {},
            9,
            ["Almonds by weight|100 g|2023-01-01|3.2", "Rice|1 kg|2023-01-01|8.1", "Sugar|1 kg|2023-01-01|5.5"],
        ),
        (
            "retail-cities.csv",
            {"market": "*"},
            12,
            [
                "baysideretail|Leeks|$|2023-01-01|2.1",
                "farm|Leeks|$|2023-01-01|0.5",
                "hilltownretail|Leeks|$|2023-01-01|1.9",
            ],
        ),
        (
            "cost-and-price.csv",
            {},
            9,
            ["Hilltown|cost_water|2023-01-15|40", "Hilltown|price_water|2023-01-15|55", "Hilltown|soap|2023-01-15|100"],
        ),
    ],
)
def test_cases(read, caplog, name, column, count, first):
    lines = read(CASES / name, column=column)
    assert len(lines) == count
    assert lines[:: count // len(first)] == first
    assert "`column" not in caplog.text


SMOOTH = [round(sum(near(50)[start : start + 3]) / 3, 2) for start in range(8)]
NO_PRICES = {
    "KW": [day.isocalendar().week for day in DAYS],
    "Hafta": [(day - timedelta(weeks=1)).isocalendar().week for day in DAYS],
    "Tag": [day.day for day in DAYS],
    "Jahr": [day.year for day in DAYS],
    "Campagne": [f"{day:%Y%m}" for day in DAYS],
    "Reference week": whole(20),
    "Lfd": range(1, 11),
    "Beleg": range(500_001, 500_011),
    "_index": range(1, 11),
    "_id": whole(400_000),
    "deviceid": whole(350_000_000),
    "BatchNumber": whole(300),
    "Arrivals (tonnes)": 300,
    "Volume (USD)": 300,
    "Spread ($/t)": 30,
    "Change (EUR/100 kg)": 3,
    "Gulu last year": 300,
    "Gulu % y/y": 3,
    "Trend": [1.5, -2, 0.4, -0.7, 3, -1.1, 2, 0.3, -4, 1],
    "Moisture": [f"{each}%" for each in near(13)],
    "Open?": [0, 1] * 5,
    "Pay Fuel/Cash": [1] * 10,
    "Traders interviewed": whole(100),
    "_gps_latitude": 2.7,
    "Maize sold": 300,
    "Maize MA3": 300,
    "Beans 4w MA": 300,
    "Consumer price index": 300,
}


@pytest.mark.parametrize("header", NO_PRICES)
@pytest.mark.parametrize("prices", [("Gulu", "Lira"), ("Maize", "Beans")])
def test_other_numbers_are_no_prices(file, header, prices):
    assert names(file(table({header: NO_PRICES[header], prices[0]: 300, prices[1]: 320}))) == set(prices)


@pytest.mark.parametrize(
    "header",
    [
        "Free range eggs",
        "Stock cubes",
        "Day-old chicks",
        "Thai 5%",
        "Taux de change",
        "Year-old goat",
        "Tea bags",
        "Sukuma",
    ],
)
def test_names_that_sound_like_other_numbers_are_prices(file, header):
    assert names(file(table({"Rice": 300, header: 320}))) == {"Rice", header}


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Rice (kg)": 5, "Eggs large count (12 pcs)": 3}, {"Rice|kg", "Eggs large count|12 pcs"}),
        ({"Tea ($/kg)": 5, "Cotton A Index ($/kg)": 3}, {"Tea|kg|$", "Cotton A Index|kg|$"}),
        ({"Rice": 5, "Bread": [1] * 10, "Tea": range(1, 11)}, {"Rice", "Bread", "Tea"}),
        ({"Gulu": 300, "Lira": [-99, *whole(300)[:2]] * 3 + [-1]}, {"Gulu", "Lira"}),
        ({"Maize": 50, "Maize flour": whole(90), "Tomato": [30, 90] * 5}, {"Maize", "Maize flour", "Tomato"}),
        ({"Sar-e Pul": 30, "Kabul": 31}, {"Sar-e Pul", "Kabul"}),
        ({"Item": "Rice", "Gulu": 50, "Centre": 52, "Average": 51}, {"Gulu|Rice", "Centre|Rice"}),
        ({"Food index": 120, "Meat": 110}, {"Food index", "Meat"}),
        ({"a": range(1, 11)}, {"a"}),
        ({"Rice price": 50, "Beans": 60, "Rice bags": 55}, {"Rice", "Beans"}),
        ({"price_rice": 50, "fuel_source": whole(40), "hh": whole(40), "wage_day": 90}, {"rice", "wage_day"}),
        ({"Maize": 50, "Beans": 60, "USD": 130}, {"Maize", "Beans"}),
        ({"Rice min": 40, "Rice avg": 50, "Rice max": 60, "Oil avg": 90}, {"Rice avg", "Oil avg"}),
        ({"Rice high quality": 60, "Rice low quality": 40}, {"Rice high quality", "Rice low quality"}),
        ({"Item": "Rice", "Kenya": 50, "Uganda": 3000}, {"Kenya|Rice", "Uganda|Rice"}),
        ({"Item": "Rice", "Modal": 2000, "Bags": whole(30), "Lots": whole(10)}, {"Rice"}),
        ({"Item": "Rice", "Price last week": 50, "Price this week": 52}, {"Rice"}),
        ({"Item": "Rice", "Currency": "KES", "Bei": 50}, {"Rice|KES"}),
        ({"Food Price Index": 120, "Meat": 110, "Dairy": 130}, {"Food Price Index", "Meat", "Dairy"}),
        ({"Food Price Index": 120, "Meat Price Index": 110}, {"Food Price Index", "Meat Price Index"}),
        ({"Food Price Index": 120, "Meat (KES/kg)": 110}, {"Meat|kg|KES"}),
        ({"Food Price Index": 120, "Meat": 9000}, {"Meat"}),
        ({"Meat": 110, "Food Price Index": 120}, {"Meat"}),
        (
            {"Market": ["Gulu", "Lira"] * 5, "X": [32.3, 32.9] * 5, "Maize": 30, "Bread": [5, 6] * 5},
            {"Gulu|Maize", "Lira|Maize", "Gulu|Bread", "Lira|Bread"},
        ),
    ],
)
def test_the_evidence_decides(file, columns, expected):
    assert names(file(table(columns), "data.csv")) == expected


@pytest.mark.parametrize(
    ("columns", "answers"),
    [
        ({"Gulu": 50, "Lira": 55, "Export price": 70}, [{"Gulu", "Lira", "Export"}, {"Export"}]),
        ({"Rice (KES)": 50, "Sukuma": 40}, [{"Rice|KES", "Sukuma"}, {"Rice|KES"}]),
        ({"Rice": 500, "Road": [1, 2, 3, 2, 1] * 2}, [{"Rice", "Road"}, {"Rice"}]),
        (
            {"Item": "Rice", "Gulu": 50, "Lira": 55, "Bags, in": 9000.5},
            [{"Gulu|Rice", "Lira|Rice", "Bags, in|Rice"}, {"Gulu|Rice", "Lira|Rice"}],
        ),
        ({"Steers": 400.5, "Killed": whole(30_000)}, [{"Steers", "Killed"}, {"Steers"}]),
        ({"Maize": 50, "Maize bags": [30, 90, 45, 20, 75] * 2}, [{"Maize", "Maize bags"}, {"Maize"}]),
        ({"Wheat": 50, "Maize bags": whole(60)}, [{"Wheat", "Maize bags"}, {"Wheat"}]),
        ({"Wheat": 50, "Wheat glatt": ["", "", *SMOOTH]}, [{"Wheat", "Wheat glatt"}, {"Wheat"}]),
        ({"Item": "Rice", "Deliveries": 50}, [{"Rice"}]),
        ({"Item": "Rice", "Quantity": 50, "Value": 9000}, [{"Rice"}]),
        ({"Item": "Rice", "Market": "Gulu", "Buying price": 50, "Selling price": 55}, [{"Gulu|Rice"}]),
        ({"Item": "Rice", "Market": "Gulu", "Buying price": 50, "Auction": 55}, [{"Gulu|Rice"}]),
        ({"Cost": 500, "Rice": 50, "Beans": 60}, [{""}, {"Rice", "Beans"}]),
        (
            {"Rice min": 4, "Rice max": 6, "Oil min": 8, "Oil max": 9},
            [{"Rice min", "Oil min"}, {"Rice max", "Oil max"}],
        ),
        ({"Item": "Rice", "Price": 5, "Price ": 6}, [{"Rice"}]),
    ],
)
def test_a_doubt_is_a_question_whose_answers_work(file, columns, answers):
    path = file(table(columns), "data.csv")
    with pytest.raises(InputError) as refusal:
        read_prices(path)
    assert [names(path, **each) for each in advice(refusal.value)] == answers


def test_an_answer_keeps_the_columns_that_were_ignored_before(file):
    path = file(table({"Rice": 500, "Oil": 600, "Road": [1, 2] * 5}))
    with pytest.raises(InputError) as refusal:
        names(path, ignore="Oil")
    assert names(path, **advice(refusal.value)[1]) == {"Rice"}


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Gulu": 50, "Stock Yard": 55}, {"Gulu", "Stock Yard"}),
        ({"Rice price": 50, "Camel": 9000}, {"Rice", "Camel"}),
        ({"price_rice": 50, "wheat_flour": 60}, {"rice", "wheat_flour"}),
        ({"Rice": 50, "": 60}, {"Rice", ""}),
        ({"Item": "Rice", "Retail": 50, "Export price": 40}, {"Rice|Retail", "Export|Rice"}),
        ({"Price": 50, "Diesel": 900}, {"", "Diesel"}),
        ({"Item": "Rice", "Price": 50, "Gulu": 40}, {"Rice", "Gulu|Rice"}),
    ],
)
def test_a_column_left_out_without_proof_is_named_and_can_be_had(file, caplog, columns, expected):
    path = file(table(columns))
    assert len(names(path)) == 1
    assert names(path, **advice(caplog.text)[0]) == expected


def test_columns_that_are_plainly_no_prices_need_no_warning(file, caplog):
    others = {
        "Rice volume": 9,
        "KW": NO_PRICES["KW"],
        "Open?": [0, 1] * 5,
        "Change %": 3,
        "Gas index": 90,
        "": range(10),
    }
    assert names(file(table({"Rice": 50} | others))) == {"Rice"}
    assert not caplog.text


def test_a_word_ignores_every_column_that_has_it(file):
    path = file(table({"Butter": 50, "Butter organic": 60, "Cheese organic": 70}))
    assert names(path, ignore="organic") == {"Butter"}


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        (",Rice,,,Oil,\nDate,Low,Mean,High,Price,Volume\n2024-01,1,2,3,4,5\n", {}, ["Oil|4", "Rice|2"]),
        (",Rice,,Oil,\nDate,Low,High,Low,High\n2024-01,1,2,3,4\n", {"ignore": "Low"}, ["Oil|4", "Rice|2"]),
        (
            ",Rice,,Oil,\nDate,Low,High,Low,High\n2024-01,1,2,3,4\n",
            {"price": "*"},
            ["Oil|High|4", "Oil|Low|3", "Rice|High|2", "Rice|Low|1"],
        ),
        (",Rice,,Oil\nDate,A,B,A\n2024-01,1,2,3\n", {"region": "*"}, ["A|Oil|3", "A|Rice|1", "B|Rice|2"]),
        (
            ",Jan 2024,,Feb 2024,\nItem,Min,Max,Min,Max\nRice,1,2,3,4\n",
            {},
            ["Rice|Max|2", "Rice|Max|4", "Rice|Min|1", "Rice|Min|3"],
        ),
        (",Jan 2024,,Feb 2024,\nItem,Price,Volume,Price,Volume\nRice,1,70,2,80\n", {}, ["Rice|1", "Rice|2"]),
        (",Jan 2024,,,Feb 2024,,\nItem,Min,Avg,Max,Min,Avg,Max\nRice,1,2,9,3,4,9\n", {}, ["Rice|2", "Rice|4"]),
        (
            ",Jan 2024,,Feb 2024,\nItem,Gulu,Lira,Gulu,Lira\nRice,1,2,3,4\n",
            {},
            ["Gulu|Rice|1", "Gulu|Rice|3", "Lira|Rice|2", "Lira|Rice|4"],
        ),
    ],
)
def test_two_header_rows(file, read, text, column, expected):
    assert [re.sub(r"\|2024-\d\d-01", "", line) for line in read(file(text), column=column)] == expected


LATER = [day + timedelta(days=40) for day in DAYS]
STAMPS = [f"{day}T10:15:00+03:00" for day in LATER]


@pytest.mark.parametrize(
    "columns",
    [
        {"start": STAMPS, "end": STAMPS, "today": LATER, "date_survey": DAYS, "_submission_time": STAMPS},
        {"SubmissionDate": STAMPS, "starttime": STAMPS, "info/jour_marche": DAYS},
        {"_submission_time": STAMPS, "end": STAMPS, "today": DAYS},
        {"Timestamp": STAMPS, "When did you go?": DAYS},
        {"Start Date": STAMPS, "Date of visit": DAYS},
        {"Start date": DAYS, "Harvest": LATER},
        {"Published": LATER, "Trading": DAYS},
        {"Harvest": LATER, "Surveyed on": DAYS},
        {"start": STAMPS, "date_survey": [(day - date(1899, 12, 30)).days for day in DAYS]},
        {"Trading date": [f"{day:%Y%m%d}" for day in DAYS]},
        {"Last update": LATER, "Trading": DAYS},
        {"Timestamp": STAMPS, "Market day": LATER, "Period": DAYS},
        {"From": DAYS, "To": LATER},
        {"Datum": DAYS, "Anzeige": [f"{day:%d %b %Y}" for day in DAYS]},
        {"today": DAYS, "callback": [LATER[0], *[""] * 9]},
        {
            "Timestamp": STAMPS,
            "Year": [d.year for d in DAYS],
            "Month": [d.month for d in DAYS],
            "Day": [d.day for d in DAYS],
        },
    ],
    ids=lambda columns: ",".join(columns),
)
def test_prices_are_dated_by_when_they_were_seen(file, columns):
    assert read_prices(file(table(columns | {"price_rice": 50}, dates=None))).rows["date"].to_list() == DAYS


def test_two_dates_with_equal_claims_are_a_question(file):
    path = file(table({"Ordered": DAYS, "Paid": LATER, "Price": 50}, dates=None))
    with pytest.raises(InputError, match='"Ordered", "Paid"') as refusal:
        read_prices(path)
    assert read_prices(path, column=advice(refusal.value)[0]).rows["date"].to_list() == DAYS


def test_among_codes_of_states_none_is_an_id(file):
    assert names(file(table({"IA": 5, "ID": 6, "SD": 7, "TX": 5}))) == {"IA", "ID", "SD", "TX"}


@pytest.mark.parametrize(
    ("lots", "prices", "count"),
    [
        (["fine", "coarse"] * 5, [90, 50, 91, 52, 93, 51, 92, 53, 95, 52], 2),
        (["dry", "wet"] * 5, whole(50), 1),
        (["calm"] * 5 + ["siege"] * 5, [50, 51, 52, 51, 50, 500, 510, 520, 510, 500], 1),
    ],
)
def test_a_column_whose_values_take_turns_at_their_own_prices_names_series(file, lots, prices, count):
    assert len(names(file(table({"Market": "Gulu", "Item": "Rice", "Lot": lots, "Price": prices})))) == count


def test_a_market_called_centre_is_no_column_of_labels(file):
    columns = {"Item": ["Rice", "Oil"] * 5, "Gulu": whole(50), "Centre": whole(55)}
    assert len(names(file(table(columns, dates=sorted(DAYS[:5] * 2))))) == 4


def test_in_a_large_table_no_series_is_odd(file):
    assert len(names(file(table({f"s{number}": 1.5 for number in range(30)} | {"big": whole(9000)})))) == 31


def test_a_files_name_is_evidence_for_its_one_column_of_numbers(file):
    assert names(file(table({"Item": "Rice", "Bei": 50}), "market prices.csv")) == {"Rice"}


def test_a_forms_other_questions_need_no_warning(file, caplog):
    assert names(file(table({"price_rice": 50, "truck_capacity": 40}))) == {"rice"}
    assert not caplog.text


def test_numbers_beside_posts_are_no_prices(file):
    with pytest.raises(InputError, match="not a price table"):
        read_prices(file(table({"Post": "Everything costs more at the market again. " * 3, "Likes": whole(40)})))


@pytest.mark.parametrize("first", [True, False])
def test_a_column_to_ignore_need_not_be_in_every_file(file, first):
    file(table({"Rice": 50, "Oil": 60}), f"all/{'a' if first else 'c'}.csv")
    folder = file(table({"Rice": 50}), "all/b.csv").parent
    assert names(folder, ignore="Oil") == {"Rice"}
    with pytest.raises(InputError, match='no column named "Oli"'):
        names(folder, ignore="Oli")
