"""Score each setting on each window, and rank a series' settings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from pricevane.forecasting.backtest import Past
from pricevane.forecasting.running import plausible_steps
from pricevane.forecasting.tuning.grid import Grid
from pricevane.forecasting.tuning.windows import Source, Split, Window
from pricevane.models.baselines import Naive
from pricevane.models.holt_winters import HoltWinters, Setting, fit_settings
from pricevane.parallel.mapping import chunks, parallel_map
from pricevane.prices.arrays import Floats, Mask
from pricevane.prices.calendar import FREQUENCIES, Frequency
from pricevane.prices.panel import Panel
from pricevane.prices.schema import PriceTable

Columns = dict[str, Any]

CELLS_PER_PART = 40_000
# Scores this close differ by the recursion's rounding, and the simpler setting wins.
TIE = 1e-5
SETTING = {"trend": pl.String, "damped": pl.Boolean, "seasonal": pl.String, "period": pl.Int32}
SETTING |= {"boxcox": pl.Boolean, "remove_bias": pl.Boolean}
FORECASTS = {"series": pl.UInt32, "origin": pl.Date, "date": pl.Date, "step": pl.Int32, "actual": pl.Float64}
FORECASTS |= {"forecast": pl.Float64, "model": pl.String, "last_price": pl.Float64}


@dataclass(frozen=True)
class Attempt:
    """One window's results. The rows are the distinct models, and then the last price."""

    window: Window
    scores: Floats  # by metric; NaN where the model failed
    failed: Mask
    actual: Floats | None  # these two are kept for validation alone
    forecasts: Floats | None


@dataclass(frozen=True)
class Found:
    """`settings` has a row for each series and setting; `untuned` one for each series without, and its `reason`."""

    settings: pl.DataFrame
    forecasts: pl.DataFrame
    untuned: pl.DataFrame


