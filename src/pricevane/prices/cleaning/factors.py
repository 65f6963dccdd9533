"""Which entry error explains a price that is so many times too high or too low."""

from dataclasses import dataclass

import numpy as np

from pricevane.prices.arrays import Floats, Mask
from pricevane.prices.cleaning.flags import PACK, SLIP, Flags

LOG_TEN = float(np.log(10))
PACKS = (12, 20, 25, 30, 40, 45, 50, 60, 70, 80, 90)  # dozens, trays, tins and sacks
# What each explanation must gain in log likelihood to be preferred to a slipped decimal.
OWN_PACK_COST, OTHER_PACK_COST = 1.0, 5.0
CALMEST = 0.02  # the least usual move that is assumed


@dataclass(frozen=True)
class Tolerance:
    """How far a factor may miss, in log price: so many usual moves, within bounds."""

    moves: float
    least: float
    most: float

    def given(self, noise: Floats) -> Floats:
        return np.asarray(np.clip(self.moves * noise, self.least, self.most))


ROUGHLY, EXACTLY = Tolerance(3, 0.3, 0.5), Tolerance(2.5, 0.12, 0.25)
# With so many sizes of pack one always lies near, so they must fit far better than ten or the series' own pack.
OTHER_PACK_ROUGHLY, OTHER_PACK_EXACTLY = Tolerance(2, 0, 0.15), Tolerance(0, 0.01, 0.01)


@dataclass(frozen=True)
class Factors:
    """For each run: the `factor` to divide by, the `flag` that names it, and how well it fits."""

    factor: Floats
    flag: Flags
    rough: Mask
    exact: Mask


def best_factors(deviation: Floats, noise: Floats, own_pack: Floats) -> Factors:
    """`deviation` and `noise` are in log price. `own_pack` is the kilos or litres in the series' unit, or NaN."""
    size, noise = np.abs(deviation)[:, None], np.maximum(noise, CALMEST)[:, None]
    tens = 10.0 ** np.clip(np.round(size / LOG_TEN), 1, 300)
    own = np.nan_to_num(np.maximum(own_pack, 1 / own_pack), nan=1)[:, None]
    factors = np.hstack([tens, own, np.broadcast_to(PACKS, (len(size), len(PACKS)))])
    other_pack = np.arange(factors.shape[1]) >= 2
    miss = np.abs(size - np.log(factors))
    rough = miss <= np.where(other_pack, OTHER_PACK_ROUGHLY.given(noise), ROUGHLY.given(noise))
    exact = miss <= np.where(other_pack, OTHER_PACK_EXACTLY.given(noise), EXACTLY.given(noise))
    # Heavy tails: a calm price does sometimes move in the very month of a slip.
    cost = 2 * np.log1p((miss / noise) ** 2) + np.array([0, OWN_PACK_COST] + [OTHER_PACK_COST] * len(PACKS))
    best = np.where(rough, cost, np.inf).argmin(axis=1)
    chosen = np.arange(len(best)), best
    factor = np.where(deviation > 0, factors[chosen], 1 / factors[chosen])
    return Factors(factor, np.where(best == 0, SLIP, PACK), rough[chosen], exact[chosen])
