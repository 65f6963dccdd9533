"""When a price that leaps is believed, when it is left but flagged, and when it is altered.

Erasing a real shock is the worst that cleaning can do. So any one reason in REAL or UNPROVEN saves a run.
"""

import numpy as np

from pricevane.prices.arrays import Integers, Mask
from pricevane.prices.cleaning.comparisons import AGREEING
from pricevane.prices.cleaning.history import (
    BEYOND_A_LOCAL_SHOCK,
    BEYOND_ANY_SHOCK,
    LEAP,
    LONG_GAP,
    WILD,
    WINDOW,
    WRONG,
    known,
    times,
)
from pricevane.prices.cleaning.suspects import Suspects

MOST = 0.5
SEVERAL = 2
MORE_THAN_CHANCE = 1 / 6  # of the goods or markets
SHORTEST_SHOCK = 21  # days from the last usual price to the next
SHORT_RUN = 3  # prices
USUAL_MOVES = 4  # that an error must exceed
ALWAYS_UNUSUAL = times(100)
SAME_DEVIATION = times(2.5)
ACCELERATION = times(1.25), times(1.4)  # the two moves before a leap
FIXED_FOR = 4  # prices


def other_markets_moved_too(run: Suspects) -> Mask:
    """A devaluation or the end of a subsidy reaches every market. But no price sinks sixfold and heals at once."""
    whole_column_mistyped = run.came_back & ~_could_be_a_shock(run) & (run.size >= WRONG)
    return (run.peers.median / run.deviation > MOST) & ~whole_column_mistyped


def whole_market_moved(run: Suspects) -> Mask:
    """A clerk slips on one line of a form; a siege moves them all."""
    possible = np.minimum(run.size, run.market_goods.median) < BEYOND_ANY_SHOCK
    return run.high & _most_goods_moved(run) & possible & ~_over_within_days(run)


def matches_other_markets(run: Suspects) -> Mask:
    """If the price is what others pay, it is the prices around it that are odd."""
    others_stayed = ~(run.peers.median / run.deviation > MOST)
    # A single price between two of its own that agree is excused only by a close match.
    near_enough = np.where(run.came_back & (run.length == 1), AGREEING, np.abs(run.premium - run.deviation))
    return (np.abs(run.premium) < near_enough) & others_stayed


def usual_level_of_the_series(run: Suspects) -> Mask:
    """Sound prices between two errors, or two sieges, look like a run too, but they are the majority."""
    majority = (run.share_of_alike_neighbours >= MOST) | (run.share_of_series >= MOST)
    return majority & run.came_back & ~_other_markets_contradict(run)


def lasting_step(run: Suspects) -> Mask:
    """With a level on each side of one leap, only other markets can tell which is wrong."""
    lasting = (run.length > SHORT_RUN) | (run.length >= known(run.before) + known(run.after))
    return ~run.came_back & lasting & ~_other_markets_contradict(run)


def runaway_inflation(run: Suspects) -> Mask:
    """After ever faster rises the next leap is no surprise, and the same holds looking back from a series' start."""
    rises = np.where(run.opening[:, None], np.diff(run.after[:, :3]), np.diff(run.before[:, 2::-1]))
    accelerating = (rises > ACCELERATION).all(axis=1)
    return _rise_at_an_end(run) & accelerating & ~_other_markets_contradict(run)


REAL = (
    other_markets_moved_too,
    whole_market_moved,
    matches_other_markets,
    usual_level_of_the_series,
    lasting_step,
    runaway_inflation,
)


def within_what_markets_do(run: Suspects) -> Mask:
    """Tomatoes do go up fivefold, and more where they always swing."""
    return run.size < np.clip(USUAL_MOVES * run.runs.noise, WRONG, ALWAYS_UNUSUAL)


def several_goods_moved(run: Suspects) -> Mask:
    """A closed road lifts what comes by road, and leaves what grows nearby."""
    return _could_be_a_shock(run) & _several(run, run.goods_following, run.market_goods.count)


def several_markets_moved(run: Suspects) -> Mask:
    """A blockade can cut off a few towns of many."""
    return _could_be_a_shock(run) & _several(run, run.peers_following, run.peers.count)


