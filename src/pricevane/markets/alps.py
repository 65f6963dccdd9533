"""WFP's Alert for Price Spikes (ALPS): a month's residual from trend and season, in standard deviations."""

from dataclasses import dataclass

import numpy as np

from pricevane.markets.trend import SeasonalTrend
from pricevane.prices.arrays import Floats, Integers

PHASES = ("normal", "stress", "alert", "crisis")
THRESHOLDS = {"stress": 0.25, "alert": 1.0, "crisis": 2.0}
FEWEST_PRICES = 36
# A residual below this share of the price is rounding. Without it, a flat series would divide noise by noise.
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Alps:
    """Series by step. `boundaries` holds the price at which that month's ALPS, refitted, reaches each phase."""

    expected: Floats
    value: Floats
    boundaries: dict[str, Floats]


@np.errstate(all="ignore")
def judge(earlier: Floats, times: Integers, path: Floats) -> Alps:
    """ALPS of each price on `path`, refitted on `earlier` and the path up to it.

    `times` are the path's months from the as-of month.
    """
    scale = path[:, :1]
    trend = SeasonalTrend.of(earlier / scale)
    steps = []
    for time, price in zip(times.T, (path / scale).T, strict=True):
        fitted, leverage, squares = trend.predict(time)
        squares = squares + _ROUNDING**2 * trend.size
        # Refitting on one more price leaves it this residual, and adds miss * residual to the sum of squares.
        miss = price - fitted
        residual = miss / (1 + leverage)
        value = residual / np.sqrt((squares + miss * residual) / trend.size)
        # The same equation solved for the price. Where it has no root, no price can reach that phase.
        limits = [
            fitted + level * (1 + leverage) * np.sqrt(squares / (trend.size - level**2 * (1 + leverage)))
            for level in THRESHOLDS.values()
        ]
        steps.append([price - residual, value, *limits])
        trend = trend.adding(time, price)
    expected, value, *limits = np.array(steps).transpose(1, 2, 0)
    return Alps(
        expected * scale, value, {phase: limit * scale for phase, limit in zip(THRESHOLDS, limits, strict=True)}
    )


def phase_numbers(value: Floats) -> Integers:
    """Positions in PHASES, and -1 for NaN."""
    return np.where(np.isnan(value), -1, np.searchsorted(list(THRESHOLDS.values()), value, side="right"))
