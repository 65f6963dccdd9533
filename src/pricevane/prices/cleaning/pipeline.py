"""The steps of cleaning, in their order."""

from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl

from pricevane.prices.arrays import Floats, Integers, stamps
from pricevane.prices.calendar import FREQUENCIES
from pricevane.prices.cleaning.cadence import infer_cadence, is_live
from pricevane.prices.cleaning.doubts import mark_doubtful
from pricevane.prices.cleaning.duplicates import one_price_a_day
from pricevane.prices.cleaning.flags import CONFLICT, DOUBTFUL, OUTLIER, REPAIRED, SPLICED, Flags
from pricevane.prices.cleaning.history import History, run_starts
from pricevane.prices.cleaning.periods import Notes, as_dates, by_period, period_starts
from pricevane.prices.cleaning.redenominations import splice
from pricevane.prices.cleaning.slips import LEAP, Slips
from pricevane.prices.cleaning.strays import stray_rows
from pricevane.prices.cleaning.witnesses import Markets, Witnesses
from pricevane.prices.schema import PriceTable, RawPrices

STRAY = "year far from the other dates"
CONTRADICTED = "contradicts another price of the same day"
LATE = "after the as-of date"
_NAMES = pl.Series(list(FREQUENCIES))


def clean_prices(
    raw: RawPrices,
    *,
    as_of: date | None = None,
    frequency: str | None = None,
    max_age: int | None = None,
    repair: bool = True,
) -> PriceTable:
    """Clean the prices dated up to `as_of`, as if no later one existed: `late_rejects` lists those.

    Beside PriceTable's columns, each series gets `last_seen` (the date on its last row), `cadence` (the frequency
    it can support, whichever was asked for), `interval` (its usual days between prices) and `duplicates` (how many
    of its rows repeat a day).
    """
    countries = _numbered(raw.series["country"])
    rows, positions, numbers, strays = _in_order(raw, countries, as_of)
    series, countries = raw.series[numbers], countries[numbers]
    history, used, conflict, contradicted = one_price_a_day(rows)
    left_out, duplicates = {STRAY: strays, CONTRADICTED: positions[contradicted]}, rows.count - history.count
    del rows, positions  # memory peaks further down

    flags = conflict * CONFLICT
    raw_price = history.price.copy()
    splices = _repair(history, series, countries, flags)
    if not repair:
        history.price[:], splices[:] = raw_price, 1
        flags = flags & ~(REPAIRED | SPLICED) | OUTLIER * (flags & REPAIRED > 0)

    cadence = infer_cadence(history, series["place"].to_numpy(), countries)
    chosen = np.full(len(numbers), list(FREQUENCIES).index(frequency)) if frequency else cadence.frequency
    last_day = history.day[history.last]
    known_on = np.full(len(numbers), _day(as_of)) if as_of else _latest(last_day, countries)
    series = series.hstack(
        pl.DataFrame(
            {
                "frequency": _NAMES.gather(chosen),
                "as_of": as_dates(known_on),
                "last_date": as_dates(period_starts(last_day, chosen)),
                "live": is_live(cadence, last_day, known_on, max_age),
                "doubtful": flags[history.last] & DOUBTFUL > 0,
                "last_seen": as_dates(last_day),
                "cadence": _NAMES.gather(cadence.frequency),
                "interval": cadence.interval,
                "duplicates": duplicates.astype(np.uint32),
            }
        )
    )
    rejects = [raw.rejects, *(_rejects(raw, raw.rows[at], reason) for reason, at in left_out.items() if len(at))]
    history = replace(history)  # without its cached arrays
    prices = by_period(history, Notes(raw_price, flags, used, splices), numbers, chosen)
    return PriceTable(series, prices, pl.concat(rejects))


def late_rejects(raw: RawPrices, as_of: date) -> pl.DataFrame:
    """The rows that `as_of` cuts off, in the form of rejects. A backtest has no use for them at each origin."""
    return _rejects(raw, raw.rows.filter(pl.col("date") > as_of), LATE)


def _in_order(raw: RawPrices, countries: Integers, as_of: date | None) -> tuple[History, Integers, Integers, Integers]:
    """The rows that count; their positions in `raw.rows`; their series' numbers; and the strays' positions."""
    series, day = raw.rows["series"].to_numpy(), raw.rows["date"].to_physical().to_numpy()
    if as_of:
        early = np.flatnonzero(day <= _day(as_of))
        positions: Integers = early[_sorting(series[early], day[early])]
    else:
        positions = _sorting(series, day)
    series, day = series[positions], day[positions]
    stray = stray_rows(countries[series], series, day, future=as_of is None)
    strays = positions[stray]
    if len(strays):
        positions, series, day = positions[~stray], series[~stray], day[~stray]
    starts = np.flatnonzero(run_starts(series))
    history = History(np.append(starts, len(series)), day, raw.rows["price"].to_numpy()[positions])
    return history, positions, series[starts], strays


def _sorting(series: Integers, day: Integers) -> Integers:
    """The stable order by series and day. NumPy sorts 16-bit digits by radix, in linear time."""
    keys = (day - day.min(initial=0), series)
    shifts = [(key, shift) for key in keys for shift in (0, 16) if not shift or key.max(initial=0) >> shift]
    return np.lexsort([(key >> shift).astype(np.uint16) for key, shift in shifts])


def _repair(history: History, series: pl.DataFrame, countries: Integers, flags: Flags) -> Floats:
    """Repair `history` in place, mark `flags`, and return each price's splice factor."""
    peers = series["peers"].to_numpy().astype(np.int64)
    markets = Markets(
        peers=Witnesses(history, peers),
        nearby=Witnesses(history, _combined(peers, series["region"])),
        currency=Witnesses(history, _combined(countries, series["currency"])),
    )
    slips = Slips(history, markets, series["base_amount"].cast(pl.Float64).to_numpy(), flags)
    splices = np.ones(len(flags))
    leaps = history.jumps(LEAP)
    if len(leaps):
        leaps = slips.repair(leaps)
        restated, factors = splice(history, markets, leaps, flags)
        splices[restated] = factors
        if len(restated):  # a slip can hide in the shadow of a redenomination
            leaps = history.jumps(LEAP)
            slips.repair(leaps[np.isin(history.series[leaps], history.series[restated])])
    slips.repair_newcomers()
    mark_doubtful(history, markets, flags)
    return splices


def _numbered(labels: pl.Series) -> Integers:
    return labels.rank("dense").fill_null(0).to_numpy().astype(np.int32)


def _combined(groups: Integers, labels: pl.Series) -> Integers:
    return np.unique(stamps(groups, _numbered(labels)), return_inverse=True)[1]


def _latest(days: Integers, countries: Integers) -> Integers:
    latest = np.full(int(countries.max(initial=0)) + 1, np.iinfo(np.int32).min, np.int32)
    np.maximum.at(latest, countries, days)
    return np.asarray(latest[countries])


def _day(when: date) -> int:
    return when.toordinal() - date(1970, 1, 1).toordinal()


def _rejects(raw: RawPrices, rows: pl.DataFrame, reason: str) -> pl.DataFrame:
    return rows.with_columns(reason=pl.lit(reason)).select(raw.rejects.columns).cast(raw.rejects.schema)
