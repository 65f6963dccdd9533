"""A distribution over the log price, on a grid. Unlike a Kalman filter's it can have two peaks, and so can jump."""

from functools import cache

import numpy as np

from pricevane.prices.arrays import Floats

CELL = 0.01
OFFSETS = np.arange(-180, 181) * CELL  # six times the price, either way
# The market is calm, rising or falling. Rows: today's regime; columns: yesterday's.
TRANSITIONS = np.array([[0.99, 0.08, 0.08], [0.005, 0.9, 0.02], [0.005, 0.02, 0.9]])
USUAL_REGIMES = np.array([0.9, 0.05, 0.05])
RUN_DRIFT, RUN_NOISE = 3, 0.035  # a day in a run: in cells, and in log price
OFF_CENTRE, WIDEST_STEP = 20, 30  # cells: before the grid is moved, and of a day's standard deviation
NORMAL_90 = 1.2816  # the normal distribution's ninth decile
JUMP = 2e-4  # the chance each day of a leap to anywhere on the grid


class Belief:
    def __init__(self, level: float) -> None:
        self.centre = level
        self.chances = np.outer(USUAL_REGIMES, OFFSETS == 0)

    @property
    def levels(self) -> Floats:
        return self.centre + OFFSETS

    def advance(self, drift: float, volatility: float) -> None:
        """Let a day pass."""
        self.centre += drift
        self.chances = TRANSITIONS @ self.chances
        for row, steps in zip(self.chances, _steps(round(volatility, 3)), strict=True):
            row[:] = np.convolve(row, steps, "same")
        self.chances[0] += JUMP / len(OFFSETS)

    def weigh(self, levels: Floats, likelihood: Floats) -> None:
        self.chances *= np.interp(self.levels, levels, likelihood) + 1e-12
        self.chances /= self.chances.sum()

    def summary(self) -> tuple[float, float]:
        """The median, and the standard deviation that would give the same 80% interval."""
        chances = self.chances.sum(axis=0)
        below = np.append(0, chances.cumsum()) / chances.sum()
        low, median, high = np.interp([0.1, 0.5, 0.9], below, np.append(OFFSETS, OFFSETS[-1] + CELL) - CELL / 2)
        return self.centre + median, max(high - median, median - low) / NORMAL_90

    def recentre(self, level: float) -> None:
        if abs(cells := round((level - self.centre) / CELL)) > OFF_CENTRE:
            self.centre += cells * CELL
            self.chances = np.stack([np.interp(OFFSETS + cells * CELL, OFFSETS, row, 0, 0) for row in self.chances])


@cache
def _steps(volatility: float) -> tuple[Floats, Floats, Floats]:
    """A day's move in each regime. The discrete Gaussian keeps its variance even when narrower than a cell."""
    from scipy.special import ive

    def step(noise: float, drift: int) -> Floats:
        width = min(noise / CELL, WIDEST_STEP)
        reach = int(5 * width) + 2 + abs(drift)
        chances = ive(np.abs(np.arange(-reach, reach + 1) - drift), width**2)
        return np.asarray(chances / chances.sum())

    run = float(np.hypot(volatility, RUN_NOISE))
    return step(volatility, 0), step(run, RUN_DRIFT), step(run, -RUN_DRIFT)
