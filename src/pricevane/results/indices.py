"""A CPI, covariates or world prices, read ahead of the analysis that takes them."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from pricevane.forecasting.covariates import read_covariates
from pricevane.forecasting.world import PINK_SHEET, WorldPrices
from pricevane.prices.calendar import MONTH
from pricevane.prices.cpi import read_cpi
from pricevane.prices.schema import KEY


@dataclass(frozen=True)
class Indices:
    """`dates` has one for each value. `plain` is the name and content of a file that needs no reading options."""

    dates: pl.Series
    plain: tuple[str, bytes]

    @classmethod
    def read(cls, option: str, paths: Sequence[Path], **reading: Any) -> "Indices":
        """As the option of that name reads them."""
        if option == "cpi":
            rows = read_cpi(paths, **reading)
            wide = rows.pivot("basket", index="month", values="index").sort("month")
            return cls(rows["month"], ("cpi.csv", wide.write_csv().encode()))
        rows, file = (_world if option == "world" else _covariates)(paths, **reading), io.BytesIO()
        rows.write_parquet(file)
        return cls(rows["date"], (f"{paths[0].stem}.parquet", file.getvalue()))


def _covariates(paths: Sequence[Path], **reading: Any) -> pl.DataFrame:
    raw = read_covariates(paths, **reading)
    labels = [name for name in KEY if raw.series[name].count()]
    return raw.rows.join(raw.series, on="series", maintain_order="left").select("date", *labels, "price")


def _world(paths: Sequence[Path], **reading: Any) -> pl.DataFrame:
    world = WorldPrices.read(paths, **reading)
    goods, months = np.nonzero(~np.isnan(world.prices))
    names = pl.Series(PINK_SHEET.values()).gather(goods)
    return pl.DataFrame(
        {"date": MONTH.dates(world.first + months), "commodity": names, "price": world.prices[goods, months]}
    )
