"""The watch list: one row per series, the most abnormal food first; and the same by market."""

import polars as pl

# Relief takes about this many months to arrange.
LEAD_MONTHS = 3
KIND_ORDER = {"staple": 0, "other food": 0, "non-food": 1, "exchange rate": 2, "wage": 3}
# Other foods count for this much of a staple: a dear staple means hunger, where a dear vegetable is replaced.
OTHER_FOOD_WEIGHT = 0.75
# A series is at risk when its price is more likely than not to be abnormally high.
RISK_LEVEL = 0.5

IS_FOOD = pl.col("kind").replace_strict(KIND_ORDER, default=0) == 0
IN_ALERT = pl.col("phase").is_in(["alert", "crisis"])
# What a row of the watch list can signal.
SIGNALS = {
    "at_risk": (pl.col("risk") >= RISK_LEVEL).fill_null(False),
    "in_alert": IN_ALERT,
    "heading_for_alert": ~IN_ALERT & (pl.col("phase") != "unknown") & pl.col("first_alert").is_not_null(),
    "provisional_alert": pl.col("provisional_phase").is_in(["alert", "crisis"]).fill_null(False),
    "without_risk": pl.col("risk").is_null(),
    "without_alps": pl.col("phase") == "unknown",
}


def watch_list(alerts: pl.DataFrame, series: pl.DataFrame) -> pl.DataFrame:
    """Step 0 of `alerts`, with the highest chances ahead and the first month expected in alert or worse."""
    step, ahead = pl.col("step"), pl.col("step") > 0
    outlook = alerts.group_by("series").agg(
        p_alert=pl.col("p_alert").filter(ahead).max(),
        p_crisis=pl.col("p_crisis").filter(ahead).max(),
        first_alert=pl.col("date").filter(IN_ALERT).min(),
        risk=pl.col("risk").filter(ahead & (step <= LEAD_MONTHS)).mean(),
    )
    now = alerts.filter(step == 0).select(
        "series", "date", "price", "phase", "alps", "provisional_phase", "ifpa", "usual", "above_usual", "abnormal",
        "peer_gap", "history", "doubtful", "note",
    )  # fmt: skip
    weight = pl.when(pl.col("kind") == "other food").then(OTHER_FOOD_WEIGHT).otherwise(1)
    return (
        now.join(outlook, on="series")
        .join(series.select("series", "kind"), on="series")
        .sort(
            pl.col("kind").replace_strict(KIND_ORDER, default=0),
            -pl.col("risk") * weight,
            -pl.col("abnormal"),
            "series",
            nulls_last=True,
        )
        .drop("kind")
        .with_row_index("rank", offset=1)
    )


def market_list(watch: pl.DataFrame, series: pl.DataFrame) -> pl.DataFrame:
    """Each market's live food series counted by signal, in the order of its highest-ranked one.

    `commodity`, `date`, `above_usual`, `risk` and `doubtful` are that series', and `worst` is its number.
    """
    where = ("country", "region", "district", "market")
    return (
        watch.join(series.select("series", "place", *where, "commodity", "kind"), on="series", maintain_order="left")
        .filter(IS_FOOD)
        .group_by("place", maintain_order=True)
        .agg(
            pl.first(*where),
            pl.len().alias("foods"),
            *(signal.sum().alias(name) for name, signal in SIGNALS.items()),
            pl.first("commodity", "date", "above_usual", "risk", "doubtful"),
            worst=pl.first("series"),
        )
        .with_row_index("rank", offset=1)
        .select(*where, pl.exclude(where))
    )
