"""Outside series, such as an exchange rate: reading them, and what was known of them on each date."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np
import polars as pl

from pricevane.errors import InputError
from pricevane.prices.arrays import Days, Floats
from pricevane.prices.calendar import FREQUENCIES
from pricevane.prices.cleaning import clean_prices
from pricevane.prices.reading import PriceData, read_prices
from pricevane.prices.reading.layout import ACROSS
from pricevane.prices.schema import PriceTable, RawPrices

MOST_COVARIATES = 20
log = logging.getLogger(__name__)


def read_covariates(covariates: PriceData, as_of: date | None = None, **reading: Any) -> RawPrices:
    """Every column of numbers counts, though its header names an index or rainfall, unless the user says which."""
    if not reading.get("layout"):
        reading["column"] = {"price": ACROSS, **(reading.get("column") or {})}
    raw = read_prices(covariates, as_of=as_of, **reading)
    if raw.series.height > MOST_COVARIATES:
        raise InputError(f"`covariates` holds {raw.series.height:,} series. Give at most {MOST_COVARIATES}.")
    return raw


@dataclass(frozen=True)
class Covariates:
    """A value is known `lag` days after the end of the period that it stands for."""

    raw: RawPrices
    lag: int = 0

    def known(self, as_of: date, cut_offs: Days) -> Iterator[tuple[str, Floats]]:
        """Each covariate's name, and its latest value that was known on each of the `cut_offs`."""
        for series, known_on, values in self._published(as_of):
            latest = np.concatenate([[np.nan], values])
            name = f"{series['commodity'] or 'series'} {series['series']}"
            yield name, latest[np.searchsorted(known_on, cut_offs, side="right")]

    def name_unused(self, prices: PriceTable) -> None:
        """Warn of the values that come too late for `prices`, and of each covariate that says little about them."""
        first, as_of = prices.prices["date"].min(), prices.series["as_of"].max()
        assert isinstance(first, date)
        assert isinstance(as_of, date)
        if late := (self.raw.rows["date"] > as_of).sum():
            log.warning(
                "`covariates`: %s values are dated after %s and are not used. A forecast reads only the past.",
                f"{late:,}",
                as_of,
            )
        published = {each[0]["series"]: each for each in self._published(as_of)}
        for number, commodity in self.raw.series.select("series", "commodity").rows():
            name = f'"{commodity}"' if commodity else f"series {number + 1}"
            series, known_on, values = published.get(number, ({}, np.empty(0, "datetime64[D]"), np.empty(0)))
            # Of the values from before the first price, only the last is ever the latest one.
            start, stop = np.searchsorted(known_on, np.array([first, as_of], "datetime64[D]"), side="right")
            if len(np.unique(values[max(start - 1, 0) : stop])) < 2:
                log.warning(
                    "`covariates`: %s is not used. It has no two different values in the time of the prices, %s to %s.",
                    name,
                    first,
                    as_of,
                )
            elif not series["live"]:
                log.warning("`covariates`: %s ends on %s, and counts as unchanged since.", name, series["last_seen"])
            else:
                covered = (known_on[stop - 1] - self.lag).item()
                dates = self.raw.rows.filter(series=number)["date"]
                if waiting := dates.is_between(covered, as_of, closed="right").sum():
                    told = "`covariates`: the last %d values of %s are not yet known on %s, and are left out."
                    log.info(told, waiting, name, as_of)

    def _published(self, as_of: date) -> Iterator[tuple[dict[str, Any], Days, Floats]]:
        """Each covariate's description, the days on which its values became known, and those values."""
        table = clean_prices(self.raw, as_of=as_of - timedelta(self.lag))
        for series in table.series.iter_rows(named=True):
            values = table.prices.filter(pl.col("series") == series["series"])
            frequency = FREQUENCIES[series["frequency"]]
            known_on = frequency.starts(frequency.periods(values["date"].to_numpy()) + 1) - 1 + self.lag
            yield series, known_on, values["price"].to_numpy()
