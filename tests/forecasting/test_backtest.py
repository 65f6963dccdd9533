from datetime import date

import numpy as np
import polars as pl
import pytest
from markets_data import country, series, walk
from scipy import stats
from sklearn.metrics import mean_absolute_percentage_error, mean_pinball_loss
from small_ensembles import ON_LEVELS

import pricevane
from pricevane import InputError, Prediction
from pricevane.forecasting.catalogue import BUILT_IN


class Counting:
    """Records the width of each panel that it is trained on and forecasts from."""

    def __init__(self):
        self.trained, self.used = [], []

    def fit(self, panel, horizon):
        self.trained.append(panel.width)
        return self

    def forecast(self, panel, horizon):
        self.used.append(panel.width)
        return Prediction(np.repeat(panel.last[:, None], horizon, axis=1))


def test_a_worked_example():
    # Origins at 110 and 100; the outcomes are 100 and 125. The mean change so far is 10 at both.
    scores = pricevane.backtest(series([100, 110, 100, 125]), 1, model="naive", origins=2).row(0, named=True)
    assert scores["mape"] == pytest.approx((10 + 20) / 2)
    assert scores["rmspe"] == pytest.approx(((10**2 + 20**2) / 2) ** 0.5)
    assert scores["smape"] == pytest.approx((200 * 10 / 210 + 200 * 25 / 225) / 2)
    assert scores["mase"] == pytest.approx((1 + 2.5) / 2)
    assert (scores["skill"], scores["outcomes"], scores["market"], scores["step"]) == (0, 2, "Alpha", 1)


def test_scores_match_scikit_learn():
    rows, scores = (pricevane.backtest(country(), 3, model="drift", table=table) for table in ("forecasts", "overall"))
    levels = {"lower_95": 0.025, "lower_80": 0.1, "forecast": 0.5, "upper_80": 0.9, "upper_95": 0.975}
    pinball = [mean_pinball_loss(rows["actual"].log(), rows[name].log(), alpha=level) for name, level in levels.items()]
    assert scores["pinball"][0] == pytest.approx(100 * np.mean(pinball))
    assert scores["mape"][0] == pytest.approx(100 * mean_absolute_percentage_error(rows["actual"], rows["forecast"]))
    assert scores["coverage_80"][0] == rows["actual"].is_between(rows["lower_80"], rows["upper_80"]).mean()


def test_without_overlap_the_test_of_a_difference_is_a_paired_t_test():
    options = {"horizon": 1, "model": "drift", "origins": 30}
    rows = pricevane.backtest(country(), table="forecasts", **options)
    errors = rows.group_by("origin").agg((pl.col("forecast", "last_price") / pl.col("actual")).log().abs().mean())
    expected = stats.ttest_rel(errors["forecast"], errors["last_price"]).pvalue
    assert pricevane.backtest(country(), table="overall", **options)["p_value"][0] == pytest.approx(expected)


def test_overlapping_origins_count_for_less():
    options = {"horizon": 4, "step": 1, "model": "drift", "origins": 40}
    rows = pricevane.backtest(country(), table="forecasts", **options).filter(step=4)
    gain = (pl.col("last_price") / pl.col("actual")).log().abs() - (pl.col("forecast") / pl.col("actual")).log().abs()
    gains = rows.group_by("origin").agg(gain=gain.mean()).sort("origin")["gain"].to_numpy()
    covariances = np.correlate(gains - gains.mean(), gains - gains.mean(), "full")[36:43] / 40
    statistic = gains.mean() / (covariances.sum() / 40) ** 0.5 * ((40 + 1 - 8 + 12 / 40) / 40) ** 0.5
    found = pricevane.backtest(country(), table="steps", **options)["p_value"][-1]
    assert found == pytest.approx(2 * stats.t.sf(abs(statistic), 39))


def test_step_window_and_refit():
    model = Counting()
    pricevane.backtest(series(walk(40)), 2, model=model, step=5, origins=5, refit=2)
    assert (sorted(model.used), sorted(model.trained)) == ([18, 23, 28, 33, 38], [18, 28, 38])
    model = Counting()
    rows = pricevane.backtest(series(walk(40)), 2, model=model, start="2017-12", step=3, window=10, table="forecasts")
    assert model.used == [10, 10]
    assert rows["origin"].to_list() == [date(2017, 12, 31)] * 2 + [date(2018, 3, 31)]


@pytest.mark.parametrize("model", ["auto", "ets", "pooled"])
def test_an_origin_gives_what_forecast_gave_on_that_date(model):
    rows = pricevane.backtest(country(48), 2, model=model, origins=1, table="forecasts")
    then = pricevane.forecast(country(48), 2, model=model, as_of=rows["origin"][0])
    assert rows["forecast"].to_list() == then["forecast"].to_list()


@pytest.mark.parametrize("model", [each for each in BUILT_IN if each not in ON_LEVELS])
def test_a_reused_fit_sees_the_newer_prices_and_series(model):
    prices = np.concatenate([walk(40, step=0.02), np.full(14, 2 * walk(40, step=0.02)[-1])])
    data = pl.concat([series(prices), series(np.where(np.arange(54) > 42, 30.0, np.nan), "New")])
    rows = pricevane.backtest(data, 1, model=model, origins=2, step=13, refit=2, table="forecasts", repair=False)
    assert rows.filter(pl.col("origin") == pl.max("origin"))["forecast"].to_list() == pytest.approx(
        [prices[-1], 30], rel=0.35
    )


def test_outcomes_are_scored_in_the_currency_of_their_origin():
    redenominated = country(60).with_columns(
        pl.col("price") / pl.when(pl.col("date").dt.year() > 2018).then(1000).otherwise(1)
    )
    options = {"horizon": 6, "model": "naive", "start": "2018-09", "origins": 1, "table": "overall"}
    expected = pricevane.backtest(country(60), **options)["mape"][0]
    assert pricevane.backtest(redenominated, **options)["mape"][0] == pytest.approx(expected)


def test_a_flat_series_has_no_skill_to_divide_by():
    scores = pricevane.backtest(series([5.0] * 20), 2, model="naive", table="overall").row(0, named=True)
    assert (scores["mape"], scores["mase"], scores["skill"], scores["p_value"]) == (0, None, None, None)


@pytest.mark.parametrize("table", ["scores", "warnings"])
def test_too_short_a_history_is_said(table):
    with pytest.raises(InputError, match="to score"):
        pricevane.backtest(series([5, 6, 7]), 6, model="naive", table=table)
