import numpy as np
import pytest
from statsmodels.tsa.forecasting.theta import ThetaModel
from statsmodels.tsa.stattools import acf
from tuning.simulated import panel_of, seasonal_walk

from pricevane.models.theta import Theta


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("amplitude", [0, 0.25])
def test_agrees_with_statsmodels(seed, amplitude):
    prices = seasonal_walk(125, seed, amplitude=amplitude, drift=0.002, noise=0.02, step=0.01)
    # statsmodels' test of a season is laxer than the published one, which is worked out here from its parts.
    rho = acf(prices, nlags=12)
    seasonal = bool(abs(rho[12]) > 1.645 * np.sqrt((1 + 2 * (rho[1:12] ** 2).sum()) / len(prices)))
    peer = ThetaModel(prices, period=12, deseasonalize=seasonal, use_test=False).fit().forecast(18)
    np.testing.assert_allclose(Theta().forecast(panel_of(prices), 18).median[0], peer, rtol=0.004)


def test_a_line_goes_on_at_half_its_slope_across_gaps():
    prices = 100 + 2.0 * np.arange(22)
    prices[[0, 5, 6, 20, 21]] = np.nan
    median = Theta().forecast(panel_of(prices), 3).median[0]
    np.testing.assert_allclose(median, 138 + np.array([3, 4, 5]), rtol=1e-3)


def test_the_season_keeps_its_phase_when_a_series_starts_late():
    prices = seasonal_walk(70, 1, amplitude=0.3)
    late = np.concatenate([np.full(5, np.nan), prices])
    alone, padded = (Theta().forecast(panel_of(each), 12).median for each in (prices, late))
    np.testing.assert_allclose(alone, padded, rtol=1e-5)
    assert alone.max() / alone.min() > 1.5


def test_scale_changes_nothing():
    prices = seasonal_walk(80, 2)
    result = Theta().forecast(panel_of(prices, prices * 1e-6), 6)
    np.testing.assert_allclose(result.median[0] * 1e-6, result.median[1], rtol=1e-5)
    np.testing.assert_allclose(result.offsets[0], result.offsets[1], rtol=1e-4)


@pytest.mark.filterwarnings("error")
def test_declines_the_short_and_the_vanishing_and_keeps_a_constant():
    short = [np.nan] * 16 + [5, 6, 7, 8]
    median = Theta().forecast(panel_of(short, np.linspace(100, 2, 20), np.full(20, 7.0)), 6).median
    assert np.isnan(median[:2]).all()
    np.testing.assert_allclose(median[2], 7)
