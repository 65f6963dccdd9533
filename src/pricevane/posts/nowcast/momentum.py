"""Indicators of which way the price is moving, for text whose level cannot be trusted.

News quotes the dearest city in a spike and the poorest farmer in a glut, so its bias shifts by the month. Momentum
compares text with text, and the bias cancels.
"""

import numpy as np

from pricevane.posts.nowcast.votes import Votes
from pricevane.prices.arrays import Floats

RECENT, USUAL = 4, 30  # half-lives in days
LARGEST = 0.7  # in log price: no vote says more than that the price has doubled
PRIOR_VOTES = 2.0  # for no change


def momentum(votes: Votes, weights: Floats, levels: Floats, expected: Floats) -> Floats:
    """By day: how far recent votes stand above the last month's, and the change that they report themselves.

    `levels` are the votes' log prices less their kinds' first-guess bias, and `expected` the log price without text.
    """
    day = np.repeat(np.arange(len(expected)), np.diff(votes.bounds))

    def mean(values: Floats, shares: Floats, half_life: int) -> Floats:
        daily = (np.bincount(day, each, len(expected)).astype(float) for each in (shares * values, shares))
        total, count = (_faded(each, half_life) for each in daily)
        return total / (count + PRIOR_VOTES)

    gap = np.clip(levels - expected[day], -1, 1)
    surprise = np.clip(gap - mean(gap, weights, USUAL)[day], -LARGEST, LARGEST)
    reported = np.clip(np.nan_to_num(votes.change), -LARGEST, LARGEST)
    return np.column_stack([mean(surprise, weights, RECENT), mean(reported, weights * ~np.isnan(votes.change), RECENT)])


def _faded(daily: Floats, half_life: int) -> Floats:
    return np.convolve(daily, 0.5 ** (np.arange(12 * half_life) / half_life))[: len(daily)]
