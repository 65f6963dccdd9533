"""Tables that are read as a layout file says."""

import random
import re
import textwrap
import tomllib
from datetime import date
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from typer.testing import CliRunner

import pricevane
from pricevane.cli import app
from pricevane.errors import InputError
from pricevane.prices.reading import read_prices
from pricevane.tables.grids import column_index, column_letters

ROOT = Path(__file__).parents[2]
WIDE = "Date,Gulu,Lira\n2024-01-15,1,2\n"


def toml(text):
    return tomllib.loads(textwrap.dedent(text).replace("; ", "\n"))


@pytest.mark.parametrize(
    ("text", "layout", "lines"),
    [
        (
            "Report\n\nWhen,Where,Paid\n03/04/2024,Gulu,999.00\n03/05/2024,Gulu,1.250\n",
            'date.column = "when"; market.column = "Where"; price.column = "Paid"; unit.text = "kg"; missing = [999]; '
            'date_order = "mdy"; decimal = ","',
            ["Gulu|kg|2024-03-05|1250"],
        ),
        (
            "2024-01,1,2\n",
            'rows = "1-"; date.column = "A"; price.column = "B-"; commodity.text = ["Rice", "Oil"]',
            ["Oil|2024-01-01|2", "Rice|2024-01-01|1"],
        ),
        (
            'Date,"Maize, retail (KES/kg)",Beans\n2024-01,1,2\n',
            'date.column = "A"; price.column = "B-C"; commodity.row = 1; unit.row = 1; currency.row = 1; '
            "price_type.row = 1",
            ["Beans|2024-01-01|2", "Maize|kg|Retail|KES|2024-01-01|1"],
        ),
        (
            ",2023,,2024\nItem,Nov,Dec,Jan\nRice,1,2,3\n",
            'commodity.column = "A"; price.column = "B-D"; year.row = 1; month.row = 2',
            ["Rice|2023-11-01|1", "Rice|2023-12-01|2", "Rice|2024-01-01|3"],
        ),
        (
            "Month,2021,2022\nDec,1,2\nJan,3,\n",
            'month.column = "A"; price.column = "B-C"; year.row = 1; first_month = 7; add_years = -1',
            ["2020-12-01|1", "2021-01-01|3", "2021-12-01|2"],
        ),
        (
            "Prices in 2023 (2018=100)\n,3 Jan,10 févr.\nRice,1,2\n",
            'commodity.column = "A"; price.column = "B-C"; year.cell = "A1"; date.row = 2; date_format = "dd mmm"',
            ["Rice|2023-01-03|1", "Rice|2023-02-10|2"],
        ),
        (
            "Survey of 15 March 2024\nItem,Price\nRice,1\n",
            'commodity.column = "Item"; price.column = "Price"; date.cell = "A1"; market.name = "file"',
            ["prices|Rice|2024-03-15|1"],
        ),
        (
            "d,p\n112/03/14,5\n",
            'date.column = "d"; price.column = "p"; date_format = "yyyy/mm/dd"; add_years = 1911',
            ["2023-03-14|5"],
        ),
        (
            "d:p\n140324:5\n",
            'date.column = "d"; price.column = "p"; date_format = "ddmmyy"; separator = ":"',
            ["2024-03-14|5"],
        ),
        (
            "Year,Month,W1,W2\n2024,Feb,1,2\n,Mar,3,\n",
            'year.column = "A"; year.fill = true; month.column = "B"; week.row = 1; price.column = "C-D"',
            ["2024-02-01|1", "2024-02-08|2", "2024-03-01|3"],
        ),
        (
            ",Rice,,Oil\n,Fine,Coarse,\n2024-01,1,2,3\n",
            'date.column = "A"; price.column = "B-D"; commodity.row = 1; variety.row = 2',
            ["Oil|2024-01-01|3", "Rice|Coarse|2024-01-01|2", "Rice|Fine|2024-01-01|1"],
        ),
        (
            "Item,Jan 2024\nNORTH\nRice,1\nOil,\nSalt,2\nSOUTH\nOil,3\n",
            'region.group = "A"; commodity.column = "A"; price.column = "B"; date.row = 1',
            ["NORTH|Rice|2024-01-01|1", "NORTH|Salt|2024-01-01|2", "SOUTH|Oil|2024-01-01|3"],
        ),
        (
            "Date,Gulu - Rice,Lira - Oil\n2024-01,1,2\n",
            'date.column = "A"; price.column = "B-C"; market = {row = 1, split = "-", part = 1, only = "lira"}; '
            'commodity = {row = 1, split = "-", part = 2}',
            ["Lira|Oil|2024-01-01|2"],
        ),
        (
            "Rice,,,Oil\nDate,Gulu,,Date,Lira\n2024-01,1,,2020-01,2\n\nSalt\nDate,Arua\n2024-01,3\n",
            'market.row = 2; date.column = "A"; price.column = "B"; rows = "3-3"; [[block]]; commodity.cell = "A1"; '
            '[[block]]; commodity.cell = "D1"; date.column = "D"; price.column = "E"; '
            '[[block]]; commodity.cell = "A5"; market.row = 6; rows = "7-"',
            ["Arua|Salt|2024-01-01|3", "Gulu|Rice|2024-01-01|1", "Lira|Oil|2020-01-01|2"],
        ),
        (
            "Date,Price\n2024-01,1,200\n2024-02,900\n2024-03,950\n",
            'date.column = "A"; price.column = "B"',
            ["2024-02-01|900", "2024-03-01|950"],
        ),
    ],
)
def test_tables_are_read_as_declared(file, read, text, layout, lines):
    assert read(file(text), layout=toml(layout)) == lines


