"""A nowcast against official prices: the paper's measures, beside the library's own."""

import polars as pl

from pricevane.forecasting.metrics import METRICS

BASELINES = ("without_text", "last_official")
_actual, _forecast = pl.col("actual"), pl.col("forecast")
_rmse = ((_actual - _forecast) ** 2).mean().sqrt()
_error = 100 * (_actual - _forecast) / _actual
_SPREAD = {"error_min": 0.0, "error_25": 0.25, "error_median": 0.5, "error_75": 0.75, "error_max": 1.0}


def correlation(one: pl.Expr, other: pl.Expr, *, ranks: bool = False) -> pl.Expr:
    """Null where either side is constant, and not what rounding makes of it."""
    both = one.is_not_null() & other.is_not_null()
    one, other = (each.filter(both).cast(pl.Float64) for each in (one, other))
    varies = [each.max() - each.min() > 1e-9 * each.abs().max() for each in (one, other)]
    return pl.when(*varies).then(pl.corr(one, other, method="spearman" if ranks else "pearson"))


FIT_METRICS = {
    "r": correlation(_actual, _forecast),
    "mape": METRICS["mape"],
    "rmse": _rmse,
    "rmse_percent": 100 * _rmse / _actual.mean(),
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
