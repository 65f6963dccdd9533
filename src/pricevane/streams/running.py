"""One stream's tables: its windows with forecasts and bursts, and the paper's scores."""

import numpy as np
import polars as pl

from pricevane.forecasting.metrics import LEVEL_METRICS
from pricevane.prices.arrays import Floats, Mask
from pricevane.streams import paper
from pricevane.streams.blend import later_windows, next_window
from pricevane.streams.bursts import find_bursts
from pricevane.streams.candidates import candidates
from pricevane.streams.intervals import BOUNDS, bounds, dispersions
from pricevane.streams.stream import Stream

MODELS = ("auto", "nar", "ar")
SCORES = {"model": pl.String, "lags": pl.String, "mse": pl.Float64, "r": pl.Float64, "validation_mse": pl.Float64}


def window_table(stream: Stream, outage: Mask, model: str, lags: str, rarity: int) -> pl.DataFrame:
    """A row for each window, then for each window ahead."""
    rows, total = len(stream), len(stream.exposure)
    length = stream.exposure.mean(axis=1)
    found = candidates(stream)
    spreads: Floats = np.empty(0)
    if model == "auto":
        expected = next_window(stream, found)
        if total > rows + 1:
            later, spreads = later_windows(stream, found, expected)
            expected = np.concatenate([expected, later])
        expected = expected * length
        expected[0] = np.nan
    else:
        expected = paper.follow(model, paper.lags_of(lags, stream.window), stream.counts, total - rows)
    spread = dispersions(np.where(stream.whole, stream.counts, np.nan), expected[:rows], max(200, stream.day))
    further = np.maximum(spreads, spread[-1]) if len(spreads) else np.full(total - rows - 1, spread[-1])
    usual = found.usual[:rows] * length[:rows]
    past = pl.DataFrame(
        {
            "count": stream.counts.astype(np.int64),
            "burst": find_bursts(stream, usual, rarity),
            "usual": np.concatenate([[np.nan], usual[1:]]),
            "outage": outage,
        }
    )
    table = past.select(pl.all().extend_constant(None, total - rows)).with_columns(
        pl.col("burst", "outage").fill_null(False),
        time=pl.Series((stream.start + stream.window * np.arange(total)) * 60_000_000).cast(pl.Datetime("us")),
        expected=expected,
        step=np.maximum(np.arange(total) - rows + 1, 0),
        **bounds(expected, np.concatenate([spread, further])),
    )
    table = table.fill_nan(None).with_columns(pl.col("expected", "usual").round(4), pl.col(*BOUNDS).cast(pl.Int64))
    return table.filter(length > 0).select("time", "count", "expected", *BOUNDS, "burst", "usual", "outage", "step")


def score_table(stream: Stream) -> pl.DataFrame:
    """The paper's table, with the default model and the last count beside it, all on the last 15% of the windows."""
    counts, rows = stream.counts, len(stream)
    trained, test = int(rows * paper.TRAINING), int(rows * (paper.TRAINING + paper.VALIDATION))
    forecasts: dict[tuple[str, str | None], Floats] = {
        ("auto", None): next_window(stream, candidates(stream))[:rows] * stream.exposure[:rows].mean(axis=1),
        ("naive", None): paper.lagged(counts, [1])[:, 0],
    }
    known = np.where(stream.whole, counts, np.nan)
    for model in MODELS[1:]:
        for name in (*paper.RECENT_LAGS, paper.daily_name(stream.window)):
            inputs = paper.lagged(counts, paper.lags_of(name, stream.window))
            predict = paper.fit(model, inputs[:test], known[:test])
            forecasts[model, name] = np.maximum(predict(inputs), 0) if predict else np.full(rows, np.nan)
    tested, validated = (np.flatnonzero(stream.whole[a:b]) + a for a, b in ((max(test, 1), rows), (trained, test)))

    def scores(expected: Floats) -> tuple[float | None, ...]:
        pairs = [pl.DataFrame({"actual": counts[each], "forecast": expected[each]}) for each in (tested, validated)]
        mse = LEVEL_METRICS["mse"]
        return *pairs[0].select(mse=mse, r=LEVEL_METRICS["r"]).row(0), pairs[1].select(mse).item()

    table = pl.DataFrame([(*key, *scores(each)) for key, each in forecasts.items()], SCORES, orient="row")
    return table.fill_nan(None).with_columns(windows=len(tested))
