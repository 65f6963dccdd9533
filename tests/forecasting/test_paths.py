"""Joint paths: each series keeps its own forecast, and series move together as they have before."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.stats import spearmanr
from typer.testing import CliRunner

import pricevane
from pricevane.cli import app

GOODS = ("Beans", "Maize", "Rice")


def walks(shared, markets=6, months=72, seed=0):
    """Simulated random walks, by commodity, market and month. A commodity's markets share this much of their moves."""
    random = np.random.default_rng(seed)
    common, own = random.normal(size=(len(GOODS), 1, months)), random.normal(size=(len(GOODS), markets, months))
    shared = np.reshape(shared, (-1, 1, 1))
    return 100 * np.exp(0.03 * (shared**0.5 * common + (1 - shared) ** 0.5 * own).cumsum(axis=2))


def table(prices, country="Atlantis"):
    goods, markets, months = np.indices(prices.shape).reshape(3, -1)
    days = (np.datetime64("2026-06") - months.max() + months).astype("datetime64[D]")
    return pl.DataFrame(
        {
            "country": country,
            "region": np.where(markets % 2, "North", "South"),
            "market": [f"M{each:02}" for each in markets],
            "commodity": np.array(GOODS)[goods],
            "date": days,
            "price": prices.ravel(),
        }
    ).drop_nans("price")


def outlook(rows, horizon=3, **options):
    return pricevane.load(rows).outlook(horizon, model="naive", **options)


def drawn(made):
    """By commodity, market, step and path."""
    prices = made.paths.sort("commodity", "market", "step", "path")["price"].to_numpy()
    return prices.reshape(len(GOODS), -1, made.horizon, made.options.paths)


def correlation(first, second):
    """The mean over pairs of a row of `first` and a row of `second`, a row with itself aside."""
    pairs = spearmanr(first, second, axis=1).statistic[: len(first), len(first) :]
    return pairs[pairs < 1 - 1e-9].mean()


def test_each_series_and_step_has_exactly_its_forecasts_distribution():
    made = outlook(table(walks(0.5)), paths=200)
    rows = made.paths.join(made.forecasts, on=["commodity", "market", "date", "step"])
    shares = rows.group_by("commodity", "market", "step").agg(
        (pl.col("lower_95", "lower_80", "forecast", "upper_80", "upper_95") > pl.col("price")).mean()
    )
    assert shares.height == 3 * 6 * 3
    assert shares.drop("commodity", "market", "step").unique().rows() == [(0.025, 0.1, 0.5, 0.9, 0.975)]


def test_each_commodity_moves_together_as_far_as_it_has_before():
    beans, maize, rice = drawn(outlook(table(walks([0, 0.5, 0.95]))))[:, :, 0]
    assert [correlation(each, each) for each in (beans, maize, rice)] == pytest.approx([0, 0.5, 0.9], abs=0.13)
    assert correlation(beans, rice) == pytest.approx(0, abs=0.13)


def test_shocks_add_up_over_the_steps_as_a_random_walks_do():
    paths = drawn(outlook(table(walks(0)), 4)).reshape(18, 4, -1)
    assert np.mean([spearmanr(each[0], each[3]).statistic for each in paths]) == pytest.approx(0.5, abs=0.08)


def test_a_file_of_one_month_gets_the_assumed_shares():
    beans, maize, _ = drawn(outlook(table(walks(0, months=1)), paths=4000))[:, :, 0]
    assert correlation(beans, beans) == pytest.approx(0.45, abs=0.06)
    assert correlation(beans[:3], maize[3:]) == pytest.approx(0.15, abs=0.06)
    assert spearmanr(beans[0], maize[0]).statistic == pytest.approx(0.25, abs=0.06)


def test_new_markets_and_old_prices_move_with_their_commodity():
    prices = walks(0.95)
    prices[:, 0, :-1] = prices[:, 1, -2:] = np.nan
    new, late, *others = drawn(outlook(table(prices)))[0, :, 1]
    assert correlation([new], others) > 0.8
    # Half of the late price's variance lies in the two months that the others have already reported.
    assert correlation([late], others) == pytest.approx(0.95 * 0.5**0.5, abs=0.15)


