"""A store as format 0001's release left it, after the files of formats/make_damaged.py."""

import io
from datetime import date

import polars as pl
import pytest

import pricevane

from .formats.make_damaged import SOURCES, history, write


@pytest.fixture
def damaged(monitor):
    (monitor.folder / "pricevane.toml").write_text(f'{monitor.store}\nmodel = "naive"\nhorizon = 1\n{SOURCES}')
    for files in history():
        write(monitor.folder, files)
    monitor.restore("0001", "0001-damaged.sql")
    return monitor


def right_prices():
    """Every row of every file that ever came, the later for the earlier, but for the mistyped years."""
    rows = pl.concat(pl.read_csv(io.StringIO(text), try_parse_dates=True) for run in history() for text in run.values())
    return rows.unique(["date", "market", "commodity", "unit"], keep="last").filter(
        pl.col("date").dt.year().is_between(2021, 2026)
    )


def test_the_next_run_repairs_it_though_no_file_has_changed(damaged):
    assert damaged.export("prices").filter(market="Gulu", unit="kg").is_empty()
    done = damaged.run()
    assert (done.ok, done.updated) == (True, True)
    assert damaged.holds(right_prices())
    assert damaged.export("forecasts", latest=True).filter(unit="tin")["market"].n_unique() == 4
    assert pricevane.status(damaged.folder)["latest"].max() == date(2026, 12, 15)
    assert damaged.export("rejects")["reason"].to_list() == ["dated after today"] * 3
    before = damaged.dump()
    assert not damaged.run().updated
    assert damaged.dump() == before


def test_it_is_repaired_even_where_the_files_are_gone(damaged):
    for name in ("north/north.csv", "typo/dec_typo.csv"):
        (damaged.folder / name).unlink()
    assert list(damaged.take()) == ["north"]
    assert damaged.holds(right_prices())
    assert pricevane.status(damaged.folder)["latest"].max() == date(2026, 12, 15)


def test_its_files_then_answer_for_their_own_prices(damaged):
    damaged.take()
    north = pl.read_csv(damaged.folder / "north/north.csv").filter(market="Gulu")
    damaged.take(north, "north/north.csv", accept_shorter=True)
    assert damaged.holds(right_prices())
    assert damaged.export("prices").filter(market="Kampala")["file"].unique().to_list() == ["south/south.csv"]
