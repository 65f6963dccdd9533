"""What a file says of the prices that it held before, under the same name, and now omits."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

import polars as pl

from pricevane.monitor.store.ledger import off_days, on_days

# A date this far from a file's others has the wrong year.
WRONG_YEAR = timedelta(days=300)
# Files overlap, or repeat each other, when they share this part of their rows.
MOST = 0.5
_day = pl.col("date")


@dataclass(frozen=True)
class Change:
    """Two contents of one file, as `series_id`, `date` and `price`. Neither is empty.

    rows: what it holds now, in its order.
    before: what it held, with each renamed series under its new number.
    final: the series and date of its last line then.
    overrode: the days on which it gave another price than another file does.
    """

    rows: pl.DataFrame
    before: pl.DataFrame
    final: tuple[int, date]
    overrode: pl.DataFrame

    @cached_property
    def gone(self) -> pl.DataFrame:
        return off_days(self.before, self.rows)

    @cached_property
    def _repeated(self) -> pl.DataFrame:
        return on_days(self.before, self.rows)

    @cached_property
    def _old_overlap(self) -> pl.DataFrame:
        return self.before.filter(_day.is_between(*span(self.rows)))

    @cached_property
    def _new_overlap(self) -> pl.DataFrame:
        return self.rows.filter(_day.is_between(*span(self.before)))

    @cached_property
    def _advance(self) -> timedelta:
        return span(self.rows)[1] - span(self.before)[1]

    @property
    def is_next_delivery(self) -> bool:
        """Other prices under the old name, such as the next month in latest.csv, are another file."""
        old, new, repeated = self._old_overlap, self._new_overlap, self._repeated.height
        if self._redated(self.gone):
            return False
        if new.height <= MOST * self.rows.height and repeated < MOST * old.height:
            return True  # new dates, and a few late corrections
        one_day = old.join(new, on="date", how="semi")["date"].n_unique() < 2  # which may well come in parts
        return one_day and (not repeated or repeated < MOST * min(old.height, new.height))

    @property
    def is_cut_off(self) -> bool:
        rows, (first, last), final_day = self.rows, span(self.rows), self.final[1]
        late = self.gone.filter(_day > last)
        if self._new_overlap.height < MOST * self._old_overlap.height:
            return True
        if self._redated(late):
            return False
        if late.height >= MOST * rows.height / rows["date"].n_unique():
            return True
        if self.keeps_its_end or rows.filter(_day <= span(self.before)[1]).height >= self.before.height:
            return False
        if first > span(self.before)[0] and rows["date"].is_sorted(descending=True):
            return False  # an export of the latest so many rows; were it cut off instead, it still withdraws nothing
        if rows["date"].is_sorted():  # a cut then takes the latest prices, and only those
            earlier = self.gone.filter(_day.is_between(first, last, closed="left"))
            return last < final_day or (last == final_day and earlier.is_empty())
        return self._new_overlap.height < self._old_overlap.height

    @property
    def keeps_its_end(self) -> bool:
        return not self.rows.filter(series_id=self.final[0], date=self.final[1]).is_empty()

    @cached_property
    def silent_until(self) -> date | None:
        """A file that holds only the latest dates says nothing of those before them.

        Nor does it of its first day, where a limit on its rows may have ended it.
        """
        start = span(self._repeated if self._repeated.height else self.rows)[0]
        early = self.gone.filter(_day < start)
        dropped = self.gone.filter(_day > start).join(self.rows, on="series_id", how="anti")
        early = early.join(dropped, on="series_id", how="anti")
        if early.is_empty() or self._redated(early):
            return None
        few = early.height <= self.rows.height / self.rows["date"].n_unique()
        mistyped = few and self._repeated.height and start - span(early)[1] > WRONG_YEAR + self._advance
        return None if mistyped else start

    def _redated(self, gone: pl.DataFrame) -> bool:
        """All these prices are back under other dates. Prices that merely stay the same from week to week are not."""
        if gone.is_empty():
            return False
        if gone.join(off_days(self.rows, self.before), on=["series_id", "price"], how="anti").height:
            return False
        wrong_year = self._repeated.is_empty() and self._advance > WRONG_YEAR
        return self._advance <= timedelta(0) or wrong_year or off_days(gone, self.overrode).is_empty()


def span(rows: pl.DataFrame) -> tuple[date, date]:
    first, last = rows.select(first=pl.min("date"), last=pl.max("date")).row(0)
    return first, last
