import shutil
from datetime import date, datetime
from pathlib import Path

import polars as pl
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from polars.testing import assert_frame_equal

import pricevane
from pricevane import InputError
from pricevane.monitor.store import BusyError, schema
from pricevane.options.monitor import STORED_TABLES

FORMATS = Path(__file__).parent / "formats"


def test_the_migrations_make_the_schema_and_end_at_this_format(monitor):
    with monitor.open() as store, store.transaction():
        context = MigrationContext.configure(store.connection, opts={"version_table": schema.VERSION_TABLE})
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == schema.FORMATS[-1]
        for name, table in schema.metadata.tables.items():
            key = sa.inspect(store.connection).get_pk_constraint(name)["constrained_columns"]
            assert key == table.primary_key.columns.keys()


@pytest.mark.parametrize("version", schema.FORMATS)
def test_a_store_of_each_format_opens_whole(monitor, version):
    """formats/ holds a simulated store as each format's release left it, with the row counts that it exported."""
    monitor.restore(version, f"{version}.sql")
    counts = dict(pl.read_csv(FORMATS / f"{version}.csv").rows())
    assert {table: monitor.export(table).height for table in counts} == counts
    story = monitor.export("revisions").filter(date=date(2023, 2, 15)).select("market", "price", "status")
    assert story.rows() == [("Arua", 102, "revised"), ("Arua", 120, "standing"), ("Gulu", 202, "withdrawn")]


@pytest.mark.parametrize("version", ["0001", "0002"])
def test_rounds_from_before_the_signal_are_given_none(monitor, version):
    monitor.restore(version, f"{version}.sql")
    assert monitor.export("alerts").select(pl.col("signal", "signal_reason", "p_surge").count()).row(0) == (0, 0, 0)
    assert monitor.export("scores").select("surges", "surge_brier").rows() == [(0, None)]


def test_a_newer_store_is_refused_untouched(monitor, prices):
    monitor.take(prices)
    with monitor.open() as store:
        store.execute(sa.text(f"UPDATE {schema.VERSION_TABLE} SET version_num = '9999'"))
        files = {each: each.read_bytes() for each in monitor.folder.iterdir() if each.suffix != ".lock"}
        for call in (monitor.run, lambda: monitor.export("prices"), lambda: pricevane.status(monitor.folder)):
            with pytest.raises(InputError, match="format 9999, from a newer release"):
                call()
        assert store.next_id(schema.runs) == 1
    assert {each: each.read_bytes() for each in monitor.folder.iterdir() if each.suffix != ".lock"} == files


def test_a_second_run_says_that_it_cannot_while_reading_goes_on(monitor, prices):
    monitor.take(prices)
    with monitor.open(write=True):
        with pytest.raises(BusyError, match="Another run"):
            monitor.run(wait=0.1)
        assert monitor.holds(prices)
    assert monitor.export("runs").is_empty()


def test_frames_come_back_as_they_went_in(monitor):
    texts = ["", None, "\\N", 'a "b", c\n\\.\r\n', "'); DROP TABLE quotes; --", "ñ 🌽 %s :x"]
    rows = pl.DataFrame({"author": texts, "price": [0.1 + 0.2, None, 1e-300, 1e300, 3.0, -1.5]}).with_columns(
        time=datetime(2024, 2, 29, 23, 59, 59, 120), followers=2**40, position=pl.int_range(pl.len()), round_id=1
    )
    with monitor.open() as store:
        rows = pl.concat([store.frame(schema.quotes), rows], how="diagonal_relaxed")
        store.append(schema.quotes, rows)
        assert_frame_equal(store.frame(schema.quotes), rows, check_exact=True)
        assert store.value(sa.select(schema.quotes.c.time)) == rows["time"][0]


def test_every_table_exports_from_an_empty_store(monitor):
    assert all(monitor.export(table).is_empty() for table in STORED_TABLES)
    assert pricevane.status(monitor.folder)["state"].to_list() == ["not fetched yet"]


def test_a_project_can_be_moved(tmp_path, prices):
    (tmp_path / "here").mkdir()
    prices.write_csv(tmp_path / "here/prices.csv")
    settings = pricevane.init(tmp_path / "here", tmp_path / "here/prices.csv")
    settings.write_text('model = "naive"\n' + settings.read_text())
    pricevane.run(tmp_path / "here")
    shutil.move(tmp_path / "here", tmp_path / "there")
    done = pricevane.run(tmp_path / "there")
    assert (done.ok, done.updated) == (True, False)
