"""How often each series is priced, which frequency that supports, and whether it is still live."""

from dataclasses import dataclass

import numpy as np

from pricevane.prices.arrays import Floats, Integers, Mask
from pricevane.prices.calendar import DAY, FREQUENCIES, MONTH, QUARTER, WEEK, WEEKDAY, Frequency
from pricevane.prices.cleaning.history import History, group_median, known, quantile

ORDER = tuple(FREQUENCIES.values())  # from fine to coarse; a series' frequency is kept as its place here
RECENT_GAPS = 5  # so that three quarterly prices in a row end a monthly series
RECENT_DAYS = 60  # how many of the latest prices decide between day, weekday and week
LONGEST_MEAN_STEP = 1.5  # periods: two in three must have a price
LONGEST_INTERVAL = 366.0


@dataclass(frozen=True)
class Cadence:
    """By series: the place in ORDER of the frequency it can support, and the usual days between its prices."""

    frequency: Integers
    interval: Floats


def infer_cadence(history: History, place: Integers, country: Integers) -> Cadence:
    gaps = np.diff(history.around(history.day, history.last, np.arange(-RECENT_GAPS, 1)))
    interval = np.minimum(np.nan_to_num(quantile(gaps), nan=MONTH.days), LONGEST_INTERVAL)
    # Any day stands for its month, so months are counted on the calendar and not in days.
    slow = np.flatnonzero(interval > MONTH.days + 1)
    months = quantile(_steps(history, slow, MONTH, RECENT_GAPS))
    interval[slow] = np.minimum(months * MONTH.days, LONGEST_INTERVAL)
    frequency = np.full(len(interval), ORDER.index(MONTH))
    frequency[slow[months >= 3]] = ORDER.index(QUARTER)

    quick = np.flatnonzero(interval < 2 * WEEK.days)
    for each in (WEEK, DAY, WEEKDAY) if len(quick) else ():
        frequency[quick[_supports(history, quick, each)]] = ORDER.index(each)

    # One gap or none says little: such series follow the others of their market, or else of their country.
    sure = history.count > 2
    waiting = ~sure
    for groups in (place, country) if waiting.any() else ():
        size = int(groups.max()) + 1
        theirs = group_median(groups[sure], frequency[sure], size)[groups]
        follow = waiting & ~np.isnan(theirs)
        waiting &= ~follow
        # Two prices a month apart are not averaged into a quarter on others' say.
        follow &= ~((history.count == 2) & (frequency <= ORDER.index(MONTH)) & (theirs == ORDER.index(QUARTER)))
        frequency[follow] = theirs[follow]
        interval[follow] = group_median(groups[sure], interval[sure], size)[groups[follow]]
    return Cadence(frequency, interval)


def is_live(cadence: Cadence, last_day: Integers, as_of: Integers, max_age: int | None) -> Mask:
    age = as_of - last_day
    if max_age is not None:
        return np.asarray(age <= max_age)
    months = MONTH.periods(as_of) - MONTH.periods(last_day)
    allowed_days = np.where(cadence.frequency == ORDER.index(WEEK), 8 * WEEK.days, 30)
    return np.where(
        cadence.frequency >= ORDER.index(MONTH),
        months <= np.maximum(3, 2 * np.round(cadence.interval / MONTH.days)),
        age <= np.maximum(allowed_days, 2 * cadence.interval),
    )


def _recent_days(history: History, series: Integers, count: int) -> Integers:
    """Each series' last days. A short series repeats its first."""
    places = np.maximum(history.last[series, None] + np.arange(-count, 1), history.first[series, None])
    return np.asarray(history.day[places])


def _steps(history: History, series: Integers, frequency: Frequency, count: int) -> Floats:
    """The periods from each recent price to the next, NaN where both fall in one."""
    steps = np.diff(frequency.periods(_recent_days(history, series, count)))
    return np.where(steps > 0, steps, np.nan)


def _supports(history: History, series: Integers, frequency: Frequency) -> Mask:
    steps = _steps(history, series, frequency, RECENT_DAYS)
    count = known(steps)
    # A holiday or an outage does not change a cadence, so up to two of the longest gaps are excused.
    counted = count - np.minimum(count // 5, 2)
    total = np.where(np.arange(RECENT_DAYS) < counted[:, None], np.sort(steps, axis=1), 0).sum(axis=1)
    supported = (count > 0) & (total <= LONGEST_MEAN_STEP * counted)
    if frequency is WEEKDAY:
        days = _recent_days(history, series, RECENT_DAYS)
        weekends = np.count_nonzero(~np.is_busday(days[:, 1:].astype("datetime64[D]")) & (np.diff(days) > 0), axis=1)
        supported &= (weekends <= count // 25) & (WEEK.periods(days[:, 0]) < WEEK.periods(days[:, -1]))
    return np.asarray(supported)
