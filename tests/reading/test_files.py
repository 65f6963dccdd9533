import gzip
import logging
import random
import zipfile
from io import BytesIO
from pathlib import Path

import polars as pl
import pytest

from pricevane.errors import InputError
from pricevane.prices.reading import read_prices
from pricevane.tables import delimited, reading, workbooks

SHARED = Path(__file__).parents[3] / "shared" / "data" / "prices"
GOOD = "date,market,commodity,price,currency\n2024-01-15,Gulu,Maize,900,UGX\n2024-02-15,Gulu,Maize,950,UGX\n"


def test_every_row_is_kept_or_has_a_reason(file):
    prices = read_prices(
        file("""
        date,market,priceflag,price,currency
        2024-01-15,Gulu,actual,900,UGX

        2024-02-15,Gulu,forecast,950,UGX
        2024-03-15,Gulu,actual,0,UGX
        2024-04-15,Gulu,actual,-4,UGX
        2024-05-15,Gulu,actual,,UGX
        date,market,priceflag,price,currency
        20244-06-15,Gulu,actual,900,UGX
        ,Gulu,actual,900,UGX
        2024-07-15,Lira,actual,inf,UGX
        2024-08-15,Gulu,actual,1,200,UGX
        2024-09-15,Gulu,actual,9""")
    )
    assert prices.rows.select("row", "price").rows() == [(2, 900)]
    assert prices.series.height == 1
    assert prices.rejects.select("row", "reason", "series").rows() == [
        (4, "publisher's forecast", 0),
        (5, "zero price", 0),
        (6, "negative price", 0),
        (7, "no price", 0),
        (8, "repeated header", None),
        (9, "unreadable date", 0),
        (10, "no date", 0),
        (11, "unreadable price", None),
        (12, "more cells than the header has", None),
        (13, "cut-off last line", 0),
    ]


def test_a_long_file_is_read_in_batches(file, monkeypatch):
    monkeypatch.setattr(delimited, "_HEAD_BYTES", 500)
    monkeypatch.setattr(delimited, "_BATCH_CELLS", 100)
    lines = [f"2024-01-15,m{number % 1500:04},{number + 1}" for number in range(5000)]
    for odd in ("m0001", 'm0001"'):  # the second makes the fast reader give up half-way
        text = "\n".join(["date,market,price", *lines, f"2024-02-15,{odd},7", '2024-03-15,"m0'])
        prices = read_prices(file(text))
        markets = prices.series["market"].gather(prices.rows["series"]).to_list()
        assert markets == [f"m{number % 1500:04}" for number in range(5000)] + [odd]
        assert prices.rejects.select("row", "reason").rows() == [(5003, "cut-off last line")]


def test_folders_patterns_and_packed_files(file, read, tmp_path, caplog):
    file(GOOD, "in/a.csv")
    file(gzip.compress(GOOD.replace("2024", "2023").encode()), "in/b.csv.gz")
    links = file("country,url\nUGA,somewhere\n", "in/links.csv")
    file(b"\x00", "in/~$lock.xlsx")
    assert len(read(tmp_path / "in")) == 4
    assert "links.csv is not a price table" in caplog.text
    assert read([str(tmp_path / "in" / "*.csv*"), tmp_path / "in" / "a.csv"]) == read(tmp_path / "in")
    with pytest.raises(InputError, match="not a price table"):
        read([tmp_path / "in" / "a.csv", links])


def test_files_of_several_countries_are_kept_apart(file):
    paths = [file(GOOD, f"wfp_food_prices_{code}.csv") for code in ("uga", "ken")]
    assert read_prices(paths).series["country"].to_list() == ["KEN", "UGA"]
    assert read_prices([paths[0], file(GOOD, "update.csv")]).series["country"].to_list() == [None]


def test_files_that_name_no_market_are_told_apart_only_where_they_clash(file):
    def prices(name, year, price):
        return file(f"date,item,price\n{year}-01-01,Tea,{price}\n{year}-02-01,Tea,{price}\n", f"{name}.csv")

    assert read_prices([prices("Gulu", 2024, 1), prices("Lira", 2024, 2)]).series["market"].to_list() == [
        "Gulu",
        "Lira",
    ]
    assert read_prices([prices("old", 2023, 1), prices("new", 2024, 2)]).series.height == 1


