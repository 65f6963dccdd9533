"""Inflation, predicted from news."""

import math
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from pricevane.articles.inflation.auto import HALF_LIFE
from pricevane.articles.inflation.study import Study, scores
from pricevane.articles.inflation.telling import tell_if_open, tell_record
from pricevane.articles.inflation.windows import Window, monthly_sentiment
from pricevane.articles.scoring import Scores
from pricevane.errors import InputError
from pricevane.options.articles import InflationOptions
from pricevane.prices.calendar import MONTH
from pricevane.prices.cpi import NONE_OUT, main_basket, read_cpi, read_survey
from pricevane.prices.loading import read_raw
from pricevane.prices.schema import HEADLINE
from pricevane.results.result import Result, table

if TYPE_CHECKING:
    from pricevane.results.articles import Articles

SENTENCES = 5  # for each month and basket


class Inflation(Result):
    """Monthly sentiment, and inflation as predicted when each month's news window closed. From `Articles.inflation`.

    Example:
        >>> inflation = pricevane.load_articles("articles.csv").inflation("cpi.csv")
        >>> inflation.predictions, inflation.scores
    """

    def __init__(self, articles: "Articles", options: InflationOptions, indices: pl.DataFrame | None = None) -> None:
        """`indices` stand in for the option `cpi`, where `read_cpi` has read them already."""
        self.articles, self.options = articles, options
        self._window = Window(options.window_start, options.window_end, options.cpi_delay)
        if indices is not None:
            self._indices = indices

    def summary(self) -> str:
        return f"Inflation with {self.options.model}"

    @table
    def predictions(self) -> pl.DataFrame:
        """Predicted and actual inflation in percent: month on month, and year on year in the columns ending in _yoy."""
        return self._predicted[0]

    @table
    def scores(self) -> pl.DataFrame:
        """The errors out of sample, beside those of the same model without news, and of any survey."""
        return self._predicted[1]

    @table
    def counts(self) -> pl.DataFrame:
        """The articles and the sentiment of each month and basket."""
        return self._study.counts()

    @table
    def univariate(self) -> pl.DataFrame:
        """The paper's regression of each basket's inflation on its own sentiment."""
        return _regression(self._study.univariate())

    @table
    def multivariate(self) -> pl.DataFrame:
        """The paper's regression of headline inflation on five sentiments and the shocks."""
        if HEADLINE not in self._indices["basket"]:
            raise InputError("The multivariate table needs the headline index. Add it to `cpi`.")
        return _regression(self._study.multivariate())

    @table
    def sentences(self) -> pl.DataFrame:
        """The five sentences that weighed most in each month and basket."""
        self._study  # noqa: B018  (it refuses what the other tables refuse)
        rows = self.evidence.sort("month", "basket", -pl.col("part").abs(), "article", "line")
        rows = rows.filter(pl.int_range(pl.len()).over("month", "basket") < SENTENCES)
        return rows.select("month", pl.col("basket").cast(pl.String), "id", "date", "sentence", "about", "part")

    @cached_property
    def sentiment(self) -> pl.DataFrame:
        """The sentiment of each month and basket that has articles. It needs no price index."""
        half_life = HALF_LIFE if self.options.model == "auto" else math.inf
        return monthly_sentiment(self._news.by_basket(), self._window, half_life)

    @property
    def evidence(self) -> pl.DataFrame:
        """Every sentence that bears on a month's sentiment. It needs no price index."""
        return self._news.evidence().with_columns(month=self._window.month_of(pl.col("date"))).drop_nulls("month")

    @cached_property
    def _news(self) -> Scores:
        return self.articles._scores_by(self.options.as_of)

    @cached_property
    def _indices(self) -> pl.DataFrame:
        if self.options.cpi is None:
            raise InputError("Inflation is predicted from a consumer price index. Give one with `cpi`.")
        return self.options.cpi.read(read_cpi, sector=self.options.sector, as_of=self.options.as_of)

    @cached_property
    def _study(self) -> Study:
        """Monthly sentiment beside the indices and market prices that were out by the as-of date."""
        indices, window, as_of = self._indices, self._window, self.options.as_of
        raw = self.options.prices.read(read_raw, self.options, as_of) if self.options.prices else None
        market = None if raw is None else raw.rows.filter(pl.col("date") <= (as_of or date.max))
        if as_of is not None:
            indices = indices.filter(pl.col("month") <= MONTH.dates(window.released(np.array([as_of], "M8[D]")))[0])
        if not self.sentiment.height:
            raise InputError(
                f"No article from day {window.start} to day {window.end} of a month is about any basket. "
                "See how pricevane news reads each. `window_start` and `window_end` widen the window."
            )
        if not indices.height:
            raise InputError(NONE_OUT)
        return Study.of(self.sentiment, indices, window, sorted(set(self.options.shock)), market)

    @cached_property
    def _predicted(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The predictions and their scores, since the log gives the one with the other."""
        options, survey = self.options, None
        if options.compare:
            survey = options.compare.read(read_survey, main_basket(self._indices))
            survey = survey.with_columns(measure=pl.lit(options.compare_measure))
        predictions = self._study.predictions(options.model)
        first = (options.start or date.min).replace(day=1)
        record = scores(predictions.filter(pl.col("month") >= first), options.model, survey)
        tell_record(record, options.model, survey is not None)
        tell_if_open(self._news.articles["date"], predictions["window_end"])
        return predictions, record


def _regression(terms: list[dict[str, Any]]) -> pl.DataFrame:
    if not terms:
        raise InputError("A regression needs 12 months with both news and inflation. Give a longer span.")
    return pl.DataFrame(terms).fill_nan(None)