@dataclass(frozen=True)
class Search:
    """`metrics` are expressions as in POINT_METRICS, by name. The first one chooses, and lower is better."""

    grid: Grid
    split: Split
    metrics: Mapping[str, pl.Expr]

    def run(self, pasts: Sequence[Past], now: PriceTable) -> Found:
        reasons = dict.fromkeys(now.series["series"].to_list(), "it has no real price")
        sources = list(_sources(pasts, now))
        settings = {source.frequency.name: self.grid.settings(source.frequency.name) for source in sources}
        jobs = []
        for at, source in enumerate(sources):
            windows: list[Window] = []
            for series, periods, prices in source.real_prices():
                found = self.split.windows(series, periods, prices, source.frequency)
                reasons[series] = found if isinstance(found, str) else "every setting failed in every window"
                windows += [] if isinstance(found, str) else found
            jobs += [(at, part, _models(settings[source.frequency.name])) for part in _parts(windows)]
        parts = parallel_map(lambda job: self._try(sources[job[0]], *job[1:]), jobs, "Found", anywhere=True)
        attempts: dict[int, list[Attempt]] = {}
        for attempt in (attempt for part in parts for attempt in part):
            attempts.setdefault(attempt.window.series, []).append(attempt)

        tables, forecasts = [self._blank()], [pl.DataFrame(schema=FORECASTS)]
        for (name,), members in now.series.group_by("frequency", maintain_order=True):
            each = (sorted(attempts.get(series, []), key=lambda one: one.window.origin) for series in members["series"])
            if tuned := [own for own in each if _can_be_ranked(own)]:
                ranked = [self._rank(own) for own in tuned]
                tables.append(_settings_table(_stacked(ranked), _described(settings[name])))
                best = (int(np.nanargmin(columns["rank"])) for columns in ranked)
                forecasts.append(_validation_table([own[-1] for own in tuned], best, FREQUENCIES[name]))
                for own in tuned:
                    del reasons[own[0].window.series]
        untuned = pl.DataFrame(list(reasons.items()), {"series": pl.UInt32, "reason": pl.String}, orient="row")
        return Found(pl.concat(tables, how="diagonal_relaxed"), pl.concat(forecasts), untuned)

    def _try(self, source: Source, windows: list[Window], models: list[Setting]) -> list[Attempt]:
        stacked, outcomes, found = source.stack(windows)
        attempts = []
        for rows in chunks(len(stacked), max(CELLS_PER_PART // stacked.width, 1)):
            panel, actual = stacked.take(rows), outcomes[rows]
            forecasts = _forecasts(panel, models, actual.shape[1])
            scores = self._score(panel, actual, forecasts)
            for row, window in enumerate(windows[at] for at in found[rows]):
                kept = (actual[row], forecasts[row].copy()) if window.validates else (None, None)
                attempts.append(Attempt(window, scores[row], np.isnan(forecasts[row]).any(axis=1), *kept))
        return attempts

    def _score(self, panel: Panel, actual: Floats, forecasts: Floats) -> Floats:
        """Window by model by metric, over the real prices alone."""
        window, model, step = np.nonzero(~np.isnan(actual)[:, None] & ~np.isnan(forecasts))
        rows = {
            "cell": window * forecasts.shape[1] + model,
            "actual": actual[window, step],
            "forecast": forecasts[window, model, step],
            "last_price": panel.last[window],
            "usual_change": panel.mean_change()[window],
        }
        scored = pl.DataFrame(rows).set_sorted("cell").group_by("cell").agg(**self.metrics)
        scores = np.full((forecasts.shape[0] * forecasts.shape[1], len(self.metrics)), np.nan)
        scores[scored["cell"].to_numpy()] = scored.drop("cell").to_numpy()
        return scores.reshape(*forecasts.shape[:2], -1)

    @np.errstate(all="ignore")  # a model that failed every window has no mean
    def _rank(self, attempts: list[Attempt]) -> Columns:
        """One series' results, with a row for each model."""
        *tests, validation = attempts
        scores, failed = np.array([each.scores for each in tests]), np.array([each.failed for each in tests])
        scored = ~np.isnan(scores)
        test = np.nansum(scores, axis=0) / scored.sum(axis=0)
        naive = np.nansum(scores[:, -1:] * scored, axis=0) / scored.sum(axis=0)
        charged = charge_failures(scores[:, :, 0], failed)
        ranks = _ranks(charged[:-1], np.asarray(~failed[:, :-1].all(axis=0)))
        by_model: Columns = {"model": np.arange(len(test))}
        for at, name in enumerate(self.metrics):
            by_model |= {f"test_{name}": test[:, at], f"validation_{name}": validation.scores[:, at]}
            by_model[f"naive_test_{name}"] = naive[:, at]
            by_model[f"naive_validation_{name}"] = np.full(len(test), validation.scores[-1, at])
        by_model |= {"charged_score": charged, "rank": np.append(ranks, np.nan), "failed_windows": failed.sum(axis=0)}
        constant = {"series": validation.window.series, "windows": len(tests)}
        by_model |= {name: np.full(len(test), value) for name, value in constant.items()}
        return by_model | {"failed_validation": validation.failed}

    def _blank(self) -> pl.DataFrame:
        """The settings table's columns, in their order."""
        kinds = ("test", "validation", "naive_test", "naive_validation")
        scores = {f"{kind}_{name}": pl.Float64 for name in self.metrics for kind in kinds}
        counts = {"windows": pl.Int32, "failed_windows": pl.Int32, "charged_score": pl.Float64, "rank": pl.Int32}
        return pl.DataFrame(schema={"series": pl.UInt32, **SETTING, **scores, **counts, "reason": pl.String})


def charge_failures(scores: Floats, failed: Mask) -> Floats:
    """Each model's mean score over all windows (the rows), a failed window counting as the worst that any scored.

    So failing a window never gains a model anything on a rival.
    """
    charged = np.where(failed, np.fmax.reduce(scores, axis=1, keepdims=True), scores)
    return np.asarray(np.nansum(charged, axis=0) / (~np.isnan(charged)).sum(axis=0))


def _ranks(charged: Floats, usable: Mask) -> Floats:
    """From 1 for the best; NaN for a model that cannot be used."""
    scores = np.where(usable, np.nan_to_num(charged), np.inf)
    scores[scores <= scores.min() + TIE * abs(scores.min())] = scores.min()
    return np.where(usable, scores.argsort(kind="stable").argsort() + 1.0, np.nan)


def _sources(pasts: Sequence[Past], now: PriceTable) -> Iterator[Source]:
    for past in pasts:
        series = now.series.filter(pl.col("series").is_in(past.raw.rows["series"].unique().implode()))
        for (name,), members in series.group_by("frequency", maintain_order=True):
            prices = now.prices.filter(pl.col("series").is_in(members["series"].implode()))
            yield Source(replace(past, cleaning={**past.cleaning, "frequency": name}), FREQUENCIES[name], prices)


def _parts(windows: list[Window]) -> Iterator[list[Window]]:
    """Windows of one length. Those of one origin stay together, so that it is cleaned once."""
    for length in sorted({len(window.actual) for window in windows}):
        alike = sorted((each for each in windows if len(each.actual) == length), key=lambda each: each.origin)
        part: list[Window] = []
        cells = 0
        for window in alike:
            if cells >= CELLS_PER_PART / 2 and window.origin != part[-1].origin:
                yield part
                part, cells = [], 0
            part.append(window)
            cells += window.origin - window.first + 1
        yield part


def _models(settings: list[Setting]) -> list[Setting]:
    return list(dict.fromkeys(setting.plain for setting in settings if setting.possible))


def _described(settings: list[Setting]) -> pl.DataFrame:
    """Each setting's columns, and the number of its model: null if it is impossible."""
    numbers = {model: number for number, model in enumerate(_models(settings))}
    rows = [{**asdict(setting), "model": numbers.get(setting.plain)} for setting in settings]
    return pl.DataFrame(rows, {**SETTING, "model": pl.UInt32})


def _forecasts(panel: Panel, models: list[Setting], horizon: int) -> Floats:
    """Window by model by step, NaN where `forecast` would fall back. The last model is the last price."""
    medians = {fitted.setting: fitted.median for fitted in fit_settings(panel, models, horizon)}
    whole = {model: plausible_steps(medians[model], panel).all(axis=1, keepdims=True) for model in models}
    kept = [np.where(whole[model], medians[model], np.nan) for model in models]
    return np.stack([*kept, Naive().forecast(panel, horizon).median], axis=1)


def _can_be_ranked(attempts: list[Attempt]) -> bool:
    validated = bool(attempts) and attempts[-1].window.validates
    return validated and any(not attempt.failed[:-1].all() for attempt in attempts[:-1])


def _stacked(parts: list[Columns]) -> pl.DataFrame:
    """One frame for all series: making one for each would take longer than fitting it."""
    return pl.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]}, nan_to_null=True)


