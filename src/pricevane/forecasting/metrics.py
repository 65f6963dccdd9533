"""The one set of metrics, as expressions over rows of `actual`, `forecast`, its bounds and `last_price`."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from pricevane.errors import InputError, require_choice
from pricevane.models.base import BOUNDS
from pricevane.models.in_season import IN_SEASON

# Rounding must not push an unchanged price out of an interval that ends on it.
_TOLERANCE = 1e-9
FIFTHS = 5
_actual, _forecast = pl.col("actual"), pl.col("forecast")
_miss = (_actual - _forecast).abs()


def _log_miss(column: str) -> pl.Expr:
    return (_actual / pl.col(column)).log()


def _pinball(column: str, level: float) -> pl.Expr:
    return pl.max_horizontal(level * _log_miss(column), (level - 1) * _log_miss(column))


def _coverage(level: int | str) -> pl.Expr:
    return ((_log_miss(f"lower_{level}") >= -_TOLERANCE) & (_log_miss(f"upper_{level}") <= _TOLERANCE)).mean()


def _ratio(above: pl.Expr, below: pl.Expr) -> pl.Expr:
    """Null, not infinite, where a series never moved."""
    return pl.when(below > 0).then(above / below)


def correlation(one: pl.Expr, other: pl.Expr, *, ranks: bool = False) -> pl.Expr:
    """Null where either side is constant, and not what rounding makes of it."""
    both = one.is_not_null() & other.is_not_null()
    one, other = (each.filter(both).cast(pl.Float64) for each in (one, other))
    varies = [each.max() - each.min() > 1e-9 * each.abs().max() for each in (one, other)]
    return pl.when(*varies).then(pl.corr(one, other, method="spearman" if ranks else "pearson"))


# In the values' own units, so they suit one series at a time, and counts and rates as well as prices.
LEVEL_METRICS = {
    "r": correlation(_actual, _forecast),
    "mae": _miss.mean(),
    "mse": (_miss**2).mean(),
    "rmse": (_miss**2).mean().sqrt(),
}
POINT_METRICS = {
    "mape": 100 * (_miss / _actual).mean(),
    "rmspe": 100 * ((_miss / _actual) ** 2).mean().sqrt(),
    "smape": 200 * (_miss / (_actual + _forecast)).mean(),
    "mase": _ratio(_miss, pl.col("usual_change")).mean(),
}
METRICS = POINT_METRICS | {
    "pinball": 100 * pl.mean_horizontal(_pinball(*each) for each in {**BOUNDS, "forecast": 0.5}.items()).mean(),
    "coverage_80": _coverage(80),
    "coverage_95": _coverage(95),
    "skill": 1 - _ratio(_log_miss("forecast").abs().sum(), _log_miss("last_price").abs().sum()),
}


def score(forecasts: pl.DataFrame, by: Sequence[str], stride: int) -> pl.DataFrame:
    """METRICS for each group, and the `p_value` of its difference from the last price. Origins lie `stride` apart."""
    fallbacks = ((pl.col("ran") != pl.col("model")) & (pl.col("ran") != IN_SEASON)).sum()
    levels = (name.removeprefix("lower_") for name in forecasts.columns if name.startswith("lower_"))
    metrics = METRICS | {f"coverage_{level}": _coverage(level) for level in levels}
    scores = forecasts.group_by(by).agg(**metrics, outcomes=pl.len(), fallbacks=fallbacks)
    return scores.join(_diebold_mariano(forecasts, by, stride), on=by).sort(by)


def is_surge(ratio: pl.Expr, percent: float) -> pl.Expr:
    return ratio >= 1 + percent / 100 - _TOLERANCE


def score_surges(forecasts: pl.DataFrame, by: Sequence[str], percent: float) -> pl.DataFrame:
    """`p_surge` against what happened, beside always giving the group's own `base_rate`."""
    surge, chance = is_surge(_actual / pl.col("last_price"), percent), pl.col("p_surge")
    surges, others = surge.sum().cast(pl.Float64), (~surge).sum().cast(pl.Float64)
    # Mann and Whitney's count of the pairs in which the surge had the higher chance.
    pairs_won = chance.rank().filter(surge).sum() - surges * (surges + 1) / 2
    scores = forecasts.group_by(by).agg(
        outcomes=pl.len(),
        surges=surge.sum(),
        base_rate=surge.mean(),
        p_surge=chance.mean(),
        auc=_ratio(pairs_won, surges * others),
        brier=((chance - surge.cast(pl.Float64)) ** 2).mean(),
        brier_base_rate=surge.mean() * (1 - surge.mean()),
    )
    return scores.sort(by)


