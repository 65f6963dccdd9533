from datetime import date
from pathlib import Path

import polars as pl
import pycountry
import pytest

import pricevane
from pricevane.errors import InputError
from pricevane.prices.reading import read_prices
from pricevane.prices.reading.names import countries_in, country_in

CASES = Path(__file__).parents[1] / "cases" / "reading"


def monthly(*cells, header="price"):
    return f"date,{header}\n" + "".join(f'2024-{month:02}-01,"{cell}"\n' for month, cell in enumerate(cells, 1))


def prices(data, **options):
    return read_prices(data, **options).rows["price"].to_list()


def reasons(data):
    return read_prices(data).rejects["reason"].to_list()


def test_a_dollar_sign_in_the_header_does_not_merge_two_dollars(read):
    assert read(CASES / "units-row.csv") == [
        "Harare|Maize|USD|2024-01-15|20",
        "Harare|Maize|USD|2024-02-15|22",
        "Harare|Maize|ZWL|2024-01-15|50",
        "Harare|Maize|ZWL|2024-02-15|52",
    ]


@pytest.mark.parametrize(
    ("headers", "rows", "expected"),
    [
        ("currency,Price ($)", ["01,ZWL,20", "02,USD,22"], ["USD|22", "ZWL|20"]),
        ("currency,Price ($)", ["01,KES,2", "02,KES,3"], ["KES|2", "KES|3"]),
        ("currency,Price (USD)", ["01,KES,2", "02,KES,3"], ["USD|2", "USD|3"]),
        ("market,currency,Price (USD)", ["01,A,USD,2", "01,B,ZWL,300"], ["A|USD|2", "B|ZWL|300"]),
        ("currency,Price (USD)", ["01,USD,20", "01,ZWL,500"], ["USD|20", "ZWL|500"]),
        ("currency,Price (USD)", ["01,ZWL,20", "02,ZWG,21"], ["USD|20", "USD|21"]),
        ("unit,Price per kg", ["01,kg,2", "01,bag,90"], ["bag|90", "kg|2"]),
        ("unit,Price per kg", ["01,tin,2", "01,bag,1.8"], ["bag|kg|1.8", "tin|kg|2"]),
    ],
)
def test_a_header_and_a_column_both_give_a_label(file, read, headers, rows, expected):
    lines = read(file(f"date,{headers}\n" + "".join(f"2024-{row[:2]}-15{row[2:]}\n" for row in rows)))
    assert ["|".join([*each.split("|")[:-2], each.split("|")[-1]]) for each in lines] == expected


def test_a_sign_that_is_not_the_tables_currency_is_another(file):
    found = read_prices(file(monthly("80", "Ksh 82", "$0.60", header="Price (KES)")))
    assert found.rows.join(found.series, on="series").sort("date")["currency"].to_list() == ["KES", "KES", "$"]
    formatted = read_prices(file(monthly("$80", "$82", header="Price (KES)")))
    assert formatted.series["currency"].to_list() == ["KES"]
    cents = read_prices(file(monthly("1.20", "85 cents", header="Price (USD)")))
    assert cents.series["currency"].to_list() == ["cents", "USD"]


def test_a_dollar_column_beside_the_local_price_is_in_dollars(file):
    table = file("date,currency,Price,Price ($)\n2024-01-01,KES,130,1\n")
    assert read_prices(table, column={"price": "Price ($)"}).series["currency"].to_list() == ["$"]


def test_one_cells_unit_is_not_given_to_prices_unlike_it(file, read):
    assert read(file(monthly("2.40", "2.60", "25/dozen")))[-2:] == ["2024-02-01|2.6", "dozen|2024-03-01|25"]
    assert read_prices(file(monthly("2.40", "2.60", "2.50/dozen"))).series["unit"].to_list() == ["dozen"]


def test_a_shock_in_a_row_without_its_unit_stays_in_its_series(file):
    table = file("date,unit,price\n2024-01-01,kg,10\n2024-02-01,kg,11\n2024-03-01,,90\n")
    assert read_prices(table).series["unit"].to_list() == ["kg"]


def test_a_currency_in_the_first_cell_holds_for_all(file):
    table = file("date,item,price\n2024-01-01,Tea,$9.50\n2024-01-01,Rice,1.20\n2024-01-01,Salt,0.40\n")
    assert read_prices(table).series["currency"].to_list() == ["$"] * 3


def test_an_offer_is_no_price(read):
    assert read(CASES / "multibuy.csv") == [
        "Mango|$|2024-01-01|2.4",
        "Mango|$|2024-02-01|2.6",
        "Mango|$|2024-04-01|2.55",
    ]


