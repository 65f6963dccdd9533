"""Raw prices and their revisions.

Rows of `prices` are only ever added, and one stands until `endings` names it. Where several files price a series on
one day, one file's prices stand and the others' wait in `reserves`, to stand again if that file takes its own back.
"""

from collections.abc import Collection
from functools import cached_property

import polars as pl
from sqlalchemy import select

from pricevane.monitor.store import schema
from pricevane.monitor.store.database import Store

PRICE_KEY = ["series_id", "date", "load_id", "position"]
DAY = ["series_id", "date"]


class Ledger:
    """Reads the standing prices at most once in a run."""

    def __init__(self, store: Store) -> None:
        self.store = store

    @cached_property
    def standing(self) -> pl.DataFrame:
        """PRICE_KEY, `price` and `row`, in no particular order."""
        ended = self.store.frame(schema.endings)
        return self.store.frame(select(schema.prices)).join(ended, on=PRICE_KEY, how="anti")

    def forget(self) -> None:
        """After a transaction was undone."""
        self.__dict__.pop("standing", None)

    def held_by(self, loads: Collection[int]) -> pl.DataFrame:
        """The prices of these loads that stand or are in reserve."""
        waiting = self.store.frame(select(schema.reserves).where(schema.reserves.c.load_id.in_(loads)))
        return pl.concat([self.standing.filter(pl.col("load_id").is_in(loads)), waiting.select(self.standing.columns)])

    def reserves_on(self, days: pl.DataFrame) -> pl.DataFrame:
        if days.is_empty():
            return self.standing.clear()
        query = select(schema.reserves).where(schema.reserves.c.date.between(days["date"].min(), days["date"].max()))
        return on_days(self.store.frame(query), days).select(self.standing.columns)

    def enter(self, load: int, rows: pl.DataFrame, ended: pl.DataFrame, above: Collection[int] = ()) -> dict[str, int]:
        """Put `rows` (DAY, `price`, `row`) in the place of their file's `ended` prices.

        Rows go into reserve where another file gives the same, or where the price of a load `above` them stands.
        """
        rows = rows.sort(*DAY, "row", "price")
        rows = rows.with_columns(load_id=load, position=_counter(rows, *DAY))
        rows = rows.select(self.standing.columns).cast(self.standing.schema)
        self.store.remove(schema.reserves, ended.join(self.standing, on=PRICE_KEY, how="anti"))
        ended = ended.join(self.standing, on=PRICE_KEY, how="semi")

        rivals = on_days(self.standing, rows).join(ended, on=PRICE_KEY, how="anti")
        contested = on_days(rows, rivals)
        disputed = pl.concat([surplus(contested, rivals), surplus(rivals, contested)])
        beaten = on_days(rivals, disputed).filter(~pl.col("load_id").is_in(above))
        waiting = off_days(contested, beaten)
        self.store.append(schema.reserves, pl.concat([waiting, beaten]).sort("load_id", *DAY, "position"))

        added, ended = off_days(rows, waiting), pl.concat([ended, beaten])
        revised, withdrawn = on_days(ended, added), off_days(ended, added)
        endings = [revised.with_columns(status=pl.lit("revised")), withdrawn.with_columns(status=pl.lit("withdrawn"))]
        self.store.append(schema.prices, added)
        self.store.append(schema.endings, pl.concat(endings).sort(PRICE_KEY), ended_by=load)
        left = self.standing.join(ended, on=PRICE_KEY, how="anti") if ended.height else self.standing
        self.standing = pl.concat([left, added])
        revisions = on_days(added, revised).height
        return {"added": added.height - revisions, "revised": revisions, "withdrawn": withdrawn.height}


def on_days(rows: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """The `rows` for whose series and date `others` has a row too."""
    return rows.join(others, on=DAY, how="semi", maintain_order="left") if others.height else rows.clear()


def off_days(rows: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """The `rows` for whose series and date `others` has none."""
    return rows.join(others, on=DAY, how="anti", maintain_order="left") if others.height else rows


def surplus(rows: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """The `rows` that `others` do not repeat. A file may give one price twice for a day, and both count."""
    if rows.is_empty() or others.is_empty():
        return rows
    same = [*DAY, "price"]
    rows, others = (each.with_columns(repeat=_counter(each, *same)) for each in (rows, others))
    return rows.join(others, on=[*same, "repeat"], how="anti").drop("repeat")


def _counter(rows: pl.DataFrame, *by: str) -> pl.Expr:
    """Counts from 0 among equal rows. Most files have none, and a window over millions of groups is slow."""
    hashes = rows.select(by).hash_rows()
    return pl.lit(0, pl.Int64) if hashes.n_unique() == len(hashes) else pl.int_range(pl.len()).over(by)
