"""Follow what a refusal advises, and the table is read, or another question comes."""

import re
import tomllib
from ast import literal_eval
from pathlib import Path

import pytest

from pricevane.errors import MENTION, InputError
from pricevane.prices.reading import read_prices

CASES = Path(__file__).parents[1] / "cases/reading"
# Each table, and how many prices the printed layout reads from it.
UNCLEAR = [
    ("date,price\n112/03/14,5\n112/03/15,6\n", 2),
    ("date,price\n14.03.2566,5\n15.03.2566,6\n", 2),
    ("2024-01-01,4\n2024-01-02,5\n", 2),
    ("Rice,45292,45300,45370\nOil,1,2,3\n", 3),
    ("Date,Maize,Beans\n2024-01,1,2\nDate,Beans,Maize\n2024-02,2,1\n", 4),
    ("Item,Jan-23,Feb-23\nRice,1,2\nOil,3,4\nItem,Jan-24,Feb-24\nRice,5,6\nOil,7,8\n", 8),
    ("Item,Jan-23,Feb-23\nRice,1,2\nOil,3,4\nLater,Jan-24,Feb-24\nRice,5,6\nOil,7,8\n", 8),
    ("Maize\nDate,Gulu,Lira\n2024-01,1,2\n2024-02,1,2\nBeans\nDate,Gulu,Lira\n2024-01,3,4\n", 6),
    ("Date,Maize,,Date,Beans\n2024-01,1,,2020-01,2\n2024-02,1,,2020-02,2\n", 4),
    ("Fiscal year,Month,Price\n2020/21,Dec,1\n2020/21,Jan,2\n", 2),
    ("Year,Jan,Feb,Mar\n2020/21,1,2,3\n2021/22,4,5,6\n", 6),
    ("Prices in 2023\nItem,Jan,Feb,Mar\nRice,1,2,3\nOil,4,5,6\n", 6),
    ("Item,Jan,Feb,Mar\nRice,1,2,3\n", 3),
    ("Item,W1,W2\nRice,1,2\n", 2),
    ("Survey of 15 March 2024\nMarket,Rice,Beans\nGulu,10,20\nLira,11,21\n", 4),
    ("Market,Item,Price\nGulu,Rice,10\n", 1),
    ("Date,Market,Item,Min,Max\n2024-01,Gulu,Rice,10,20\n2024-02,Gulu,Rice,11,21\n", 4),
    ("Date,Market,Item,Foo,Bar\n2024-01,Gulu,Rice,10,20\n2024-02,,Rice,11,21\n", 4),
    ("Date,Rice,Rice\n2024-01,10,20\n2024-02,11,21\n", 4),
    ("Date,Market,Item,Price,Price\n2024-01,Gulu,Rice,10,20\n", 2),
    ("Date,Stock\n2024-01,10\n2024-02,11\n", 2),
]
OPTIONS = [
    "Date,Price\n03/04/2024,1\n05/06/2024,2\n",
    "Date;Price\n2024-01;1.250\n2024-02;1.300\n",
    "Date;Marché;Prix\n03/04/2024;Ségou;1.250\n05/06/2024;Ségou;1.300\n".encode("cp1252"),
    "Date\tPrice\n2024-01\t1\n".encode("utf-16"),
]


def sketch_in(message):
    """With the lines that the user is asked to fill in as they stand."""
    return tomllib.loads(re.sub(r"(?m)^# ", "", message.partition("layout.toml'`:")[2]))


def advised(message):
    cause = message.splitlines()[0]
    for name, value in MENTION.findall(cause):
        if value and "HEADER" not in value:
            yield {name: literal_eval(value)}


def follow(path, options, asked):
    """Whether some answer leads to prices. No answer may bring its own question back."""
    try:
        return bool(read_prices(path, **options).rows.height)
    except InputError as refusal:
        message = str(refusal)
    assert message not in asked
    if "encoding" in options and "`encoding" in message:
        return False
    answers = [
        options | each | {"column": options.get("column", {}) | each.get("column", {})} for each in advised(message)
    ]
    answers += [{"layout": sketch_in(message)}] * ("layout.toml'`:" in message)
    return sum(follow(path, each, [*asked, message]) for each in answers) > 0


@pytest.mark.parametrize(("text", "count"), UNCLEAR)
def test_the_printed_layout_reads_every_price(file, text, count):
    with pytest.raises(InputError) as refusal:
        read_prices(file(text))
    assert read_prices(file(text), layout=sketch_in(str(refusal.value))).rows.height == count


@pytest.mark.parametrize("text", [*(text for text, _ in UNCLEAR), *OPTIONS])
def test_advice_leads_to_prices(file, text):
    assert follow(file(text), {}, [])


def test_the_printed_layout_names_its_sheet(workbook, read):
    path = workbook(
        {
            "Notes": [["By the market office"]],
            "Gulu": [["Prices, 2023"], ["Item", "Jan", "Feb", "Mar"], ["Rice", 1, 2, 3]],
        }
    )
    with pytest.raises(InputError) as refusal:
        read(path)
    assert read(path, layout=sketch_in(str(refusal.value))) == [f"Rice|2023-0{each}-01|{each}" for each in (1, 2, 3)]


@pytest.mark.parametrize("encoding", [None, "cp1252"])
def test_a_web_page_is_named_at_once(file, encoding):
    for path in (CASES / "html-table.xls", file("\n<html>é".encode("utf-16")), file("MIME-Version: 1.0\n", "a.xls")):
        with pytest.raises(InputError, match="is a web page"):
            read_prices(path, encoding=encoding)
