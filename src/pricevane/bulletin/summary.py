"""The findings, cut and counted as the page's sections show them."""

from typing import Any

import polars as pl

from pricevane.bulletin.findings import Findings, goods_labels
from pricevane.bulletin.geography import country_name, guess_country
from pricevane.markets.alps import PHASES
from pricevane.markets.track import HISTORY_MONTHS, LONGEST_HORIZON
from pricevane.markets.watch import IS_FOOD, SIGNALS
from pricevane.prices.calendar import MONTH
from pricevane.prices.cleaning.pipeline import LATE
from pricevane.prices.schema import KINDS

Row = dict[str, Any]
# Below this share of a country's markets, the as-of month is called a partial sample.
FULL_SAMPLE = 0.8
MOST_ROWS = 200  # in any table but the list of series
SILENT_GROUPS = 6
# A market's phase on the map and the grid. A provisional normal is not shown: too little history is no all-clear.
SHOWN_PHASE = (
    pl.when((pl.col("staple_phase") == "unknown") & (pl.col("staple_provisional_phase") != "normal"))
    .then("provisional " + pl.col("staple_provisional_phase"))
    .otherwise("staple_phase")
    .fill_null("old")
)


def sources(findings: Findings) -> list[str]:
    return findings.raw.rows["source"].unique().cast(pl.String).drop_nulls().sort().to_list()


def country_names(findings: Findings) -> list[str]:
    series = findings.prices.series
    if named := series["country"].drop_nulls().unique().to_list():
        return sorted(map(country_name, named))
    return [guess] if (guess := guess_country(series, sources(findings))) else []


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
    """Each market's highest-ranked food with a signal, and how many `others` have one. A lone market lists them all."""
    rows = findings.listing.filter(group="food").drop_nulls("why").with_columns(others=0)
    if findings.markets.height > 1:
        rows = rows.with_columns(others=pl.len().over("place") - 1)
        rows = findings.markets.select(series="worst").join(rows, on="series", maintain_order="left")
    return rows.join(findings.places.select("place", "short"), on="place", maintain_order="left")


def market_phases(findings: Findings) -> dict[str, int]:
    """The markets in each phase. One with only old prices has none."""
    return dict(findings.markets["staple_phase"].fill_null("unknown").value_counts().rows())


def outlook(findings: Findings) -> Row:
    """The median forecast change on the latest price, by step: of recently priced staples, or else of what there is."""
    live = findings.listing.filter("live")
    recent = ~pl.col("data").is_in(["old", "doubtful"])
    choices = (live.filter(recent, kind="staple"), live.filter(recent, group="food"), live.filter(recent), live)
    rows = next(each for each in choices if each.height)
    ahead = findings.forecasts.join(rows, on="series", how="semi").filter(pl.col("step") <= LONGEST_HORIZON)
    steps = ahead.group_by("step").agg(
        change=100 * (pl.col("forecast") / pl.col("last_price") - 1).median(),
        date=pl.when(pl.n_unique("date") == 1).then(pl.first("date")),
    )
    return {
        "staples": (rows["kind"] == "staple").all(),
        "series": rows.height,
        "heading": rows["heading_for_alert"].sum(),
        "steps": steps.sort("step").to_dicts(),
    }


def non_food(findings: Findings) -> pl.DataFrame:
    """Each non-food item that gives a signal, and in how many markets."""
    rows = findings.listing.filter(group="non-food").group_by("goods", maintain_order=True)
    counts = rows.agg(flagged=pl.count("why"), series=pl.len())
    return counts.filter(pl.col("flagged") > 0).sort("flagged", descending=True, maintain_order=True)


def changes(findings: Findings, level: str) -> pl.DataFrame:
    """Recent changes: staples first, and the most widely priced first among them."""
    rows = findings.changes.filter(~pl.col("old"), level=level).with_columns(**goods_labels(), food=IS_FOOD)
    kind = pl.col("kind").cast(pl.Enum(KINDS))
    return rows.sort(kind, "country", "region", -pl.col("markets").cast(int), "area", nulls_last=True)


