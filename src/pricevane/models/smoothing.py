"""The exponential smoothing recursion, and the search for its parameters.

The recursion is serial in time but not across candidate parameters, so the innermost loop runs LANES candidates
side by side in float32, which the compiler turns into vector instructions. Each round draws the candidates closer
around the best so far.
"""

from dataclasses import dataclass

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from pricevane.parallel.kernels import kernel
from pricevane.prices.arrays import Floats, Integers
from pricevane.prices.panel import carry_forward

Singles = NDArray[np.float32]
# A constant is passed as np.int64, or numba would compile its callee once more for that value.
Whole = int | np.int64

NONE, ADD, MUL = 0, 1, 2
LANES = 32
ROUNDS = 6
# What is searched, each from 0 to 1: see `_coefficients`.
DIMENSIONS = 5
# What a fit reports, in this order.
ALPHA, BETA, GAMMA, PHI, VARIANCE, LOSS, BIAS = range(7)
# One workspace with fixed offsets lets the compiler see that the lanes' arrays do not overlap.
_ALPHA, _BETA, _GAMMA, _PHI, _LEVEL, _SLOPE, _SQUARES, _WEIGHT, _FITTED, _WORKSPACE = range(0, 10 * LANES, LANES)
_ONE, _TWO = float32(1), float32(2)


@dataclass(frozen=True)
class Form:
    """One member of the ETS family. A multiplicative error is measured as log(actual / fitted)."""

    error: int
    trend: int
    damped: bool
    season: int

    @classmethod
    def named(cls, name: str) -> "Form":
        """From the usual letters for error, trend and season, such as "MAdN"."""
        error, trend, season = ("NAM".index(letter) for letter in name.replace("d", ""))
        return cls(error, trend, "d" in name, season)

    def parameter_count(self, period: int) -> int:
        return 3 + 2 * bool(self.trend) + self.damped + period * bool(self.season)


@dataclass(frozen=True)
class Fits:
    """Each form fitted to each series. A form that cannot be fitted to a series has an infinite loss."""

    choices: Singles  # series, form, DIMENSIONS: pass these back to forecast without a new search
    figures: Singles  # series, form, ALPHA to BIAS
    paths: Singles  # series, form, step
    fitted: Singles  # series, form, each of the last columns that were asked for: its one-step forecast


def smooth(
    values: Floats, forms: tuple[Form, ...], period: int, horizon: int, choices: Singles | None = None, past: int = 0
) -> Fits:
    """Fit and forecast. Rows of `values` should be scaled to about 1; NaN is a gap. NaN `choices` are searched.

    The fitted values of the last `past` columns are kept.
    """
    shape = (len(values), len(forms))
    fits = Fits(
        np.full((*shape, DIMENSIONS), np.nan, float32) if choices is None else choices.copy(),
        np.full((*shape, 7), np.inf, float32),
        np.full((*shape, horizon), np.nan, float32),
        np.full((*shape, min(past, values.shape[1])), np.nan, float32),
    )
    codes = np.array([(form.error, form.trend, form.damped, form.season) for form in forms], dtype=np.int64)
    values = np.ascontiguousarray(values, float32)
    _fit_all(values, codes, period, _DRAWS, fits.choices, fits.figures, fits.paths, fits.fitted)
    return fits


def seasonal_factors(values: Floats, period: int, horizon: int) -> Floats:
    """The multiplicative season of each column, and of `horizon` more. All 1 for a row without two cycles."""
    factors, indices = np.ones((len(values), values.shape[1] + horizon)), np.ones(period, float32)
    for row, first in enumerate(np.isnan(values).argmin(axis=1)):
        if _seasonal_indices(np.ascontiguousarray(values[row, first:], float32), MUL, indices):
            factors[row] = indices[(np.arange(factors.shape[1]) - first) % period]
    return factors


def variance_growth(fits: Fits, period: int, steps: int) -> Floats:
    """The error variance after 1 to `steps` steps over that after one: the formula for the additive forms."""
    alpha, beta, gamma, phi = (fits.figures[:, :, [which]] for which in (ALPHA, BETA, GAMMA, PHI))
    lags = np.arange(1, steps)
    damping = np.cumsum(np.cumprod(np.repeat(phi, steps - 1, axis=2), axis=2), axis=2)
    carried = (alpha + beta * damping + gamma * (lags % period == 0)) ** 2
    return np.cumsum(np.concatenate([np.ones_like(alpha), carried], axis=2), axis=2)


@np.errstate(all="ignore")
def error_ratio(prices: Floats, fitted: Floats, parameters: int | Integers) -> Floats:
    """The squared one-step log error of `fitted`, which covers the last columns, over that of the last price.

    Gaps and inflation distort both alike, so this times the series' own variance is the model's.
    """
    recent = prices[:, -fitted.shape[1] :]
    own = np.log(recent / fitted)[:, 1:] ** 2
    plain = np.log(recent[:, 1:] / carry_forward(recent)[:, :-1]) ** 2
    both, count = np.isfinite(own + plain), (~np.isnan(prices)).sum(axis=1)
    own, plain = own.sum(axis=1, where=both), plain.sum(axis=1, where=both)
    # The correction is for errors that the parameters were fitted to.
    return np.where(plain > 1e-10, own / plain * count / np.maximum(count - parameters, 1), 1.0)


