"""A CPI or covariates, read ahead of the analysis that takes them."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from pricevane.forecasting.covariates import read_covariates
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
        raw, file = read_covariates(paths, **reading), io.BytesIO()
        labels = [name for name in KEY if raw.series[name].count()]
        rows = raw.rows.join(raw.series, on="series", maintain_order="left").select("date", *labels, "price")
        rows.write_parquet(file)
        return cls(rows["date"], (f"{paths[0].stem}.parquet", file.getvalue()))
