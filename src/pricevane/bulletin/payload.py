"""The page's data: one JSON object of columns, with a value for each row of the listing.

A month is a whole number, counted from January 1970. A column of text is its distinct `labels` and each row's `code`.
A series' run of numbers is one string from packing.py, which the page unpacks only when it draws that series.
"""

import json
from typing import Any

import polars as pl

from pricevane.bulletin.findings import Findings
from pricevane.bulletin.packing import ALPHABET, SMALLEST_POWER, ordinal, packed, with_codes
from pricevane.markets.alps import PHASES
from pricevane.markets.changes import CHANGES, FEWEST_YEARS, YEARS, month_number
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
STEP_PRICES = (
    "price", "lower_80", "upper_80", "lower_95", "upper_95", "usual", "stress_price", "alert_price", "crisis_price",
)  # fmt: skip
STEP_PHASES = ("unknown", *PHASES)
HISTORY_FIGURES, STEP_FIGURES = 6, 4
# Past this, the charts' oldest months are left out. The rest of a page takes up to 2.5 MB.
MOST_BYTES = 12_000_000
ROW_BYTES = 10  # of punctuation and flags, around each series' history
FEWEST_MONTHS = 24


def page_data(findings: Findings) -> str:
    """JSON with no `<` in it, so that no label can end the script element that holds it."""
    rows = findings.listing.join(_outlooks(findings.alerts), on="series", how="left", maintain_order="left").select(
        "series", *TEXTS, "place", "history", "steps", "chances",
        month_number(pl.col("date", "as_of", "first_alert")),
        pl.col("doubtful", *SIGNALS).cast(pl.UInt8),
        pl.col("price").round_sig_figs(7),
        pl.col("above_usual", "peer_gap", *CHANGES).round(0).cast(pl.Int64, strict=False),
        # Rounded down, so that a value just short of a threshold is never shown on it.
        _percent(pl.col("risk", "p_alert", "p_crisis")),
        ((pl.col("alps", "ifpa") * 100).floor() / 100).round(2),
    )  # fmt: skip
    columns = {each.name: _coded(each) if each.name in TEXTS else each.to_list() for each in rows.drop("series")}
    histories = _histories(findings.prices.prices, MOST_BYTES - len(_json(columns).encode()))
    columns |= (
        rows.select("series")
        .join(histories, on="series", maintain_order="left")
        .drop("series")
        .to_dict(as_series=False)
    )
    return _json(
        {
            "columns": columns,
            "count": rows.height,
            "alphabet": ALPHABET,
            "smallestPower": SMALLEST_POWER,
            "figures": {"history": HISTORY_FIGURES, "steps": STEP_FIGURES},
            "stepPrices": STEP_PRICES,
            "phases": STEP_PHASES,
            "years": [FEWEST_YEARS, YEARS],
            "deflated": findings.outlook.cpi is not None,
        }
    )


def _histories(prices: pl.DataFrame, room: int) -> pl.DataFrame:
    """Each series' `prices`, the latest first and as many as there is `room` for; and `marks` on the flagged ones."""
    month, age = month_number(pl.col("date")), pl.col("age")
    dated = prices.with_columns(month=month, age=month.max().over("series") - month)
    ages = dated.group_by("series").agg(age.max()).with_columns(age=pl.int_ranges(0, age + 1, dtype=pl.Int32))
    months = ages.explode("age").join(dated, on=["series", "age"], how="left").sort("series", "age")
    months = with_codes(months.with_columns(number=ordinal(pl.col("price"), HISTORY_FIGURES)))
    mark = (
        pl.when(has_flag(REPAIRED)).then(pl.lit("repaired"))
        .when(has_flag(DOUBTFUL)).then(pl.lit("doubtful"))
        .when(has_flag(OUTLIER | BREAK)).then(pl.lit("odd"))
    )  # fmt: skip
    flagged = months.drop_nulls("flag").select(
        "series",
        "age",
        text=pl.concat_str("month", mark, pl.col("raw_price").round_sig_figs(HISTORY_FIGURES), separator=","),
        spliced=has_flag(SPLICED),
    )
    flagged = flagged.with_columns(size=pl.col("text").str.len_bytes().fill_null(0).cast(pl.Int64) + 1)
    sizes = pl.concat([each.select("age", "size") for each in (months, flagged)]).group_by("age").sum().sort("age")
    kept = max(FEWEST_MONTHS, int((sizes["size"].cum_sum() + ROW_BYTES * ages.height <= room).sum()))
    marks = (
        flagged.filter(age < kept)
        .group_by("series")
        .agg(pl.col("spliced").any().cast(pl.UInt8), marks=pl.col("text").str.join(";"))
    )
    return (
        packed(months.filter(age < kept), "prices")
        .join(months.group_by("series").agg(shortened=(age.max() >= kept).cast(pl.UInt8)), on="series")
        .join(marks, on="series", how="left")
        .fill_null("")
        .fill_null(0)
    )


def _outlooks(alerts: pl.DataFrame) -> pl.DataFrame:
    """Each live series' steps from 0, a column after a column: STEP_PRICES in `steps`, and the rest in `chances`."""
    phase = pl.col("phase").cast(pl.Enum(STEP_PHASES)).to_physical().cast(pl.Int64)
    runs = {
        "steps": [ordinal(pl.col(name), STEP_FIGURES) for name in STEP_PRICES],
        "chances": [_percent(pl.col("p_alert")), _percent(pl.col("p_crisis")), phase],
    }
    rows = alerts.group_by("series").agg(pl.last("model"))
    for name, columns in runs.items():
        numbers = pl.concat(alerts.select("series", number=each) for each in columns).sort(
            "series", maintain_order=True
        )
        rows = rows.join(packed(with_codes(numbers), name), on="series")
    return rows


def _json(data: object) -> str:
    return json.dumps(data, separators=(",", ":"), ensure_ascii=False, allow_nan=False).replace("<", "\\u003c")


def _percent(chance: pl.Expr) -> pl.Expr:
    return (chance * 100).floor().cast(pl.Int64)


def _coded(texts: pl.Series) -> dict[str, Any]:
    return {"labels": [None, *texts.drop_nulls().unique().sort()], "code": texts.rank("dense").fill_null(0).to_list()}
