"""Raw prices and their revisions. Rows are only ever added: a price stands until `endings` names it."""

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

    def enter(self, load: int, rows: pl.DataFrame, answerable: pl.Expr) -> dict[str, int]:
        """Make `rows` (DAY, `price`, `row`) stand, and withdraw the `answerable` prices that they omit."""
        added, endings = rows, pl.DataFrame(schema=self.standing.schema).with_columns(status=pl.lit(""))
        if self.standing.height:
            # A file may give one price twice for a day, and both count.
            same = [*DAY, "price", "repeat"]
            given = rows.with_columns(repeat=_counter(rows, *DAY, "price"))
            touched = pl.all_horizontal(pl.col(name).is_in(rows[name].unique().implode()) for name in DAY)
            held = self.standing.filter(answerable | touched).sort(PRICE_KEY)
            held = held.with_columns(repeat=_counter(held, *DAY, "price"))
            added, absent = given.join(held, on=same, how="anti"), held.join(given, on=same, how="anti")
            revised = absent.join(added, on=DAY, how="semi").with_columns(status=pl.lit("revised"))
            withdrawn = absent.join(added, on=DAY, how="anti").filter(answerable)
            endings = pl.concat([revised, withdrawn.with_columns(status=pl.lit("withdrawn"))]).sort(PRICE_KEY)
        added = added.sort(*DAY, "row", "price")
        added = added.with_columns(load_id=load, position=_counter(added, *DAY))
        added = added.select(self.standing.columns).cast(self.standing.schema)
        self.store.append(schema.prices, added)
        self.store.append(schema.endings, endings, ended_by=load)
        left = self.standing.join(endings, on=PRICE_KEY, how="anti") if endings.height else self.standing
        self.standing = pl.concat([left, added])
        revisions = added.join(endings.filter(status="revised"), on=DAY, how="semi").height
        withdrawals = endings.filter(status="withdrawn").height
        return {"added": added.height - revisions, "revised": revisions, "withdrawn": withdrawals}


def _counter(rows: pl.DataFrame, *by: str) -> pl.Expr:
    """Counts from 0 among equal rows. Most files have none, and a window over millions of groups is slow."""
    hashes = rows.select(by).hash_rows()
    return pl.lit(0, pl.Int64) if hashes.n_unique() == len(hashes) else pl.int_range(pl.len()).over(by)
