"""Rows whose year was mistyped, so that they lie far outside their country's other dates."""

import numpy as np
import polars as pl

from pricevane.prices.arrays import Integers, Mask, stamps
from pricevane.prices.calendar import MONTH
from pricevane.prices.cleaning.history import run_starts

YEAR = 365
ANY_ROWS_BEYOND, LONE_DATE_BEFORE, LONE_DATE_AFTER = 20 * YEAR, 9 * YEAR, 3 * YEAR
MOST_MISTYPED = 1 / 20  # of the other rows
UNUSUAL_GAP = 2.5  # times the usual one
OUTNUMBERED = 5  # times
SHORTEST_GAP = 93  # days; one row later than this would leave every monthly series stale
FEW_ROWS = 3
RECENT_DATES, USUAL_GAPS = 6, 12  # that show how many rows a date has, and how far apart dates are


def mistyped_years(country: Integers, series: Integers, day: Integers, *, future: bool) -> Mask:
    """`future` is off where the caller has said up to which date the rows are real."""
    mistyped = np.zeros(len(day), np.bool_)
    tally = pl.Series("stamp", stamps(country, day)).value_counts().sort("stamp")
    dates, counts = tally["stamp"].to_numpy(), tally["count"].to_numpy().astype(np.int64)
    owners = (dates + (1 << 31)) >> 32
    bounds = np.append(np.flatnonzero(run_starts(owners)), len(dates))
    for owner in np.unique(owners[1:][(np.diff(dates) >= SHORTEST_GAP) & (np.diff(owners) == 0)]):
        own = slice(*bounds[np.searchsorted(owners[bounds[:-1]], owner) + np.arange(2)])
        days, rows = dates[own] - (owner << 32), counts[own]
        end = _real_dates(days, rows, past=False) if future else len(days)
        if future and rows[end - 1] == 1 and end > 2 and days[end - 1] - days[end - 2] >= SHORTEST_GAP:
            end -= _fills_a_hole(series, day, int(np.flatnonzero((day == days[end - 1]) & (country == owner))[0]))
        start = end - _real_dates(-days[:end][::-1], rows[:end][::-1], past=True)
        if start or end < len(days):
            mistyped |= (country == owner) & ((day < days[start]) | (day > days[end - 1]))
    return mistyped


def _real_dates(days: Integers, rows: Integers, *, past: bool) -> int:
    """How many of the rising `days` are left once the mistyped ones are peeled off their end."""
    gaps = np.diff(days)
    end = len(days)
    for cut in np.flatnonzero(gaps >= SHORTEST_GAP)[::-1] + 1:
        gap, outside, inside = gaps[cut - 1], rows[cut:end].sum(), rows[:cut].sum()
        if outside > max(inside * MOST_MISTYPED, 1) or inside < 2:
            break
        # Yearly data has long gaps by nature.
        if cut > 1 and gap < UNUSUAL_GAP * np.median(gaps[max(cut - 1 - USUAL_GAPS, 0) : cut - 1]):
            continue
        # The shorter the gap, the lonelier the rows must be. Files often do start with a few early prices.
        few = outside <= FEW_ROWS
        far = gap > ANY_ROWS_BEYOND or (
            few and end - cut == 1 and gap > (LONE_DATE_BEFORE if past else LONE_DATE_AFTER)
        )
        if far or (few and not past and rows[max(cut - RECENT_DATES, 0) : cut].max() >= OUTNUMBERED * outside):
            end = int(cut)
    return end


def _fills_a_hole(series: Integers, day: Integers, row: int) -> bool:
    """Whether the row's series lacks just that month of a year or two before, which is where it belongs."""
    months = MONTH.periods(day[series == series[row]])
    month = MONTH.periods(day[row : row + 1])[0]
    return any(np.isin(month - back + np.arange(-1, 2), months).tolist() == [True, False, True] for back in (12, 24))