def _draws() -> Singles:
    """Evenly spread points in the unit cube, LANES for each round (an additive low-discrepancy sequence)."""
    strides = np.sqrt([2.0, 3.0, 5.0, 7.0, 11.0])
    points = np.arange(1, ROUNDS * LANES + 1)[:, None] * strides % 1
    return np.ascontiguousarray(points.reshape(ROUNDS, LANES, DIMENSIONS), float32)


_DRAWS = _draws()


@kernel
def _log_ratio(above: float32, below: float32) -> float32:
    """log(above / below) by a series that vectorises: within 1e-7 up to a ratio of 1.5, and 0.1% up to 3."""
    u = (above - below) / (above + below)
    square = u * u
    return u * (_TWO + square * (float32(2 / 3) + square * (float32(2 / 5) + square * float32(2 / 7))))


@kernel
def _exp(x: float32) -> float32:
    """exp(x) for the small logs of a growth factor, by a Padé approximant that vectorises."""
    even, odd = float32(120) + float32(12) * x * x, x * (float32(60) + x * x)
    return (even + odd) / (even - odd)


@kernel
def recurse(
    values: Singles, error: int, trend: int, season: int, work: Singles, cycle: Singles, fitted: Singles
) -> None:
    """Run every lane over `values`, and on to the end of `fitted`, which receives the first lane's path.

    A gap carries the state. The price after it counts for less in the loss and more in the level, as a Kalman filter
    for the level would have it.
    """
    slot, gap, weighted_gap = 0, 0, -1
    for time in range(len(fitted)):
        actual = values[time] if time < len(values) else float32(np.nan)
        seen = not np.isnan(actual)
        if seen and gap != weighted_gap:
            weighted_gap = gap
            for lane in range(LANES):
                work[_WEIGHT + lane] = _ONE / (_ONE + float32(gap) * work[_ALPHA + lane] * work[_ALPHA + lane])
        gap = 0 if seen else gap + 1
        row = cycle[slot]
        slot = slot + 1 if slot + 1 < len(cycle) else 0
        for lane in range(LANES):
            level, index, weight = work[_LEVEL + lane], row[lane], work[_WEIGHT + lane]
            if trend == MUL:
                slope = _exp(work[_PHI + lane] * _log_ratio(work[_SLOPE + lane], _ONE))
                trended = level * slope
            else:
                slope = work[_PHI + lane] * work[_SLOPE + lane]
                trended = level + slope
            expected = trended * index if season == MUL else trended + index
            work[_FITTED + lane] = expected
            miss = actual - expected if seen else float32(0)
            loss = _log_ratio(expected + miss, expected) if error == MUL else miss
            work[_SQUARES + lane] += weight * loss * loss
            shift = miss / index if season == MUL else miss
            work[_LEVEL + lane] = trended + (_ONE - (_ONE - work[_ALPHA + lane]) * weight) * shift
            work[_SLOPE + lane] = slope + weight * work[_BETA + lane] * (shift / level if trend == MUL else shift)
            row[lane] = index + weight * work[_GAMMA + lane] * (miss / trended if season == MUL else miss)
        fitted[time] = work[_FITTED]


@kernel
def _seasonal_indices(values: Singles, season: Whole, indices: Singles) -> bool:
    """Classical decomposition about a centred moving average. False with fewer than two cycles of prices."""
    period, half = len(indices), len(indices) // 2
    totals, counts = np.zeros(len(values) + 1), np.zeros(len(values) + 1)
    for time in range(len(values)):
        seen = not np.isnan(values[time])
        totals[time + 1] = totals[time] + (values[time] if seen else 0.0)
        counts[time + 1] = counts[time] + seen
    if period < 2 or len(values) < 2 * period or counts[-1] < period + half:
        return False
    inner = 1 - period % 2  # an even period averages two windows, which halves the weight of its ends
    mean, slots = 0.0, 0
    for slot in range(period):
        total, count = 0.0, 0
        for time in range(slot, len(values) - half, period):
            if time >= half and not np.isnan(values[time]):
                low, high = time - half, time + half + 1
                around = totals[high] + totals[high - inner] - totals[low] - totals[low + inner]
                around /= counts[high] + counts[high - inner] - counts[low] - counts[low + inner]
                total += values[time] / around - 1 if season == MUL else values[time] - around
                count += 1
        indices[slot] = total / count if count else np.nan
        mean += total / count if count else 0.0
        slots += count > 0
    for slot in range(period):
        indices[slot] = (season == MUL) + (0.0 if np.isnan(indices[slot]) else indices[slot] - mean / slots)
    return slots > 0


