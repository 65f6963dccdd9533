"""Intervals for counts: negative binomial, with the dispersion that fitted the earlier windows."""

import numpy as np
from scipy.special import gammaln
from scipy.stats import nbinom

from pricevane.prices.arrays import Floats
from pricevane.streams.stream import smooth

# A count with mean m has variance m + dispersion * m^2.
GRID = np.geomspace(1e-5, 10, 16)
SMALLEST_MEAN = 0.01
BOUNDS = {"lower_95": 0.025, "upper_95": 0.975}
FIRST_GUESS, FIRST_DOUBT = 0.3, 2.0  # the dispersion before any window is seen, and the spread of its logarithm


def dispersions(counts: Floats, expected: Floats, half_life: float) -> Floats:
    """The likeliest dispersion before each row, and after the last. Rows with a NaN teach nothing."""
    mean = np.maximum(expected, SMALLEST_MEAN)
    evidence = np.empty((len(counts) + 1, len(GRID)))
    evidence[:] = -0.5 * (np.log(GRID / FIRST_GUESS) / FIRST_DOUBT) ** 2
    for column, size in enumerate(1 / GRID):
        fit = gammaln(counts + size) - gammaln(size) - size * np.log1p(mean / size) - counts * np.log(size + mean)
        evidence[1:, column] += smooth(np.nan_to_num(fit), half_life) / (1 - 0.5 ** (1 / half_life))
    # The top of the parabola through the best three.
    best = np.clip(evidence.argmax(axis=1), 1, len(GRID) - 2)
    below, at, above = np.take_along_axis(evidence, best[:, None] + [-1, 0, 1], axis=1).T
    shift = np.clip((above - below) / np.maximum(2 * (2 * at - above - below), 1e-12), -1, 1)
    return np.asarray(GRID[best] * (GRID[1] / GRID[0]) ** shift)


def bounds(expected: Floats, dispersion: Floats) -> dict[str, Floats]:
    """Whole numbers that enclose `expected`; NaN where it is."""
    # Quantiles are slow, so they are taken once for each pair of values that differ by more than a trifle.
    roots = np.round(50 * np.sqrt(np.maximum(np.nan_to_num(expected), SMALLEST_MEAN)))
    pairs, places = np.unique(roots + 1j * np.round(10 * np.log(dispersion)), return_inverse=True)
    mean, size = (pairs.real / 50) ** 2, np.exp(-pairs.imag / 10)
    lower, upper = (nbinom.ppf(level, size, size / (size + mean))[places] for level in BOUNDS.values())
    ends = np.minimum(lower, np.floor(expected)), np.maximum(upper, np.ceil(np.round(expected, 6)))
    return dict(zip(BOUNDS, ends, strict=True))
