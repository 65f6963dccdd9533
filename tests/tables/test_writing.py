import codecs
import errno
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from datetime import date

import pandas as pd
import polars as pl
import pytest
from markets_data import series, walk

import pricevane
from pricevane.errors import InputError
from pricevane.tables.sheets import EXCEL_ROWS
from pricevane.tables.writing import atomic_path, check_destination, write_table

TABLE = pl.DataFrame({"market": ["Ségou", None], "date": [date(2024, 1, 1)] * 2, "change": [-1.5, None]})


@pytest.mark.parametrize(
    ("suffix", "read"),
    [(".csv", pl.read_csv), (".parquet", pl.read_parquet), (".json", pl.read_json), (".XLSX", pl.read_excel)],
)
def test_each_format_reads_back(tmp_path, suffix, read):
    write_table(TABLE, tmp_path / f"out{suffix}")
    assert read(tmp_path / f"out{suffix}").cast(pl.String).equals(TABLE.cast(pl.String))
    write_table(TABLE.clear(), tmp_path / f"out{suffix}")
    assert [each.name for each in tmp_path.iterdir()] == [f"out{suffix}"]


def test_formulas_stay_text(tmp_path, capsys):
    table = pl.DataFrame({"label": ["=1+1", "@A1", "-2+3", "\t=1", "{=A1}", "-5", "-", "Port-au-Prince"]})
    write_table(table, "-")
    expected = ["label", "'=1+1", "'@A1", "'-2+3", "'\t=1", "{=A1}", "-5", "-", "Port-au-Prince"]
    assert capsys.readouterr().out.splitlines() == expected
    write_table(table, tmp_path / "out.xlsx")
    assert b"<f" not in zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")
    assert pl.read_excel(tmp_path / "out.xlsx").equals(table)


def test_bad_destinations(tmp_path):
    for out, message in ((tmp_path, "is a folder"), (tmp_path / "no" / "a.csv", "not exist"), ("a.doc", "must end")):
        with pytest.raises(InputError, match=message):
            check_destination(out)
    with pytest.raises(InputError, match="Excel sheet holds"):
        write_table(pl.select(pl.int_range(EXCEL_ROWS + 1)), tmp_path / "big.xlsx")


def test_a_full_disk_leaves_the_old_file(tmp_path):
    def fill():
        with atomic_path(path) as temporary:
            temporary.write_text("half")
            raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(InputError, match="No space left"):
        fill()
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_closed_pipe_is_quiet():
    code = "import polars as pl, pricevane.tables.writing as w; w.write_table(pl.select(pl.int_range(10**6)), '-')"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    "table",
    [
        pl.DataFrame({"market": ["Gulu", "Gulu", "Şanlıurfa"], "price": [1, 2, 3]}),
        pl.DataFrame({"market": pl.Series(["Ségou"], dtype=pl.Categorical), "price": [1]}),
        pl.DataFrame({"marché": ["Gulu"], "price": [1]}),
    ],
)
def test_a_csv_file_with_accents_is_marked_for_excel_and_reads_back(tmp_path, monkeypatch, table):
    monkeypatch.setattr("pricevane.tables.writing._BATCH_ROWS", 2)
    write_table(table, out := tmp_path / "out.csv")
    assert out.read_bytes() == codecs.BOM_UTF8 + table.write_csv().encode()
    assert pl.read_csv(out).rows(named=True) == pd.read_csv(out).to_dict("records") == table.rows(named=True)


def test_a_csv_file_without_accents_has_no_mark(tmp_path):
    write_table(pl.DataFrame({"market": ["Gulu", None], "price": [1, 2]}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == b"market,price\nGulu,1\n,2\n"


def test_a_marked_file_is_read_again_as_prices(tmp_path):
    write_table(series(walk(12), "Şanlıurfa").select("market", pl.exclude("market")), tmp_path / "out.csv")
    assert pricevane.clean(tmp_path / "out.csv")["market"].to_list() == ["Şanlıurfa"] * 12


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks an open file")
def test_a_file_that_excel_holds_is_refused_before_the_work_and_kept(tmp_path):
    import _winapi

    (out := tmp_path / "out.csv").write_text("old")
    others_may_read = 1
    held = _winapi.CreateFile(str(out), _winapi.GENERIC_WRITE, others_may_read, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        with pytest.raises(InputError, match="open in another program, such as Excel"):
            check_destination(out)
    finally:
        _winapi.CloseHandle(held)
    # One that is opened while the table is being written.
    with ExitStack() as late, pytest.raises(InputError, match="has the file open"), atomic_path(out):
        late.enter_context(out.open())
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
