"""From a tally to streams on one grid of windows: the span, the clock's changes and the outages."""

import math
import re
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pricevane.errors import InputError
from pricevane.prices.arrays import Floats, Mask
from pricevane.streams.outages import find_outages
from pricevane.streams.reading import Tally
from pricevane.streams.stream import DAY, HOUR, Stream

MOST_CELLS = 12  # in a window
MOST_WINDOWS = 2_000_000
OUTLYING_SECONDS, OUTLYING_GAPS = 30 * 86_400, 50  # an outlier is this far from the rest, and this many usual gaps
MOST_OUTLIERS = 10  # at each end
LEAST_COVERED = 0.5  # of the last cell; less is too little to scale up
USUAL_GAP_SHARE, FEWEST_GAPS = 0.05, 10  # to tell the spacing of ready counts by
_UNITS = {"s|secs?|seconds?": 1 / 60, "m|mins?|minutes?": 1, "h|hrs?|hours?": HOUR, "d|days?": DAY}


def parse_window(window: str | timedelta) -> int:
    """Its length in minutes."""
    minutes = window / timedelta(minutes=1) if isinstance(window, timedelta) else 0.0
    for unit, length in _UNITS.items():
        if found := re.fullmatch(rf"(\d+(?:\.\d+)?)?[ -]?(?:{unit})", str(window).strip().lower()):
            minutes = round(float(found[1] or 1) * length, 6)
    if not 1 <= minutes <= DAY or minutes % 1:
        raise InputError(f'`window` is "{window}". Give whole minutes from 1m to 1d, such as 5m, 90m, 6h or 1d.')
    return int(minutes)


