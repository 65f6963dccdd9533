"""Outside series and moving holidays, joined to a panel only as they were known."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pricevane.prices.calendar import FREQUENCIES
from pricevane.prices.cleaning import clean_prices
from pricevane.prices.panel import Floats, Panel, panels
from pricevane.prices.schema import PriceTable, RawPrices

Days = NDArray[np.datetime64]


@dataclass(frozen=True)
class Outside:
    """A covariate's value is known `lag` days after the end of the period that it stands for."""

    covariates: RawPrices | None = None
    lag: int = 0
    holidays: Mapping[str, Days] = field(default_factory=dict)

    def panels(self, table: PriceTable, history: int | None = None) -> Iterator[Panel]:
        for as_of, panel in panels(table, history):
            yield replace(panel, covariates=dict(self._known(panel, as_of)), holidays=self.holidays)

    def _known(self, panel: Panel, as_of: date) -> Iterator[tuple[str, Floats]]:
        if self.covariates is None:
            return
        # Each past column sees as far into its period as the as-of date sees into the last.
        starts, ends = panel.frequency.starts(panel.periods()), panel.frequency.starts(panel.periods() + 1)
        cut_offs = np.minimum(starts + (np.datetime64(as_of) - starts[-1]), ends - 1)
        if as_of == panel.frequency.last_day(panel.end):
            cut_offs = ends - 1
        table = clean_prices(self.covariates, as_of=(np.datetime64(as_of) - self.lag).item())
        for series in table.series.iter_rows(named=True):
            values = table.prices.filter(pl.col("series") == series["series"])
            frequency = FREQUENCIES[series["frequency"]]
            known_on = frequency.starts(frequency.periods(values["date"].to_numpy()) + 1) - 1 + self.lag
            latest = np.concatenate([[np.nan], values["price"].to_numpy()])
            name = f"{series['commodity'] or 'series'} {series['series']}"
            yield name, latest[np.searchsorted(known_on, cut_offs, side="right")]
