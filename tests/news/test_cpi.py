"""The layouts are MoSPI's and FRED's; the numbers are made up."""

from datetime import date
from pathlib import Path

import pytest

from pricevane import InputError
from pricevane.api.cpi import read_cpi, read_headline

MOSPI = """Sector,Year,Month,Egg,Food and beverages,Clothing,Clothing and footwear,Housing,General index
Rural,2014,February,1,110,2,120,NA,130
Urban,2014,February,1,111,2,121,141,131
Rural+Urban,2014,February,1,112,2,122,141,132
Rural,2014,Marcrh,1,113,2,123,-,133
Rural+Urban,2014,November ,1,114,2,NA,142,134
"""
REAL = Path(__file__).parents[3] / "shared/data/news/india/All_India_Index_Upto_Feb24.csv"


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
