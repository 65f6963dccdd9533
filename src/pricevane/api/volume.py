"""pricevane.volume"""

import logging
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Unpack

import polars as pl

from pricevane.api.options import TextOptions, as_date, check_names
from pricevane.errors import InputError, require_between, require_choice
from pricevane.parallel.mapping import parallel_map
from pricevane.streams.paper import LAG_SETS, lags_of
from pricevane.streams.reading import Tally, read_tally
from pricevane.streams.running import MODELS, score_table, window_table
from pricevane.streams.windows import lay_grid, parse_window, stray_times
from pricevane.text.languages import PackFiles
from pricevane.text.reading import TextData
from pricevane.text.reading.values import check_timezone, local_times

log = logging.getLogger(__name__)
TABLES = ("windows", "bursts", "outages", "scores", "dropped")
LONGEST_HORIZON, MOST_GROUPS, MOST_ROWS = 20_000, 2000, 30_000_000


def volume(
    data: TextData,
    window: str | timedelta | None = None,
    *,
    horizon: int = 0,
    model: str = "auto",
    lags: str | None = None,
    by: str | None = None,
    rarity: int = 10,
    as_of: datetime | date | str | None = None,
    pack: PackFiles = None,
    table: str = "windows",
    **options: Unpack[TextOptions],
) -> pl.DataFrame:
    """Count messages by window, with each window's forecast from earlier ones, a 95% interval, bursts and outages.

    `data` is posts, timestamps or ready counts. `horizon` adds windows ahead, whose `count` is null. `model` is auto,
    or the paper's nar or ar with `lags` C1 to C8. `by` is "commodity" or a column. A burst is a surge that the stream
    reaches on one day in `rarity`. `table` is windows, bursts, outages, scores (the paper's MSE and R) or dropped.
    """
    check_names(options, TextOptions)
    require_between("--horizon", horizon, 0, LONGEST_HORIZON)
    require_between("--rarity", rarity, 2, 365)
    require_choice("--model", model, MODELS)
    require_choice("--table", table, TABLES)
    lag_set = _lag_set(model, lags)
    minutes = None if window is None else parse_window(window)
    if minutes:
        lags_of(lag_set, minutes)
    timezone = options.get("timezone", "UTC")
    check_timezone(timezone)
    end = _end(as_of, timezone)

    tally = read_tally(data, by, pack, options)
    if end is not None:
        tally = _kept(tally, pl.col("second") < 60 * end)
        if tally.total.is_empty():
            raise InputError(f"Nothing is dated before --as-of {as_of}. Give a later one.")
    strays = stray_times(tally.total)
    dropped = strays.select(time=pl.from_epoch("second"), count="count", reason=pl.lit("far from all other times"))
    if table == "dropped":
        return dropped
    if strays.height:
        told = "Left out %d time(s) far from all the others, as %s. --table dropped lists them."
        log.warning(told, strays.height, dropped["time"][0])
        tally = _kept(tally, ~pl.col("second").is_in(strays["second"].to_list()))
    grid = lay_grid(tally, minutes, max(horizon, 1), timezone, end)
    if (outages := int(grid.down.any(axis=1).sum())) and table != "outages":
        log.warning("The collector seems down in %d window(s); `volume --table outages` lists them.", outages)

    def run(rows: pl.DataFrame) -> pl.DataFrame:
        stream, outage = grid.stream(rows)
        made = score_table(stream) if table == "scores" else window_table(stream, outage, model, lag_set, rarity)
        if table == "windows":
            made = made.filter(pl.col("step") <= horizon)
        elif table != "scores":
            made = made.filter(table.removesuffix("s"))
        if not by:
            return made
        return made.select(pl.lit(rows["group"][0], pl.String).alias(f"{by}_" if by in made else by), pl.all())

    return pl.concat(parallel_map(run, _parts(tally, by, len(grid.exposure)), "Modelling streams"))


def _lag_set(model: str, lags: str | None) -> str:
    if lags is None:
        return "C3"
    if model == "auto":
        raise InputError("--lags is for the paper's models. Add --model nar or --model ar, or leave it out.")
    name = "daily" if str(lags).lower() == "daily" else str(lags).upper()
    require_choice("--lags", name, (*LAG_SETS, "daily"))
    return name


def _end(as_of: datetime | date | str | None, timezone: str) -> int | None:
    """The first minute that is not known. A date counts to its end."""
    if ":" not in str(as_of):
        day = as_date("--as-of", as_of)
        return None if day is None else ((day - date(1970, 1, 1)).days + 1) * 1440
    moment = local_times(pl.Series([str(as_of)]), timezone, "--as-of", None).dt.epoch("s")[0]
    if moment is None:
        raise InputError(f'--as-of is "{as_of}". Write it as 2024-03-31 or "2024-03-31 14:00".')
    return int(moment) // 60


def _kept(tally: Tally, wanted: pl.Expr) -> Tally:
    groups = None if tally.groups is None else tally.groups.filter(wanted)
    return replace(tally, total=tally.total.filter(wanted), groups=groups)


def _parts(tally: Tally, by: str | None, windows: int) -> list[pl.DataFrame]:
    if tally.groups is None:
        return [tally.total]
    count = tally.groups["group"].n_unique()
    if not count:
        raise InputError("No text names a commodity that the language packs know. Add your words with --pack FILE.")
    if count > MOST_GROUPS or count * windows > MOST_ROWS:
        raise InputError(
            f"--by {by} gives {count:,} streams of {windows:,} windows; the limits are {MOST_GROUPS:,} streams and "
            f"{MOST_ROWS:,} rows. Choose a column with fewer values, or a longer --window."
        )
    return tally.groups.sort("group", nulls_last=True).partition_by("group", maintain_order=True)
