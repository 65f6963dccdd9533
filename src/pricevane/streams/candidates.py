"""Simple forecasts of each window from the windows before it, for the default model to choose among."""

from dataclasses import dataclass

import numpy as np

from pricevane.prices.arrays import Floats
from pricevane.streams.cycles import learn_cycles
from pricevane.streams.stream import DAY, HOUR, WEEK, Stream, capped, earlier, smooth

HALF_LIVES = (0.5, 2, 8, 32, 128, 512, 2048, 8192)  # cells
CAP = 2.0  # what exceeds this many times its due is a spike, which may fade at another pace than the level
SCHEDULE_DAYS = 5
LEAN = 0.1  # the weight of the slower level that a level leans on
LAGS = (1, 2, 3, 4, 6)


@dataclass(frozen=True)
class Candidates:
    """One value for each window and for the first window ahead. All are for a window of the usual length.

    levels: recent levels without spikes, times the cycles.
    surges: recent levels with spikes, times the cycles.
    lags: the last count, the rate at which it ended, and the counts before.
    others: the counts of a day and a week ago, the same without spikes, and levels without the cycles.
    shifts: corrections that may have either sign.
    scheduled: the spike that came at this time on most of the last SCHEDULE_DAYS, for all the windows ahead too.
    cycle: the cycles' sum over each window, for all the windows ahead too.
    recent, usual: the level of the last hours and of the last days, times the cycles.
    """

    levels: list[Floats]
    surges: list[Floats]
    lags: list[Floats]
    others: list[Floats]
    shifts: list[Floats]
    scheduled: Floats
    cycle: Floats
    recent: Floats
    usual: Floats


def candidates(stream: Stream) -> Candidates:
    rows, parts = stream.cells.shape
    size, day = rows * parts, DAY / stream.cell
    daily, weekly, hourly, sharp = learn_cycles(stream)
    shape = daily * weekly * hourly

    def by_window(values: Floats) -> Floats:
        return np.asarray(values.reshape(-1, parts).sum(axis=1))

    def at_start(values: Floats) -> Floats:
        """What was known as each window began."""
        return np.concatenate([[0.0], values[parts - 1 :: parts]])

    def level(values: Floats, half_life: float, rest: Floats | None = None, cycle: Floats = shape) -> Floats:
        """Messages per unit of cycle. At night a few cells say little, so the level leans on `rest`."""
        seen, due = smooth(values, half_life), smooth(cycle[:size], half_life)
        return seen / due if rest is None else (seen + LEAN * rest) / (due + LEAN)

    def without_spikes(known: Floats) -> Floats:
        due = earlier(known) * shape[:size]
        return np.where(np.arange(size) < parts, counts, capped(counts, due, CAP))

    slow, fast = max(day, 2 * parts), max(2 * HOUR / stream.cell, parts)
    watched, counts = stream.watched.ravel(), stream.cells.ravel()
    rough = level(counts * (watched > 0), slow, cycle=shape[:size] * watched)
    filler = np.repeat(at_start(rough)[1:], parts) * shape[:size]
    counts = np.where(watched > 0, counts / np.maximum(watched, 1e-9), filler)
    steady = without_spikes(rough)
    base = level(steady, slow)
    recent = level(steady, fast, base)
    calm = without_spikes(recent)
    spikes = counts - calm

    cycle = by_window(shape)
    ahead, now = cycle[: rows + 1], at_start(recent)
    totals, calm_totals = (np.append(by_window(each), 0) for each in (counts, calm))
    seasons = [round(period / stream.window) for period in (DAY, WEEK)]
    # A spike that comes at the same time on most days is a scheduled batch.
    excess = np.append(by_window(spikes), np.zeros(seasons[0]))
    scheduled = np.median([earlier(excess, days * seasons[0]) for days in range(1, SCHEDULE_DAYS + 1)], axis=0)
    scheduled = np.append(scheduled[:rows], np.resize(scheduled[rows:], len(cycle) - rows))
    plain = daily * hourly
    return Candidates(
        levels=[
            *(
                at_start(level(calm, each, base if each < day else None)) * ahead
                for each in HALF_LIVES
                if each <= max(WEEK / stream.cell, 8 * parts)
            ),
            *(at_start(np.sqrt(level(counts, each, base) * base)) * ahead for each in (0.5, 3)),
        ],
        surges=[at_start(level(counts, each, base)) * ahead for each in HALF_LIVES[:3]],
        lags=[earlier(totals), at_start(counts) * parts, *(earlier(totals, lag) for lag in LAGS[1:])],
        others=[
            *(earlier(each, lag) for each in (totals, calm_totals) for lag in seasons),
            *(at_start(smooth(calm, each)) * parts for each in (0.5, 4)),
        ],
        shifts=[
            at_start(spikes) * parts,
            at_start(earlier(spikes)) * parts,
            earlier(totals - calm_totals),
            scheduled[: rows + 1],
            now * (by_window(shape * sharp)[: rows + 1] - ahead),
            now * (by_window(daily * weekly)[: rows + 1] - ahead),
            at_start(level(calm, fast, base, plain)) * by_window(plain)[: rows + 1] - now * ahead,
        ],
        scheduled=scheduled,
        cycle=cycle,
        recent=now * ahead,
        usual=at_start(level(steady, max(3 * day, 14 * parts))) * ahead,
    )
