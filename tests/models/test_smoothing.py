import numpy as np
import pytest
from markets_data import series, walk
from statsmodels.tsa.holtwinters import ExponentialSmoothing

import pricevane
from pricevane.models import smoothing
from pricevane.models.ets import Ets
from pricevane.models.smoothing import ALPHA, LANES, VARIANCE, Form, smooth

KINDS = {"N": None, "A": "add", "M": "mul"}
PERIOD = 4


@pytest.mark.parametrize("season", "NAM")
@pytest.mark.parametrize("trend", ["N", "A", "Ad", "M", "Md"])
def test_the_recursion_matches_statsmodels_at_fixed_parameters(trend, season):
    values = walk(41, drift=0.01) / 100 * np.resize([1.1, 0.9, 1.05, 0.95], 41)
    form = Form.named(f"A{trend}{season}")
    alpha, phi = 0.4, 0.9 if form.damped else 1.0
    beta, gamma = 0.25 * bool(form.trend), 0.2 * bool(form.season)
    slope = {"N": 0.0, "A": 0.01, "M": 1.01}[trend[0]]
    indices = np.array([0.1, -0.1, 0.05, -0.05]) * bool(form.season) + (season == "M")
    peer = ExponentialSmoothing(
        values,
        trend=KINDS[trend[0]],
        damped_trend=form.damped,
        seasonal=KINDS[season],
        seasonal_periods=PERIOD,
        initialization_method="known",
        initial_level=1.0,
        initial_trend=slope if form.trend else None,
        initial_seasonal=indices if form.season else None,
    ).fit(alpha, beta or None, gamma or None, phi if form.damped else None, optimized=False)

    work = np.zeros(smoothing._WORKSPACE, np.float32)
    # statsmodels smooths the slope by the change in level, which is alpha times the error.
    work[: 6 * LANES] = np.repeat([alpha, alpha * beta, gamma, phi, 1.0, slope], LANES)
    cycle = np.repeat(indices.astype(np.float32)[:, None], LANES, axis=1)
    fitted = np.zeros(len(values) + PERIOD - 1, np.float32)
    smoothing.recurse(values.astype(np.float32), form.error, form.trend, form.season, work, cycle, fitted)

    # To forecast, statsmodels reruns from the slope that it reports, which it undamps as if it were additive.
    peer.params["initial_trend"] = slope
    assert fitted == pytest.approx([*peer.fittedvalues, *peer.forecast(PERIOD - 1)], rel=2e-5)
    assert work[smoothing._SQUARES : smoothing._SQUARES + LANES] == pytest.approx(peer.sse, rel=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_the_search_finds_what_statsmodels_finds(seed):
    rng = np.random.default_rng(seed)
    values = 1 + np.cumsum(rng.normal(0, 0.01, 300)) + rng.normal(0, 0.02, 300)
    peer = ExponentialSmoothing(values * 100).fit()
    figures = smooth(values[None], (Form.named("ANN"),), 1, 1).figures[0, 0]
    assert figures[ALPHA] == pytest.approx(peer.params["smoothing_level"], abs=0.02)
    assert figures[VARIANCE] * 300 == pytest.approx(peer.sse / 100**2, rel=0.01)


@pytest.mark.parametrize("forms", [Ets().forms, ("AAA",), ("MMM",), ("AMdA",)])
def test_trend_and_season_are_carried_forward_through_gaps(forms):
    time = np.arange(84)
    truth = (100 + 0.5 * time) * (1 + 0.1 * np.sin(2 * np.pi * time / 12))
    history = np.where(np.isin(time, [5, 30, 31, 70]), np.nan, truth)[:72]
    result = pricevane.forecast(series(history), 12, model=Ets(forms))
    assert result["forecast"].to_numpy() == pytest.approx(truth[72:], rel=0.035)
