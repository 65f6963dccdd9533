import math

import numpy as np
import polars as pl
import pytest
from nowcast.made_up import day, official, quoted
from scipy.stats import gaussian_kde

import pricevane
from pricevane.posts.nowcast.comparisons import largest_cluster
from pricevane.posts.nowcast.simulation import simulate_path, simulate_quotes


def test_equation_3_worked_out_on_paper():
    # Day 1: 105, 98 and 150 against 100 with delta 0.1 weigh 0.5, 0.8 and 0, so P(tweet) = 130.9 / 1.3 = 100.6923.
    #        P = (3.04452 * 100 + 1.38629 * 100.6923) / 4.43082 = 100.2166
    # Day 2: silent. Day 3: 300 lies outside the band.
    # Day 4: 104 alone: P = (3.04452 * 100.2166 + 0.69315 * 104) / 3.73767 = 100.9182
    quotes = quoted({1: [105, 98, 150], 3: [300], 4: [104]})
    result = pricevane.nowcast(quotes, official([100]), model="paper", delta=0.1)
    assert result["nowcast"].to_list() == pytest.approx([100.2166, 100.2166, 100.2166, 100.9182], abs=1e-4)
    assert result["quotes"].to_list() == [3, 0, 1, 1]
    assert result["date"].to_list() == [day(number) for number in (1, 2, 3, 4)]


def test_restart_after_n_silent_days_from_the_mean_of_k():
    # With alpha = log 2, one quotation moves the price half-way: 105, 110, and two silent days at 110.
    # Day 5 starts from (105 + 110 + 110 + 110) / 4 = 108.75, and 111.25 takes it to 110.
    quotes = quoted({1: [110], 2: [115], 5: [111.25]})
    options = {"model": "paper", "delta": 0.2, "alpha": math.log(2), "start_price": 100, "average_days": 4}
    assert pricevane.nowcast(quotes, silent_days=2, **options)["nowcast"][-1] == pytest.approx(110)
    assert pricevane.nowcast(quotes, silent_days=3, **options)["nowcast"][-1] == pytest.approx(110.625)


def test_the_default_restart_is_after_7_days_from_60():
    quotes = quoted({**{number: [100 + number] for number in range(1, 71)}, 90: [170]})
    prices = pricevane.nowcast(quotes, model="paper", delta=0.5, start_price=100)["nowcast"].to_numpy()
    assert (prices[69:77] == prices[69]).all()
    assert prices[77] == pytest.approx(prices[17:77].mean())


def test_delta_is_trained_for_each_commodity():
    # Beef is steady with clutter 12% above it; onion climbs 3% a day, which a narrow band loses.
    beef, onion = 100 + np.sin(np.arange(100) / 9), 20 * 1.03 ** np.minimum(np.arange(100), 30)
    quotes = pl.concat(
        [
            quoted({n: [price] * 10 + [1.12 * price] * 10 for n, price in enumerate(beef)}, "beef"),
            quoted({n: [price] * 20 for n, price in enumerate(onion)}, "onion"),
        ]
    )
    prices = pl.concat([official(beef, "beef"), official(onion)])
    table = pricevane.nowcast(quotes, prices, table="delta")
    chosen = dict(table.filter("chosen").select("commodity", "delta").rows())
    assert chosen["beef"] <= 0.12
    assert table.filter(commodity="onion", delta=0.02)["allowable"].to_list() == [False]
    assert table.filter("chosen")["allowable"].all()
    assert table["allowable"].equals(((table["r"] > 0.8) & (table["rmse_percent"] <= 10)).fill_null(False))
    used = pricevane.nowcast(quotes, prices, model="paper").filter(~pl.col("training"))
    assert dict(used.select("commodity", "delta").unique().rows()) == chosen


def test_iqr_and_kde():
    quotes = quoted({1: [1, 10, 11, 12, 100], 3: [10, 20], 4: [50, 50.2, 50.4, 10, 10.1, 90]})
    assert pricevane.nowcast(quotes, start_price=10, model="iqr")["nowcast"][:3].to_list() == [11, 11, 15]
    assert pricevane.nowcast(quotes, start_price=10, model="kde")["nowcast"][-1] == pytest.approx(50.2)


@pytest.mark.parametrize("seed", range(5))
def test_clusters_agree_with_scipy(seed):
    prices = np.random.default_rng(seed).normal(np.repeat([20, 32, 50], [12, 20, 9]), 2)
    grid = np.linspace(prices.min(), prices.max(), 5000)
    density = gaussian_kde(prices, 2 / prices.std(ddof=1))(grid)
    cluster = np.searchsorted(grid[1:-1][(density[1:-1] < density[:-2]) & (density[1:-1] < density[2:])], prices)
    assert largest_cluster(prices, 2) == pytest.approx(prices[cluster == np.bincount(cluster).argmax()].mean())


def test_arima_carries_a_drift_across_the_lag():
    path = simulate_path(125, spike=1) * 1.03 ** np.arange(125)
    quotes = simulate_quotes(path, day(0))
    scores = pricevane.nowcast(quotes, official(path), model="arima", official_lag=10, table="scores")
    mape = dict(scores.select("model", "mape").rows())
    assert mape["arima"] < mape["last official"] / 3
