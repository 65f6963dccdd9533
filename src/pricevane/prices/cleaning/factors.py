"""Which entry error explains a price that is so many times too high or too low."""

import numpy as np

from pricevane.prices.arrays import Floats, Mask
from pricevane.prices.cleaning.flags import PACK, SLIP, Flags

LOG_TEN = float(np.log(10))
PACKS = (12, 20, 25, 30, 40, 45, 50, 60, 70, 80, 90)  # dozens, trays, tins and sacks
# What each explanation must gain in log likelihood to be preferred to a slipped decimal.
OWN_PACK_COST, OTHER_PACK_COST = 1.0, 5.0
CALMEST = 0.02


def explain(deviation: Floats, noise: Floats, own_pack: Floats) -> tuple[Floats, Flags, Mask]:
    """The factor to divide by, its flag (0 if none fits), and whether it fits within ordinary noise.

    `deviation` and `noise` are in log price. `own_pack` is the kilos or litres in the series' unit, or NaN.
    """
    size, noise = np.abs(deviation)[:, None], np.maximum(noise, CALMEST)[:, None]
    tens = 10.0 ** np.clip(np.round(size / LOG_TEN), 1, 300)
    own = np.nan_to_num(np.maximum(own_pack, 1 / own_pack), nan=1)[:, None]
    factors = np.hstack([tens, own, np.broadcast_to(PACKS, (len(size), len(PACKS)))])
    miss = np.abs(size - np.log(factors))
    allowed = np.where(np.arange(factors.shape[1]) < 2, np.clip(3 * noise, 0.3, 0.5), np.minimum(2 * noise, 0.15))
    # Heavy tails: a calm price does sometimes move in the very month of a slip.
    cost = 2 * np.log1p((miss / noise) ** 2) + np.array([0, OWN_PACK_COST] + [OTHER_PACK_COST] * len(PACKS))
    best = np.where(miss <= allowed, cost, np.inf).argmin(axis=1)
    chosen = np.arange(len(best)), best
    fits = (miss <= allowed)[chosen]
    flags = np.where(fits, np.where(best == 0, SLIP, PACK), np.uint8(0))
    # With so many sizes of pack one always lies near, so they count as exact only to the percent.
    exact = fits & (miss[chosen] <= np.where(best < 2, np.clip(2.5 * noise[:, 0], 0.12, 0.25), 0.01))
    return np.where(deviation > 0, factors[chosen], 1 / factors[chosen]), flags, exact
