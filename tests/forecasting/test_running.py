"""Users' own models, and what the framework does for any model."""

import logging
from datetime import date

import numpy as np
import polars as pl
import pytest
from markets_data import country, months, series, walk
from scipy.stats import laplace

import pricevane
from pricevane import InputError, Prediction
from pricevane.forecasting.distribution import Forecast
from pricevane.models.base import BOUNDS
from pricevane.prices.holidays import moving_holidays


class TenPercentUp:
    def forecast(self, panel, horizon):
        return Prediction(np.repeat(panel.last[:, None] * 1.1, horizon, axis=1))


class Spy(TenPercentUp):
    def forecast(self, panel, horizon):
        self.panel = panel
        return super().forecast(panel, horizon)


def three_markets():
    return pl.concat(series([price] * 12, market) for market, price in (("A", 10), ("B", 13), ("C", 20)))


def test_baselines_give_their_worked_examples():
    prices = series(100 * 2 ** (np.arange(13) / 12))
    ahead = {
        model: pricevane.forecast(prices, 12, model=model)["forecast"] for model in ("naive", "drift", "seasonal-naive")
    }
    assert ahead["naive"].to_list() == pytest.approx([200] * 12)
    assert ahead["drift"][-1] == pytest.approx(400)
    assert ahead["seasonal-naive"].to_list() == pytest.approx(prices["price"][1:].to_list())


def test_a_users_model_gets_its_name_and_intervals():
    result = pricevane.forecast(series(walk(30)), 2, model=TenPercentUp())
    assert result["forecast"].to_list() == pytest.approx([walk(30)[-1] * 1.1] * 2)
    assert set(result["model"]) == {"TenPercentUp"}
    assert (result["lower_80"] < result["forecast"]).all()


def test_a_series_that_makes_a_model_raise_stops_no_other(caplog):
    class Superstitious(TenPercentUp):
        def forecast(self, panel, horizon):
            if 13 in panel.last:
                raise ArithmeticError("thirteen")
            return super().forecast(panel, horizon)

    with caplog.at_level(logging.WARNING):
        result = pricevane.forecast(three_markets(), 1, model=Superstitious())
    assert result["forecast"].to_list() == pytest.approx([11, 13, 22])
    assert result["model"].to_list() == ["Superstitious", "naive", "Superstitious"]
    assert "failed on 1 of 3 series" in caplog.text


def test_a_model_that_runs_only_in_parts_says_so(caplog):
    class Small(TenPercentUp):
        def forecast(self, panel, horizon):
            if len(panel) > 2:
                raise OverflowError("too many")
            return super().forecast(panel, horizon)

    assert set(pricevane.forecast(three_markets(), 1, model=Small())["model"]) == {"Small"}
    assert "Small failed on all 3 series together, and ran on them in parts: OverflowError" in caplog.text


@pytest.mark.parametrize("model", ["auto", "pooled", "mlp"])
def test_a_pooled_model_that_raises_is_not_split(model, monkeypatch, caplog):
    sizes = []

    def train(market, *_):
        sizes.append(len(market.panel))
        raise np.linalg.LinAlgError("singular")

    monkeypatch.setattr("pricevane.models.pooled.train", train)
    assert pricevane.forecast(three_markets(), 1, model=model).select("forecast", "model").rows() == [
        (price, "naive") for price in (10, 13, 20)
    ]
    assert sizes == [3]
    assert f"{model} failed: LinAlgError('singular')" in caplog.text
    scores = pricevane.backtest(three_markets(), 1, model=model, origins=2, refit=2, table="overall")
    assert scores.select("outcomes", "fallbacks").row(0) == (6, 6)


def test_a_path_that_turns_implausible_keeps_its_earlier_steps(caplog):
    class ThroughZero:
        def forecast(self, panel, horizon):
            return Prediction(np.array([[6.0, 2.0, -2.0, 5.0]]))

    result = pricevane.forecast(series([10] * 12), 4, model=ThroughZero())
    assert result.select("forecast", "model").rows() == [(6, "ThroughZero"), (2, "ThroughZero"), *[(2, "naive")] * 2]
    assert "could not forecast 1 series so far ahead" in caplog.text


def test_a_model_that_always_raises_is_not_hidden():
    class Broken:
        def forecast(self, panel, horizon):
            raise KeyError("typo")

    with pytest.raises(KeyError, match="typo"):
        pricevane.forecast(three_markets(), 1, model=Broken())


