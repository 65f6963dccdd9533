"""A chart of any table that a command gives. What to draw is told from the table's columns."""

import logging
from collections.abc import Mapping
from typing import Any

import altair as alt
import polars as pl
import polars.selectors as cs

from pricevane.bulletin.chart import BLUE, TIMELINE_COLUMNS, timeline
from pricevane.errors import InputError
from pricevane.prices.schema import KEY

WIDTH, HEIGHT = 640, 200
MOST_POINTS, MOST_BARS = 2000, 25
TIMES = ("date", "time", "month")
# What tells one line, or one bar, from another.
LABELS = (*KEY, "level", "basket", "income", "staple", "item", "origin", "group")
_RANGE = {"low": "lower_80", "high": "upper_80"}
# The first entry whose key is among a dated table's columns says which column plays which part.
TIMELINES: Mapping[str, Mapping[str, str]] = {
    "forecast": {"observed": "actual", "estimate": "forecast", **_RANGE},
    "nowcast": {"observed": "official", "estimate": "nowcast", **_RANGE},
    "burst": {"observed": "count", "estimate": "expected", "low": "lower_95", "high": "upper_95", "marked": "burst"},
    "predicted": {"observed": "actual", "estimate": "predicted", **_RANGE},
    "alert_price": {"estimate": "price", "reference": "alert_price", **_RANGE},
    "cost": {"estimate": "cost", **_RANGE},
    "prevalence": {"observed": "prevalence"},
    "months_in_alert": {"observed": "months_in_alert"},
    "sentiment": {"observed": "sentiment"},
    "posts": {"observed": "posts", "reference": "accepted"},
    "price": {"observed": "price", "reference": "expected", "marked": "flag"},
}
_LOOKS = {
    "observed": "solid", "estimate": "dashed", "reference": "dotted", "low": "band from", "high": "to",
    "marked": "diamond",
}  # fmt: skip
# For a table with no line to draw, the column that gives its bars, if it has one of these.
MEASURES = (
    "risk", "kg", "change_3m", "dqi", "mape", "validation_rmspe", "brier", "came_true", "rmse", "mse", "cost", "price",
    "forecast",
)  # fmt: skip
# Numbers that measure nothing.
_NAMING = cs.matches("^(latitude|longitude|row|rank|step|(.*_)?id)$")
# Texts that span more days than this are drawn by month.
MOST_DAYS = 120
# Altair writes a chart into a script element unescaped. An invisible space keeps a label from closing that element.
_INERT = ("<", "<\u200b")
log = logging.getLogger(__name__)


def plot_table(table: pl.DataFrame, most: int) -> alt.TopLevelMixin:
    labels = [name for name in LABELS if name in table]
    if ("forecast" in table and "origin" in table) or "nowcast" in table:  # several models can stand side by side
        labels += [name for name in ("model",) if name in table]
    time = next((name for name in TIMES if name in table and table[name].dtype.is_temporal()), None)
    parts = next((parts for key, parts in TIMELINES.items() if key in table), None)
    if time and parts and "id" in table and parts.get("observed") in ("price", "sentiment"):
        return _texts(table, time, labels, parts["observed"], most)
    if time and parts and (table.select(labels).n_unique() if labels else 1) < table.height:
        return _timelines(
            table.drop_nulls(time), time, labels, {part: name for part, name in parts.items() if name in table}, most
        )
    return _bars(table, labels)


def _texts(table: pl.DataFrame, time: str, labels: list[str], measure: str, most: int) -> alt.VConcatChart:
    """A line through every quotation or article would be a scribble, so they are summed up by day or month."""
    if "status" in table and "accepted" in table["status"]:
        table = table.filter(status="accepted")
    day, quoted = pl.col(time).dt.date(), measure == "price"
    daily = quoted or table.select((day.max() - day.min()).dt.total_days() <= MOST_DAYS).item()
    name = f"{'daily' if daily else 'monthly'} {'median' if quoted else 'mean'} {measure}"
    rows = table.group_by(*labels, day if daily else day.dt.month_start(), maintain_order=True)
    summed = rows.agg((pl.median if quoted else pl.mean)(measure).alias(name))
    return _timelines(summed.drop_nulls(time), time, labels, {"observed": name}, most)