def whole_market_was_cheaper(run: Suspects) -> Mask:
    """Low prices of every good at one end of a series: before a siege began, or since it was lifted."""
    low_at_an_end = ~run.high & ~run.came_back & (run.size < BEYOND_ANY_SHOCK)
    return low_at_an_end & _most_goods_moved(run) & ~_other_markets_contradict(run)


def rise_across_a_long_gap(run: Suspects) -> Mask:
    """Years of inflation can explain any rise."""
    return _rise_at_an_end(run) & (run.days_to_neighbour > LONG_GAP) & ~_other_markets_contradict(run)


def high_price_reported_twice(run: Suspects) -> Mask:
    """It takes an exact factor and the strongest evidence to disbelieve a rise that is still going on."""
    disproven = run.factors.exact & ((run.size >= BEYOND_A_LOCAL_SHOCK) | _moved_alone(run))
    return run.latest & run.high & (run.length > 1) & ~disproven


def fixed_price_was_reset(run: Suspects) -> Mask:
    """When a subsidy ends, the new price is often a round multiple of the old."""
    fixed = (run.before[:, :FIXED_FOR] == run.before[:, :1]).all(axis=1)
    return np.asarray(run.latest & fixed & _could_be_a_shock(run) & (run.peers.count == 0))


def finds_its_own_way_back(run: Suspects) -> Mask:
    """An error ends with a leap. A price that returns step by step was real."""
    return run.least_size < LEAP


UNPROVEN = (
    within_what_markets_do,
    several_goods_moved,
    several_markets_moved,
    whole_market_was_cheaper,
    rise_across_a_long_gap,
    high_price_reported_twice,
    fixed_price_was_reset,
    finds_its_own_way_back,
)


def a_rough_factor_will_do(run: Suspects) -> Mask:
    """An exact factor is evidence in itself. A rough one only mends what is brief, and cannot be a local shock."""
    brief = run.length <= np.where(run.came_back, WINDOW, SHORT_RUN)
    blip = (run.length == 1) & ~run.latest
    too_far = (run.size >= BEYOND_A_LOCAL_SHOCK) & (~run.latest | _other_markets_contradict(run))
    return np.asarray(brief & (~_could_be_a_shock(run) | blip | too_far | _moved_alone(run)))


def no_factor_is_needed(run: Suspects) -> Mask:
    """So far off that an estimate is better than the price."""
    return a_rough_factor_will_do(run) & (run.size >= np.where(run.length == 1, WILD, BEYOND_A_LOCAL_SHOCK))


def _could_be_a_shock(run: Suspects) -> Mask:
    return run.high & (run.size < BEYOND_ANY_SHOCK) & ~_over_within_days(run)


def _most_goods_moved(run: Suspects) -> Mask:
    return np.asarray(run.goods_following >= np.maximum(MOST * run.market_goods.count, 1))


def _several(run: Suspects, following: Integers, count: Integers) -> Mask:
    """Among many series, a few slipped decimals do fall in one month by chance."""
    looks_like_a_slip = run.factors.exact & (run.length == 1)
    return np.asarray(following >= np.maximum(SEVERAL, looks_like_a_slip * MORE_THAN_CHANCE * count))


def _over_within_days(run: Suspects) -> Mask:
    """No siege begins and ends around a day or two's prices."""
    return (run.length < SHORT_RUN) & (run.days_away < SHORTEST_SHOCK)


def _rise_at_an_end(run: Suspects) -> Mask:
    return np.where(run.high, run.latest, run.opening)


def _other_markets_contradict(run: Suspects) -> Mask:
    """They side with the rest of the series."""
    return np.abs(run.premium - run.deviation) < SAME_DEVIATION


def _moved_alone(run: Suspects) -> Mask:
    """Both other markets and this market's other goods were priced, and stayed where they were."""
    other_markets_stayed = (run.peers.count > 0) | _other_markets_contradict(run)
    return np.asarray(other_markets_stayed & (run.market_goods.count > 0) & (run.goods_following == 0))
