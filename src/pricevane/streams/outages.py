"""Telling a collector's outage from silence, by what the same hours held on earlier days."""

import numpy as np
from scipy.ndimage import median_filter

from pricevane.prices.arrays import Floats
from pricevane.streams.stream import DAY, Flags, earlier

MISSED = 20  # messages: by chance alone, none of so many comes once in 500 million times
PAST_SILENCES = 31


def find_outages(counts: Floats, cell: int, listening: Flags) -> Flags:
    """The empty cells that lie deep enough in a silence to make it an outage. Each is judged from earlier cells."""
    silent = (counts == 0) & listening
    now = np.flatnonzero(silent)
    outage = np.zeros(len(counts), np.bool_)
    if not len(now):
        return outage
    begins = np.diff(now, prepend=-2) > 1
    silence = np.cumsum(begins) - 1
    began = now[begins][silence]
    totals = np.concatenate([[0], np.cumsum(counts)])
    shifts = [round(days * DAY / cell) for days in range(1, 8)]
    # Days before the stream began count as empty, so it takes two days to know of an outage.
    held = np.array([totals[np.maximum(now + 1 - each, 0)] - totals[np.maximum(began - each, 0)] for each in shifts])
    days = np.clip(np.searchsorted(shifts, began, side="right"), 2, 7)
    typical = np.sort(held, axis=0)[7 - days + (days - 1) // 2, np.arange(len(now))]
    # A stream that was as silent a week ago is closed at weekends.
    missed = np.where(days == 7, np.minimum(typical, held[-1]), typical)
    # Messages that come in batches leave ordinary silences that miss a whole batch.
    ended = missed[np.append(begins[1:], True)]
    batch = median_filter(earlier(ended), PAST_SILENCES, mode="constant", origin=PAST_SILENCES // 2)
    outage[now] = missed >= MISSED * np.maximum(batch, 1)[silence]
    return outage
