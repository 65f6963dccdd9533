"""How many messages come, and how many will."""

import logging
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from pricevane.errors import InputError
from pricevane.options.inputs import TextReading
from pricevane.options.posts import VolumeOptions
from pricevane.parallel.mapping import parallel_map
from pricevane.prices.arrays import Mask
from pricevane.results.result import Result, table
from pricevane.streams.paper import lags_of
from pricevane.streams.preparing import end_minute, filtered, split
from pricevane.streams.reading import Tally, read_tally
from pricevane.streams.running import score_table, window_table
from pricevane.streams.stream import Stream
from pricevane.streams.windows import Grid, lay_grid, outlying_times, parse_window

if TYPE_CHECKING:
    from pricevane.results.posts import Posts

log = logging.getLogger(__name__)


class Volume(Result):
    """Counts of messages by window, with their forecasts, bursts and outages. From `Posts.volume`.

    Example:
        >>> volume = pricevane.load_posts("posts.jsonl").volume("1h", horizon=12)
        >>> volume.windows, volume.bursts
    """

    def __init__(self, posts: "Posts", options: VolumeOptions, only: str | None = None) -> None:
        """A caller that wants `only` the bursts or the outages is spared the memory of all other windows."""
        self.posts, self.options, self._only = posts, options, only
        self._minutes = None if options.window is None else parse_window(options.window)
        self._lags = options.lags or "C3"
        if self._minutes:
            lags_of(self._lags, self._minutes)

    @table
    def windows(self) -> pl.DataFrame:
        """Each window's count, and its forecast from earlier windows with a 95% interval. Those ahead have no count."""
        options = self.options
        flags = {"bursts": pl.col("burst"), "outages": pl.col("outage")}
        wanted = flags.get(self._only or "", pl.col("step") <= options.horizon)
        return self._by_stream(
            lambda stream, outage: window_table(stream, outage, options.model, self._lags, options.rarity).filter(
                wanted
            )
        )

    @table
    def bursts(self) -> pl.DataFrame:
        """The windows with far more messages than usual."""
        return self.windows.filter("burst")

    @table
    def outages(self) -> pl.DataFrame:
        """The windows in which the collector seems to have been down."""
        return self.windows.filter("outage")

    @table
    def scores(self) -> pl.DataFrame:
        """Each model's errors on the last 15% of the windows."""
        return self._by_stream(lambda stream, _: score_table(stream))

    @table
    def dropped(self) -> pl.DataFrame:
        """The times that were left out, since they lie far from all the others."""
        far = outlying_times(self._tally.total)
        return far.select(time=pl.from_epoch("second"), count="count", reason=pl.lit("far from all other times"))

    @cached_property
    def _end(self) -> int | None:
        return end_minute(self.options.as_of, self.posts.options.timezone)

    @cached_property
    def _tally(self) -> Tally:
        end, by, reading = self._end, self.options.by, self.posts.options
        if by or (minutes := self.posts._minutes()) is None:
            tally = read_tally(self.posts.data, by, reading.pack, reading.values(TextReading))
        else:
            tally = Tally(minutes.select(second=pl.col("time").dt.epoch("s"), count="posts"), None, ready=False)
        if end is not None and (tally := filtered(tally, pl.col("second") < 60 * end)).total.is_empty():
            raise InputError(f"Nothing is dated before {self.options.as_of}. Give a later `as_of`.")
        return tally

    @cached_property
    def _laid_out(self) -> tuple[Tally, Grid]:
        tally, far = self._tally, self.dropped["time"]
        if len(far):
            told = "Left out %d time(s) far from all the others, as %s. `table='dropped'` lists them."
            log.warning(told, len(far), far[0])
            tally = filtered(tally, ~pl.col("second").is_in(far.dt.epoch("s").to_list()))
        grid = lay_grid(tally, self._minutes, max(self.options.horizon, 1), self.posts.options.timezone, self._end)
        if (outages := int(grid.down.any(axis=1).sum())) and self._only != "outages":
            log.warning("The collector seems down in %d window(s). `table='outages'` lists them.", outages)
        return tally, grid

    def _by_stream(self, analyse: Callable[[Stream, Mask], pl.DataFrame]) -> pl.DataFrame:
        (tally, grid), by = self._laid_out, self.options.by

        def run(rows: pl.DataFrame) -> pl.DataFrame:
            made = analyse(*grid.stream(rows))
            if not by:
                return made
            return made.select(pl.lit(rows["group"][0], pl.String).alias(f"{by}_" if by in made else by), pl.all())

        return pl.concat(parallel_map(run, split(tally, by, len(grid.exposure)), "Modelling streams"))