def test_another_encoding_is_asked_for(file, read):
    for encoding in ("cp1252", "utf-16"):
        path = file(GOOD.replace("Gulu", "Ségou").encode(encoding))
        with pytest.raises(InputError, match="`encoding"):
            read(path)
        assert read(path, encoding=encoding)[0] == "Ségou|Maize|UGX|2024-01-15|900"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"date,price\n", "no rows"),
        (b"2024-01-01,4\n2024-01-02,5\n", "names the columns"),
        (random.Random(0).randbytes(2000), "not UTF-8"),
        (b"<!DOCTYPE html><p>Not found", "web page"),
        (gzip.compress(GOOD.encode())[:-20], "cut short"),
        (b"PK\x03\x04 and no more", "cut short"),
        (b"PAR1 and no more", "cut short"),
        (b'[{"date": "2024-01-01", "pri', "cut short"),
        (b",".join([b"a"] * 20_000) + b"\n", "20,000 columns"),
        (GOOD.replace("Gulu", '"Gulu', 1).encode(), "line 2: a quotation mark"),
        (b"date,price\n2024-01-01,0\n", "no usable price"),
        (b"unique_id,ds,y\na,1,5\na,2,6\n", "not dates"),
        (b"date,price\n2024-01-01,4,5\n2024-01-02,5,5\n", "row 2: more cells"),
        (b"item,Jan,Feb,Mar\nRice,1,2,3\n", "no year"),
    ],
    ids=range(15),
)
def test_refusals_name_the_cause(file, content, message):
    with pytest.raises(InputError, match=f"prices.csv.*{message}"):
        read_prices(file(content))


@pytest.mark.parametrize("data", ["no such file.csv", "*.nothing", "", [], 5, {"price": [1]}, pl.DataFrame()])
def test_what_is_no_table_is_refused(data):
    with pytest.raises(InputError):
        read_prices(data)


def test_files_that_inflate_are_refused(file, workbook, monkeypatch):
    monkeypatch.setattr(reading, "MAX_GZIP_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        read_prices(file(gzip.compress(b"a" * 5000)))
    with pytest.raises(InputError, match="stray cell"):
        read_prices(workbook({"A": [["date", "price"], *[[]] * 9000, [None] * 9000 + [1]]}))
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1000)
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", "a" * 5000)
    with pytest.raises(InputError, match="unpacks to more"):
        read_prices(file(packed.getvalue()))


def test_what_was_understood_is_logged(file, caplog):
    with caplog.at_level(logging.INFO):
        read_prices(file("Fecha,Precio\n2024-01-31,4\n"))
    assert 'date from "Fecha", price from "Precio"' in caplog.text


@pytest.mark.skipif(not SHARED.is_dir(), reason="the publishers' files in ../shared are absent")
@pytest.mark.parametrize(
    ("name", "cells", "price"),
    [
        ("fewsnet", 4878, "Zimbabwe|Manicaland|Mutare, Sakubva|Gasoline|L|Retail|ZWL|2022-04-30|252.4"),
        ("kamis", 2 * 3050, "Kirinyaga|Ngurubani Market|Eggs|Exotic/Grade|Tray(30)|Retail|2023-03-03|450"),
        ("pihps", 31 * 759, "Beras|Rp|2022-01-03|11750"),
        ("pinksheet", 788 * 70, "Cocoa|kg|$|1960-01-01|0.634"),
        ("ratin/*.csv", 2 * 70_446, "Burundi|Bujumbura|Maize|MT|Wholesale|BIF|2011-10-04|548798"),
        ("indonesia-provinces", 2 * 34 * 1004, "Bali|Cabai Rawit Merah|2022-01-01|76680"),
        ("wfp-other", 2 * 282 + 31_309, "Lebanon|Baalbeck|Wheat flour|KG|Retail|LBP|2016-02-01|1018.75"),
    ],
)
def test_publishers_files(read, name, cells, price):
    prices = read_prices(SHARED / name)
    assert prices.rows.height + prices.rejects.height == cells
    assert price in read(SHARED / name)