def test_a_workbooks_letters_numbers_and_dates_are_those_on_the_screen(workbook, read):
    rows = [[], [None, None, "Day", "Price"], [None, None, date(2024, 3, 4), 1.125], [None, None, "05.03.24", "1.250"]]
    layout = toml('date.column = "C"; price.column = "D"; rows = "3-"; decimal = ","; date_format = "dd.mm.yy"')
    path = workbook({"Gulu": rows, "Notes": [["none"]]})
    with pytest.raises(InputError, match='sheet = "Gulu"'):
        read(path, layout=layout)
    layout |= toml('sheet = "gulu"; market.name = "sheet"')
    assert read(path, layout=layout) == ["Gulu|2024-03-04|1.125", "Gulu|2024-03-05|1250"]
    assert read_prices(path, layout=layout).rows["row"].to_list() == [3, 4]


@pytest.mark.parametrize("kind", [pl.DataFrame, pd.DataFrame])
def test_a_frames_names_are_its_first_row(read, kind):
    frame = kind({"on": [date(2024, 1, 15)], "Gulu": [1.125], "Lira": [2]})
    layout = toml('date.column = "on"; price.column = "B-"; market.row = 1')
    assert read(frame, layout=layout) == ["Gulu|2024-01-15|1.125", "Lira|2024-01-15|2"]


