"""Least squares on a linear trend and one level per calendar month, for many series at once."""

from dataclasses import dataclass

import numpy as np

from pricevane.prices.arrays import Floats, Integers


@dataclass(frozen=True)
class SeasonalTrend:
    """The sums that the fit needs, series by slot, so that adding a month refits without another pass.

    Time is in months from the as-of month. With 12 slots there is a level for each calendar month; with 1, only one.
    """

    count: Floats
    times: Floats
    values: Floats
    time_squares: Floats
    products: Floats
    value_squares: Floats

    @classmethod
    def of(cls, values: Floats, slots: int = 12) -> "SeasonalTrend":
        """From series by month, ending in the as-of month, with NaN for gaps."""
        # Whole cycles, so that a slot is an axis. A matrix product would wake BLAS's threads, at many times the cost.
        before = (1 - values.shape[1]) % slots
        time = np.arange(1.0 - values.shape[1] - before, slots).reshape(-1, slots)
        cycles = np.pad(values, ((0, 0), (before, slots - 1)), constant_values=np.nan).reshape(-1, *time.shape)
        seen = ~np.isnan(cycles)
        known = np.where(seen, cycles, 0)

        def total(terms: Floats, weights: Floats) -> Floats:
            return np.asarray(np.einsum("rcs,cs->rs", terms, weights))

        ones, counted = np.ones_like(time), seen.astype(float)
        sums = ((counted, ones), (counted, time), (known, ones), (counted, time**2), (known, time), (known**2, ones))
        return cls(*(total(*each) for each in sums))

    def adding(self, time: Integers, value: Floats) -> "SeasonalTrend":
        """With one more value in each series."""
        slots = self.count.shape[1]
        here = time[:, None] % slots == np.arange(slots)
        terms = (np.ones(len(time)), time, value, time**2, time * value, value**2)
        return SeasonalTrend(
            *(sums + here * term[:, None] for sums, term in zip(vars(self).values(), terms, strict=True))
        )

    @property
    def size(self) -> Floats:
        return np.asarray(self.count.sum(axis=1))

    @property
    def freedom(self) -> Floats:
        return np.asarray(self.size - (self.count > 0).sum(axis=1) - 1)

    @np.errstate(all="ignore")
    def predict(self, time: Integers) -> tuple[Floats, Floats, Floats]:
        """The fitted value at each series' `time`, its leverage there, and the residual sum of squares.

        The first two are NaN for a calendar month that the series has never had.
        """
        count = np.maximum(self.count, 1)
        spread = (self.time_squares - self.times**2 / count).sum(axis=1)
        covariance = (self.products - self.times * self.values / count).sum(axis=1)
        squares = (self.value_squares - self.values**2 / count).sum(axis=1) - covariance**2 / spread
        slot = np.arange(len(time)), time % self.count.shape[1]
        offset = time - self.times[slot] / self.count[slot]
        fitted = self.values[slot] / self.count[slot] + covariance / spread * offset
        return fitted, 1 / self.count[slot] + offset**2 / spread, np.maximum(squares, 0)