def _settings_table(by_model: pl.DataFrame, described: pl.DataFrame) -> pl.DataFrame:
    by_model = by_model.with_columns(
        pl.col("series", "model").cast(pl.UInt32), pl.col("rank", "windows", "failed_windows").cast(pl.Int32)
    )
    rows = (
        by_model.select("series", "windows")
        .unique(maintain_order=True)
        .join(described, how="cross", maintain_order="left_right")
    )
    rows = rows.join(by_model.drop("windows"), on=["series", "model"], how="left", maintain_order="left")
    reasons = {
        "no trend to damp": pl.col("model").is_null(),
        "failed in every window": pl.col("failed_windows") == pl.col("windows"),
        "failed in validation": pl.col("failed_validation"),
    }
    reason = pl.coalesce(pl.when(test).then(pl.lit(text)) for text, test in reasons.items())
    return rows.with_columns(reason=reason).drop("model", "failed_validation")


def _validation_table(attempts: list[Attempt], best: Iterable[int], frequency: Frequency) -> pl.DataFrame:
    parts = []
    for attempt, model in zip(attempts, best, strict=True):
        assert attempt.forecasts is not None
        window, failed = attempt.window, attempt.failed[model]
        constant = {"series": window.series, "origin": window.origin, "failed": failed}
        parts.append(
            {name: np.full(len(window.actual), value) for name, value in constant.items()}
            | {"step": np.arange(1, len(window.actual) + 1), "actual": attempt.actual}
            | {"forecast": attempt.forecasts[-1 if failed else model], "last_price": attempt.forecasts[-1]}
        )
    rows = _stacked(parts)
    origins = rows["origin"].to_numpy()
    return rows.with_columns(
        origin=frequency.starts(origins + 1) - 1,
        date=frequency.dates(origins + rows["step"].to_numpy()),
        model=pl.when("failed").then(pl.lit(Naive.name)).otherwise(pl.lit(HoltWinters.name)),
    ).select(pl.col(name).cast(kind) for name, kind in FORECASTS.items())
