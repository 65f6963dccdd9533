"""Outside series, world prices, holidays, news and opens, highs and lows, joined to a panel as they were known."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl

from pricevane.forecasting.covariates import Covariates
from pricevane.forecasting.world import DollarRates, WorldPrices
from pricevane.prices.arrays import Days, Floats
from pricevane.prices.panel import News, Panel, panels
from pricevane.prices.schema import SESSION, PriceTable

# An open, high or low this many times from its close is a slip, or a 0 that stands for none.
WIDEST_SESSION = 2


@dataclass(frozen=True)
class DailyNews:
    """The days that have articles, in order; their totals; the names of the keywords; each day's first headlines."""

    days: Days
    totals: News
    keywords: tuple[str, ...] = ()
    headlines: pl.Series | None = None

    @cached_property
    def _running(self) -> News:
        return self.totals.map(lambda values: np.insert(values.cumsum(axis=0), 0, 0, axis=0))

    def between(self, edges: Days) -> News:
        """The totals after each edge, up to and including the next."""
        at = np.searchsorted(self.days, edges, side="right")
        return self._running.map(lambda values: np.diff(values[at], axis=0))


@dataclass(frozen=True)
class Outside:
    """`sessions` are raw price rows that have columns of SESSION."""

    covariates: Covariates | None = None
    holidays: Mapping[str, Days] = field(default_factory=dict)
    news: DailyNews | None = None
    sessions: pl.DataFrame | None = None
    rates: DollarRates | None = None
    world: WorldPrices | None = None

    def panels(self, table: PriceTable, history: int | None = None) -> Iterator[Panel]:
        for as_of, panel in panels(table, history):
            before = panel.frequency.starts(panel.periods()[:1]) - 1
            cut_offs = _cut_offs(panel, as_of)
            yield replace(
                panel,
                covariates=dict(self.covariates.known(as_of, cut_offs)) if self.covariates else {},
                holidays=self.holidays,
                news=self.news.between(np.concatenate([before, cut_offs])) if self.news else None,
                sessions=dict(self._sessions(panel, as_of)),
                rates=dict(self.rates.known(panel, table, as_of)) if self.rates else {},
                world=self.world.known(panel) if self.world else {},
            )

    def _sessions(self, panel: Panel, as_of: date) -> Iterator[tuple[int, Floats]]:
        """As multiples of their close they follow its repairs. A period has its days' mean, and 1 for none."""
        if self.sessions is None:
            return
        rows = self.sessions.filter(pl.col("date") <= as_of, pl.col("series").is_in(panel.series.tolist()))
        ratios = {role: (pl.col(role) if role in rows else pl.lit(None)) / pl.col("price") for role in SESSION}
        usable = {
            role: each.filter(each.is_between(1 / WIDEST_SESSION, WIDEST_SESSION)) for role, each in ratios.items()
        }
        columns = panel.frequency.periods(rows["date"].to_numpy()) - panel.periods()[0]
        rows = rows.with_columns(column=columns).filter(pl.col("column") >= 0)
        means = rows.group_by("series", "column").agg(**{role: each.mean() for role, each in usable.items()})
        for (series,), own in means.filter(pl.any_horizontal(pl.col(SESSION).is_not_null())).group_by("series"):
            session = np.ones((panel.width, len(SESSION)))
            session[own["column"].to_numpy()] = own.select(SESSION).fill_null(1).to_numpy()
            yield series, session


def _cut_offs(panel: Panel, as_of: date) -> Days:
    """Each past column sees as far into its period as the as-of date sees into the last."""
    starts, ends = panel.frequency.starts(panel.periods()), panel.frequency.starts(panel.periods() + 1)
    if as_of == panel.frequency.last_day(panel.end):
        return np.asarray(ends - 1)
    return np.asarray(np.minimum(starts + (np.datetime64(as_of) - starts[-1]), ends - 1))
