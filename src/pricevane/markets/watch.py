"""The watch list: one row per series, the most worrying staple first; and the same by market."""

import polars as pl

from pricevane.markets.alps import PHASES
from pricevane.markets.changes import WHERE, is_old
from pricevane.prices.quality import quality_index
from pricevane.prices.schema import PriceTable

# Relief takes about this many months to arrange.
LEAD_MONTHS = 3
KIND_ORDER = {"staple": 0, "other food": 0, "non-food": 1, "exchange rate": 2, "wage": 3}
# A series is at risk when its price is more likely than not to be abnormally high.
RISK_LEVEL = 0.5
# A rise of this many percent in three months is fast, and weighs as much as a risk at RISK_LEVEL.
FAST_RISE = 20
ALERT_WEIGHT = 0.25
QUALITY_GRADES = {"good": 0.75, "fair": 0.55, "poor": 0.0}
HEADING = "heading for alert"
# However dear, these take next to nothing of a food budget.
_SEASONINGS = r"(?i)^(salt|sel|sal|garam|tea|thé|coffee|café|spices?|yeast|bouillon)\b"

IS_FOOD = pl.col("kind").replace_strict(KIND_ORDER, default=0) == 0
# The list ranks all countries together, so a country whose data stopped long ago does not lead it.
_IS_OLD = is_old(pl.max("as_of"))
IN_ALERT = pl.col("phase").is_in(["alert", "crisis"])
# What a row of the watch list can signal.
SIGNALS = {
    "at_risk": (pl.col("risk") >= RISK_LEVEL).fill_null(False),
    "rising_fast": (pl.col("change_3m") >= FAST_RISE).fill_null(False),
    "in_alert": IN_ALERT,
    "heading_for_alert": ~IN_ALERT & (pl.col("phase") != "unknown") & pl.col("first_alert").is_not_null(),
    "provisional_alert": pl.col("provisional_phase").is_in(["alert", "crisis"]).fill_null(False),
    "without_risk": pl.col("risk").is_null(),
    "without_change": pl.col("change_3m").is_null(),
    "without_alps": pl.col("phase") == "unknown",
}


def watch_list(alerts: pl.DataFrame, prices: PriceTable, changes: pl.DataFrame) -> pl.DataFrame:
    """Step 0 of `alerts`, with the highest chances ahead and the first month expected in alert or worse.

    Food with a signal leads, staples first and seasonings last, unless its last price is doubtful or old.
    """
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
    rise = (pl.col("change_3m") * RISK_LEVEL / FAST_RISE).clip(0, 1)
    concern = pl.sum_horizontal("risk", rise, ALERT_WEIGHT * IN_ALERT)
    signalled = pl.col("why").is_not_null()
    return (
        now.join(outlook, on="series")
        .join(changes.select("series", "change_3m"), on="series", how="left")
        .join(prices.series.select("series", "kind", "commodity", "as_of"), on="series")
        .join(quality_index(prices).select("series", "dqi"), on="series")
        .with_columns(pl.when(pl.col("kind") != "wage").then("change_3m"))
        .with_columns(data=_grade(), why=_why())
        .sort(
            pl.col("kind").replace_strict(KIND_ORDER, default=0),
            ~signalled,
            pl.col("doubtful") | _IS_OLD,
            pl.col("commodity").str.contains(_SEASONINGS).fill_null(False),
            # A staple that is only heading for alert should not come before a food that is dear today.
            pl.col("why") == HEADING,
            pl.col("kind") != "staple",
            -concern,
            -pl.col("abnormal"),
            "series",
            nulls_last=True,
        )
        .drop("kind", "commodity", "as_of")
        .with_row_index("rank", offset=1)
    )


def _grade() -> pl.Expr:
    grades = (pl.when(pl.col("dqi") >= lowest).then(pl.lit(grade)) for grade, lowest in QUALITY_GRADES.items())
    return pl.coalesce(pl.when(_IS_OLD).then(pl.lit("old")), pl.when("doubtful").then(pl.lit("doubtful")), *grades)


def _why() -> pl.Expr:
    reasons = {
        "rising_fast": pl.format("up {}% in three months", pl.col("change_3m").round().cast(pl.Int64, strict=False)),
        "at_risk": pl.when(pl.col("abnormal") >= 1)
        .then(pl.lit("likely to stay abnormally high"))
        .otherwise(pl.lit("likely to become abnormally high")),
        "in_alert": "now in " + pl.col("phase"),
        "heading_for_alert": pl.lit(HEADING),
        "provisional_alert": "now in provisional " + pl.col("provisional_phase"),
    }
    said = (pl.when(SIGNALS[signal]).then(reason) for signal, reason in reasons.items())
    return pl.concat_str(said, separator="; ", ignore_nulls=True).replace("", None)


def worst_phases(counted: pl.Expr | bool = True) -> dict[str, pl.Expr]:
    """Of a market's `counted` food series, the worst phase among the staples, or among all if it has no staple."""
    staple = (pl.col("kind") == "staple") & counted

    def worst(column: str) -> pl.Expr:
        phases = pl.col(column).filter(staple | (~staple.any() & counted))
        return phases.cast(pl.Enum(["unknown", *PHASES])).max().cast(pl.String)

    return {"staple_phase": worst("phase"), "staple_provisional_phase": worst("provisional_phase")}


def market_list(watch: pl.DataFrame, series: pl.DataFrame) -> pl.DataFrame:
    """Each market's live food series counted by signal, in the order of its highest-ranked one.

    The columns from `commodity` to `why` are that series', and `worst` is its number. `staple_phase` leaves old prices
    out, and is null where all are old.
    """
    place = (*WHERE, "latitude", "longitude")
    return (
        watch.join(series.select("series", "place", *place, "commodity", "kind"), on="series", maintain_order="left")
        .filter(IS_FOOD)
        .group_by("place", maintain_order=True)
        .agg(
            pl.first(*place),
            pl.len().alias("foods"),
            *(signal.sum().alias(name) for name, signal in SIGNALS.items()),
            pl.first("commodity", "date", "phase", "provisional_phase", "above_usual", "change_3m", "risk"),
            pl.first("p_alert", "p_crisis", "doubtful", "dqi", "data", "why"),
            **worst_phases(pl.col("data") != "old"),
            worst=pl.first("series"),
        )
        .with_row_index("rank", offset=1)
        .select(*WHERE, pl.exclude(WHERE))
    )
