"""The store's numbers for series, which outlast any one file's."""

import polars as pl

from pricevane.monitor.store import schema
from pricevane.monitor.store.database import Store
from pricevane.prices.schema import ATTRIBUTES, KEY
from pricevane.tables.text import folded

LABELS = (*KEY, *ATTRIBUTES)
# Equal for labels that may be spellings of one series. Only their prices can show that they are.
_FOLDED = pl.concat_str((folded(pl.col(name).fill_null("")) for name in KEY), separator="\x1f").alias("folded")
# A price that this many series share on one day is a fixed one, and says nothing of which series is which.
_COMMON_PRICE = 50
# Two series are one if they share more than this part of their prices.
_SAME_PRICES = 0.5


def look_up(labels: pl.DataFrame, known: pl.DataFrame, column: str) -> pl.Series:
    """For each row of `labels`, `column` of the series in `known` that is spelled just so."""
    found = known.select(*KEY, column).unique(KEY, keep="first")
    return labels.select(KEY).join(found, on=KEY, how="left", nulls_equal=True, maintain_order="left")[column]


def respelled(series: pl.DataFrame, rows: pl.DataFrame, known: pl.DataFrame, stored: pl.DataFrame) -> pl.Series:
    """For each of a file's `series`, the `known` one that it spells otherwise and whose prices it mostly repeats."""
    pairs = series.select("series", _FOLDED).join(known.select(_FOLDED, series_id="id"), on="folded")
    shared = rows.join(pairs, on="series").join(stored, on=["series_id", "date"], suffix="_stored")
    days = shared.group_by("series", "series_id", "date").agg(same=pl.col("price").eq(pl.col("price_stored")).any())
    shares = days.group_by("series", "series_id").agg(pl.mean("same")).filter(pl.col("same") > _SAME_PRICES)
    best = _one_to_one(shares.sort("same", "series", "series_id", descending=[True, False, False]), "series")
    return series.join(best, on="series", how="left", maintain_order="left")["series_id"]


def successors(gone: pl.DataFrame, new: pl.DataFrame, known: pl.DataFrame) -> dict[int, int]:
    """For each series of the prices that are `gone`, the one among the `new` that repeats most of them."""
    if gone.is_empty() or new.is_empty():
        return {}
    gone, new = (each.select("series_id", "date", "price").unique() for each in (gone, new))
    new = new.filter(pl.len().over("date", "price") <= _COMMON_PRICE)
    gone = gone.select("date", "price", old="series_id", size=pl.len().over("series_id"))
    pairs = gone.join(new, on=["date", "price"]).group_by("old", "series_id", "size").len()
    pairs = pairs.filter(pl.col("len") > _SAME_PRICES * pl.col("size"))
    pairs = pairs.join(known, left_on="old", right_on="id").join(known, left_on="series_id", right_on="id", suffix="2")
    alike = pl.sum_horizontal(pl.col(name).eq_missing(pl.col(f"{name}2")) for name in KEY)
    best = _one_to_one(pairs.sort("len", alike, "old", "series_id", descending=[True, True, False, False]), "old")
    return dict(best.select("old", "series_id").iter_rows())


def _one_to_one(pairs: pl.DataFrame, other: str) -> pl.DataFrame:
    return pairs.filter(pl.col(other).is_first_distinct()).filter(pl.col("series_id").is_first_distinct())


def numbered(store: Store, found: pl.Series) -> pl.Series:
    """The ids that were `found`, with the next free ones in the gaps."""
    return found.fill_null(found.is_null().cum_sum().cast(pl.Int64) + store.next_id(schema.series) - 1)


def register(store: Store, labels: pl.DataFrame) -> pl.Series:
    """The `series_id` of each row, adding those that are new."""
    found = look_up(labels, store.frame(schema.series), "id")
    ids = numbered(store, found)
    store.append(schema.series, labels.select(LABELS).with_columns(id=ids).filter(found.is_null()))
    return ids.alias("series_id")


def relabel(store: Store, labels: pl.DataFrame) -> int:
    """Store these labels under their `id`. Returns how many series had others."""
    known = store.frame(schema.series)
    changed = labels.select(known.columns).join(known, on=known.columns, how="anti", nulls_equal=True)
    store.remove(schema.series, described := changed.join(known, on="id", how="semi"))
    store.append(schema.series, changed)
    return described.height


def labelled(store: Store, rows: pl.DataFrame, *, compact: bool = False) -> pl.DataFrame:
    """`rows` with their series' labels in front. `compact` labels take a few bytes a row."""
    known = store.frame(schema.series).rename({"id": "series_id"})
    if compact:
        known = known.drop(each.name for each in known if each.null_count() == len(each) > 0)
        known = known.cast({pl.String: pl.Categorical})
    joined = rows.join(known, on="series_id", how="left", maintain_order="left")
    return joined.select(*known.drop("series_id").columns, *rows.columns)
