"""The kinds of array that prices are held in."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Days = NDArray[np.datetime64]


def spans(starts: Integers, lengths: Integers) -> Integers:
    """The positions in each span, one span after another."""
    return np.asarray(np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum()))


def stamps(groups: Integers, days: Integers | int) -> Integers:
    """One number that sorts by group and then by day."""
    stamp = groups.astype(np.int64)
    stamp <<= 32
    stamp += days
    return stamp
