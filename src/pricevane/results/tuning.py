"""The search for each series' best Holt-Winters setting."""

import logging
from functools import cached_property

import polars as pl

from pricevane.forecasting.metrics import choosing_metrics
from pricevane.forecasting.tuning.grid import Grid
from pricevane.forecasting.tuning.search import Found, Search
from pricevane.forecasting.tuning.windows import Split
from pricevane.options.prices import TuningOptions
from pricevane.results.prices import Prices
from pricevane.results.result import Result, table

log = logging.getLogger(__name__)


class Tuning(Result):
    """Holt-Winters settings, ranked for each series. `Prices.tune` makes it.

    Example:
        >>> tuning = prices.tune(random=4)
        >>> best, all_tried = tuning.best, tuning.settings
    """

    def __init__(self, prices: Prices, options: TuningOptions) -> None:
        self.prices, self.scheduler = prices, options.scheduler
        split = Split(options.train, options.test, options.validation, options.window, options.step)
        self._search = Search(
            Grid.of(options.grid, options.random, options.seed), split, choosing_metrics(options.metric)
        )

    @table
    def best(self) -> pl.DataFrame:
        """Each series' best setting. A forecast takes this table as `settings`."""
        best = self._found.settings.filter(rank=1).unique("series", keep="first")
        return self._with_untuned(best.drop("rank", "charged_score"))

    @table
    def settings(self) -> pl.DataFrame:
        """All the settings that were tried."""
        return self._with_untuned(self._found.settings)

    @table
    def forecasts(self) -> pl.DataFrame:
        """The best setting's forecasts for the validation period."""
        return self._with_untuned(self._found.forecasts)

    @cached_property
    def _found(self) -> Found:
        found = self._search.run(self.prices.pasts, self.prices.cleaned)
        if found.untuned.height:
            told = '%d of %d series could not be tuned; the column "reason" says why.'
            log.warning(told, found.untuned.height, self.prices.cleaned.series.height)
        return found

    def _with_untuned(self, rows: pl.DataFrame) -> pl.DataFrame:
        rows = pl.concat([rows, self._found.untuned], how="diagonal").sort("series", maintain_order=True)
        details = self.prices.cleaned.series.select("series", "frequency", "last_date")
        return self.prices.labelled(rows.join(details, on="series", how="left", maintain_order="left"))
