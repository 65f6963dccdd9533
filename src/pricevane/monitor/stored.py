"""The standing prices, in the form that the library's functions take."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

import polars as pl
from sqlalchemy import func, select

from pricevane.api.options import PriceOptions
from pricevane.monitor.environment import unlogged
from pricevane.monitor.intake.prices import OLDER
from pricevane.monitor.settings import Project
from pricevane.monitor.store import schema
from pricevane.monitor.store.ledger import PRICE_KEY, Ledger
from pricevane.monitor.store.series import labelled
from pricevane.prices.reading import read_prices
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
    def options(self) -> PriceOptions:
        """Aliases act here and not on the way in, so that the store keeps what the files said."""
        return {"aliases": self.project.file("aliases"), "max_age": self.project.settings.max_age}

    @cached_property
    def raw(self) -> RawPrices:
        """The prices as read, with the names of the files behind them and the rows that those left out."""
        raw = read_prices(self.frame, aliases=self.options["aliases"])
        store, loads = self.ledger.store, schema.loads.c
        files = store.frame(select(loads.id, loads.lineage, loads.file).filter_by(holds="prices").order_by(loads.id))
        files = files.with_columns(file=pl.Series([PurePosixPath(each).name for each in files["file"]]))
        latest = files.select(pl.last("file").over("lineage")).to_series()
        source = pl.col("load_id").replace_strict(files["id"], latest).alias("source")
        heads = select(func.max(loads.id)).where(loads.outcome != OLDER).group_by(loads.lineage)
        rejects = store.frame(select(schema.rejects).where(schema.rejects.c.load_id.in_(heads)))
        rejects = rejects.with_columns(source, series=None).select(raw.rejects.columns).cast(raw.rejects.schema)
        origins = self.rows.select(source, pl.col("row").cast(pl.UInt32))[raw.rows["row"]]
        return replace(raw, rows=raw.rows.with_columns(origins), rejects=rejects)