def surge_reliability(forecasts: pl.DataFrame, percent: float) -> pl.DataFrame:
    """Each model's forecasts in five equal groups, from the lowest `p_surge` up. Equal chances stay together."""
    place = (pl.col("p_surge").rank() - 0.5) / pl.len()
    fifth = (FIFTHS * place).over("model").floor().cast(pl.Int32) + 1
    groups = forecasts.with_columns(fifth=fifth).group_by("model", "fifth")
    return groups.agg(
        outcomes=pl.len(),
        chance_from=pl.min("p_surge"),
        chance_to=pl.max("p_surge"),
        p_surge=pl.mean("p_surge"),
        came_true=is_surge(_actual / pl.col("last_price"), percent).mean(),
    ).sort("model", "fifth")


def _diebold_mariano(forecasts: pl.DataFrame, by: Sequence[str], stride: int) -> pl.DataFrame:
    """Two-sided, on absolute log errors, with Harvey, Leybourne and Newbold's correction for few origins.

    Series move together, so each origin counts once, however many it holds. Origins whose horizons overlap are
    correlated, and with fewer than three that do not overlap there is no test.
    """
    from scipy.special import stdtr

    gain = _log_miss("last_price").abs() - _log_miss("forecast").abs()
    by_origin = forecasts.group_by(*by, "origin").agg(gain=gain.mean(), reach=pl.col("step").max()).sort("origin")
    centred = pl.col("gain") - pl.col("gain").mean()
    lags = range(math.ceil(forecasts.select(pl.max("step")).item() / stride))
    groups = by_origin.group_by(by).agg(
        *((centred * centred.shift(lag)).sum().alias(f"lag_{lag}") for lag in lags),
        mean=pl.mean("gain"),
        count=pl.len(),
        overlap=(pl.max("reach") / stride).ceil(),
    )
    mean, count, overlap = (groups[name].to_numpy().astype(float) for name in ("mean", "count", "overlap"))
    products = groups.select(f"lag_{lag}" for lag in lags).to_numpy() * (np.array(lags) < overlap[:, None])
    variance = (products[:, 0] + 2 * np.maximum(products[:, 1:].sum(axis=1), 0)) / count**2
    with np.errstate(all="ignore"):
        statistic = (
            mean / np.sqrt(variance) * np.sqrt((count + 1 - 2 * overlap + overlap * (overlap - 1) / count) / count)
        )
    p_value = np.where(count >= 3 * overlap, 2 * stdtr(count - 1, -np.abs(statistic)), np.nan)
    return groups.select(*by, p_value=pl.Series(p_value).fill_nan(None))


def choosing_metrics(metric: str | pl.Expr) -> dict[str, pl.Expr]:
    """The metric by which tuning chooses, and then RMSPE, which is always reported."""
    if not isinstance(metric, pl.Expr):
        require_choice("`metric`", metric, list(POINT_METRICS))
        return {name: POINT_METRICS[name] for name in (metric, "rmspe")}
    columns = dict.fromkeys(("actual", "forecast", "last_price", "usual_change"), pl.Float64)
    try:
        cells = pl.LazyFrame(schema={"cell": pl.Int64, **columns})
        kind = cells.group_by("cell").agg(own=metric).collect_schema()["own"]
    except pl.exceptions.PolarsError:
        kind = pl.Null()
    if not kind.is_numeric():
        raise InputError(f"`metric` is {metric}. Give an expression that makes one number from {', '.join(columns)}.")
    return {"metric": metric, "rmspe": POINT_METRICS["rmspe"]}
