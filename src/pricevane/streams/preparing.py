"""From a tally to what is modelled: the part that is known, and one frame for each stream."""

from dataclasses import replace
from datetime import date

import polars as pl

from pricevane.errors import InputError, keyword
from pricevane.options.kinds import Day
from pricevane.streams.reading import Tally
from pricevane.streams.stream import DAY
from pricevane.text.reading.values import local_times

MOST_GROUPS, MOST_ROWS = 2000, 30_000_000


def end_minute(as_of: object, timezone: str) -> int | None:
    """The first minute that is not known. A date counts to its end."""
    if as_of is None:
        return None
    if ":" not in str(as_of):
        return ((Day(None, "").parse(as_of, "as_of") - date(1970, 1, 1)).days + 1) * DAY
    moment = local_times(pl.Series([str(as_of)]), timezone, "`as_of`", None).dt.epoch("s")[0]
    if moment is None:
        raise InputError(f'`as_of` is "{as_of}". Write it as 2024-03-31 or "2024-03-31 14:00".')
    return int(moment) // 60


def filtered(tally: Tally, wanted: pl.Expr) -> Tally:
    groups = None if tally.groups is None else tally.groups.filter(wanted)
    return replace(tally, total=tally.total.filter(wanted), groups=groups)


def split(tally: Tally, by: str | None, windows: int) -> list[pl.DataFrame]:
    if tally.groups is None:
        return [tally.total]
    count = tally.groups["group"].n_unique()
    if not count:
        raise InputError("No text names a commodity that the language packs know. Add your words with `pack`.")
    if count > MOST_GROUPS or count * windows > MOST_ROWS:
        raise InputError(
            f"{keyword(by=by)} gives {count:,} streams of {windows:,} windows; the limits are {MOST_GROUPS:,} "
            f"streams and {MOST_ROWS:,} rows. Choose a column with fewer values, or a longer `window`."
        )
    return tally.groups.sort("group", nulls_last=True).partition_by("group", maintain_order=True)
