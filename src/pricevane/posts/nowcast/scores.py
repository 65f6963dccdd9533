"""A nowcast against official prices: the paper's measures, beside the library's own."""

import polars as pl

from pricevane.forecasting.metrics import LEVEL_METRICS, METRICS

BASELINES = ("without_text", "last_official")
_actual, _forecast = pl.col("actual"), pl.col("forecast")
_error = 100 * (_actual - _forecast) / _actual
_SPREAD = {"error_min": 0.0, "error_25": 0.25, "error_median": 0.5, "error_75": 0.75, "error_max": 1.0}
FIT_METRICS = {
    "r": LEVEL_METRICS["r"],
    "mape": METRICS["mape"],
    "rmse": LEVEL_METRICS["rmse"],
    "rmse_percent": 100 * LEVEL_METRICS["rmse"] / _actual.mean(),
}


def score(rows: pl.DataFrame) -> pl.DataFrame:
    """The model and its baselines on the same days. `rows` are one model's, each with an official price."""
    names = {"nowcast": pl.col("model")} | {name: pl.lit(name.replace("_", " ")) for name in BASELINES if name in rows}
    spread = {name: _error.quantile(level, "linear") for name, level in _SPREAD.items()}
    coverage = {name: METRICS[name] for name in ("coverage_80", "coverage_95")}
    tables = [
        rows.with_columns(actual="official", forecast=column, last_price="last_official", model=name)
        .group_by("model")
        .agg(
            **FIT_METRICS, skill=METRICS["skill"], **spread, days=pl.len(), **(coverage if column == "nowcast" else {})
        )
        for column, name in names.items()
    ]
    return pl.concat(tables, how="diagonal")
