"""How the shipped networks did on a panel's own past."""

from dataclasses import dataclass

import numpy as np

from pricevane.models.shipped.features import Economy, Features
from pricevane.models.shipped.network import Quantiles, network_for, vintage_for
from pricevane.prices.arrays import Floats, Integers

JUDGED_STEPS = 6
# More cases than this cost time and add nothing: they are no longer independent.
MOST_CASES = 2500


@dataclass(frozen=True)
class Record:
    """Past cases, and their log changes at the judged steps; NaN where there was no price.

    Each was forecast by the vintage that its origin would have had, which had not seen its outcome. Only a case from
    before the first vintage's end may have been in that one's training.
    """

    rows: Integers
    times: Integers
    features: Features
    predicted: Quantiles
    outcomes: Floats

    @classmethod
    def of(cls, economy: Economy, months: int) -> "Record | None":
        """A fixed random sample from the last `months`."""
        panel = economy.panel
        start = max(panel.width - 1 - months, 0)
        observed = panel.observed[:, start:]
        followed = np.zeros_like(observed)
        for step in range(1, JUDGED_STEPS + 1):
            followed[:, :-step] |= observed[:, step:]
        cells = np.flatnonzero(observed & followed)
        if not len(cells):
            return None
        drawn = np.random.default_rng(0).choice(cells, min(len(cells), MOST_CASES), replace=False)
        rows, columns = np.divmod(drawn, observed.shape[1])
        order = np.lexsort((rows, columns))
        rows, times = rows[order], columns[order] + start
        features, origins = economy.describe(rows, times), panel.periods()[times]
        starts = np.unique(vintage_for(origins), return_index=True)[1]
        spans = map(slice, starts, [*starts[1:], None])
        parts = [network_for(origins[span.start])(features[span]) for span in spans]
        return cls(rows, times, features, Quantiles.joined(parts), economy.outcomes(rows, times)[:, :JUDGED_STEPS])
