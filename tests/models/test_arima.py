import warnings

import numpy as np
import pytest
from statsmodels.tsa.arima.model import ARIMA
from tuning.simulated import panel_of, seasonal_walk

from pricevane.models.arima import Arima, Order, estimate


def autoregression(length, seed, coefficient=0.7):
    shocks, values = np.random.default_rng(seed).normal(0, 0.05, length), np.zeros(length)
    for time in range(1, length):
        values[time] = coefficient * values[time - 1] + shocks[time]
    return values


@pytest.mark.parametrize(("integrated", "order"), [(False, Order(1, 0, 0, True)), (True, Order(1, 1, 0, True))])
def test_finds_a_known_order_and_forecasts_as_statsmodels_own_arima_does(integrated, order):
    values = 3 + (np.cumsum(0.1 + autoregression(300, 1)) if integrated else autoregression(300, 1))
    values[[40, 41, 200, 299]] = np.nan
    found = estimate(values)
    assert found.order == order
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        peer = ARIMA(values, order=(1, order.d, 0), trend="t" if integrated else "c").fit().get_forecast(8)
    mean, variance = found.forecast(values, 8)
    np.testing.assert_allclose(mean, peer.predicted_mean, atol=2e-3)
    np.testing.assert_allclose(variance, peer.var_pred_mean, rtol=0.03)


def test_steady_inflation_goes_on():
    prices = seasonal_walk(60, 0, amplitude=0, drift=0.05, noise=0)
    median = Arima().forecast(panel_of(prices), 10).median[0]
    assert np.log(median[-1] / prices[-1]) == pytest.approx(0.5, abs=0.04)


def test_a_season_is_found():
    shape = np.random.default_rng(0).normal(0, 0.2, 12)
    prices = seasonal_walk(96, 0, amplitude=0) * np.exp(np.tile(shape, 8))
    median = Arima().forecast(panel_of(prices), 12).median[0]
    assert np.corrcoef(np.log(median), shape)[0, 1] > 0.95


def test_scale_changes_nothing():
    prices = seasonal_walk(50, 3)
    median = Arima().forecast(panel_of(prices, prices * 1e-6), 6).median
    np.testing.assert_allclose(median[0] * 1e-6, median[1], rtol=1e-6)


def test_a_fit_keeps_its_parameters_and_reads_new_prices():
    prices = 100 * np.exp(np.cumsum(autoregression(120, 2)))
    fitted = Arima().fit(panel_of(prices[:100]), 3)
    expected = np.exp(fitted.estimates[0].forecast(np.log(prices), 3)[0])
    np.testing.assert_allclose(fitted.forecast(panel_of(prices), 3).median[0], expected)
    assert expected[0] == pytest.approx(prices[-1], rel=0.15)
    assert not np.allclose(Arima().forecast(panel_of(prices), 3).median[0], expected, rtol=1e-6)


def test_declines_the_short_keeps_a_constant_and_warns_of_nothing(recwarn):
    short, one_step = [np.nan] * 15 + [5, 6, 7, 8, 9], [4.0] * 19 + [5]
    result = Arima().forecast(panel_of(short, np.full(20, 7.0), one_step), 4)
    assert np.isnan(result.median[0]).all()
    np.testing.assert_allclose(result.median[1], 7)
    assert ((result.median[2] > 3.9) & (result.median[2] < 6)).all()
    assert np.isfinite(result.offsets).all()
    assert not recwarn.list
