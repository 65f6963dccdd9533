"""What past errors say: intervals, and scores beside the same model without news."""

from typing import Any

import numpy as np
import polars as pl

from pricevane.articles.inflation.windows import Months
from pricevane.forecasting.metrics import LEVEL_METRICS, METRICS
from pricevane.models.base import BOUNDS
from pricevane.prices.arrays import Floats

RECENT_ERRORS, FEWEST_ERRORS = 60, 6
DRAWS, BLOCK = 5000, 3
SCORES = pl.Schema(
    {"basket": pl.String(), "measure": pl.String(), "model": pl.String(), "months": pl.Int64()}
    | dict.fromkeys(("rmse", "rmse_without_news", "ratio", "ratio_lower_95", "ratio_upper_95"), pl.Float64())
    | dict.fromkeys(("mae", "correlation", "coverage_80", "coverage_95"), pl.Float64())
)


def bounds(predicted: Floats, actual: Floats, known: Months) -> dict[str, Floats]:
    """Student's t around each prediction, scaled by the recent errors that were known when it was made."""
    from scipy.special import stdtrit

    errors = actual - predicted
    scored = np.flatnonzero(np.isfinite(errors))
    totals = np.append(0, np.cumsum(errors[scored] ** 2))
    end = np.searchsorted(scored, known, side="right")
    count = np.minimum(end, RECENT_ERRORS)
    scale = np.sqrt((totals[end] - totals[end - count]) / np.where(count >= FEWEST_ERRORS, count, np.nan))
    return {name: predicted + scale * stdtrit(count, level) for name, level in BOUNDS.items()}


def score(rows: pl.DataFrame) -> dict[str, Any]:
    """For months in order, with `actual`, `predicted`, `without_news` and the bounds. Errors are in points."""
    actual, predicted, without = (rows[name].to_numpy() for name in ("actual", "predicted", "without_news"))
    squares = np.array([actual - predicted, actual - without]) ** 2
    fit, rival = (
        rows.select("actual", forecast=name).select(**LEVEL_METRICS).row(0, named=True)
        for name in ("predicted", "without_news")
    )
    # Neighbouring months' errors are alike, so they are drawn in blocks, the same for both models.
    starts = np.random.default_rng(0).integers(len(actual), size=(DRAWS, -(-len(actual) // BLOCK), 1))
    drawn = squares[:, ((starts + np.arange(BLOCK)) % len(actual)).reshape(DRAWS, -1)[:, : len(actual)]].sum(axis=2)
    with np.errstate(all="ignore"):
        ratio = np.divide(fit["rmse"], rival["rmse"])
        spread = np.quantile(np.sqrt(drawn[0] / drawn[1]), [0.025, 0.975])
    lower, upper = spread if len(actual) >= 3 * BLOCK else (np.nan, np.nan)
    factors = rows.select(pl.col("actual", *BOUNDS) / 100 + 1)
    return {
        "months": len(actual),
        "rmse": fit["rmse"],
        "rmse_without_news": rival["rmse"],
        "ratio": ratio,
        "ratio_lower_95": lower,
        "ratio_upper_95": upper,
        "mae": fit["mae"],
        "correlation": fit["r"],
    } | factors.select(**{name: METRICS[name] for name in ("coverage_80", "coverage_95")}).row(0, named=True)
