"""Lasting falls by a power of ten, across which the earlier prices are restated in today's money."""

import numpy as np

from pricevane.prices.arrays import Floats, Integers, Mask, spans, stamps
from pricevane.prices.calendar import MONTH
from pricevane.prices.cleaning.factors import LOG_TEN
from pricevane.prices.cleaning.flags import BREAK, SPLICED, Flags
from pricevane.prices.cleaning.history import History, group_median, known, quantile, times, usual_move
from pricevane.prices.cleaning.slips import IMPOSSIBLE, LEAP, LONG_GAP, WINDOW, WRONG
from pricevane.prices.cleaning.witnesses import Markets

TOGETHER = 3  # series that fall in one month make it an event of their currency
LASTING = 3  # prices that a series needs after a fall that it takes alone


def splice(history: History, markets: Markets, leaps: Integers, flags: Flags) -> tuple[Integers, Floats]:
    """Restate `history` in place. Returns the positions that were multiplied, and by what."""
    moves = history.level[leaps] - history.level[leaps - 1]
    large = np.abs(moves) >= WRONG
    leaps, moves = leaps[large], moves[large]
    flags[leaps[(flags[leaps] | flags[leaps - 1]) == 0]] |= BREAK
    if not (moves < 0).any():
        return leaps[:0], moves[:0]
    cancel = (np.diff(history.series[leaps]) == 0) & (np.abs(moves[1:] + moves[:-1]) < LEAP)
    passing = np.append(False, cancel) | np.append(cancel, False)
    at = leaps[moves < 0]
    factors = _factors(history, markets, at, passing[moves < 0])
    at, factors = at[factors > 1], factors[factors > 1]

    starts = history.first[history.series[at]]
    earlier, each = np.unique(spans(starts, at - starts), return_inverse=True)
    total = np.ones(len(earlier))
    np.multiply.at(total, each, np.repeat(factors, at - starts))
    history.divide(earlier, total)
    flags[earlier] |= SPLICED
    return earlier, 1 / total


def _factors(history: History, markets: Markets, at: Integers, passing: Mask) -> Floats:
    """What the money was divided by at each fall, or 1. A `passing` fall undoes a leap, or is undone by one."""
    before, after = history.before(at, WINDOW), history.after(at - 1, WINDOW)
    drop = before[:, 0] - after[:, 0]
    # Money is redenominated when it is losing value fast, and that goes on across the change.
    trend = np.maximum(np.nan_to_num(quantile(np.hstack([-np.diff(before[:, :4]), np.diff(after[:, :3])]))), 0)
    fall = drop + trend
    dated = history.day[at] - history.day[at - 1] <= LONG_GAP

    group = markets.currency.group[history.series[at]]
    month = stamps(group, MONTH.periods(history.day[at]))
    size = np.where(fall >= IMPOSSIBLE, 2, 1)  # a fall of ten times is never pooled with one of a thousand
    events, event = np.unique(2 * month + size - 1, return_inverse=True)
    others = markets.currency.ask(at, at - 1)
    general = (others.count > 0) & (2 * others.following > others.count)
    together = dated & (general | (np.bincount(event[dated], minlength=len(events))[event] >= TOGETHER))
    fall = np.where(together, group_median(event[dated], fall[dated], len(events))[event], fall)

    tens = np.maximum(np.round(fall / LOG_TEN), 1)
    miss = np.abs(fall - tens * LOG_TEN)
    noise = usual_move(before, after)
    end = history.last[history.series[at]]
    peers = markets.peers.ask(end, end)
    out_of_line = (peers.agreed > 0) & (peers.level - history.level[end] > drop / 2)
    # Beside an error that was left in, the size of the fall is not to be trusted.
    steady = (np.abs(np.diff(after[:, :LASTING]) - trend[:, None]) < LEAP).all(axis=1)
    lasting = steady & ~out_of_line
    huge = (fall >= IMPOSSIBLE) & (
        together | (lasting & (known(before) > 1) & (fall > np.minimum(12 * noise, times(300))))
    )
    # A harvest or the end of a siege can also divide a price by ten, but not out of calm and to a level never seen.
    unseen = after[:, 0] < quantile(history.before(at, 36), 0) - times(2)
    calm = lasting & (noise < 0.12) & (known(before) > 2)
    tenfold = (tens == 1) & (miss < 0.25) & dated & unseen & (general | calm)
    # Some changes are by no round number: then the fall itself is the best measure.
    measured = dated & (miss > np.where(together, times(2), np.clip(4 * noise, times(1.6), times(3))))
    factors = np.where((huge | tenfold) & ~passing, np.where(measured, np.exp(fall), 10.0**tens), 1.0)

    # A series that paused across its currency's event takes the event's factor, whatever it did meanwhile.
    since = stamps(group, MONTH.periods(history.day[at - 1]))
    known_events = np.flatnonzero(together & (factors > 1))
    if len(known_events):
        known_events = known_events[np.argsort(month[known_events], kind="stable")]
        latest = known_events[np.maximum(np.searchsorted(month[known_events], month, side="right") - 1, 0)]
        across = ~together & (since < month[latest]) & (month[latest] <= month)
        across &= np.abs(drop - np.log(factors[latest])) < drop / 2
        factors = np.where(across, factors[latest], factors)
    return factors
