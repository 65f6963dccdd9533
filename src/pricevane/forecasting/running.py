"""Run any model safely: every series gets a plausible forecast, under the name of what really ran."""

import logging
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pricevane.errors import InputError
from pricevane.models.base import BOUNDS, Model, name_of
from pricevane.models.baselines import Naive
from pricevane.models.spread import random_walk_offsets
from pricevane.prices.arrays import Floats, Mask
from pricevane.prices.panel import Panel, carry_forward

# A median may always lie this many times above or below the last price; further only if the series has moved so fast.
PLAUSIBLE_FACTOR = 10
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Forecast:
    """A Prediction with nothing left out. `fell_back` marks the series that got the last price instead."""

    median: Floats
    offsets: Floats
    names: NDArray[np.object_]
    fell_back: Mask

    def bounds(self) -> dict[str, Floats]:
        return {
            name: self.median * np.exp(self.offsets[:, :, list(BOUNDS).index(name)], dtype=np.float64)
            for name in ("lower_80", "upper_80", "lower_95", "upper_95")
        }

    @np.errstate(all="ignore")
    def chance_above(self, prices: Floats) -> Floats:
        """The chance of an outcome at or above `prices`; 0 where they are NaN.

        The tail falls exponentially from the median to each bound and on past the outer ones, as in a Laplace
        distribution: most prices move very little and a few move a lot.
        """
        offset = np.log(np.maximum(prices, 0) / self.median)
        high = offset > 0
        inner, outer = (np.abs(np.where(high, self.offsets[:, :, -1 - at], self.offsets[:, :, at])) for at in (1, 0))
        distance, inner_tail, outer_tail = np.abs(offset), BOUNDS["lower_80"], BOUNDS["lower_95"]
        beyond = inner_tail * (outer_tail / inner_tail) ** ((distance - inner) / np.maximum(outer - inner, 1e-12))
        tail = np.where(distance < inner, 0.5 * (inner_tail / 0.5) ** (distance / inner), beyond)
        return np.asarray(np.nan_to_num(np.where(high, tail, 1 - tail)))

    def frame(self, panel: Panel) -> pl.DataFrame:
        """One row per series and step."""
        count, horizon = self.median.shape
        rows = np.repeat(np.arange(count, dtype=np.uint32), horizon)
        steps = np.tile(np.arange(1, horizon + 1, dtype=np.int32), count)
        return pl.DataFrame(
            {
                "series": pl.Series(panel.series, dtype=pl.UInt32).gather(rows),
                "date": panel.frequency.dates(panel.end + np.arange(horizon + 1)).gather(steps),
                "step": steps,
                "forecast": self.median.ravel(),
                **{name: bound.ravel() for name, bound in self.bounds().items()},
                "model": pl.Series(self.names.tolist(), dtype=pl.String).gather(rows),
                "last_price": panel.last[rows],
            }
        )


def run_model(model: Model, panel: Panel, horizon: int) -> Forecast:
    errors: list[Exception] = []
    median, offsets, names = _isolate_failures(model, panel, horizon, errors)
    if len(errors) == len(panel):
        raise errors[0]  # the model is at fault, not a series
    if errors:
        log.warning("%s failed on %d of %d series: %r", name_of(model), len(errors), len(panel), errors[0])
    fell_back = ~is_plausible(median, panel)
    median[fell_back], names[fell_back] = panel.last[fell_back, None], Naive.name
    ordered = (offsets[:, :, :2] <= 0).all(axis=(1, 2)) & (offsets[:, :, 2:] >= 0).all(axis=(1, 2))
    without_bounds = fell_back | ~ordered | ~np.isfinite(offsets).all(axis=(1, 2))
    if without_bounds.any():
        offsets[without_bounds] = random_walk_offsets(panel, horizon)[without_bounds]
    return Forecast(median, offsets, names, fell_back)


def _isolate_failures(
    model: Model, panel: Panel, horizon: int, errors: list[Exception]
) -> tuple[Floats, Floats, NDArray[np.object_]]:
    """The prediction as full arrays. If the model raises, halve the panel until the series at fault stand alone."""
    median = np.full((len(panel), horizon), np.nan)
    offsets = np.full((*median.shape, len(BOUNDS)), np.nan, np.float32)
    names = np.full(len(panel), name_of(model), dtype=object)
    try:
        prediction = model.forecast(panel, horizon)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        if len(panel) == 1:
            errors.append(error)
        else:
            for half in (slice(None, len(panel) // 2), slice(len(panel) // 2, None)):
                median[half], offsets[half], names[half] = _isolate_failures(model, panel.take(half), horizon, errors)
        return median, offsets, names
    for field, filled in (("median", median), ("offsets", offsets), ("names", names)):
        if (given := getattr(prediction, field)) is not None:
            if np.shape(given) != filled.shape:
                raise InputError(
                    f"{name_of(model)} gave `{field}` the shape {np.shape(given)}. It must be {filled.shape}."
                )
            filled[:] = given
    return median, offsets, names


@np.errstate(all="ignore")
def is_plausible(median: Floats, panel: Panel) -> Mask:
    excess = np.abs(np.log(median / panel.last[:, None])) - np.log(PLAUSIBLE_FACTOR)
    plausible: Mask = (excess <= 0).all(axis=1)
    doubted = ~plausible & np.isfinite(excess).all(axis=1)
    if not doubted.any():
        return plausible
    changes = np.diff(np.log(carry_forward(panel.prices[doubted])), axis=1)
    fastest = np.nan_to_num(np.abs(changes)).max(axis=1, initial=0, keepdims=True)
    # Past a factor of e^100 the bounds would soon overflow.
    allowed = np.minimum(fastest * panel.steps(median.shape[1])[doubted], 100)
    plausible[doubted] = (excess[doubted] <= allowed).all(axis=1)
    return plausible
