"""Prices that rest for months and then step, as a set price of bread does. A smooth network blurs both habits."""

import numpy as np

from pricevane.models.base import BOUNDS
from pricevane.models.shipped.network import Quantiles
from pricevane.models.shipped.record import JUDGED_STEPS
from pricevane.prices.arrays import Floats

# For a price that always rests, a median this close to no change is no change. In half widths of the 80% interval.
NO_CHANGE = 0.5
# A price that has been the same this many times, and never another, is expected to stay.
FEWEST_EQUAL = 3
# A price that moves in fewer of its months than this has its top bound raised towards its own past steps: by this
# share of the way, if it has many more than this many changes in these last months.
SELDOM, OWN_SHARE, FEW_CHANGES, MONTHS = 0.25, 0.7, 12, 60


def with_rests(predicted: Quantiles, prices: Floats, moving: Floats) -> Quantiles:
    """`moving` is the share of recent months in which each row of `prices` changed."""
    bounds = predicted.median[:, :, None] + predicted.offsets
    seldom = np.flatnonzero(moving < SELDOM)
    logs = np.log(prices[seldom, -MONTHS:])
    for step in range(1, min(JUDGED_STEPS + 1, logs.shape[1])):
        changes = np.sort(logs[:, step:] - logs[:, :-step], axis=1)
        count = (~np.isnan(changes)).sum(axis=1)
        top = changes[np.arange(len(seldom)), np.rint(BOUNDS["upper_95"] * np.maximum(count - 1, 0)).astype(int)]
        short = np.fmax(top - bounds[seldom, step - 1, -1], 0)
        bounds[seldom, step - 1, -1] += OWN_SHARE * count / (count + FEW_CHANGES) * short

    fixed = ((~np.isnan(prices)).sum(axis=1) >= FEWEST_EQUAL) & (np.nanmin(prices, 1) == np.nanmax(prices, 1))
    stays = fixed[:, None] | (np.abs(predicted.median) < NO_CHANGE * (1 - moving[:, None]) * predicted.half_width)
    median, season = np.where(stays, 0, predicted.median), np.where(stays, 0, predicted.season)
    offsets = bounds - median[:, :, None]
    return Quantiles(median, season, np.dstack([np.minimum(offsets[:, :, :2], 0), np.maximum(offsets[:, :, 2:], 0)]))
