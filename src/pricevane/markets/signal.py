"""The one signal: whether food is much dearer than households are used to, or is about to be."""

from dataclasses import replace

import numpy as np
import polars as pl

from pricevane.forecasting.distribution import Forecast
from pricevane.markets.usual import FEWEST_PRICES, MEMORY_MONTHS, YEAR, Usual
from pricevane.prices.arrays import Floats, Integers, Mask
from pricevane.prices.calendar import MONTH
from pricevane.prices.panel import Panel

LEVELS = ("unknown", "calm", "watch", "high", "severe")
UNKNOWN, CALM, WATCH, HIGH, SEVERE = range(len(LEVELS))
# Percent above the usual price.
LINES = {WATCH: 15, HIGH: 25, SEVERE: 50}
# However a price has swung, its lines lie at most this many times as far out, in log price.
MOST_STRETCH = 2
# The chance of passing the high line that gives a level before the price is there.
CHANCES = {WATCH: 1 / 3, HIGH: 2 / 3}
# Relief takes about this many months to arrange.
LEAD_MONTHS = 3
# A market is at the highest level that this share of its food has reached, of which the staples make up STAPLE_WEIGHT.
MARKET_SHARE, STAPLE_WEIGHT = 0.3, 2 / 3
# In a market with more foods than this, one series alone sets no level.
FEW_FOODS = 3
# Less inflation than this in a year is not worth a word.
_NOTICEABLE = 0.01

LEVEL = pl.col("signal").cast(pl.Enum(LEVELS)).to_physical().cast(pl.Int8)


def reaches(level: int) -> pl.Expr:
    """Whether `signal` is at this level or a higher one."""
    return LEVEL.ge(level)


def series_signals(
    panel: Panel, series: pl.DataFrame, times: Integers, path: Floats, forecast: Forecast
) -> pl.DataFrame:
    """The signal's columns for each series and step. `path` holds the last price and the medians, at `times`."""
    wages, doubts = (
        series["series"].filter(each).to_numpy() for each in (series["kind"] == "wage", series["doubtful"])
    )
    wage, doubtful = np.isin(panel.series, wages), np.isin(panel.series, doubts)
    usual = Usual.of(panel, wages, doubtful)
    price = np.where(wage[:, None], np.nan, usual.price(times))
    lines = _lines(usual.swing)

    p_high = forecast.chance_above(price[:, 1:] * lines[HIGH])
    # A price that merely fails to fall with the season is not about to be dearer.
    soon = forecast.chance_above(np.maximum(price[:, 1:], price[:, :1]) * lines[HIGH])[:, :LEAD_MONTHS]
    chance = np.column_stack([soon.max(axis=1, initial=0), p_high])
    by_price = _level(path / price, lines)
    level = np.maximum(by_price, np.select([chance >= CHANCES[HIGH], chance >= CHANCES[WATCH]], [HIGH, WATCH]))
    highest = _highest_believed(panel, usual, lines, doubtful)

    by_step = {
        "level": np.minimum(level, highest),
        "signal_usual": price,
        "signal_gap": 100 * (path / price - 1),
        "p_high": np.where(np.isnan(price) | (path.shape[1] == 1), np.nan, chance),
        "ahead": times > 0,
        "foreseen": level > by_price,
        "held": level > highest,
        "swings": by_price < _level(path / price, _lines(np.zeros(len(panel)))),
        "line": 100 * (lines[HIGH] - 1),
        "months": usual.months[:, None],
        "short": usual.months[:, None] < YEAR,
        "wage": wage[:, None],
        "borrowed": usual.borrowed[:, None],
        "inflation": usual.inflation[:, None] * YEAR >= _NOTICEABLE,
    }
    facts = pl.DataFrame(
        {name: np.broadcast_to(each, path.shape).ravel() for name, each in by_step.items()}, nan_to_null=True
    ).with_columns(date=MONTH.dates(panel.end + times.ravel()))
    reason = _reason(min(LEAD_MONTHS, p_high.shape[1]))
    return facts.select(named(pl.col("level")), reason.alias("signal_reason"), "signal_usual", "signal_gap", "p_high")


def _lines(swing: Floats) -> dict[int, Floats]:
    """As multiples of the usual price. They stretch until the high line is beyond the series' ordinary swing."""
    stretch = np.nan_to_num(swing / np.log1p(LINES[HIGH] / 100)).clip(1, MOST_STRETCH)[:, None]
    return {level: (1 + percent / 100) ** stretch for level, percent in LINES.items()}


def _level(ratio: Floats, lines: dict[int, Floats]) -> Integers:
    # Rounding must not keep a price that is exactly on a line below it.
    reached = sum(ratio >= line * (1 - 1e-6) for line in lines.values())
    return np.where(np.isnan(ratio), UNKNOWN, CALM + reached)


