"""The questions that a pooled model learns from and answers: one series, at one time, some steps ahead."""

from dataclasses import dataclass

import numpy as np

from pricevane.prices.arrays import Integers, Mask
from pricevane.prices.panel import Panel, previous_column

# More cases than this cost time and add nothing: they are no longer independent.
MOST_CASES = 24_000
# A past case's last price may be this many periods old, or as old as the panel's live series are now.
USUAL_AGE = 3


@dataclass(frozen=True)
class Cases:
    rows: Integers
    times: Integers  # the origin's column
    steps: Integers

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Mask | Integers) -> "Cases":
        return Cases(self.rows[chosen], self.times[chosen], self.steps[chosen])

    @classmethod
    def every_step(cls, rows: Integers, time: int, steps: range) -> "Cases":
        return cls(np.repeat(rows, len(steps)), np.full(len(rows) * len(steps), time), np.tile(steps, len(rows)))


def past_cases(panel: Panel, horizon: int, oldest: int) -> Cases:
    """A fixed random sample of the cases whose outcome is in the panel."""
    random = np.random.default_rng(0)
    outcomes = np.flatnonzero(panel.observed)
    # Draw more than needed, since some origins fall before their series began.
    drawn = random.choice(len(outcomes) * horizon, min(len(outcomes) * horizon, 4 * MOST_CASES), replace=False)
    rows, ends = np.divmod(outcomes[drawn // horizon], panel.width)
    steps = drawn % horizon + 1
    cases = Cases(rows, ends - steps, steps)[ends >= steps]
    latest = previous_column(panel.observed)[cases.rows, cases.times]
    usable = (latest >= 0) & (cases.times - latest <= max(USUAL_AGE, oldest))
    return cases[np.flatnonzero(usable)[:MOST_CASES]]
