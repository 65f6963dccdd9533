import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from tuning.simulated import rows_of, seasonal_walk
from typer.testing import CliRunner

import pricevane
from pricevane.cli import app
from pricevane.forecasting.tuning.grid import AXES
from pricevane.models.holt_winters import HoltWinters, Setting
from pricevane.tables.writing import FORMATS, write_table

MARKETS = {
    "007": seasonal_walk(60, 0),
    "=Café": seasonal_walk(60, 1, amplitude=0, drift=0.02),
    "New": np.where(np.arange(60) < 48, np.nan, seasonal_walk(60, 2)),
}


@pytest.fixture(scope="module")
def rows():
    return rows_of(**MARKETS)


@pytest.fixture(scope="module")
def tuned(rows):
    return pricevane.tune(rows)


def test_each_series_gets_its_own_setting_or_is_named_as_having_none(rows, tuned, caplog):
    forecasts = pricevane.forecast(rows, settings=tuned)
    assert "1 of 3 series have no setting" in caplog.text
    assert forecasts.filter(market="New")["model"].unique().to_list() == ["holt-winters-default"]
    chosen = tuned.drop_nulls("trend")
    assert chosen.select(AXES).n_unique() == 2
    for market, *setting in chosen.select("market", *AXES).iter_rows():
        expected = pricevane.forecast(rows, model=HoltWinters(Setting(*setting)))
        assert_frame_equal(forecasts.filter(market=market), expected.filter(market=market))


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_gives_what_the_frame_does(rows, tuned, suffix, tmp_path):
    write_table(tuned, path := tmp_path / f"settings{suffix}")
    assert_frame_equal(pricevane.forecast(rows, settings=path), pricevane.forecast(rows, settings=tuned))


def test_a_table_as_users_edit_it_gives_the_same(rows, tuned, tmp_path):
    edited = tuned.select("market", "frequency", *AXES).reverse().select(pl.all().cast(pl.String).str.to_uppercase())
    edited.write_csv(path := tmp_path / "settings.csv", separator=";", include_bom=True)
    for settings in (path, tuned.to_pandas()):
        assert_frame_equal(pricevane.forecast(rows, settings=settings), pricevane.forecast(rows, settings=tuned))


@pytest.mark.parametrize(
    ("edit", "options", "message"),
    [
        (lambda table: table, {"as_of": "2014-06"}, "Tune again with `as_of='2014-06-30'`"),
        (lambda table: table, {"frequency": "quarter"}, "add `frequency='month'`"),
        (lambda table: table, {"model": "ets"}, "Leave out one of the two"),
        (lambda table: table.drop("boxcox"), {}, "has no column boxcox"),
        (lambda table: table.with_columns(commodity=pl.lit("Rice")), {}, "a setting for no live series"),
        (lambda table: table.with_columns(trend=pl.lit("up")), {}, 'row 0: trend is "up"'),
        (lambda table: table.with_columns(trend=pl.lit("none"), damped=True), {}, "no trend to damp"),
        (lambda table: pl.concat([table, table]), {}, "on an earlier row too"),
        (lambda table: table.filter(market="New"), {}, "a setting for no live series"),
        (lambda table: {"trend": "add"}, {}, "Give a path"),
    ],
)
def test_settings_that_cannot_be_used_name_the_fix(rows, tuned, edit, options, message):
    with pytest.raises(pricevane.InputError, match=message):
        pricevane.forecast(rows, settings=edit(tuned), **options)


def test_the_commands_join_up(rows, tuned, tmp_path):
    prices, settings, out = (str(tmp_path / name) for name in ("prices.csv", "settings.xlsx", "out.parquet"))
    rows.write_csv(prices)
    for command in (["tune", prices, "--out", settings], ["forecast", prices, "--settings", settings, "--out", out]):
        assert CliRunner().invoke(app, command).exit_code == 0
    assert_frame_equal(pl.read_parquet(out), pricevane.forecast(rows, settings=tuned))
