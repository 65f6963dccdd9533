"""What things cost today."""

import logging
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from pricevane.errors import InputError
from pricevane.options.posts import NowcastOptions
from pricevane.posts.nowcast.accounts import accounts, credibility, judged
from pricevane.posts.nowcast.analyses import Study
from pricevane.posts.nowcast.auto import kinds
from pricevane.posts.nowcast.paper import delta_table
from pricevane.posts.nowcast.preparing import day_number, prepare
from pricevane.posts.nowcast.stream import Stream
from pricevane.results.result import Result, table
from pricevane.tables.text import listed

if TYPE_CHECKING:
    from pricevane.results.posts import Posts

log = logging.getLogger(__name__)


class Nowcast(Result):
    """Each day's price of each commodity, and how well that matched the official prices. From `Posts.nowcast`.

    Example:
        >>> nowcast = pricevane.load_posts("posts.jsonl").nowcast("official.csv", official_lag=14)
        >>> nowcast.nowcasts, nowcast.scores
    """

    def __init__(self, posts: "Posts", options: NowcastOptions) -> None:
        self.posts, self.options = posts, options
        self._models = list(dict.fromkeys(options.model or ["auto"]))

    def summary(self) -> str:
        return f"Nowcast with {', '.join(self._models)}"

    @table
    def nowcasts(self) -> pl.DataFrame:
        """The price on each day, with its intervals."""
        return pl.concat((study.rows for study in self._studies), how="diagonal")

    @table
    def scores(self) -> pl.DataFrame:
        """The errors against the official prices, beside those of the last official price."""
        return self._scored(Study.scores).unique(["commodity", "model"], keep="last", maintain_order=True)

    @table
    def lags(self) -> pl.DataFrame:
        """The correlation with the official prices of earlier and later days."""
        return self._scored(Study.lags)

    @table
    def volume(self) -> pl.DataFrame:
        """The number of quotations and the error, when prices rise, stay or fall."""
        return self._scored(Study.volume)

    @table
    def deletion(self) -> pl.DataFrame:
        """How the errors grow when quotations are deleted at random. It runs the model many times."""
        return self._scored(Study.deletion)

    @table
    def delta(self) -> pl.DataFrame:
        """How the paper's model fits in training, for each limit on a day's change."""
        self._require_prices()
        return self._by_commodity(delta_table)

    @table
    def kinds(self) -> pl.DataFrame:
        """What the default model has learned of each kind of quotation."""
        return self._by_commodity(kinds)

    @table
    def accounts(self) -> pl.DataFrame:
        """Each author's quotations, and how many of them the model believed."""
        if len(self._models) > 1:
            raise InputError(f"Authors are judged by one `model`, not by {listed(self._models)}.")
        quotes, streams = self._prepared
        authors = accounts(quotes, pl.concat(judged(stream, self._models[0]) for stream in streams))
        if authors.is_empty():
            raise InputError("This table needs authors, and no quotation has one. See `column={'author': 'HEADER'}`.")
        return authors

    @table
    def credibility(self) -> pl.DataFrame:
        """Whether authors with more followers or more quotations are believed more often."""
        return credibility(self.accounts)

    @cached_property
    def _prepared(self) -> tuple[pl.DataFrame, list[Stream]]:
        return prepare(self.posts.data, self.posts.options, self.options, self.posts._find)

    @cached_property
    def _studies(self) -> list[Study]:
        first, (_, streams) = day_number(self.options.score_from), self._prepared
        studies = [Study(stream, model, first, self.options.repeats) for stream in streams for model in self._models]
        for number, study in enumerate(studies, 1):
            log.info("Nowcasting %s with %s (%d of %d).", study.stream.commodity, study.model, number, len(studies))
            _ = study.rows  # worked out here, so that the log shows the progress
        return studies

    def _scored(self, analyse: Callable[[Study], pl.DataFrame]) -> pl.DataFrame:
        self._require_prices()
        parts = []
        for study in self._studies:
            if study.rows.filter(study.scored).height:
                parts.append(_labelled(analyse(study), commodity=study.stream.commodity, model=study.model))
            else:
                log.warning("%s has no official price to be scored against.", study.stream.commodity)
        if not parts:
            raise InputError(
                "No day has an official price after training. Give a smaller `train_days` or an earlier `score_from`."
            )
        return pl.concat(parts, how="diagonal")

    def _by_commodity(self, analyse: Callable[[Stream], pl.DataFrame]) -> pl.DataFrame:
        _, streams = self._prepared
        return pl.concat(_labelled(analyse(stream), commodity=stream.commodity) for stream in streams)

    def _require_prices(self) -> None:
        if self.options.prices is None:
            raise InputError("This table compares with official prices. Give them with `prices`.")


def _labelled(rows: pl.DataFrame, **labels: str) -> pl.DataFrame:
    absent = {name: pl.lit(label) for name, label in labels.items() if name not in rows}
    return rows.with_columns(**absent).select(*labels, pl.exclude(*labels))