@pytest.mark.parametrize(
    "offer",
    ["2/5$", "2 / $5.00", "3/99c", "3/99¢", "2 for $5", "2 for 5", "3/KES 100", "3/100 FCFA", "2 par 500F", "2 lb/$5",
     "2/5", "2 x $5", "3/1 dollar", "2/Rs.50", "2 @ 5", "2 x 500g", "2 kg 500"],
)  # fmt: skip
def test_offers(file, offer):
    assert reasons(file(monthly("2.40", "2.60", offer))) == ["unreadable price"]


@pytest.mark.parametrize("unit", ["50 kg", "500g", "Tray(30)", "3 heaps", "2 cups"])
def test_a_number_in_a_unit_is_no_offer(file, unit):
    assert read_prices(file(monthly(f"40/{unit}", f"42/{unit}"))).series["unit"].to_list() == [unit]


def test_dinars_have_three_decimals(file):
    assert prices(CASES / "dinar.csv") == [1.25, 1.3, 1, 1.15]
    assert prices(file(monthly("KD 1.250", "KD 1.500"))) == [1.25, 1.5]
    assert prices(file("date;Prix (TND)\n2024-01-01;1,250\n2024-02-01;2\n")) == [1.25, 2]
    with pytest.raises(InputError, match="`decimal"):
        read_prices(file(monthly("JOD 1.250", "JOD 1.300", "IQD 750")))


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("price", ["1.250", "1.300", "1"]),
        ("price", ["125.500", "126.250", "130"]),
        ("Price (TND)", ["1,250", "1,300", "2"]),
        ("Price (TND)", ["1.250", "1.300", "950"]),
    ],
)
def test_a_small_whole_number_does_not_show_thousands(file, header, cells):
    table = file(monthly(*cells, header=header))
    with pytest.raises(InputError, match="`decimal"):
        read_prices(table)
    assert prices(table, decimal=cells[0][-4])[0] == float(cells[0].replace(",", "."))


def test_status_letters_are_no_part_of_a_price(file):
    assert sorted(prices(CASES / "status-letters.tsv")) == [17.2, 17.55, 18.05, 19.1, 20.3, 21.4, 22.75]
    marked = file(monthly("1.5", "1.6 bep", "1.7 r", "1.8E", "1.9 (P)", "2.1 s", ": c", "2.2 f"))
    assert prices(marked) == [1.5, 1.6, 1.7, 1.8, 1.9, 2.1]
    assert read_prices(marked).series["currency"].to_list() == [None]
    assert reasons(marked) == ["no price", "publisher's forecast"]


@pytest.mark.parametrize("cells", [("£1.20", "£1.10", "85 p"), ("1.20", "1.10", "85p")])
def test_pence_are_not_pounds(file, cells):
    assert prices(file(monthly(*cells))) == [1.2, 1.1]


def test_week_53_is_the_years_last(file):
    rows = read_prices(CASES / "week-53.csv").rows
    assert rows.filter(price=13)["date"].to_list() == [date(2021, 12, 27)]
    weeks = read_prices(file("year,week,price\n2020,53,1\n2021,0,2\n2021,54,3\n"))
    assert weeks.rows["date"].to_list() == [date(2020, 12, 28), date(2021, 1, 4)]


def test_an_annual_value_is_not_januarys():
    assert pricevane.clean(CASES / "annual-beside-months.csv")["price"].to_list() == [400, 410, 430, 460]


@pytest.mark.parametrize(
    ("header", "summary", "months"),
    [
        ("End date", "2021-01-01,2021-12-31", ["2021-01-31", "2021-02-28"]),
        ("reference_period_end", "2021-01-01,2021-03-31T23:59:59", ["2021-01-31T23:59:59", "2021-02-28T23:59:59"]),
        ("Frequency", "2021-01-01,A", ["M", "M"]),
        ("Frequency", "2021-01-01,Quarterly", ["Monthly", "Monthly"]),
        ("Mois", "2021-12-31,Annuel", ["janvier", "février"]),
    ],
)
def test_a_column_shows_a_row_to_be_a_summary(file, header, summary, months):
    rows = [f"{summary},500", f"2021-01-01,{months[0]},400", f"2021-02-01,{months[1]},410"]
    table = file("\n".join([f"date,{header},price", *rows]))
    assert prices(table) == [400, 410]
    assert reasons(table) == ["summary of finer prices"]


def test_footnote_numbers_do_not_part_editions():
    found = read_prices([CASES / "footnote-2023.csv", CASES / "footnote-2024.csv"])
    assert found.series["commodity"].to_list() == ["Lentils, 900 grams", "Pears, per kilogram"]
    assert found.rows.height == 8


