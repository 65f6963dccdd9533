import numpy as np
import pytest
from scipy import special, stats
from statsmodels.tsa.holtwinters import ExponentialSmoothing
from tuning.simulated import panel_of, seasonal_walk

from pricevane.models.boxcox import BoxCox
from pricevane.models.holt_winters import HoltWinters, Setting, fill_small_gaps, fit_settings

NAN = np.nan


def peer(prices, setting):
    return ExponentialSmoothing(
        prices,
        trend=None if setting.trend == "none" else setting.trend,
        damped_trend=setting.damped,
        seasonal=None if setting.seasonal == "none" else setting.seasonal,
        seasonal_periods=12,
        use_boxcox=setting.boxcox,
    ).fit(remove_bias=setting.remove_bias)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "setting",
    [
        Setting("none", False),
        Setting("none", False, remove_bias=True),
        Setting("none", False, boxcox=True, remove_bias=True),
        Setting("add", False),
        Setting("mul", False),
        Setting("add", False, boxcox=True),
        Setting("add", False, "add", 12),
        Setting("add", False, "mul", 12),
        Setting("none", False, "add", 12, True, True),
        Setting("mul", False, "mul", 12, remove_bias=True),
    ],
    ids=str,
)
def test_agrees_with_statsmodels(setting):
    # A clear trend, so that the squared error has one clear minimum for both searches to find.
    amplitude, drift = 0.15 * (setting.seasonal != "none"), 0.004 * (setting.trend != "none")
    prices = seasonal_walk(150, 5, amplitude=amplitude, drift=drift, step=0.004, noise=0.003)
    prices /= 100  # with Box-Cox, statsmodels' search works only for prices near 1
    median = HoltWinters(setting).forecast(panel_of(prices), 11).median[0]
    np.testing.assert_allclose(median, peer(prices, setting).forecast(11), rtol=0.008)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("trend", ["add", "mul"])
def test_a_damped_trend_agrees_with_statsmodels(trend):
    random, slopes = np.random.default_rng(0), [0.0]
    for _ in range(299):
        slopes.append(0.9 * slopes[-1] + random.normal(0, 0.004))
    prices, setting = 100 * np.exp(np.cumsum(slopes) + random.normal(0, 0.002, 300)), Setting(trend, True)
    median = HoltWinters(setting).forecast(panel_of(prices), 11).median[0]
    np.testing.assert_allclose(median - prices[-1], peer(prices, setting).forecast(11) - prices[-1], rtol=0.15)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("boxcox", [False, True])
def test_bias_removal_adds_the_mean_residual_in_prices(boxcox):
    prices = seasonal_walk(150, 5, amplitude=0, drift=0.01)
    settings = [Setting("none", False, boxcox=boxcox, remove_bias=each) for each in (False, True)]
    plain, shifted = (each.median[0] for each in fit_settings(panel_of(prices), settings, 3))
    np.testing.assert_allclose(shifted - plain, peer(prices, settings[0]).resid.mean(), rtol=0.03)


def test_the_box_cox_power_is_scipys():
    random = np.random.default_rng(0)
    rows = np.array([special.inv_boxcox(random.normal(0, 0.1, 400), power) for power in (-2, -0.5, 0, 0.5, 1, 2)])
    rows /= rows[:, -1:]
    rows[:, 10:50] = NAN
    transform = BoxCox.of(rows)
    np.testing.assert_allclose(transform.power[:, 0], [stats.boxcox(row[~np.isnan(row)])[1] for row in rows], atol=2e-3)
    np.testing.assert_allclose(transform.undo(transform.apply(rows)), rows)


def test_box_cox_values_stay_positive_through_hyperinflation():
    values = np.geomspace(1e-9, 1, 60)[None]
    assert (BoxCox.of(values).apply(values) > 0).all()


def test_only_small_gaps_between_two_prices_are_filled():
    filled = fill_small_gaps(panel_of([NAN, 1, NAN, NAN, 4, NAN, NAN, NAN, 8, NAN]))
    np.testing.assert_array_equal(filled[0], [NAN, 1, 2, 3, 4, NAN, NAN, NAN, 8, NAN])


def test_scale_changes_nothing():
    prices = seasonal_walk(80, 1)
    median = HoltWinters(Setting("mul", True, "mul", 12, True, True)).forecast(panel_of(prices, prices / 1e6), 6).median
    np.testing.assert_allclose(median[0] / 1e6, median[1], rtol=1e-4)


@pytest.mark.filterwarnings("error")
def test_names_what_ran():
    long, seasonal = seasonal_walk(60, 1), Setting("none", False, "mul", 12)
    short, tiny = (np.where(np.arange(60) < start, NAN, long) for start in (45, 58))
    result = HoltWinters(tuned={0: seasonal, 1: seasonal}).forecast(panel_of(long, short, long, tiny), 12)
    assert list(result.names[:3]) == ["holt-winters", "holt-winters-no-season", "holt-winters-default"]
    np.testing.assert_allclose(np.ptp(np.log(result.median[:3]), axis=1), [0.4, 0, 0.4], atol=0.05)
    assert np.isnan(result.median[3]).all()


def test_a_fit_reuses_its_parameters():
    prices = seasonal_walk(120, 2, step=0.002, noise=0.05)
    early, fitted = panel_of(prices[:60]), HoltWinters().fit(panel_of(prices[:60]), 6)
    np.testing.assert_allclose(fitted.forecast(early, 6).median, HoltWinters().forecast(early, 6).median)
    prices[90:] *= 1.5  # a new search would follow this step at once
    kept, fresh = (model.forecast(panel_of(prices[:93]), 1).median[0, 0] for model in (fitted, HoltWinters()))
    assert kept < 0.95 * fresh


def test_intervals_cover_a_random_walk_with_gaps():
    random = np.random.default_rng(0)
    prices = 100 * np.exp(np.cumsum(random.normal(0, 0.04, (600, 44)), axis=1))
    known = np.where(random.random((600, 40)) < 0.15, NAN, prices[:, :40])
    result = HoltWinters().forecast(panel_of(*known), 4)
    errors = np.log(prices[:, 40:] / result.median)
    assert 0.75 < ((errors > result.offsets[:, :, 1]) & (errors < result.offsets[:, :, 2])).mean() < 0.86
