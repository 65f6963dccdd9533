"""The models of Dominguez et al. (2012): a network of two logistic units, and a linear autoregression."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit

from pricevane.errors import InputError, keyword
from pricevane.prices.arrays import Floats
from pricevane.streams.stream import DAY, earlier

Predictor = Callable[[Floats], Floats]
RECENT_LAGS = {"C1": (1,), "C2": (1, 2), "C3": (1, 2, 3)}
DAILY_LAGS = {"C4": 1, "C5": 5, "C6": 10, "C7": 15, "C8": 60}  # the window, in minutes, that each was made for
LAG_SETS = (*RECENT_LAGS, *DAILY_LAGS)
TRAINING, VALIDATION = 0.70, 0.15
FEWEST_ROWS = 14
HIDDEN, STARTS, EPOCHS, PATIENCE = 2, 5, 1000, 6
REFIT_GROWTH, REFIT_ROWS = 1.25, 20_000


def lags_of(name: str, window: int) -> tuple[int, ...]:
    """The lags of a set, or of `daily`: 1, one day and one day plus 1, at any window."""
    if name in RECENT_LAGS:
        return RECENT_LAGS[name]
    if name in DAILY_LAGS and DAILY_LAGS[name] != window:
        raise InputError(
            f"{keyword(lags=name)} is for windows of {DAILY_LAGS[name]} minutes, but `window` is {window} minutes. "
            f"Give {keyword(lags=daily_name(window))}."
        )
    day = round(DAY / window)
    return tuple(sorted({1, day, day + 1}))


def daily_name(window: int) -> str:
    return next((name for name, minutes in DAILY_LAGS.items() if minutes == window), "daily")


def lagged(counts: Floats, lags: Sequence[int]) -> Floats:
    """One column for each lag, NaN before the stream starts."""
    return np.column_stack([earlier(counts, lag, np.nan) for lag in lags])


def fit(model: str, inputs: Floats, counts: Floats) -> Predictor | None:
    """Train on the first 70 parts in 85 of these rows, and validate on the rest. None if there are too few."""
    whole = ~np.isnan(inputs).any(axis=1) & ~np.isnan(counts)
    inputs, counts = inputs[whole], counts[whole]
    if len(counts) < FEWEST_ROWS:
        return None
    cut = round(len(counts) * TRAINING / (TRAINING + VALIDATION))
    if model == "ar":
        weights = np.linalg.lstsq(_with_bias(inputs[:cut]), counts[:cut])[0]
        return lambda rows: _with_bias(rows) @ weights
    low, high = counts[:cut].min(), counts[:cut].max()
    middle, half = (low + high) / 2, (high - low) / 2 or 1.0
    scaled, target = _with_bias((inputs - middle) / half), (counts - middle) / half
    starts = np.random.default_rng(0).uniform(-1, 1, (STARTS, HIDDEN * scaled.shape[1] + HIDDEN + 1))
    _, best = min((_train(start, scaled, target, cut) for start in starts), key=lambda run: run[0])
    return lambda rows: middle + half * network(best, _with_bias((rows - middle) / half))[0]


def follow(model: str, lags: Sequence[int], counts: Floats, horizon: int) -> Floats:
    """Each window's forecast from a fit to earlier ones, then `horizon` more. NaN before the first fit."""
    inputs, expected = lagged(counts, lags), np.full(len(counts) + horizon, np.nan)
    predict, known = None, FEWEST_ROWS
    while max(lags) + known <= len(counts):
        start, known = max(lags) + known, int(known * REFIT_GROWTH)
        past = slice(max(0, start - REFIT_ROWS), start)
        if predict := fit(model, inputs[past], counts[past]) or predict:
            rows = slice(start, min(max(lags) + known, len(counts)))
            expected[rows] = predict(inputs[rows])
    if predict:
        path = np.concatenate([counts, np.zeros(horizon)])
        for row in range(len(counts), len(path)):
            # An unstable fit would otherwise overflow when it is fed its own forecasts.
            path[row] = expected[row] = np.clip(predict(path[None, row - np.array(lags)])[0], 0, 1e15)
    return expected.clip(0)


def network(weights: Floats, inputs: Floats) -> tuple[Floats, Floats]:
    """The output, and the hidden units. `inputs` ends in a column of ones."""
    hidden = expit(inputs @ weights[: -HIDDEN - 1].reshape(HIDDEN, -1).T)
    return hidden @ weights[-HIDDEN - 1 : -1] + weights[-1], hidden


def jacobian(weights: Floats, inputs: Floats) -> Floats:
    hidden = network(weights, inputs)[1]
    slopes = hidden * (1 - hidden) * weights[-HIDDEN - 1 : -1]
    return np.hstack([*(slopes[:, [unit]] * inputs for unit in range(HIDDEN)), _with_bias(hidden)])


def _train(weights: Floats, inputs: Floats, target: Floats, cut: int) -> tuple[float, Floats]:
    """Levenberg-Marquardt. SciPy's cannot stop on a validation set. Gives the least validation error, and weights."""
    errors = target - network(weights, inputs)[0]
    best, damping, stalled = (float(errors[cut:] @ errors[cut:]), weights), 1e-3, 0
    for _ in range(EPOCHS):
        slopes = jacobian(weights, inputs[:cut])
        curvature, gradient = slopes.T @ slopes, slopes.T @ errors[:cut]
        while True:
            tried = weights + np.linalg.lstsq(curvature + damping * np.eye(len(weights)), gradient)[0]
            left = target - network(tried, inputs)[0]
            if left[:cut] @ left[:cut] < errors[:cut] @ errors[:cut]:
                break
            if (damping := damping * 10) > 1e10:
                return best
        weights, errors, damping = tried, left, max(damping / 10, 1e-12)
        missed = float(errors[cut:] @ errors[cut:])
        # Gains in the sixth digit would keep a long stream training for all the epochs.
        stalled = 0 if missed < best[0] * (1 - 1e-5) else stalled + 1
        best = min(best, (missed, weights), key=lambda run: run[0])
        if stalled >= PATIENCE:
            break
    return best


def _with_bias(inputs: Floats) -> Floats:
    return np.column_stack([inputs, np.ones(len(inputs))])