@pytest.mark.parametrize("seed", range(8))
def test_any_arrangement_of_a_table_gives_its_prices_back(file, workbook, read, seed):
    """Each role runs down or across at random, with merged cells, anywhere on the sheet."""
    pick = random.Random(seed)
    values = {"market": ["Gulu", "Lira"], "commodity": ["Oil", "Rice"], "year": [2023, 2024], "month": [1, 2, 3]}
    roles, cut, top, left = pick.sample(list(values), 4), pick.randint(1, 3), pick.randrange(3), pick.randrange(3)
    down, across = (pd.MultiIndex.from_product([values[role] for role in own]) for own in (roles[:cut], roles[cut:]))

    def merged(index, at, level):
        return None if at and index[at - 1][: level + 1] == index[at][: level + 1] else index[at][level]

    rows = [[None] * cut + [merged(across, at, level) for at in range(len(across))] for level in range(4 - cut)]
    expected = []
    for at, start in enumerate(down):
        prices = [pick.randint(1, 99999) / 1000 for _ in across]
        rows.append([merged(down, at, level) for level in range(cut)] + prices)
        for end, price in zip(across, prices, strict=True):
            key = dict(zip(roles, start + end, strict=True))
            expected.append("{market}|{commodity}|{year}-{month:02}-01|".format(**key) + f"{price:.10g}")
    rows = [[]] * top + [[None] * left + row for row in rows]
    layout = {role: {"column": column_letters(left + at), "fill": True} for at, role in enumerate(roles[:cut])}
    layout |= {role: {"row": top + at + 1} for at, role in enumerate(roles[cut:])}
    layout["price"] = {"column": f"{column_letters(left + cut)}-"}
    text = "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)
    assert (
        read(workbook({"Sheet": rows}), layout=layout) == read(file(text.encode()), layout=layout) == sorted(expected)
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("markt.row = 1", r'no key "markt"\. Did you mean market\?'),
        ('market.colum = "B"', r"Did you mean market\.column\?"),
        ('market = "B"', r'Write market\.column = "B"'),
        ('market.row = "1"', r"market\.row is .*Give a number"),
        ('market = {row = 1, text = "x"}', "exactly one of"),
        ("market.row = 9", "row 9, but prices.csv ends at row 2|rows starts at row 10"),
        ('market.text = "Gulu"', "the cells B2 and C2 of prices.csv get the same labels"),
        ('market.text = ["a", "b", "c"]', "Give one, or 2"),
        ('market.cell = "F1"', "that cell of prices.csv is empty"),
        ('market = {row = 1, only = "Arua"}', 'only has "Arua", but the table has "Gulu", "Lira"'),
        ('price.column = "Cost"', r'no such column.*A to C, or a header: "Date"'),
        ('price.column = "A"', "another role"),
        ("rows = 2", '"5-" for row 5 to the end'),
        ('rows = "9-2"', "rows is"),
        ('date_format = "%d/%m/%Y"', "dd/mm/yyyy"),
        ('date_format = "dd/mm/yyyy"; date.column = "B"', 'does not fit "1"'),
        ("year.text = 2024", "the dates have date, year"),
        ('[block]; rows = "2-"', "two brackets"),
        ('[[block]]; decimal = ","', "above the first"),
    ],
)
def test_a_bad_layout_names_its_key_and_the_fix(file, change, message):
    with pytest.raises(InputError, match=message):
        read_prices(file(WIDE), layout=toml('date.column = "A"; price.column = "B-C"; market.row = 1') | toml(change))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("price.column = B", "line 1"),
        ("# é".encode("cp1252"), "UTF-8"),
        ("rows =\u00a0'2-'", "price"),
        ("", "empty"),
    ],
)
def test_a_file_that_is_no_layout_is_refused(file, content, message):
    with pytest.raises(InputError, match=f"layout.toml.*{message}"):
        read_prices(file(WIDE), layout=file(content, "layout.toml"))


def test_merged_cells_are_asked_about(file):
    with pytest.raises(InputError, match=r"market\.fill = true"):
        read_prices(
            file("d,m,p\n2024-01,Gulu,1\n2024-02,,2\n"),
            layout=toml('date.column = "d"; market.column = "m"; price.column = "p"'),
        )


def test_no_row_is_lost_without_a_word(file, caplog):
    layout = toml('date.column = "A"; price.column = "B"; rows = "2-3"')
    prices = read_prices(file("d,p\n2024-01,1\n2024-02,\n2024-03,3\n"), layout=layout)
    assert prices.rejects.select("row", "reason").rows() == [(3, "no price")]
    assert "more numbers from row 4 on" in caplog.text


def test_the_command_takes_a_layout_and_its_options_overrule_it(file):
    layout = file('\ufeffdate.column = "A"\r\nprice.column = "B"\r\n', "layout.toml")
    words = ["clean", str(file(WIDE)), "--layout", str(layout), "--column", "price=Lira", "--out", "-"]
    assert pl.read_csv(CliRunner().invoke(app, words).stdout.encode())["price"].to_list() == [2]


def test_column_letters():
    assert [column_letters(each) for each in (0, 25, 26, 701, 702, 16_383)] == ["A", "Z", "AA", "ZZ", "AAA", "XFD"]
    assert all(column_index(column_letters(each)) == each for each in range(800))


def test_the_manuals_examples_give_the_prices_in_them(file):
    page = (ROOT / "docs/reference/layouts.md").read_text("utf-8")
    examples = re.findall(r"\|---.*\n((?:\| \*\*\d.*\n)+)\n```toml\n([^`]*)```", page)
    assert len(examples) > 3
    for table, layout in examples:
        rows = [[cell.strip() for cell in line.split("|")[2:-1]] for line in table.splitlines()]
        prices = pricevane.clean(file("".join("\t".join(row) + "\n" for row in rows)), layout=tomllib.loads(layout))
        written = [float(cell) for row in rows for cell in row if re.fullmatch(r"\d{2,3}", cell) and cell != "999"]
        assert sorted(prices["price"]) == sorted(written)