def outlying_times(total: pl.DataFrame) -> pl.DataFrame:
    """The few first or last rows that lie very far from all the others, as a mistyped year does."""
    total = total.sort("second")
    gaps = np.diff(total["second"].to_numpy())
    if len(gaps) < 3:
        return total.clear()
    few = max(1, min(MOST_OUTLIERS, total.height // 100))
    usual = np.sort(gaps)[min(int(0.9 * len(gaps)), len(gaps) - 3)]
    cuts = np.flatnonzero(gaps > max(OUTLYING_SECONDS, OUTLYING_GAPS * usual)) + 1
    first, last = cuts[cuts <= few].max(initial=0), cuts[cuts >= total.height - few].min(initial=total.height)
    return pl.concat([total[: int(first)], total[int(last) :]])


@dataclass(frozen=True)
class Grid:
    """The windows that all the groups of a tally share.

    phase: the second within each step at which ready counts are stamped. None for messages.
    covered: the share of each cell that lies between the first message and the end of the data.
    down: the cells in which the collector was down.
    """

    start: int
    window: int
    step: int
    phase: int | None
    exposure: Floats
    covered: Floats
    down: Mask

    def stream(self, rows: pl.DataFrame) -> tuple[Stream, Mask]:
        """These rows as a stream, and the windows that had an outage."""
        cell = self.window // self.exposure.shape[1]
        places = (_minutes(rows, self.step, self.phase) - self.start) // cell
        counts, blank = _binned(places, rows["count"], self.down.size)
        down = self.down | blank.reshape(self.down.shape)
        watched = self.exposure[: len(down)] * self.covered * ~down
        stream = Stream(self.start, self.window, counts.reshape(down.shape), self.exposure, watched)
        return stream, np.asarray(down.any(axis=1))


def lay_grid(tally: Tally, window: int | None, horizon: int, timezone: str, end: int | None) -> Grid:
    """`end` is the minute up to which the stream is known. By default that is its last message."""
    total = tally.total.sort("second")
    step, phase = _spacing(total["second"].to_numpy(), tally.ready, window)
    window = window or math.lcm(step, HOUR if HOUR % step == 0 else 1)
    if window % step or window > DAY:
        fix = (
            f"Give a `window` that is a multiple of {_length(step)}." if step <= DAY else "Give daily counts or finer."
        )
        raise InputError(f"The data is by {_length(step)}, which cannot fill windows of {_length(window)}. {fix}")
    parts = max(each for each in range(1, MOST_CELLS + 1) if window // step % each == 0)
    cell, minutes = window // parts, _minutes(total, step, phase)
    start, last = int(minutes[0]) // window * window, max(int(minutes[-1]), minutes[0] if end is None else end - 1)
    rows = int(last - start) // window + 1
    if rows > MOST_WINDOWS:
        since, until = np.array([start, last]).astype("datetime64[m]")
        raise InputError(
            f"The times run from {since} to {until}, which is {rows:,} windows; the limit is {MOST_WINDOWS:,}. "
            "Check those two times, or give a longer `window`."
        )
    places = (minutes - start) // cell
    counts, blank = _binned(places, total["count"], rows * parts)
    exposure = _exposure(start, cell, (rows + horizon) * parts, timezone)
    exposure[places] = np.where(exposure[places] > 0, exposure[places], 1)  # a message proves that its time existed
    covered = np.zeros(len(counts))
    final, reached = divmod(int(last - start), cell)
    covered[places[0] : final + 1] = 1
    if final > places[0]:
        share = min(1, (reached + step) / cell)
        covered[final] = share if share >= LEAST_COVERED else 0
    listening = (covered > 0) & (exposure[: len(counts)] > 0)
    if tally.ready:
        # A file that has written a zero would have written the others too, had it been running.
        zeros = places[(total["count"] == 0).fill_null(False).to_numpy()]
        unwritten = np.bincount(places, minlength=len(counts)) == 0
        blank |= unwritten & listening & (np.arange(len(counts)) > zeros.min(initial=len(counts)))
    down = blank | find_outages(counts, cell, listening & ~blank)
    shape = (-1, parts)
    return Grid(start, window, step, phase, exposure.reshape(shape), covered.reshape(shape), down.reshape(shape))


def _spacing(seconds: NDArray[np.int64], ready: bool, window: int | None) -> tuple[int, int | None]:
    """The minutes that one row stands for, and the grid's phase."""
    if not ready:
        only_dates = not (seconds % 86_400).any() and (len(seconds) > 2 or window is None)
        return DAY if only_dates else 1, None
    gaps = np.round(np.diff(seconds) / 60).astype(np.int64)
    sizes, times = np.unique(gaps[gaps > 0], return_counts=True)
    usual = sizes[times >= USUAL_GAP_SHARE * times.sum()]
    step = int(np.gcd.reduce(usual if len(usual) > 1 or times.max(initial=0) > times.sum() / 2 else sizes))
    if len(gaps) < FEWEST_GAPS or not step:  # few rows may be far apart only because empty windows were left out
        step = math.gcd(step, window or DAY)
    offsets, times = np.unique(seconds % (60 * step), return_counts=True)
    return step, int(offsets[times.argmax()])


def _minutes(rows: pl.DataFrame, step: int, phase: int | None) -> NDArray[np.int64]:
    seconds = rows["second"].to_numpy()
    if phase is None:
        return np.asarray(seconds // 60)
    # A collector that stamps a second early must not leave one window empty and double the one before.
    return np.asarray((seconds - phase + 30 * step) // (60 * step) * step)


def _binned(places: NDArray[np.int64], counts: pl.Series, size: int) -> tuple[Floats, Mask]:
    """Each cell's count, and whether any part of it was left blank."""
    sums = np.bincount(places, counts.fill_null(0).to_numpy(), size).astype(np.float64)
    return sums, np.bincount(places[counts.is_null().to_numpy()], minlength=size) > 0


def _exposure(start: int, cell: int, size: int, timezone: str) -> Floats:
    """Real time that falls in each cell of the local clock."""
    if timezone == "UTC":
        return np.ones(size)
    tick = math.gcd(cell, 15)  # zones differ by whole quarters of an hour
    moments = pl.Series(np.arange(start - DAY // tick * tick, start + size * cell + DAY, tick) * 60_000)
    local = moments.cast(pl.Datetime("ms", "UTC")).dt.convert_time_zone(timezone).dt.replace_time_zone(None)
    places = (local.dt.epoch("s").to_numpy() // 60 - start) // cell
    return np.asarray(np.bincount(places[(places >= 0) & (places < size)], minlength=size) * tick / cell)


def _length(minutes: int) -> str:
    return next(f"{minutes // size}{unit}" for size, unit in ((DAY, "d"), (HOUR, "h"), (1, "m")) if minutes % size == 0)
