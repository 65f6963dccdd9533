"""The page's data: one JSON object of columns, with a value for each row of the listing.

A month is a whole number, counted from January 1970. A column of text is its distinct `labels` and each row's `code`.
A series' run of numbers is one comma-separated string, which the page parses only when it draws that series.
"""

import json
from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs

from pricevane.bulletin.findings import Findings
from pricevane.markets.changes import CHANGES, FEWEST_YEARS, YEARS
from pricevane.markets.watch import SIGNALS
from pricevane.prices.cleaning.flags import BREAK, DOUBTFUL, OUTLIER, REPAIRED, SPLICED, has_flag

TEXTS = (
    "group",
    "name",
    "area",
    "goods",
    "terms",
    "kind",
    "phase",
    "provisional_phase",
    "note",
    "model",
    "why",
    "data",
)
STEP_COLUMNS = (
    "price", "lower_80", "upper_80", "lower_95", "upper_95", "usual", "stress_price", "alert_price", "crisis_price",
    "p_alert", "p_crisis", "phase",
)  # fmt: skip
# About 10 MB. Past this, the charts' oldest months are left out.
MOST_NUMBERS = 1_500_000
FEWEST_MONTHS = 24


def page_data(findings: Findings) -> str:
    """JSON with no `<` in it, so that no label can end the script element that holds it."""
    room = MOST_NUMBERS - findings.alerts.height * len(STEP_COLUMNS)
    rows = (
        findings.listing.join(_histories(findings.prices.prices, room), on="series", maintain_order="left")
        .join(_outlooks(findings.alerts), on="series", how="left", maintain_order="left")
        .select(
            *TEXTS, "place", "history", "start", "prices", "marks", "steps",
            _month(pl.col("date", "as_of", "first_alert")),
            pl.col("doubtful", "spliced", "shortened", *SIGNALS).cast(pl.UInt8),
            pl.col("price").round_sig_figs(7),
            pl.col("above_usual", "peer_gap", *CHANGES).round(0).cast(pl.Int64, strict=False),
            # Rounded down, so that a value just short of a threshold is never shown on it.
            (pl.col("risk", "p_alert", "p_crisis") * 100).floor().cast(pl.Int64),
            ((pl.col("alps", "ifpa") * 100).floor() / 100).round(2),
        )
    )  # fmt: skip
    columns = {each.name: _coded(each) if each.name in TEXTS else each.to_list() for each in rows}
    data = {
        "columns": columns,
        "count": rows.height,
        "stepColumns": STEP_COLUMNS,
        "years": [FEWEST_YEARS, YEARS],
        "deflated": findings.outlook.cpi is not None,
    }
    return json.dumps(data, separators=(",", ":"), ensure_ascii=False, allow_nan=False).replace("<", "\\u003c")


def _histories(prices: pl.DataFrame, room: int) -> pl.DataFrame:
    """Each series' prices from the month `start`, a gap being empty, and `marks` on those that cleaning flagged."""
    month, age = pl.col("month"), pl.col("age")
    dated = prices.with_columns(month=_month(pl.col("date"))).with_columns(age=month.max().over("series") - month)
    kept = max(FEWEST_MONTHS, int(np.searchsorted(np.bincount(dated["age"].to_numpy()).cumsum(), room, "right")))
    shortened = dated.group_by("series").agg(shortened=age.max() >= kept)
    shown = dated.filter(age < kept)
    commas = pl.lit(",").repeat_by(month.diff().over("series").fill_null(0)).list.join("")
    runs = (
        shown.select("series", "month", text=commas + _digits(pl.col("price"), 6))
        .group_by("series")
        .agg(start=month.first(), prices=pl.col("text").str.join(""))
    )
    mark = (
        pl.when(has_flag(REPAIRED)).then(pl.lit("repaired"))
        .when(has_flag(DOUBTFUL)).then(pl.lit("doubtful"))
        .when(has_flag(OUTLIER | BREAK)).then(pl.lit("odd"))
    )  # fmt: skip
    flagged = (
        shown.drop_nulls("flag")
        .select(
            "series",
            text=pl.concat_str(month, mark, _digits(pl.col("raw_price"), 6), separator=","),
            spliced=has_flag(SPLICED),
        )
        .group_by("series")
        .agg(pl.col("spliced").any(), marks=pl.col("text").str.join(";"))
    )
    return runs.join(shortened, on="series").join(flagged, on="series", how="left").fill_null("").fill_null(False)


def _outlooks(alerts: pl.DataFrame) -> pl.DataFrame:
    """Each live series' steps from 0, parted by semicolons. A phase is its first letter."""
    cells = alerts.select(
        "series",
        "model",
        _digits(cs.by_name(STEP_COLUMNS) - cs.by_name("p_alert", "p_crisis", "phase"), 4),
        (pl.col("p_alert", "p_crisis") * 100).floor().cast(pl.Int64).cast(pl.String),
        pl.col("phase").str.head(1),
    )
    return (
        cells.select("series", "model", text=pl.concat_str(pl.col(STEP_COLUMNS).fill_null(""), separator=","))
        .group_by("series")
        .agg(pl.last("model"), steps=pl.col("text").str.join(";"))
    )


def _month(date: pl.Expr) -> pl.Expr:
    """`date` may stand for several columns."""
    return (date.dt.year() - 1970) * 12 + date.dt.month() - 1


def _digits(number: pl.Expr, figures: int) -> pl.Expr:
    # In single precision, the shortest text that reads back has no stray last digits.
    return number.round_sig_figs(figures).cast(pl.Float32).cast(pl.String).str.strip_suffix(".0")


def _coded(texts: pl.Series) -> dict[str, Any]:
    return {"labels": [None, *texts.drop_nulls().unique().sort()], "code": texts.rank("dense").fill_null(0).to_list()}