@pytest.mark.parametrize("wrong", [-4.8e13, 0.0, np.nan, np.inf, 1e9])
def test_an_implausible_median_falls_back(wrong):
    class Diverging:
        def forecast(self, panel, horizon):
            return Prediction(np.array([[11.0], [wrong], [22.0]]))

    assert pricevane.forecast(three_markets(), 1, model=Diverging())["forecast"].to_list() == [11, 13, 22]


def test_a_prediction_of_the_wrong_shape_is_named():
    class Flat:
        def forecast(self, panel, horizon):
            return Prediction(panel.last)

    with pytest.raises(InputError, match=r"Flat gave `median` the shape \(3,\). It must be \(3, 2\)"):
        pricevane.forecast(three_markets(), 2, model=Flat())


def test_stale_series_are_listed_and_late_ones_reach_the_horizon():
    prices = pl.concat([series(walk(24), "Live"), series(walk(22), "Late"), series(walk(12), "Gone")])
    result = pricevane.forecast(prices, 1, model="naive")
    assert result.select("market", "date", "last_date").rows() == [
        ("Late", date(2017, 1, 1), date(2016, 10, 1)),
        ("Live", date(2017, 1, 1), date(2016, 12, 1)),
    ]
    assert pricevane.forecast(prices, table="stale")["market"].to_list() == ["Gone"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizon": 0}, "`horizon` is 0"),
        ({"horizon": 2.5}, "`horizon` is 2.5"),
        ({"model": "prophet"}, "Choose one of: auto"),
        ({"model": "nowhere:Model"}, "cannot be loaded"),
        ({"model": 3}, "no method forecast"),
        ({"table": "all"}, "`table`"),
        ({"holidays": "Atlantis"}, "ISO code"),
        ({"as_of": "2030-01-01"}, "No series is live"),
    ],
)
def test_bad_options_name_themselves(options, message):
    with pytest.raises(InputError, match=message):
        pricevane.forecast(three_markets(), **options)


def test_chances_agree_with_the_bounds_and_follow_a_laplace_curve():
    scores = np.linspace(-5, 5, 21)
    forecast = Forecast(
        np.full((1, 21), 50.0),
        np.tile(0.1 * laplace.ppf(list(BOUNDS.values())), (1, 21, 1)),
        None,
        None,
        np.ones((1, 21)),
    )
    assert forecast.chance_above(50 * np.exp(0.1 * scores)[None])[0] == pytest.approx(laplace.sf(scores))
    assert forecast.chance_above(forecast.bounds()["upper_80"]) == pytest.approx(0.1)
    assert forecast.chance_above(np.full((1, 21), -3.0)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("as_of", "lag", "latest"), [("2016-12-31", 0, 124), ("2016-12-15", 0, 123), ("2016-12-31", 40, 122)]
)
def test_a_covariate_is_known_only_after_its_period_and_lag(as_of, lag, latest):
    spy, rate = Spy(), pl.DataFrame({"date": months(30), "price": 101.0 + np.arange(30)})
    pricevane.forecast(country(30), 1, model=spy, covariates=rate, covariate_lag=lag, as_of=as_of)
    (known,) = spy.panel.covariates.values()
    assert known[-3:].tolist() == [latest - 2, latest - 1, latest]


@pytest.mark.parametrize("header", ["CPI", "rainfall", "usd"])
def test_a_covariate_need_not_sound_like_a_price(header):
    spy, values = Spy(), pl.DataFrame({"date": months(30), header: 101.0 + np.arange(30)})
    pricevane.forecast(country(30), 1, model=spy, covariates=values, as_of="2016-12-31")
    (known,) = spy.panel.covariates.values()
    assert known[-1] == 124


@pytest.mark.parametrize(("model", "told"), [("theta", True), ("pooled", False)])
def test_a_model_that_reads_no_holidays_says_so(model, told, caplog):
    pricevane.forecast(country(30), 1, model=model, holidays="ID")
    assert ("`holidays` is not used" in caplog.text) == told


def test_only_holidays_that_move_are_passed_on():
    spy = Spy()
    pricevane.forecast(country(30), 1, model=spy, holidays="ID")
    assert np.datetime64("2024-04-10") in spy.panel.holidays["Eid al-Fitr"]
    assert "Christmas Day" not in spy.panel.holidays


@pytest.mark.parametrize("name", ["MAR", "Morocco", "ma"])
def test_holidays_take_any_name_of_a_country(name):
    assert np.datetime64("2024-04-10") in moving_holidays(name)["Eid al-Fitr"]
