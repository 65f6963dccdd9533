"""The counts that the page states in words and small tables."""

from typing import Any

import polars as pl

from pricevane.bulletin.findings import Findings
from pricevane.markets.alps import PHASES
from pricevane.markets.watch import SIGNALS, market_list
from pricevane.prices.cleaning.flags import BREAK, OUTLIER, REPAIRED, SPLICED, has_flag
from pricevane.prices.cleaning.pipeline import LATE

Row = dict[str, Any]
# Below this share of a country's markets, the as-of month is called a partial sample.
FULL_SAMPLE = 0.8


def coverage(findings: Findings) -> list[Row]:
    """For each country, how many of its markets the as-of month and the live series stand for."""
    place, live = pl.col("place"), pl.col("live")
    return (
        findings.listing.group_by("country")
        .agg(
            pl.max("as_of"),
            markets=place.n_unique(),
            reporting=place.filter(pl.col("date") == pl.col("as_of").dt.month_start()).n_unique(),
            live_markets=place.filter(live).n_unique(),
            live=live.sum(),
            stale=(~live).sum(),
            oldest=pl.col("date").filter(live).min(),
            averaged=(live & pl.col("cadence").is_in(["day", "weekday", "week"])).any(),
        )
        .with_columns(
            partial=pl.col("reporting") < FULL_SAMPLE * pl.col("markets"),
            unfinished=pl.col("averaged") & (pl.col("as_of") < pl.col("as_of").dt.month_end()),
        )
        .sort("country", nulls_last=True)
        .to_dicts()
    )


def tallies(findings: Findings) -> dict[str, Row]:
    """For food and for non-food, the live series in each phase, and those with each signal and their markets."""
    return {
        group: rows.select(
            *((pl.col("phase") == phase).sum().alias(phase) for phase in PHASES),
            pl.col(*SIGNALS).sum(),
            *(pl.col("place").filter(signal).n_unique().alias(f"{signal}_markets") for signal in SIGNALS),
            series=pl.len(),
            ranked=pl.col("risk").count(),
        ).row(0, named=True)
        for group in ("food", "non-food")
        if (rows := findings.listing.filter(group=group)).height
    }


def markets(findings: Findings) -> pl.DataFrame:
    """The markets with any food at risk, in alert or heading there."""
    names = findings.listing.select("row", "name", "area", "goods", "terms", worst="series")
    signals = [name for name in SIGNALS if not name.startswith("without_")]
    ranked = market_list(findings.watch, findings.prices.series).filter(pl.sum_horizontal(signals) > 0)
    return ranked.join(names, on="worst", maintain_order="left")


def cleaning(findings: Findings) -> Row:
    """What became of the input's rows."""
    raw, table = findings.raw, findings.prices
    read, used = raw.rows.height + raw.rejects.height, int(table.prices["rows"].sum())
    reasons = table.rejects.group_by("reason").len().sort("len", "reason", descending=[True, False]).rows()
    late = read - used - table.rejects.height
    flagged = table.prices.select("flag").drop_nulls()
    return {
        "sources": raw.rows["source"].unique().cast(pl.String).drop_nulls().sort().to_list(),
        "read": read,
        "used": used,
        "prices": table.prices.height,
        "dropped": [*reasons, *([(LATE, late)] if late else [])],
        "repaired": flagged.filter(has_flag(REPAIRED)).height,
        "spliced": flagged.filter(has_flag(SPLICED)).height,
        "odd": flagged.filter(has_flag(OUTLIER | BREAK)).height,
        "doubtful": findings.listing.filter("live", "doubtful").height,
    }


def models(findings: Findings) -> list[tuple[Any, ...]]:
    """Each model that ran, and for how many series."""
    counts = findings.alerts.filter(step=1).group_by("model").len()
    return counts.sort("len", "model", descending=[True, False]).rows()
