"""The default model: running regressions on the candidates, blended by their recent errors."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from pricevane.parallel.kernels import kernel
from pricevane.parallel.mapping import parallel_map
from pricevane.prices.arrays import Floats
from pricevane.streams.candidates import Candidates
from pricevane.streams.intervals import dispersions
from pricevane.streams.stream import Stream, earlier, smooth

SWEEPS, HEADROOM = 6, 1.5
ERROR_MEMORIES = (10, 100)  # half-lives in windows
PAST_ORIGINS, FEWEST_ORIGINS = 5000, 8


class _Regression(NamedTuple):
    """Its coefficients begin at `start`, and are no less than `lowest`. `half_life` is in windows."""

    inputs: Floats
    weights: Floats
    start: Floats
    lowest: Floats
    pull: float
    half_life: float


def _regressions(found: Candidates, counted: Floats, size: Floats, day: int) -> list[_Regression]:
    weights, long = counted / size, max(2000.0, 14.0 * day)
    positive = [*found.levels, *found.surges, *found.lags, *found.others]
    every = np.column_stack([*positive, *found.shifts])
    place = np.arange(every.shape[1])
    mean_level, lowest = (place < len(found.levels)) / len(found.levels), np.where(place < len(positive), 0.0, -1.0)
    ordinary = _Regression(every, weights, mean_level, lowest, pull=20.0, half_life=long)
    quiet_times = ordinary._replace(weights=counted / size**2, pull=100.0)
    last_hours = ordinary._replace(pull=10.0, half_life=100.0)

    yesterday, latest = found.others[0], found.lags[0]
    plain = np.column_stack([*found.lags[:4], found.surges[0], found.usual, yesterday])
    last_counts = np.array([0.5, 0.5, 0, 0, 0, 0, 0])
    fading_bursts = _Regression(plain, weights, last_counts, np.zeros(7), pull=10.0, half_life=1e6)

    # The paper's lags, as changes, which the descent settles sooner. They win where the counts hardly have noise.
    changes = [each - latest for each in (*found.lags[2:4], yesterday)]
    linear = np.column_stack([latest, *changes, yesterday - earlier(yesterday), found.usual])
    lags_exist = np.arange(len(counted)) > max(day + 1, 3)
    lagged = _Regression(linear, weights * lags_exist, np.eye(6)[0], np.full(6, -1.0), pull=10.0, half_life=long)
    return [quiet_times, ordinary, last_hours, fading_bursts, lagged]


def next_window(stream: Stream, found: Candidates) -> Floats:
    """The expected count of each window, and of the first one ahead, at their usual length."""
    counts, counted = _targets(stream)
    size = np.maximum(found.recent, found.surges[1]) + 1
    regressions = _regressions(found, counted, size, stream.day)
    experts = np.column_stack(parallel_map(lambda each: _regress(counts, *each), regressions, "Fitting"))
    # Coefficients learnt in calm overshoot in the first burst, so no forecast may pass all the plain reasons for one.
    reasons = [
        HEADROOM * np.max(found.levels, axis=0) + found.scheduled[: len(counts)],
        found.surges[0],
        found.lags[1],
        *found.others[:2],
    ]
    experts = np.minimum(experts, np.max(reasons, axis=0)[:, None])
    errors = (experts - counts[:, None]) ** 2 * (counted / size)[:, None]
    blends = []
    for memory in ERROR_MEMORIES:
        losses = earlier(smooth(errors, memory)) + 1e-9
        weights = (losses.min(axis=1, keepdims=True) / losses) ** np.sqrt(memory)
        blends.append((weights * experts).sum(axis=1) / weights.sum(axis=1))
    return np.asarray(np.mean(blends, axis=0))


def later_windows(stream: Stream, found: Candidates, expected: Floats) -> tuple[Floats, Floats]:
    """The expected counts from two windows ahead to the horizon, and their dispersions.

    Each step has its own mix of the present, recent and usual level: the one that did best at past origins.
    """
    rows, horizon = len(stream), len(found.cycle) - len(stream)
    counts, counted = _targets(stream)
    present = np.maximum(expected - found.scheduled[: rows + 1], 0)
    beyond = counts - found.scheduled[: rows + 1]
    levels = np.column_stack([present, found.recent, found.usual]) / found.cycle[: rows + 1, None]
    leads = np.unique(np.geomspace(1, horizon - 1, 16).round().astype(int))
    mixes, spreads = [], []
    for lead in leads:
        targets = np.flatnonzero(counted[lead + 1 :])[-PAST_ORIGINS:] + lead + 1
        inputs = levels[targets - lead] * found.cycle[targets, None]
        mix = np.full(3, 1 / 3)
        if len(targets) >= FEWEST_ORIGINS:
            # Weighted as counts vary, and with one more row for each input that pulls it towards a third.
            scale = 1 / np.sqrt(inputs.mean(axis=1) + 1)
            pull = np.sqrt(np.mean((counts[targets] * scale) ** 2)) + 1e-6
            left = np.vstack([inputs * scale[:, None], pull * np.eye(3)])
            mix = nnls(left, np.concatenate([beyond[targets] * scale, pull * mix]))[0]
        mixes.append(mix @ levels[-1])
        spreads.append(dispersions(counts[targets], inputs @ mix + found.scheduled[targets], PAST_ORIGINS)[-1])
    wanted = np.arange(1, horizon)
    later = np.interp(wanted, leads, mixes) * found.cycle[rows + 1 :] + found.scheduled[rows + 1 :]
    return later, np.interp(wanted, leads, spreads)


def _targets(stream: Stream) -> tuple[Floats, Floats]:
    """The counts, and 1 for those that can be learnt from. Both have a row for the first window ahead."""
    counted = np.append(stream.whole & (stream.watched == 1).all(axis=1), False).astype(np.float64)
    counted[0] = 0
    return np.append(stream.counts, 0), counted


@kernel
def _regress(
    counts: Floats, inputs: Floats, weights: Floats, start: Floats, lowest: Floats, pull: float, half_life: float
) -> Floats:
    """Forecast each row, then learn from it: fading least squares with lower bounds, by coordinate descent.

    The coefficients are pulled towards `start` with `pull` times the mean squared error.
    """
    rows, width = inputs.shape
    gram, moments, slopes = np.zeros((width, width)), np.zeros(width), start.copy()
    forecasts = np.zeros(rows)
    fade, squares, seen = 0.5 ** (1 / half_life), 0.0, 0.0
    for row in range(rows):
        forecast = 0.0
        for i in range(width):
            forecast += slopes[i] * inputs[row, i]
        forecasts[row] = max(forecast, 0.0)
        if weights[row] == 0:
            continue
        squares = fade * squares + weights[row] * (counts[row] - forecasts[row]) ** 2
        seen = fade * seen + 1
        ridge = pull * squares / seen + 1e-9
        for i in range(width):
            weighted = weights[row] * inputs[row, i]
            moments[i] = fade * moments[i] + weighted * counts[row] + 1e-30
            for j in range(width):
                gram[i, j] = fade * gram[i, j] + weighted * inputs[row, j] + 1e-30
        for _ in range(SWEEPS):
            for i in range(width):
                gradient = moments[i] + ridge * (start[i] - slopes[i])
                for j in range(width):
                    gradient -= gram[i, j] * slopes[j]
                slopes[i] = max(lowest[i], slopes[i] + gradient / (gram[i, i] + ridge))
    return forecasts
