"""The layouts follow publishers' own; the numbers are made up."""

from datetime import date
from pathlib import Path

import pandas as pd
import pytest

from pricevane import InputError
from pricevane.prices.cpi import headline_of, read_cpi

MOSPI = """Sector,Year,Month,Egg,Food and beverages,Clothing,Clothing and footwear,Housing,General index
Rural,2014,February,1,110,2,120,NA,130
Urban,2014,February,1,111,2,121,141,131
Rural+Urban,2014,February,1,112,2,122,141,132
Rural,2014,Marcrh,1,113,2,123,-,133
Rural+Urban,2014,November ,1,114,2,NA,142,134
"""
CASES = Path(__file__).parents[1] / "cases/cpi"
PUBLISHED = Path(__file__).parents[3] / "shared/data/cpi"
REAL = Path(__file__).parents[3] / "shared/data/news/india/All_India_Index_Upto_Feb24.csv"


def read_headline(data, **options):
    return headline_of(read_cpi(data, **options))


@pytest.fixture
def save(tmp_path):
    def write(text, name="cpi.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_mospi(save):
    assert read_headline(save(MOSPI)).rows() == [(date(2014, 2, 1), 132), (date(2014, 11, 1), 134)]
    rural = read_cpi(save(MOSPI), sector="rural").filter(month=date(2014, 3, 1))
    assert dict(rural.select("basket", "index").rows()) == {"clothing": 123, "food": 113, "headline": 133}


def test_fred_series_name_their_baskets(save):
    food = save("observation_date,CPIUFDNS\n2020-01-01,261.1\n2020-02-01,.\n", "a.csv")
    other = save("DATE,KENCPIALLMINMEI\n2020-01-01,204.5\n", "b.csv")
    assert read_cpi([food, other]).select("basket", "index").rows() == [("food", 261.1), ("headline", 204.5)]
    assert read_headline(food).rows() == [(date(2020, 1, 1), 261.1)]


def test_a_long_table(save):
    rows = read_cpi(save("month;basket;index\n2020-01;Food;101,5\n2020-01;All items;100,2\n"))
    assert rows.select("basket", "index").rows() == [("food", 101.5), ("headline", 100.2)]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("date,cpi\n2020-01-01,100\n2020-01-15,101\n", {}, "two values for 2020-01: 100 in row 2 and 101 in row 3"),
        ("date,cpi\n2020-01-01,0.4\n2020-02-01,-0.2\n", {}, "is -0.2 in 2020-02. Give the index itself"),
        ("date,cpi\n2020-01-01,100\nsoon,101\n", {}, 'row 3: "soon" is not a month'),
        ("date,value\n2020-01,5.1\n2020-02,5.2\n", {}, "is 5.1 in 2020-01. Give the index itself"),
        ("date,Food (% change)\n2020-01,65\n2020-02,66\n", {}, "not its rate of change"),
        ("date,cpi\n2020-01,204\n2020-02,205\n2020-03,107\n", {}, "falls from 205 to 107 in 2020-03. If its base"),
        ("date,Area,cpi\n2020-01,Kenya,100\n2020-01,Uganda,101\n", {}, "as in `place='Kenya'`"),
        ("date,a,b\n2020-01-01,100,101\n", {}, "which of"),
        ("date,cpi\n2020-01-01,100\n", {"sector": "rural"}, "has no sector column"),
    ],
)
def test_refusals(save, text, options, message):
    with pytest.raises(InputError, match=message):
        read_cpi(save(text), **options)


@pytest.mark.skipif(not REAL.exists(), reason="MoSPI's own file is not beside the checkout")
def test_mospis_own_file():
    assert read_headline(REAL, sector="urban").row(-1) == (date(2024, 2, 1), 184)
    assert read_cpi(REAL)["basket"].n_unique() == 7


def test_a_table_as_a_spreadsheet_saves_it(save):
    rows = read_headline(save("Year,Month,CPI\n2020.0,1.0,100.5\n2020.0,2.0,#DIV/0!\n2020.0,3.0,101.5\n"))
    assert rows.rows() == [(date(2020, 1, 1), 100.5), (date(2020, 3, 1), 101.5)]


