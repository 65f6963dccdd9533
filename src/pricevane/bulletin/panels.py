"""The sections that other inputs add: the basket, posts and news. Each has its figures and its charts' rows."""

from datetime import timedelta
from math import log
from typing import Any

import polars as pl

from pricevane.bulletin.findings import Findings, News, Posts
from pricevane.bulletin.summary import MOST_ROWS, Row
from pricevane.prices.schema import HEADLINE

MOST_CHARTS, MOST_QUOTES, MOST_BURSTS, MOST_SENTENCES = 4, 5, 5, 3
FARTHEST_QUOTE = 1.5  # times the nowcast
CHART_MONTHS, NOWCAST_DAYS, VOLUME_WINDOWS = 36, 183, 96


def basket(findings: Findings) -> Row | None:
    if not findings.basket:
        return None
    costs = findings.costs
    last = costs.filter(pl.col("step") == findings.outlook.horizon).select("area", ahead=pl.struct(pl.all()))
    now = costs.filter(step=0).join(last, on="area", how="left", maintain_order="left")
    countries = now.filter(level="country").sort("markets", descending=True, maintain_order=True).to_dicts()
    totals, members = findings.basket.totals.drop_nulls("price"), findings.basket.members
    for country in countries[:MOST_CHARTS]:
        # The same markets throughout, or one that drops out would look like a change in prices.
        counted = totals.filter(date=country["date"]).join(members.filter(area=country["area"]), on="series")
        past = totals.filter(pl.col("date") <= country["date"]).join(counted, on="series", how="semi")
        past = past.group_by("date").agg(cost=pl.median("price")).sort("date").tail(CHART_MONTHS)
        ahead = costs.filter(area=country["area"])
        band = {"low": pl.coalesce("lower_80", "cost"), "high": pl.coalesce("upper_80", "cost")}
        country["chart"] = _rows(
            past.select("date", observed="cost").join(
                ahead.select("date", estimate="cost", **band), on="date", how="full", coalesce=True
            )
        )
    dearest = now.sort("country", "currency", -pl.col("cost"), "area", nulls_last=True)
    markets = dearest.filter(level="market")
    return {
        "contents": findings.items,
        "countries": countries,
        "regions": dearest.filter(level="region").head(MOST_ROWS).to_dicts(),
        "markets": markets.head(MOST_ROWS).to_dicts(),
        "market_count": markets.height,
        "refused": markets["note"].count(),
    }


def nowcasts(posts: Posts) -> list[Row]:
    """Each commodity's last day, the most quoted first; the first few with a chart."""
    if not posts.nowcasts.height:
        return []
    parts = sorted(posts.nowcasts.partition_by("commodity"), key=lambda rows: -rows["quotes"].sum())
    panels = []
    for number, rows in enumerate(parts):
        last = rows.row(-1, named=True)
        scores = posts.scores.filter(commodity=last["commodity"]).to_dicts() if posts.scores.height else []
        # A wild quotation would flatten the rest of the chart.
        heard = pl.when((pl.col("median_quote") / pl.col("nowcast")).log().abs() < log(FARTHEST_QUOTE)).then(
            "median_quote"
        )
        shown = rows.tail(NOWCAST_DAYS).select(
            "date", observed="official", estimate="nowcast", low="lower_80", high="upper_80", heard=heard
        )
        panels.append(
            last
            | {
                "change": 100 * (last["nowcast"] / last["last_official"] - 1),
                "lag": posts.lag,
                "week": rows["quotes"].tail(7).sum(),
                "scores": {"nowcast" if each["model"] == last["model"] else each["model"]: each for each in scores},
                "chart": _rows(shown) if number < MOST_CHARTS else None,
            }
        )
    return panels


def quotations(posts: Posts) -> Row:
    accepted = posts.quotes.filter(status="accepted")
    latest = accepted.sort("time", maintain_order=True).tail(MOST_QUOTES).reverse()
    return {"found": posts.quotes.height, "accepted": accepted.height, "latest": latest.to_dicts()}


def volume(posts: Posts) -> Row | None:
    if posts.volume.height < 2:
        return None
    rows = posts.volume.tail(VOLUME_WINDOWS)
    shown = rows.select(
        date="time", observed="count", low="lower_95", high="upper_95", marked=pl.when("burst").then("count")
    )
    return {
        "daily": rows["time"].diff().min() == timedelta(days=1),
        "posts": rows["count"].sum(),
        "first": rows["time"][0],
        "burst_count": rows["burst"].sum(),
        "bursts": rows.filter("burst").tail(MOST_BURSTS).reverse().to_dicts(),
        "outages": rows["outage"].sum(),
        "chart": _rows(shown),
    }


def inflation(news: News) -> Row | None:
    """Every basket in the last month with news, and charts of food, or else of the headline."""
    if not news.sentiment.height:
        return None
    table = news.inflation if news.inflation.height else news.sentiment.with_columns(predicted=None)
    month = news.sentiment["month"].max()
    scores = (
        news.scores.filter(measure="mom").rows_by_key("basket", named=True, unique=True) if news.scores.height else {}
    )
    baskets = [row | {"score": scores.get(row["basket"])} for row in table.filter(month=month).to_dicts()]
    baskets = [row for row in baskets if row["articles"] or row["predicted"] is not None]
    lead = min(baskets, key=lambda row: (row["predicted"] is None, row["basket"] != "food", row["basket"] != HEADLINE))
    rows = table.filter(basket=lead["basket"]).tail(CHART_MONTHS).rename({"month": "date"})
    predicted = lead["predicted"] is not None
    sentences = (
        news.sentences.filter(pl.col("basket") == lead["basket"]) if lead["basket"] != HEADLINE else news.sentences
    )
    sentences = sentences.unique("sentence", keep="first", maintain_order=True)
    sides = (sentences.filter(pl.col("part") > 0), sentences.filter(pl.col("part") < 0))
    return {
        "month": month,
        "baskets": baskets,
        "lead": lead,
        "sentences": [row for side in sides for row in side.head(MOST_SENTENCES).to_dicts()],
        "mood": _rows(rows.select("date", observed="sentiment", reference=0.5)),
        "chart": predicted
        and _rows(rows.select("date", observed="actual", estimate="predicted", low="lower_80", high="upper_80")),
    }


def _rows(frame: pl.DataFrame) -> dict[str, list[Any]]:
    """The columns of a timeline chart, with dates in milliseconds."""
    numbers = pl.exclude("date").cast(pl.Float64).fill_nan(None).round_sig_figs(5)
    return frame.sort("date").select(pl.col("date").dt.epoch("ms"), numbers).to_dict(as_series=False)
