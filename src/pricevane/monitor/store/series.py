"""The store's numbers for series, which outlast any one file's."""

import polars as pl

from pricevane.monitor.store import schema
from pricevane.monitor.store.database import Store
from pricevane.prices.schema import ATTRIBUTES, KEY
from pricevane.tables.text import folded

LABELS = (*KEY, *ATTRIBUTES)
# Worked out afresh and never stored, so that a later release may fold spellings differently.
IDENTITY = pl.concat_str((folded(pl.col(name).fill_null("")) for name in KEY), separator="\x1f").alias("identity")


def look_up(labels: pl.DataFrame, known: pl.DataFrame, column: str) -> pl.Series:
    """For each row of `labels`, `column` of the same series in `known`, however it is spelled there."""
    found = known.select(IDENTITY, column).unique("identity", keep="first")
    return labels.select(IDENTITY).join(found, on="identity", how="left", maintain_order="left")[column]


def register(store: Store, labels: pl.DataFrame, *, relabel: bool = False) -> pl.Series:
    """The `series_id` of each row, adding those that are new. `relabel` takes these spellings and attributes."""
    known = store.frame(schema.series)
    rows = labels.select(LABELS).with_columns(look_up(labels, known, "id"))
    new = pl.col("id").is_null()
    rows = rows.with_columns(pl.col("id").fill_null(new.cum_sum().cast(pl.Int64) + store.next_id(schema.series) - 1))
    changed = rows.join(known, on=known.columns if relabel else "id", how="anti", nulls_equal=True)
    for part in changed.join(known, on="id", how="semi").iter_slices(10_000):
        store.execute(schema.series.delete().where(schema.series.c.id.in_(part["id"].to_list())))
    store.append(schema.series, changed)
    return rows["id"].alias("series_id")


def labelled(store: Store, rows: pl.DataFrame, *, compact: bool = False) -> pl.DataFrame:
    """`rows` with their series' labels in front. `compact` labels take a few bytes a row."""
    known = store.frame(schema.series).rename({"id": "series_id"})
    if compact:
        known = known.drop(each.name for each in known if each.null_count() == len(each) > 0)
        known = known.cast({pl.String: pl.Categorical})
    joined = rows.join(known, on="series_id", how="left", maintain_order="left")
    return joined.select(*known.drop("series_id").columns, *rows.columns)