def _timelines(table: pl.DataFrame, time: str, labels: list[str], parts: dict[str, str], most: int) -> alt.VConcatChart:
    groups = table.partition_by(labels) if labels else [table]
    if len(groups) > most:
        log.info("Drawing the first %d of %d series. Filter the table, or raise `most`.", most, len(groups))
    if "low" not in parts and "observed" not in parts:
        parts["observed"] = parts.pop("estimate")
    values = {part: pl.col(name).cast(pl.Float64) for part, name in parts.items() if part != "marked"}
    if "marked" in parts:
        flag = pl.col(parts["marked"]).cast(pl.String).fill_null("false") != "false"
        values["marked"] = pl.when(flag).then(values["observed"])
    subtitle = "; ".join(f"{_LOOKS[part]}: {name}" for part, name in parts.items()).replace("; to:", " to")
    said = (
        pl.format(f"{parts[part]} {{}}", value.round_sig_figs(4)) for part, value in values.items() if part != "marked"
    )
    tip = pl.concat_str(pl.col(time).cast(pl.String), *said, separator=", ", ignore_nulls=True)
    blank = dict.fromkeys(TIMELINE_COLUMNS, pl.lit(None, pl.Float64))
    charts = []
    for group in groups[:most]:
        if group.height > MOST_POINTS:
            log.info("Drawing the last %d of a series' %d rows.", MOST_POINTS, group.height)
        rows = group.sort(time).tail(MOST_POINTS).select(date=pl.col(time).dt.epoch("ms"), tip=tip, **(blank | values))
        name = ", ".join(str(value) for label in labels if (value := group[label][0]) is not None and label != "level")
        # Under an empty title, no subtitle is shown.
        title = alt.Title(name.replace(*_INERT) or next(iter(parts.values())), subtitle=subtitle, anchor="start")
        charts.append(timeline(alt.Chart(rows)).properties(title=title, width=WIDTH, height=HEIGHT))
    return alt.VConcatChart(vconcat=charts)


def _bars(table: pl.DataFrame, labels: list[str]) -> alt.Chart:
    numbers = [
        *(name for name in MEASURES if name in table),
        *table.select(cs.float() - _NAMING).columns,
        *table.select(cs.integer() - _NAMING).columns,
    ]
    measure = next((name for name in numbers if table[name].dtype.is_numeric() and table[name].count()), None)
    if measure is None and (counted := next((name for name in ("reason", "last_date") if name in table), None)):
        return _bars(table.group_by(counted).len("rows").sort(counted, descending=True), [counted])
    if measure is None:
        raise InputError(f"The table has no numbers to draw. Its columns are {', '.join(table.columns)}.")
    others = [
        *(name for name in ("model", "measure", "step", "chance_from", "lag", "deleted") if name in table),
        *(() if labels else table.select(cs.string()).columns),
    ]
    candidates = list(dict.fromkeys([*labels, *others]))
    telling = [name for name in candidates if table[name].n_unique() > 1] or candidates
    name = pl.concat_str(telling, separator=", ", ignore_nulls=True) if telling else pl.lit("all")
    named = table.with_columns(value=pl.col(measure).cast(pl.Float64)).drop_nulls("value")
    rows = named.with_columns((cs.float() & cs.by_name(telling)).round_sig_figs(6)).select("value", name=name)
    title = measure if rows.height <= MOST_BARS else f"{measure}: the first {MOST_BARS} of {rows.height:,} rows"
    # Bars with one name would be stacked into a sum that means nothing.
    numbered = pl.when(pl.col("name").is_duplicated()).then(pl.format("{} ({})", "name", pl.int_range(1, pl.len() + 1)))
    rows = rows.head(MOST_BARS).with_columns(name=numbered.otherwise("name").str.replace_all(*_INERT))
    y: Any = alt.Y("name:N", sort=None, title=None).axis(labelLimit=360)
    chart: alt.Chart = alt.Chart(
        rows, title=alt.Title(title.replace(*_INERT), anchor="start"), width=WIDTH // 2
    ).mark_bar(color=BLUE)
    return chart.encode(alt.X("value:Q", title=None), y, tooltip=["name:N", "value:Q"])