@pytest.mark.parametrize(
    "text",
    [
        "Area,Year,Item,Months,Value\n"
        'Kenya,2023,"Consumer Prices, Food Indices (2015 = 100)",January,110\n'
        'Kenya,2023,"Consumer Prices, Food Indices (2015 = 100)",February,111\n'
        'Kenya,2023,"Consumer Prices, General Indices (2015 = 100)",January,100\n'
        'Kenya,2023,"Consumer Prices, General Indices (2015 = 100)",February,101\n'
        "Kenya,2023,Food price inflation,February,7\n",
        "unit,coicop,geo,TIME_PERIOD,OBS_VALUE\nI15,CP00,AT,2023-01,100\nI15,CP00,AT,2023-02,101\n"
        "I15,CP01,AT,2023-01,110\nI15,CP01,AT,2023-02,111\nI15,CP07,AT,2023-02,120\n",
        "INDEX_TYPE,COICOP_1999,TIME_PERIOD,OBS_VALUE\nCPI,_T,2023-M01,100\nCPI,_T,2023-M02,101\n"
        "CPI,CP01,2023-M01,110\nCPI,CP01,2023-M02,111\n",
        "Year,Month,Overall CPI,Food & Non-Alcoholic Beverages,Inflation\n2023,Jan,100,110,5\n,Feb,101,111,6\n",
        'Tahun;Bulan;Umum;"Makanan, Minuman dan Tembakau"\n2023;Januari;100,0;110,0\n2023;Februari;101,0;111,0\n',
        "Code,,Weight,Jan 2023,Feb 2023\n,All Items Index,1000,100,101\n1,Food,270,110,111\n7,Transport,90,120,121\n",
        "Year,Group,Jan,Feb,Annual\n2023,General,100,101,104\n2023,Food,110,111,114\n",
    ],
)
def test_other_publishers_layouts(save, text):
    months = date(2023, 1, 1), date(2023, 2, 1)
    assert read_cpi(save(text)).rows() == [
        (month, basket, level + step)
        for basket, level in (("food", 110), ("headline", 100))
        for step, month in enumerate(months)
    ]


def test_the_only_label_is_the_headline_whatever_it_is_called(save):
    path = save("date,item,value\n2023-01,National CPI,100\n2023-02,National CPI,101\n")
    assert read_cpi(path).select("basket", "index").rows() == [("headline", 100), ("headline", 101)]


def test_a_pandas_index_of_months():
    frame = pd.DataFrame({"cpi": [100, 101]}, index=pd.period_range("2023-01", periods=2, freq="M"))
    assert read_headline(frame).rows() == [(date(2023, 1, 1), 100), (date(2023, 2, 1), 101)]


def test_a_fall_that_may_be_a_new_base_is_asked_about(save):
    path = save("date,cpi\n2023-11,116.1\n2023-12,116.5\n2024-01,105.2\n")
    with pytest.raises(InputError, match=r"falls from 116.5 to 105.2 in 2024-01.*`levels=True`"):
        read_cpi(path)
    assert read_cpi(path, layout={"levels": True}).height == read_cpi(path, levels=True).height == 3


def test_a_lone_fall_that_ends_far_from_100_is_real(save):
    values = [150, 150.5, 151, 139, 139.5]
    assert read_cpi(save(monthly("cpi", values)))["index"].to_list() == values


@pytest.mark.parametrize("slips", [[11.17], [1117, 1120]])
def test_a_slipped_digit_is_a_missing_month(save, caplog, slips):
    assert read_cpi(save(monthly("cpi", [110, 111, *slips, 113, 114])))["index"].to_list() == [110, 111, 113, 114]
    assert "in 2000-03, far from" in caplog.text


def monthly(header, values):
    return f"date,{header}\n" + "".join(f"{2000 + n // 12}-{n % 12 + 1:02},{each}\n" for n, each in enumerate(values))


@pytest.mark.parametrize("header", ["cpi", "value", "index"])
@pytest.mark.parametrize("growth", [1.004, 1.8])
def test_an_index_below_50_is_an_index(save, header, growth):
    values = [round(0.001 * growth**month, 9) for month in range(18)]
    assert read_cpi(save(monthly(header, values)))["index"].to_list() == values


def test_rates_are_known_by_their_moves_under_any_name(save):
    with pytest.raises(InputError, match="not its rate of change"):
        read_cpi(save(monthly("cpi", [5.1, 5.4, 5.2, 5.6, 5.3, 5.8, 6.1, 5.9])))


