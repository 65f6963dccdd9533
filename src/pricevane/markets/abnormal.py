"""What is abnormal: a price against the growth and season of its own last five years.

ALPS fits a straight line to prices, so steady inflation always ends above it, and refitting absorbs a fresh spike. This
fits log prices and leaves the latest months out.
"""

import numpy as np

from pricevane.markets.trend import SeasonalTrend
from pricevane.prices.arrays import Floats, Integers

WINDOW_MONTHS = 60
LEFT_OUT_MONTHS = 3
FEWEST_PRICES = 9
FEWEST_FOR_SEASON = 36
# However steady a price has been, a move of less than this is no emergency.
SMALLEST_DEVIATION = 0.05


@np.errstate(all="ignore")
def usual_range(prices: Floats, times: Integers) -> tuple[Floats, Floats]:
    """The usual price at each of `times` (series by step), and the deviation of log prices around it."""
    logs = np.log(prices[:, -WINDOW_MONTHS - LEFT_OUT_MONTHS :])
    logs[np.arange(1 - logs.shape[1], 1) > times[:, :1] - LEFT_OUT_MONTHS] = np.nan
    usual, deviation = np.full((2, *times.shape), np.nan)
    for slots, fewest in ((1, FEWEST_PRICES), (12, FEWEST_FOR_SEASON)):
        trend = SeasonalTrend.of(logs, slots)
        for step, time in enumerate(times.T):
            fitted, leverage, squares = trend.predict(time)
            usable = (trend.size >= fewest) & np.isfinite(fitted)
            usual[usable, step] = fitted[usable]
            deviation[usable, step] = np.sqrt(squares / trend.freedom * (1 + leverage))[usable]
    return np.exp(usual), np.maximum(deviation, SMALLEST_DEVIATION)
