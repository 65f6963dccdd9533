"""Latest prices that need verifying: nothing has come after them yet to show whether they are real."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pricevane.prices.arrays import Floats, Integers, Mask
from pricevane.prices.cleaning.comparisons import Comparisons, Groups, Moves
from pricevane.prices.cleaning.flags import BREAK, CONFIRMED, DOUBTFUL, OUTLIER, REPAIRED, SPLICED, Flags
from pricevane.prices.cleaning.history import BEYOND_ANY_SHOCK, LEAP, History, known, quantile, times

NOTICED = times(1.15)
UNSHARED = times(1.3)  # the least move beyond other markets' that is doubted
ALONE = times(1.45)  # the least move that is doubted where no other market has a price
MEMORY = 24  # prices
USUAL_MOVES = 2.5
OFTEN = 0.85  # the quantile of a series' moves that counts as frequent
FEWEST_MOVES = 4  # to tell what is frequent
BEFORE_A_SPIKE = 5  # prices
FOLLOWING = 0.7  # of a jump, in log price
MOSTLY_SHARED = 0.6  # of a jump, by the median market
SEVERAL = 2


@dataclass(frozen=True)
class Jump:
    """The latest prices `at`, and their moves."""

    history: History
    others: Comparisons
    at: Integers

    @cached_property
    def before(self) -> Floats:
        return self.history.before(self.at, MEMORY)

    @cached_property
    def move(self) -> Floats:
        return self.history.moves(self.at)

    @cached_property
    def peers(self) -> Moves:
        return self.others.peers.moves(self.at, self.at - 1)

    @cached_property
    def beyond_peers(self) -> Floats:
        return np.asarray(np.abs(self.move) - np.sign(self.move) * np.nan_to_num(self.peers.median))

    def most_follow(self, groups: Groups) -> Mask:
        moves = groups.moves(self.at, self.at - 1)
        following = moves.reaching(FOLLOWING * self.move)
        return (following >= SEVERAL) & (2 * following > moves.count)


def is_small(jump: Jump) -> Mask:
    return jump.beyond_peers < np.where(jump.peers.count > 0, UNSHARED, ALONE)


def is_ordinary_for_the_series(jump: Jump) -> Mask:
    """Up to half as much again, a move must stand out. Beyond, only a series that often moves so is excused."""
    steps = np.abs(np.diff(jump.before))
    usual = np.nan_to_num(quantile(steps, 0.75))
    often = np.where(known(steps) >= FEWEST_MOVES, quantile(steps, OFTEN), 0)
    return np.asarray(jump.beyond_peers <= np.minimum(USUAL_MOVES * usual, np.maximum(often + 1e-6, ALONE)))


def returns_from_a_spike(jump: Jump) -> Mask:
    """The way back is no news."""
    size = np.abs(jump.move)
    after_a_spike = np.abs(jump.before[:, 0] - jump.before[:, 1]) > size / 2
    miss = np.abs(jump.history.level[jump.at] - quantile(jump.before[:, 1 : BEFORE_A_SPIKE + 1]))
    return np.asarray(after_a_spike & (miss < np.where(size >= LEAP, size / 3, np.minimum(size / 3, NOTICED))))


def other_markets_share_it(jump: Jump) -> Mask:
    following = jump.peers.reaching(FOLLOWING * jump.move)
    a_third_follow = (following >= SEVERAL) & (3 * following >= jump.peers.count)
    return a_third_follow | (jump.peers.median / jump.move > MOSTLY_SHARED)


def its_region_shares_it(jump: Jump) -> Mask:
    return jump.most_follow(jump.others.region)


def whole_market_shares_it(jump: Jump) -> Mask:
    return jump.most_follow(jump.others.market)


EXCUSES = (
    is_small,
    is_ordinary_for_the_series,
    returns_from_a_spike,
    other_markets_share_it,
    its_region_shares_it,
    whole_market_shares_it,
)


def mark_doubtful(history: History, others: Comparisons, flags: Flags) -> None:
    last, several = history.last, history.count > 1
    move = np.where(several, np.abs(history.moves(last)), 0)
    first_in_new_money = several & (flags[last - 1] & SPLICED > 0) & (flags[last] & SPLICED == 0)
    doubtful = (flags[last] & (REPAIRED | OUTLIER) > 0) | first_in_new_money | (move >= BEYOND_ANY_SHOCK)
    jumped = np.flatnonzero(~doubtful & (move >= NOTICED))
    jump = Jump(history, others, last[jumped])
    doubtful[jumped] = ~np.any([excuse(jump) for excuse in EXCUSES], axis=0)
    at = last[doubtful & (flags[last] & CONFIRMED == 0)]
    flags[at] = flags[at] & ~BREAK | DOUBTFUL