def _highest_believed(panel: Panel, usual: Usual, lines: dict[int, Floats], doubtful: Mask) -> Integers:
    """A doubtful price gives a watch at most, or the level that the price before it had."""
    before = replace(panel, prices=panel.without_last_price())
    level = _level(before.last[:, None] / usual.price(-before.age[:, None]), lines)
    return np.where(doubtful[:, None], np.maximum(level, WATCH), SEVERE)


def named(level: pl.Expr) -> pl.Expr:
    return level.replace_strict(dict(enumerate(LEVELS)), return_dtype=pl.String).alias("signal")


def _whole(number: pl.Expr) -> pl.Expr:
    return number.round().cast(pl.Int64, strict=False)


def _reason(lead: int) -> pl.Expr:
    """Each clause can follow "the price is"."""
    gap, line, ahead = _whole(pl.col("signal_gap")), _whole(pl.col("line")), pl.col("ahead")
    side = (
        pl.when(gap > 0)
        .then(pl.format("{}% above", gap))
        .when(gap < 0)
        .then(pl.format("{}% below", -gap))
        .otherwise(pl.lit("at"))
    )
    stands = pl.concat_str(
        pl.when(ahead).then(pl.lit("forecast to be ")),
        side,
        pl.lit(" its usual price for "),
        pl.col("date").dt.strftime("%B"),
        pl.when("inflation").then(pl.lit(", after inflation")),
        ignore_nulls=True,
    )
    within = pl.when(ahead).then(pl.lit("")).otherwise(pl.lit(f" within {lead} month{'s' * (lead > 1)}"))
    clauses = {
        "foreseen": pl.format(
            "given a {}% chance of being {}% above it{}", _whole(100 * pl.col("p_high")), line, within
        ),
        "swings": pl.format("used to swings of {}%", line),
        "borrowed": pl.lit("judged with the history of other markets"),
        "short": pl.format("compared with only {} earlier months", "months"),
        "held": pl.lit("doubtful, so verify it"),
    }
    said = (pl.when(name).then(clause) for name, clause in clauses.items())
    return (
        pl.when("wage")
        .then(pl.lit("a wage, whose rise is no signal"))
        .when(pl.col("level") == UNKNOWN)
        .then(pl.lit(f"without {FEWEST_PRICES} prices in the {MEMORY_MONTHS} months before, here or in other markets"))
        .otherwise(pl.concat_str(stands, *said, separator="; ", ignore_nulls=True))
    )


def market_signals(foods: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """`signal` and its reason for each group of `foods`, from the `signal` and `kind` of the `counted` ones."""
    judged = pl.col("counted") & reaches(CALM)
    kinds = {
        "staple": judged & (pl.col("kind") == "staple"),
        "other food": judged & pl.col("kind").ne_missing("staple"),
    }
    counts = foods.group_by(by).agg(
        (among & reaches(level)).sum().alias(f"{kind} {level}")
        for kind, among in kinds.items()
        for level in (CALM, *LINES)
    )

    def count(kind: str, level: int) -> pl.Expr:
        return pl.col(f"{kind} {level}")

    def is_reached(level: int) -> pl.Expr:
        staples, others = ((count(kind, level) / count(kind, CALM)).fill_nan(None) for kind in kinds)
        share = pl.coalesce(STAPLE_WEIGHT * staples + (1 - STAPLE_WEIGHT) * others, staples, others)
        at_level, in_all = (pl.sum_horizontal(count(kind, each) for kind in kinds) for each in (level, CALM))
        return (share >= MARKET_SHARE) & ((at_level > 1) | (in_all <= FEW_FOODS))

    def tally(level: int) -> pl.Expr:
        parts = (
            pl.when(count(kind, CALM) > 0).then(
                pl.format(
                    f"{{}} of {{}} {kind}{{}}",
                    count(kind, level),
                    count(kind, CALM),
                    pl.when(count(kind, CALM) > 1).then(pl.lit("s")).otherwise(pl.lit("")),
                )
            )
            for kind in kinds
        )
        worse = " or worse" * (level < SEVERE)
        return pl.concat_str(parts, separator=" and ", ignore_nulls=True) + f" at {LEVELS[level]}{worse}"

    level = pl.max_horizontal(UNKNOWN, *(pl.when(is_reached(each)).then(each) for each in (CALM, *LINES)))
    reasons = (pl.when(level == each).then(tally(max(each, WATCH))) for each in (CALM, *LINES))
    unknown = pl.lit("no recent food price can be judged")
    return counts.select(*by, named(level), signal_reason=pl.coalesce(*reasons, unknown))