@pytest.mark.parametrize("name", ["food-and-grand-total.xlsx", "stacked-blocks.xlsx"])
def test_the_grand_totals_levels_are_the_headline(name):
    cpi = read_cpi(CASES / name)
    assert headline_of(cpi)["price"].to_list() == pytest.approx([102 * 1.003**month for month in range(110)])
    assert cpi.filter(basket="food")["index"].to_list() == pytest.approx([102 * 1.005**month for month in range(110)])


@pytest.mark.parametrize(
    "text",
    [
        "Group,Jan 2023,Feb 2023\nFood,110,111\nBig basket,100,101\n",
        "Date,Food,Big basket\n2023-01,110,100\n2023-02,111,101\n",
    ],
)
def test_food_does_not_stand_in_for_a_headline_of_unknown_name(save, text):
    with pytest.raises(InputError, match="`headline='Big basket'`"):
        read_cpi(save(text))
    assert read_headline(save(text), headline="Big basket")["price"].to_list() == [100, 101]
    assert read_headline(save(text), layout={"headline": "big basket"})["price"].to_list() == [100, 101]


@pytest.mark.parametrize(
    "text",
    [
        "Prices by city,,,\n,2023,,\n,January,February,March\nKOTA A,90,91,92\nKOTA B,80,81,82\nINDONESIA,100,101,\n",
        "Date,Region,CPI\n2023-01,National,100\n2023-01,North,90\n2023-02,National,101\n2023-02,North,91\n",
        "Date,CPI\n2023-01,100\n2023-02,101\n\nMonthly % change,\nDate,CPI\n2023-01,0.5\n2023-02,1\n",
        "Date,Measure,Group,Value\n2023-01,Index,Total,100\n2023-01,% change,Total,4\n2023-02,Index,Total,101\n",
        "Period,CPI\n2023,104\n2023 JAN,100\n2023 FEB,101\nTotal,305\n",
        "Mois;Indice global;Produits alimentaires\njanv. 2023;100,0;110,5\nfévr. 2023;101,0;111,5\n",
        "Division,Weight,44927,44958\nFood,300,110,111\nAll items,1000,100,101\n",
    ],
)
def test_the_whole_countrys_monthly_levels_are_picked(save, text):
    assert read_headline(save(text)).rows() == [(date(2023, 1, 1), 100), (date(2023, 2, 1), 101)]


def test_a_file_for_each_year(save):
    paths = [save(f"date,cpi\n{year}-01,{year - 1920}\n", f"{year}.csv") for year in (2022, 2023)]
    assert read_cpi(paths)["index"].to_list() == [102, 103]


def test_a_title_of_food_makes_no_headline(save):
    assert read_cpi(save("Date,Retail food basket index\n2023-01,100\n"))["basket"].to_list() == ["food"]


def test_the_readers_options_are_offered(save):
    path = save("")
    path.write_bytes("Date,Pays,CPI\n03/04/2023,Bénin,100\n03/05/2023,Bénin,101\n".encode("cp1252"))
    with pytest.raises(InputError, match="`encoding='cp1252'`"):
        read_cpi(path)
    with pytest.raises(InputError, match="`date_order='dmy'`"):
        read_cpi(path, encoding="cp1252")
    assert read_cpi(path, layout={"encoding": "cp1252", "date_order": "dmy"})["month"][1] == date(2023, 5, 1)


def test_a_declared_layout(save):
    layout = {"price": {"column": "B-C"}, "commodity": {"text": ["Food", "headline"]}, "month": {"column": "A"}}
    rows = read_cpi(save("CPI for 2023 (2018=100)\n1,110,100\n"), layout=layout | {"year": {"cell": "A1"}})
    assert rows.rows() == [(date(2023, 1, 1), "food", 110), (date(2023, 1, 1), "headline", 100)]


@pytest.mark.skipif(not PUBLISHED.exists(), reason="the publishers' files in ../shared are absent")
def test_published_files_of_many_places():
    assert read_headline(PUBLISHED / "bps").row(-1) == (date(2023, 12, 1), 116.56)
    assert read_headline(PUBLISHED / "bps", place="Merauke").row(0) == (date(2023, 1, 1), 111.48)
    bulk = read_cpi(PUBLISHED / "faostat-all-countries.csv.gz", place="AFG", encoding="cp1252")
    assert bulk.row(0) == (date(2000, 1, 1), "food", 24.356332)
    assert set(bulk["basket"]) == {"food", "headline"}