@pytest.mark.parametrize(
    ("labels", "notes", "expected"),
    [
        (["Rice 1 2", "Tea"], ["1,Local.", "2,Loose."], ["Rice", "Tea"]),
        (["Rice (1)", "Tea[a]"], ["(1) Local.", "[a] Loose."], ["Rice", "Tea"]),
        (["Rice 1/", "Tea*"], ["1/ Local.", "*Loose."], ["Rice", "Tea"]),
        (["Rice¹", "Tea 2"], ["1. Local."], ["Rice", "Tea 2"]),
        (["Rice No. 1", "Milk 2%"], ["1,Local.", "2,Loose."], ["Milk 2%", "Rice No. 1"]),
        (["Rice 1", "Rice 2"], ["1,Local.", "2,Loose."], ["Rice 1", "Rice 2"]),
        (["Rice 1", "Tea 2"], [], ["Rice 1", "Tea 2"]),
    ],
)
def test_only_marks_that_a_note_explains_are_taken_off(file, labels, notes, expected):
    rows = [
        f"{label},2024-0{month}-01,{10 * number + month}" for number, label in enumerate(labels) for month in (1, 2, 3)
    ]
    found = read_prices(file("\n".join(["item,date,price", *rows, "", *notes, ""])))
    assert found.series["commodity"].to_list() == expected


def test_wfp_files_give_their_countries():
    series = pricevane.forecast(CASES / "countries", model="naive", horizon=1)
    assert series["country"].to_list() == ["AGO", "KEN", "MRT", "UGA"]
    for code in (each.alpha_3 for each in pycountry.countries):
        for name in (f"wfp_food_prices_{code.lower()}", f"wfp_food_prices_{code}_qc (1)"):
            assert country_in(name) == code


def test_a_month_is_a_country_only_beside_another_code():
    assert countries_in(["prices_mar", "prices_ken"]) == ["MAR", "KEN"]
    assert countries_in(["prices_mar", "prices_ago", "prices_abr"]) == [None] * 3


@pytest.mark.parametrize(
    ("name", "markets", "countries"),
    [
        (
            "prices",
            ["Gulu UGX", "Gulu USD", "Kitui KES", "Busia KES", "Busia UGX"],
            ["KEN", "KEN", "UGA", "UGA", "UGA"],
        ),
        ("prices", ["Gao XOF", "Wa GHS"], [None, "GHA"]),
        ("prices", ["Baidoa SOS", "Burao SLS"], [None, None]),
        ("prices", ["Atar MRO", "Kiffa MRU"], [None, None]),
        ("prices", ["Idlib TRY", "Homs SYP"], [None, None]),
        ("prices", ["Gulu UGX", "Busia KES", "Busia UGX"], [None] * 3),
        ("afghanistan", ["Herat AFN", "Khost PKR"], [None, None]),
    ],
)
def test_currencies_show_several_countries(file, name, markets, countries):
    rows = [f"2024-01-01,{each.replace(' ', ',')},5" for each in markets]
    table = file("\n".join(["date,market,currency,price", *rows]), f"{name}.csv")
    assert read_prices(table).series["country"].to_list() == countries


def test_a_country_that_reports_late_is_not_stale_beside_another():
    both = pl.concat(pl.read_csv(CASES / "countries" / f"wfp_food_prices_{code}.csv") for code in ("ago", "ken"))
    assert pricevane.forecast(both, model="naive", horizon=1)["market"].to_list() == ["Luanda", "Kitui"]


def test_terms_of_sale_are_no_commodity(file, read):
    assert read(CASES / "preco_soja.csv")[0] == "soja|R$|2023-03-13|161.2"
    others = [file(monthly("5", "6", header="Spot"), f"{name}.csv") for name in ("tilapia", "canola")]
    assert read_prices(others).series["commodity"].to_list() == ["canola", "tilapia"]
    assert read(file(monthly("5", "6", header="Basmati"), "Rice.csv"))[0] == "Rice|Basmati|2024-01-01|5"
    assert read(file(monthly("5", "6", header="Wheat"), "Rice.csv"))[0] == "Wheat|2024-01-01|5"


def test_a_unit_under_the_first_month_does_not_lose_it():
    assert sorted(prices(CASES / "unit-under-first-month.csv")) == [3.1, 3.2, 3.3, 4.5, 4.6, 4.7]


def test_a_date_column_in_another_calendar_is_refused_by_name(file):
    with pytest.raises(InputError, match="Minguo"):
        read_prices(CASES / "minguo.csv")
    with pytest.raises(InputError, match="Solar Hijri"):
        read_prices(file("item,1402/01,1402/02\nRice,5,6\nTea,1,2\n"))


def test_codes_under_an_unknown_header_stay_apart(file):
    rows = [f"2024-0{month}-01,{code}" for month in (1, 2) for code in ("aB3x,1", "Ab3X,2")]
    assert read_prices(file("\n".join(["date,code,price", *rows]))).series.height == 2
