"""The watch list: one row per series, the most abnormal food first."""

import polars as pl

# Relief takes about this many months to arrange.
LEAD_MONTHS = 3
KIND_ORDER = {"staple": 0, "other food": 0, "non-food": 1, "exchange rate": 2, "wage": 3}
# Other foods count for this much of a staple: a dear staple means hunger, where a dear vegetable is replaced.
OTHER_FOOD_WEIGHT = 0.75


def watch_list(alerts: pl.DataFrame, series: pl.DataFrame) -> pl.DataFrame:
    """Step 0 of `alerts`, with the highest chances ahead and the first month expected in alert or worse."""
    step, ahead = pl.col("step"), pl.col("step") > 0
    in_alert = pl.col("phase").is_in(["alert", "crisis"])
    outlook = alerts.group_by("series").agg(
        p_alert=pl.col("p_alert").filter(ahead).max(),
        p_crisis=pl.col("p_crisis").filter(ahead).max(),
        first_alert=pl.col("date").filter(in_alert).min(),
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
