"""Latest prices that need verifying: nothing has come after them yet to show whether they are real."""

import numpy as np

from pricevane.prices.arrays import Integers, Mask
from pricevane.prices.cleaning.flags import BREAK, DOUBTFUL, OUTLIER, REPAIRED, SPLICED, Flags
from pricevane.prices.cleaning.history import History, known, quantile, times
from pricevane.prices.cleaning.slips import IMPOSSIBLE, LEAP
from pricevane.prices.cleaning.witnesses import Markets

NOTICED = times(1.15)  # other markets are asked about a move from this size on
UNSHARED = times(1.3)  # the least move beyond theirs that is doubted
ALONE = times(1.45)  # the least move that is doubted where no other market can be asked
MEMORY = 24  # prices


def mark_doubtful(history: History, markets: Markets, flags: Flags) -> None:
    last = history.last
    doubtful = flags[last] & (REPAIRED | OUTLIER) > 0
    several = history.count > 1
    # One price is thin proof of a redenomination.
    doubtful |= several & (flags[last - 1] & SPLICED > 0)
    move = np.where(several, np.abs(history.level[last] - history.level[last - 1]), 0)
    doubtful |= move >= IMPOSSIBLE
    moved = np.flatnonzero(~doubtful & (move >= NOTICED))
    doubtful[moved] = _jumps_alone(history, markets, last[moved])
    flags[last[doubtful]] = flags[last[doubtful]] & ~BREAK | DOUBTFUL


def _jumps_alone(history: History, markets: Markets, at: Integers) -> Mask:
    before = history.before(at, MEMORY)
    move = history.level[at] - before[:, 0]
    steps = np.abs(np.diff(before))
    # Up to half as much again, a move must stand out. Beyond, only a series that often moves so is excused.
    usual = np.nan_to_num(quantile(steps, 0.75))
    often = np.where(known(steps) >= 4, quantile(steps, 0.85), 0)
    ordinary = np.minimum(2.5 * usual, np.maximum(1.01 * often, ALONE))
    # The way back from a spike is no news.
    close = np.where(np.abs(move) >= LEAP, np.abs(move) / 3, np.minimum(np.abs(move) / 3, NOTICED))
    returned = np.abs(history.level[at] - quantile(before[:, 1:6])) < close
    returned &= np.abs(before[:, 0] - before[:, 1]) > np.abs(move) / 2

    peers = markets.peers.ask(at, at - 1)
    beyond = np.abs(move) - np.sign(move) * np.nan_to_num(peers.move)
    shared = (peers.move / move > 0.6) | ((peers.following >= 2) & (3 * peers.following >= peers.count))
    doubtful = (beyond >= np.maximum(ordinary, np.where(peers.count > 0, UNSHARED, ALONE))) & ~shared & ~returned

    # A shock can be a region's alone, and a devaluation lifts even what is priced in one market only.
    for circle, asked in ((markets.nearby, peers.following >= 2), (markets.currency, peers.count == 0)):
        open_cases = np.flatnonzero(doubtful & asked)
        others = circle.ask(at[open_cases], at[open_cases] - 1)
        doubtful[open_cases] = (others.following < 2) | (2 * others.following <= others.count)
    return np.asarray(doubtful)
