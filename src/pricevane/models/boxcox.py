"""The Box-Cox transform of many rows at once. SciPy's search takes longer for one row than smoothing it does."""

from dataclasses import dataclass

import numpy as np

from pricevane.prices.arrays import Floats

# A series that barely moves has a likelihood so flat that its power could be anything.
LARGEST_POWER = 5.0
HALVINGS = 12


@dataclass(frozen=True)
class BoxCox:
    """1 + (x ** power - 1) / power / shrink, for rows whose last value is 1.

    The shift and the shrink keep every value positive, as a multiplicative trend or season needs.
    """

    power: Floats  # a column; never exactly 0
    shrink: Floats

    @classmethod
    def of(cls, values: Floats) -> "BoxCox":
        """The most likely power for each row. NaN is a gap."""
        seen = ~np.isnan(values)
        count = seen.sum(axis=1, keepdims=True)
        logs = np.log(values, where=seen, out=np.zeros(values.shape))
        centred = (logs - logs.sum(axis=1, keepdims=True) / count) * seen
        # About the geometric mean, the most likely power is that of least variance. It has one minimum: bisect on
        # the sign of its derivative. No midpoint of this range is 0.
        low, high = np.full(count.shape, -LARGEST_POWER), np.full(count.shape, LARGEST_POWER + 0.001)
        for _ in range(HALVINGS):
            power = (low + high) / 2
            moved = np.expm1(power * centred) / power
            change = (centred * (power * moved + 1) - moved) / power
            rising = np.vecdot(moved, change) > moved.sum(axis=1) * change.sum(axis=1) / count[:, 0]
            low, high = np.where(rising[:, None], low, power), np.where(rising[:, None], power, high)
        power = (low + high) / 2
        lowest = np.expm1(power * logs.min(axis=1, keepdims=True)) / power
        return cls(power, np.maximum(1, -1.1 * lowest))

    def apply(self, values: Floats) -> Floats:
        return np.asarray(1 + np.expm1(self.power * np.log(values)) / (self.power * self.shrink))

    def undo(self, values: Floats) -> Floats:
        """NaN for a value that no price maps to."""
        return np.asarray(np.exp(np.log1p((values - 1) * (self.power * self.shrink)) / self.power))
