"""The standing prices, in the form that the library's functions take."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import polars as pl
from sqlalchemy import func, select

import pricevane
from pricevane.monitor.environment import unlogged
from pricevane.monitor.settings import Project
from pricevane.monitor.store import schema
from pricevane.monitor.store.ledger import PRICE_KEY, Ledger
from pricevane.monitor.store.series import labelled, look_up_loosely, successors
from pricevane.options.prices import PriceOptions
from pricevane.prices.schema import RawPrices


def unannounced() -> AbstractContextManager[None]:
    """How each file was understood was said when it came in, and need not be said again of the stored rows."""
    return unlogged("pricevane.prices.reading.parts")


@dataclass(frozen=True)
class StoredPrices:
    project: Project
    ledger: Ledger

    @cached_property
    def rows(self) -> pl.DataFrame:
        self.ledger.standing = self.ledger.standing.sort(PRICE_KEY)  # one copy in memory, not two
        return self.ledger.standing

    @cached_property
    def frame(self) -> pl.DataFrame:
        return labelled(self.ledger.store, self.rows.select("series_id", "date", "price"), compact=True).drop(
            "series_id"
        )

    @property
    def options(self) -> dict[str, Any]:
        """Aliases and corrections act here and not on the way in, so that the store keeps what the files said."""
        file, max_age = self.project.file, self.project.settings.max_age
        return {"aliases": file("aliases"), "corrections": file("corrections"), "max_age": max_age}

    @cached_property
    def _read(self) -> RawPrices:
        """Its `row` is the place in `rows`."""
        with unannounced():
            return pricevane.Prices(self.frame, PriceOptions(aliases=self.options["aliases"])).raw

    @cached_property
    def raw(self) -> RawPrices:
        """The prices as read, with the names of the files behind them and the rows that those left out."""
        raw, store, loads = self._read, self.ledger.store, schema.loads.c
        query = select(loads.id, loads.lineage, loads.file).filter_by(holds="prices")
        files = store.frame(query.order_by(loads.outcome != schema.RESTORED, loads.id))
        files = files.with_columns(file=pl.Series([PurePosixPath(each).name for each in files["file"]]))
        latest = files.select(pl.last("file").over("lineage")).to_series()
        source = pl.col("load_id").replace_strict(files["id"], latest).alias("source")
        heads = select(func.max(loads.id)).where(loads.outcome != schema.RESTORED).group_by(loads.lineage)
        rejects = store.frame(select(schema.rejects).where(schema.rejects.c.load_id.in_(heads)))
        rejects = rejects.with_columns(source, series=None).select(raw.rejects.columns).cast(raw.rejects.schema)
        origins = self.rows.select(source, pl.col("row").cast(pl.UInt32))[raw.rows["row"]]
        return replace(raw, rows=raw.rows.with_columns(origins), rejects=rejects)

    @cached_property
    def members(self) -> pl.DataFrame:
        """The `series` of `raw` that each stored `series_id` is part of, the one with the latest price last."""
        rows = self._read.rows
        pairs = rows.select("series", "date", self.rows["series_id"].gather(rows["row"]))
        return pairs.group_by("series_id").agg(pl.max("series", "date")).sort("date", "series_id").drop("date")

    def remember_names(self, issued: pl.DataFrame) -> None:
        """Note which stored series is behind each `series_id` of `issued` that only an alias spells so."""
        named = issued.join(self.members, on="series_id", how="anti")
        behind = named.join(self.members, on="series", maintain_order="right").select("series_id", "series_id_right")
        if behind.height:
            store = self.ledger.store
            store.remember("aliased", (store.recall("aliased") or {}) | {str(one): two for one, two in behind.rows()})

    def present_series(self) -> pl.DataFrame:
        """The `series` of `raw` that each `series_id` has become, through later versions of its file and aliases."""
        store = self.ledger.store
        known, numbers = store.frame(schema.series), dict(self.members.select("series_id", "series").iter_rows())
        for old, new in self._renamed(known).items():
            numbers[old] = numbers[new]
        for alias, behind in (store.recall("aliased") or {}).items():
            if behind in numbers:
                numbers.setdefault(int(alias), numbers[behind])
        by_number = pl.col("id").replace_strict(numbers, default=None, return_dtype=pl.UInt32)
        by_name = look_up_loosely(known, self.raw.series, "series")
        return known.select(series_id="id", series=by_number.fill_null(by_name))

    def _renamed(self, known: pl.DataFrame) -> dict[int, int]:
        """A series that has lost all its prices was renamed, if one that came later has them now."""
        store, prices = self.ledger.store, schema.prices.c
        ended = select(schema.prices).where(prices.series_id.in_(select(schema.endings.c.series_id)))
        gone = store.frame(ended).join(self.rows, on="series_id", how="anti")
        gone = gone.filter(pl.col("load_id") == pl.max("load_id").over("series_id", "date"))
        if gone.is_empty():
            return {}
        born = store.frame(select(prices.series_id, func.min(prices.load_id).label("born")).group_by(prices.series_id))
        rows, renamed = self.rows.join(born, on="series_id"), dict[int, int]()
        for (load,), part in gone.join(born, on="series_id").partition_by("born", as_dict=True).items():
            renamed |= successors(part, rows.filter(pl.col("born") > load), known)
        return renamed