def test_paths_do_not_change_with_the_horizon_or_with_what_else_is_drawn():
    rows = table(walks(0.5))
    alone, longer = outlook(rows, 2), outlook(pl.concat([table(walks(0), "Arcadia"), rows]), 5)
    assert_frame_equal(alone.paths, longer.paths.filter(pl.col("step") <= 2, country="Atlantis"))
    (paths,) = alone.joint_paths
    assert (paths.draw(np.array([7, 2])) == paths.draw(np.arange(18))[[7, 2]]).all()
    assert not alone.paths.equals(outlook(rows, 2, seed=1).paths)


def test_later_prices_and_later_series_change_nothing():
    prices = walks(0.5)
    prices[:, 0, :-3] = np.nan
    rows = table(prices)
    then = pricevane.load(rows, as_of="2025-12").outlook(3, model="naive")
    assert_frame_equal(then.paths, outlook(rows.filter(pl.col("date") <= date(2025, 12, 1))).paths)


@pytest.mark.parametrize("batch", [1, 10**9])
def test_means_are_those_of_the_paths(batch, monkeypatch):
    monkeypatch.setattr("pricevane.markets.means.PRICES_IN_BATCH", batch)
    made = outlook(table(walks(0.5)))
    assert made.means["level"].rle().struct.unnest().rows() == [(12, "country"), (24, "region"), (72, "market")]
    north, forecasts = drawn(made)[1, 1::2], made.forecasts.filter(region="North", commodity="Maize")
    rows = made.means.filter(level="region", region="North", commodity="Maize")
    assert rows.select(pl.col("start", "end").dt.month(), "periods", "markets").rows() == [
        (7, 7, 1, 3), (8, 8, 1, 3), (9, 9, 1, 3), (7, 9, 3, 3),
    ]  # fmt: skip
    assert rows["forecast"][3] == pytest.approx(forecasts["forecast"].mean())
    for row, outcomes in ((1, north[:, 1].mean(axis=0)), (3, north.mean(axis=(0, 1)))):
        assert [(outcomes < rows[name][row]).mean() for name in ("lower_80", "upper_80")] == [0.1, 0.9]


def test_a_mean_of_one_series_has_any_of_its_intervals():
    made = outlook(table(walks(0.5)), intervals="50")
    means = made.means.filter(level="market", periods=1).select("^(low|upp)er_.*$")
    assert_frame_equal(means, made.forecasts.select("lower_50", "upper_50"), rel_tol=1e-4)


def test_the_range_of_a_mean_over_markets_and_months_holds():
    """Each country is its own world, so the outcomes are independent."""
    worlds = np.array([walks([0, 0.4, 0.9], seed=seed) for seed in range(60)])
    rows = pl.concat(table(prices[:, :, :-3], f"Land {number:02}") for number, prices in enumerate(worlds))
    means = outlook(rows, paths=200).means.filter(level="country", periods=3)
    actual = pl.Series(worlds[..., -3:].mean(axis=(2, 3)).ravel())
    assert 0.73 < actual.is_between(means["lower_80"], means["upper_80"]).mean() < 0.9


def test_too_many_rows_are_refused():
    with pytest.raises(pricevane.InputError, match="36,000,000 rows"):
        outlook(table(walks(0)), 200, paths=10_000).table("paths")


@pytest.mark.parametrize(("name", "height"), [("paths", 18 * 2 * 20), ("means", 3 * 3)])
def test_from_the_command_line(name, height, tmp_path):
    table(walks(0.5)).write_csv(tmp_path / "prices.csv")
    arguments = ["forecast", str(tmp_path / "prices.csv"), "--model", "naive", "--horizon", "2", "--table", name]
    arguments += ["--paths", "20", "--level", "country"]
    assert "Beans" in CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
    assert pl.read_csv(CliRunner().invoke(app, [*arguments, "--out", "-"]).stdout.encode()).height == height
