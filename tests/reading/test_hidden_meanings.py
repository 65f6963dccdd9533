"""Cells and headers that mean something other than they first seem to."""

import json
from datetime import date
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest

import pricevane
from pricevane.prices.reading.names import country_in, is_country
from pricevane.tables.dates import parse_dates
from pricevane.tables.numbers import parse_numbers

MONTHS = pd.date_range("2024-01-01", periods=3, freq="MS")


@pytest.mark.parametrize(
    ("texts", "days"),
    [
        (["2001/02", "2002/03"], [date(2001, 1, 1), date(2002, 1, 1)]),
        (["2011-12", "2012-13", "1999/2000"], [date(2011, 1, 1), date(2012, 1, 1), date(1999, 1, 1)]),
        (["2019/20"], [date(2019, 1, 1)]),
        (["2011-12"], [date(2011, 12, 1)]),
        (["2011-12", "2012-01", "2012-02", "2012-13"], [date(2011, 12, 1), date(2012, 1, 1), date(2012, 2, 1), None]),
    ],
)
def test_crop_years_are_years_only_among_their_like(texts, days):
    assert parse_dates(pl.Series(texts)).to_list() == days


def test_crop_years_across_the_top(file, read):
    path = file("Item,2010/11,2011/12,2012/13\nRice,5,6,7\n")
    assert read(path) == ["Rice|2010-01-01|5", "Rice|2011-01-01|6", "Rice|2012-01-01|7"]


@pytest.mark.parametrize(
    ("header", "rows", "units"),
    [
        ("Unit size", [(50, 5000)], {"50 kg": 100}),
        ("Pack size", [(1, 100), (0.5, 60)], {"kg": 100, "0.5 kg": 120}),
        ("Quantity", [(1, 100), (2, 190)], {"kg": 100, "2 kg": 95}),
        ("Quantity", [(90, 9000)], {"90 kg": 100}),
        ("Quantity", [(10, 100), (200, 100)], {"kg": 100}),  # the amount traded
    ],
)
def test_a_size_joins_its_unit(file, header, rows, units):
    lines = [f"2024-0{month}-01,Maize,{size},kg,{price}\n" for month in range(1, 7) for size, price in rows]
    cleaned = pricevane.clean(file(f"Date,Item,{header},Unit,Price\n" + "".join(lines)))
    assert cleaned.height == 6 * len(units)
    assert dict(cleaned.select("unit", "base_price").rows()) == units


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("Price ('000 UGX/kg)", "kg|thousand UGX"),
        ("Prix (milliers de FCFA)", "thousand FCFA"),
        ("Harga (juta Rp/ton)", "ton|million Rp"),
        ("Price (USD/1 000 kg)", "1 000 kg|USD"),
    ],
)
def test_a_scale_joins_the_currency(file, read, header, labels):
    assert read(file(f"Date,Item,{header}\n2024-01-01,Maize,1.5\n")) == [f"Maize|{labels}|2024-01-01|1.5"]


def test_the_one_commodity_of_an_extract_is_kept(file, read):
    assert read(file("prod_veg,TIME_PERIOD,OBS_VALUE\nSoft wheat,2024-01,15\n")) == ["Soft wheat|2024-01-01|15"]


def test_dekads_are_no_series(file, read):
    lines = [f"2024;{month};{dekad};Mil;200\n" for month in range(1, 7) for dekad in (1, 2)]
    assert {line.split("|2024")[0] for line in read(file("Année;Mois;Décade;Produit;Prix\n" + "".join(lines)))} == {
        "Mil"
    }


def test_digits_of_other_scripts():
    texts = pl.Series(["\u0661\u0662\u066b\u0665", "\u06f4\u06f0", "\u0967\u0966", "\uff11\uff12\uff0e\uff10", "7"])
    assert parse_numbers(texts)["value"].to_list() == [12.5, 40, 10, 12, 7]


@pytest.mark.parametrize(
    "prices",
    [
        [Decimal("1.250"), None, Decimal("2")],
        [1.25, "-", 2],
        pd.arrays.SparseArray([1.25, float("nan"), 2]),
    ],
)
def test_pandas_numbers_stay_numbers(read, prices):
    frame = pd.DataFrame({"date": MONTHS, "price": prices, "note": 1j})
    assert read(frame) == ["2024-01-01|1.25", "2024-03-01|2"]


def test_a_pandas_series_by_year(read):
    assert read(pd.Series([5.0, 6.0], index=[2020, 2021])) == ["2020-01-01|5", "2021-01-01|6"]


@pytest.mark.parametrize(
    ("stem", "code"),
    [
        ("wfp_food_prices_gtm", "GTM"),
        ("Guatemala 2024", "GTM"),
        ("wfp_food_prices_swz", "SWZ"),
        ("Côte d'Ivoire", "CIV"),
        ("wfp-food-prices-for-democratic-republic-of-the-congo", "COD"),
        ("south_sudan_prices", "SSD"),
        ("maize_per_ton", None),
        ("prices_mar", None),
        ("prices_in", None),
    ],
)
def test_countries_in_file_names(stem, code):
    assert country_in(stem) == code


def test_two_letters_are_no_country():
    assert [is_country(each) for each in ("DR Congo", "GTM", "CA", "Gulu")] == [True, True, False, False]


@pytest.mark.filterwarnings("error")
def test_an_overflowing_drift_falls_back():
    frame = pd.DataFrame({"date": MONTHS, "price": [100, 250, 625]})
    assert pricevane.forecast(frame, 1000, model="drift")["model"][-1] == "naive"


@pytest.mark.parametrize("headers", ["Qty,Unit,Unit price", "Pack size,Unit,Price per kg"])
def test_a_price_per_unit_is_not_for_the_whole_size(file, headers):
    lines = [f"2024-0{month}-01,Maize,50,kg,100\n" for month in range(1, 7)]
    assert set(pricevane.clean(file(f"Date,Item,{headers}\n" + "".join(lines)))["base_price"]) == {100}


def test_a_source_is_no_commodity(file, read):
    assert read(file("Date,Source,Price\n2024-01-01,Rice Board,5\n", "Beans.csv")) == ["Beans|2024-01-01|5"]


@pytest.mark.parametrize(
    "headers", ["Previous price,Current price", "Harga Kemarin,Harga Sekarang", "Price last year,Price today"]
)
def test_an_earlier_price_beside_the_current_one_is_no_market(file, read, headers):
    assert read(file(f"Date,Item,{headers}\n2024-01-01,Rice,4,5\n")) == ["Rice|2024-01-01|5"]


def test_inner_records_become_columns(file, read):
    records = [
        {"date": "2024-01-01", "market": {"id": code, "name": name}, "price": {"amount": code, "currency": "KES"}}
        for code, name in ((50, "Kisumu"), (90, "Nakuru"))
    ]
    assert read(file(json.dumps(records), "prices.json")) == ["Kisumu|KES|2024-01-01|50", "Nakuru|KES|2024-01-01|90"]
