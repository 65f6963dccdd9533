"""Finding entry errors and mending them."""

from dataclasses import dataclass

import numpy as np

from pricevane.prices.arrays import Floats, Integers
from pricevane.prices.cleaning import rules
from pricevane.prices.cleaning.comparisons import Comparisons
from pricevane.prices.cleaning.flags import CONFIRMED, OUTLIER, REPAIRED, REPLACED, Flags
from pricevane.prices.cleaning.history import WINDOW, History
from pricevane.prices.cleaning.suspects import (
    NEW_SERIES,
    RunFinder,
    Suspects,
    closing_runs,
    inner_runs,
    new_series,
    opening_runs,
)

PASSES = 4  # a repair can uncover the error beside it


@dataclass(frozen=True)
class Slips:
    """Repairs `history` in place and marks `flags`. `packs` holds the kilos or litres in each series' unit."""

    history: History
    others: Comparisons
    packs: Floats
    flags: Flags

    def repair(self, leaps: Integers) -> None:
        history = self.history
        leaping = open_cases = np.unique(history.series[leaps])
        # Inner runs go first: they have a price on each side, and a sound last price may follow a slip.
        for _ in range(PASSES):
            open_cases = self._repair_runs(inner_runs, open_cases, ignoring=REPAIRED)
        # A price that is itself in doubt is no evidence against another.
        self._repair_runs(opening_runs, leaping, ignoring=REPAIRED | OUTLIER)
        self._repair_runs(closing_runs, leaping, ignoring=REPAIRED | OUTLIER)
        new = self._prices_of(np.flatnonzero(history.count <= NEW_SERIES), ignoring=REPAIRED)
        self._judge(new_series(new, self.others, self.packs))

    def _prices_of(self, series: Integers, ignoring: np.uint16) -> Integers:
        positions = self.history.positions(series)
        return np.asarray(positions[self.flags[positions] & ignoring == 0])

    def _repair_runs(self, find: RunFinder, series: Integers, ignoring: np.uint16) -> Integers:
        """Returns the series in which something was repaired."""
        if not len(series):
            return series
        positions = self._prices_of(series, ignoring)
        return self._judge(Suspects(find(self.history.take(positions)), positions, self.others, self.packs))

    def _judge(self, runs: Suspects) -> Integers:
        if not len(runs.length):
            return runs.length
        at, factors = runs.prices, runs.factors
        confirmed = np.logical_or.reduceat(self.flags[at] & CONFIRMED > 0, runs.starts)
        real = confirmed | np.any([rule(runs) for rule in rules.REAL], axis=0)
        wrong = ~real & ~np.any([rule(runs) for rule in rules.UNPROVEN], axis=0)
        explained = wrong & (factors.exact | (factors.rough & rules.a_rough_factor_will_do(runs)))
        replaced = wrong & rules.no_factor_is_needed(runs)
        odd = ~real & (runs.length <= WINDOW)

        divisor = np.select([explained, replaced], [factors.factor, np.exp(runs.deviation)], 1)
        flag = np.select([explained, replaced, odd], [factors.flag, REPLACED, OUTLIER], np.uint16(0))
        self.history.divide(at, np.repeat(divisor, runs.length))
        self.flags[at] = self.flags[at] & ~OUTLIER | np.repeat(flag, runs.length)
        return np.unique(self.history.series[at[self.flags[at] & REPAIRED > 0]])
