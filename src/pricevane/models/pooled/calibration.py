"""Intervals from out-of-sample errors: how large a case's error tends to be, and how such errors are spread."""

from collections.abc import Callable

import numpy as np

from pricevane.models.base import BOUNDS
from pricevane.models.pooled.features import MOVING, Features
from pricevane.models.pooled.learners import standardiser
from pricevane.models.pooled.training import LARGEST_TARGET, Training
from pricevane.prices.arrays import Floats

Calibration = Callable[[Features, Floats], Floats]

HALF_LIFE_YEARS = 3
# A price that seldom moves has errors of another shape, so the shape is taken at these shares of periods with a move.
SHARES_MOVING = np.array([0.15, 0.55, 0.95])
# Each shape also counts this many errors of any kind of series.
BORROWED_ERRORS = 300
# In usual changes.
LARGEST_ERROR = 32
LEVELS = list(BOUNDS.values())


def calibrate(training: Training, predicted: Floats, shrink: float = 1.0) -> Calibration:
    """A function from features and predicted changes to BOUNDS' log offsets. `shrink` multiplies them."""
    from sklearn.linear_model import GammaRegressor

    # After a price has stood still its scale is next to 0, and its first step would count as thousands of them.
    errors = np.clip(training.actual - predicted, -LARGEST_ERROR, LARGEST_ERROR)
    standard = standardiser(_clues(training.features, predicted))
    clues = standard(_clues(training.features, predicted))
    size = GammaRegressor(alpha=0.05 + 100 / len(errors), solver="newton-cholesky", tol=1e-3)
    size.fit(clues.astype(np.float64), np.minimum(np.abs(errors), LARGEST_TARGET) + 0.03)
    relative = errors / size.predict(clues)
    recency = 0.5 ** (training.years_ago / HALF_LIFE_YEARS)
    nearness = (
        np.interp(training.features.context[:, MOVING], SHARES_MOVING, knot) for knot in np.eye(len(SHARES_MOVING))
    )
    shapes = [
        np.quantile(relative, LEVELS, weights=recency * (near + BORROWED_ERRORS / len(errors)), method="inverted_cdf")
        for near in nearness
    ]

    def offsets(features: Features, change: Floats) -> Floats:
        shape = np.column_stack(
            [np.interp(features.context[:, MOVING], SHARES_MOVING, each) for each in np.transpose(shapes)]
        )
        shape[:, :2], shape[:, 2:] = np.minimum(shape[:, :2], 0), np.maximum(shape[:, 2:], 0)
        return np.asarray(shape * (shrink * size.predict(standard(_clues(features, change))) * features.scale)[:, None])

    return offsets


def _clues(features: Features, change: Floats) -> Floats:
    return np.column_stack([features.context, np.log1p(np.abs(np.column_stack([change, features.signals])))])