def terms_of_trade(findings: Findings) -> pl.DataFrame:
    """Each income against the staple that is priced beside it in the most markets; of equals, the cheapest."""
    rows = findings.terms.filter(~pl.col("old"), level="country")
    rows = rows.sort("markets", "kg", descending=True, maintain_order=True)
    # Of two wages, the lower is that of the people who go hungry first.
    return rows.unique(["country", "income", "per"], keep="first", maintain_order=True).sort(
        -pl.col("markets").cast(int), "kg", maintain_order=True
    )


def grid(findings: Findings) -> Row | None:
    """The months, the prevalence in each, and a row of phases for each market: those longest in alert first."""
    cells = findings.grid.with_columns(shown=SHOWN_PHASE)
    if (cells["shown"] == "unknown").all():
        return None
    end = MONTH.period(cells["date"].sort()[-1])
    months = MONTH.dates(range(end - HISTORY_MONTHS + 1, end + 1)).to_list()
    rows = (
        cells.group_by("place")
        .agg("date", "shown", run=pl.last("months_in_alert"), judged=(pl.col("shown") != "unknown").any())
        .filter("judged")
        .join(findings.markets.select("place", "rank", "staple_phase"), on="place")
        .with_columns(pl.col("run") * pl.col("staple_phase").is_not_null())  # a run that ends on an old price is over
        .join(findings.places, on="place")
        .sort(-pl.col("run").cast(int), "rank")
    )
    shown = rows.head(MOST_ROWS).to_dicts()
    totals = findings.prevalence.group_by("date").agg(pl.sum("judged", "in_alert"))
    return {
        "months": months,
        "prevalence": totals.rows_by_key("date", named=True, unique=True),
        "rows": [row | {"cells": dict(zip(row["date"], row["shown"], strict=True))} for row in shown],
        "left_out": findings.markets.height - len(shown),
    }


def silent(findings: Findings) -> list[Row]:
    """The silent markets by the month of their last price. The last group holds all the earlier ones too."""
    group = pl.col("last_date").rank("dense", descending=True).clip(upper_bound=SILENT_GROUPS)
    return (
        findings.silent.join(findings.places, on="place", maintain_order="left")
        .group_by(group.alias("group"), maintain_order=True)
        .agg(
            last=pl.max("last_date"),
            first=pl.min("last_date"),
            count=pl.len(),
            names=pl.col("name").sort().head(MOST_ROWS),
        )
        .to_dicts()
    )


def record(findings: Findings) -> Row | None:
    if not findings.scores.height:
        return None
    overall, origins = findings.scores.row(0, named=True), findings.track.forecasts["origin"].dt.month_start().unique()
    # Two measures must agree, and by a margin, before either side is called the better.
    gains = (overall["skill"] or 0, 1 - overall["mape"] / (overall["mape_last_price"] or 1e-9))
    verdict = (
        "better than" if min(gains) > 0.02 else "worse than" if max(gains) < -0.02 and overall["mape"] > 0.05 else None
    )
    return overall | {
        "verdict": verdict or "about as well as",
        "unsure": verdict and (overall["p_value"] is None or overall["p_value"] > 0.05),
        "origins": findings.track.forecasts.group_by("series").agg(pl.n_unique("origin"))["origin"].max(),
        "first": origins.min(),
        "last": origins.max(),
        "steps": findings.track.scores("step").to_dicts(),
        "warnings": findings.warnings.row(0, named=True) if findings.warnings.height else None,
    }


def cleaning(findings: Findings) -> Row:
    """What became of the input's rows."""
    reasons = findings.prices.rejects.group_by("reason").len().sort("len", "reason", descending=[True, False]).rows()
    late = findings.counts["late"]
    return {
        **findings.counts,
        "sources": sources(findings),
        "prices": findings.prices.prices.height,
        "dropped": [*reasons, *([(LATE, late)] if late else [])],
        "to_verify": findings.listing.filter("live", "doubtful").height,
    }


def models(findings: Findings) -> list[tuple[Any, ...]]:
    """Each model that ran, and for how many series."""
    counts = findings.alerts.filter(step=1).group_by("model").len()
    return counts.sort("len", "model", descending=[True, False]).rows()
