"""A stream as arrays: one row for each window, cut into equal cells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.signal import lfilter

from pricevane.prices.arrays import Floats, Mask

HOUR, DAY, WEEK = 60, 1440, 10_080  # minutes


@dataclass(frozen=True)
class Stream:
    """Counts on the local clock.

    start: the first window's start, in minutes from 1970.
    window: its length in minutes.
    cells: messages by window and cell. The cells let a forecast see how the last window ended.
    exposure: how long each cell lasts, as a share of its usual length: 0 where the clock skips it and 2 where the
        clock repeats it. It has a row more for each window to be forecast, and there is at least one.
    watched: the exposure of the past cells, but 0 where the collector was not listening.
    """

    start: int
    window: int
    cells: Floats
    exposure: Floats
    watched: Floats

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def cell(self) -> int:
        """A cell's length in minutes."""
        return self.window // int(self.cells.shape[1])

    @cached_property
    def counts(self) -> Floats:
        return np.asarray(self.cells.sum(axis=1))

    @cached_property
    def whole(self) -> Mask:
        """The windows that were watched from start to end."""
        return np.asarray((self.watched == self.exposure[: len(self)]).all(axis=1) & self.watched.any(axis=1))

    @property
    def day(self) -> int:
        """The fewest windows that cover a day."""
        return -(-DAY // self.window)


def smooth(values: Floats, half_life: float) -> Floats:
    """The exponentially weighted sum down the rows, scaled to a mean. It starts from zero."""
    kept = 0.5 ** (1 / half_life)
    # The speck keeps long silences away from subnormal numbers, which are slow.
    return np.asarray(lfilter([1 - kept], [1, -kept], values + 1e-30, axis=0))


def earlier(values: Floats, rows: int = 1, fill: float = 0.0) -> Floats:
    """Each row's value from `rows` rows before."""
    return np.concatenate([np.full((min(rows, len(values)), *values.shape[1:]), fill), values[:-rows]])


def capped(counts: Floats, due: Floats, times: float) -> Floats:
    """Counts without what exceeds `times` their due by more than chance would."""
    return np.asarray(np.minimum(counts, times * due + 3 * np.sqrt(due) + 1))
