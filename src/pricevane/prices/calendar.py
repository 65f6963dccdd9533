"""Frequencies, and the whole numbers that stand for their periods."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

_EPOCH_WEEKDAY = 3  # 1 January 1970 was a Thursday


@dataclass(frozen=True)
class Frequency:
    """Periods are numbered from 1970, without holes: the period after `n` is `n + 1`."""

    name: str
    days: float  # the mean length of a period
    season: int  # periods in the cycle that seasonal models fit: a week for days, else a year

    @property
    def per_year(self) -> float:
        return 365.25 / self.days

    def periods(self, dates: ArrayLike) -> NDArray[np.int64]:
        """The period that holds each date. Weeks start on Monday; a weekend belongs to its Friday."""
        days = np.asarray(dates, dtype="datetime64[D]")
        if self.name in ("month", "quarter"):
            return days.astype("datetime64[M]").astype(np.int64) // (12 // self.season)
        if self.name == "day":
            return days.astype(np.int64)
        week, weekday = np.divmod(days.astype(np.int64) + _EPOCH_WEEKDAY, 7)
        return np.asarray(week if self.name == "week" else 5 * week + np.minimum(weekday, 4))

    def period(self, day: date) -> int:
        return int(self.periods([np.datetime64(day)])[0])

    def starts(self, periods: ArrayLike) -> NDArray[np.datetime64]:
        """The first day of each period."""
        numbers = np.asarray(periods, dtype=np.int64)
        if self.name in ("month", "quarter"):
            return (numbers * (12 // self.season)).astype("datetime64[M]").astype("datetime64[D]")
        if self.name == "week":
            numbers = 7 * numbers - _EPOCH_WEEKDAY
        elif self.name == "weekday":
            numbers = 7 * (numbers // 5) + numbers % 5 - _EPOCH_WEEKDAY
        return numbers.astype("datetime64[D]")

    def dates(self, periods: ArrayLike) -> pl.Series:
        return pl.Series("date", self.starts(periods), dtype=pl.Date)

    def last_day(self, period: int) -> date:
        day: date = (self.starts([period + 1])[0] - np.timedelta64(1, "D")).item()
        return day


DAY = Frequency("day", 1, 7)
WEEKDAY = Frequency("weekday", 7 / 5, 5)
WEEK = Frequency("week", 7, 52)
MONTH = Frequency("month", 365.25 / 12, 12)
QUARTER = Frequency("quarter", 365.25 / 4, 4)
FREQUENCIES = {frequency.name: frequency for frequency in (DAY, WEEKDAY, WEEK, MONTH, QUARTER)}
