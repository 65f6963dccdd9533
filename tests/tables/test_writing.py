import errno
import subprocess
import sys
import zipfile
from datetime import date

import polars as pl
import pytest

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