@kernel
def _line(values: Singles, trend: int, season: int, indices: Singles, points: Whole) -> tuple[float, float]:
    """The mean of the first `points` prices, their season taken out, and their slope (in logs for a MUL trend)."""
    count = times = total = squares = products = 0.0
    for time in range(len(values)):
        if count < points and not np.isnan(values[time]):
            index = indices[time % len(indices)]
            value = values[time] / index if season == MUL else values[time] - index
            value = np.log(value) if trend == MUL else value
            count, times, total = count + 1, times + time, total + value
            squares, products = squares + time * time, products + time * value
    slope = (count * products - times * total) / (count * squares - times * times) if trend and count > 1 else 0.0
    return (total - slope * (times + count)) / count, slope


@kernel
def _coefficients(choice: Singles, trend: int, damped: int, season: int, work: Singles, lane: int) -> None:
    """Map a point of the unit cube to the usual region: beta below alpha, and gamma below 1 - alpha."""
    alpha = 1e-4 + 0.9998 * choice[0]
    work[_ALPHA + lane] = alpha
    work[_BETA + lane] = alpha * choice[1] * choice[1] * choice[1] if trend else 0.0
    work[_GAMMA + lane] = (1 - alpha) * choice[2] * choice[2] if season else 0.0
    work[_PHI + lane] = 0.8 + 0.18 * choice[3] if damped else 1.0


@kernel
def _fit_all(
    panel: Singles,
    forms: Integers,
    period: int,
    draws: Singles,
    choices: Singles,
    figures: Singles,
    paths: Singles,
    pasts: Singles,
) -> None:
    work, cycles = np.zeros(_WORKSPACE, float32), np.zeros((period, LANES), float32)
    candidates, all_indices = np.zeros((LANES, DIMENSIONS), float32), np.zeros((3, period), float32)
    horizon = paths.shape[2]
    fitted = np.zeros(panel.shape[1] + horizon, float32)
    for series in range(len(panel)):
        first = 0
        while first < panel.shape[1] - 1 and np.isnan(panel[series, first]):
            first += 1
        values = panel[series, first:]
        count = gaps = gap = 0
        log_gaps = 0.0
        for value in values:
            if np.isnan(value):
                gap += 1
            else:
                if gap:
                    gaps, log_gaps = gaps + 1, log_gaps + np.log(gap)
                count, gap = count + 1, 0
        usual_gap = np.exp(log_gaps / max(gaps, 1))
        has_season = _seasonal_indices(values, np.int64(ADD), all_indices[ADD])
        _seasonal_indices(values, np.int64(MUL), all_indices[MUL])
        for form in range(len(forms)):
            error, trend, damped, season = forms[form, 0], forms[form, 1], forms[form, 2], forms[form, 3]
            if season and not has_season:
                continue
            cycle, indices = cycles[: period if season else 1], all_indices[season]
            level, early_slope = _line(values, trend, season, indices, np.int64(10 if trend else 3))
            whole_slope = _line(values, trend, season, indices, count)[1] if trend else 0.0
            best, figure = choices[series, form], figures[series, form]
            # The last round runs the chosen point alone, for its path.
            for attempt in range(0 if np.isnan(best[0]) else ROUNDS, ROUNDS + 1):
                radius = 0.0 if attempt == ROUNDS else 0.9 * 0.6**attempt
                for lane in range(LANES):
                    choice = candidates[lane]
                    for axis in range(DIMENSIONS):
                        draw = draws[attempt % ROUNDS, lane, axis]
                        near = draw if np.isnan(best[axis]) else best[axis] + radius * (2 * draw - 1)
                        choice[axis] = min(max(near, 0.0), 1.0)
                    _coefficients(choice, trend, damped, season, work, lane)
                    slope = early_slope + choice[4] * (whole_slope - early_slope)
                    work[_LEVEL + lane] = np.exp(level) if trend == MUL else level
                    work[_SLOPE + lane] = _exp(float32(slope)) if trend == MUL else slope
                    work[_SQUARES + lane], work[_WEIGHT + lane] = 0.0, 1.0
                for slot in range(len(cycle)):
                    for lane in range(LANES):
                        cycle[slot, lane] = indices[slot]
                path = fitted[: len(values) + (horizon if attempt == ROUNDS else 0)]
                recurse(values, error, trend, season, work, cycle, path)
                for lane in range(1 if attempt == ROUNDS else LANES):
                    loss = variance = work[_SQUARES + lane] / count
                    if gaps:  # the likelihood's price for the variance that gaps add
                        loss *= (1 + usual_gap * work[_ALPHA + lane] * work[_ALPHA + lane]) ** (gaps / count)
                    if loss < figure[LOSS] or (attempt == ROUNDS and np.isfinite(loss)):
                        figure[LOSS], figure[VARIANCE] = loss, variance
                        for axis in range(DIMENSIONS):
                            best[axis] = candidates[lane, axis]
            for coefficient in range(PHI + 1):
                figure[coefficient] = work[coefficient * LANES]
            bias = 0.0
            for time in range(len(values)):
                bias += 0.0 if np.isnan(values[time]) else values[time] - fitted[time]
            figure[BIAS] = bias / count
            for step in range(horizon):
                paths[series, form, step] = fitted[len(values) + step]
            for back in range(1, min(pasts.shape[2], len(values)) + 1):
                pasts[series, form, -back] = fitted[len(values) - back]
