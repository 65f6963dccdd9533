"""What posts and news add to the bulletin. A part that the texts cannot support is left out, with a notice."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import polars as pl

from pricevane.api.inflation import study_as_of
from pricevane.api.news import score_articles
from pricevane.api.nowcast import nowcast
from pricevane.api.quotes import find_quotes
from pricevane.api.volume import volume
from pricevane.articles.inflation import study
from pricevane.articles.inflation.auto import HALF_LIFE
from pricevane.articles.inflation.windows import Window, monthly_sentiment
from pricevane.bulletin.findings import News, Posts
from pricevane.errors import InputError
from pricevane.options.posts import LONGEST_OFFICIAL_LAG
from pricevane.options.wording import as_keyword, reworded
from pricevane.posts.nowcast.scores import score
from pricevane.prices.schema import PriceTable, RawPrices
from pricevane.text.languages import PackFiles
from pricevane.text.reading import TextData

FEWEST_DAYS_FOR_DAILY = 28
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TextReader:
    """Texts run on past the prices' last date, which is their use, unless the caller gave `as_of`."""

    as_of: date | None
    timezone: str
    pack: PackFiles
    notices: list[str] = field(default_factory=list)

    def posts(self, posts: TextData, official: RawPrices, prices: PriceTable, lag: int | None) -> Posts:
        currencies = prices.series.filter("live")["currency"].drop_nulls().mode().sort()
        currency = next((each for each in currencies if re.fullmatch("[A-Za-z]{3}", each)), None)
        found = find_quotes(posts, pack=self.pack, currency=currency, count=["days", "minutes"], timezone=self.timezone)
        end = self.as_of or found.days.select(pl.max("date")).item()
        quotes, days = found.quotes.filter(pl.col("time").dt.date() <= end), found.days.filter(pl.col("date") <= end)
        shared: dict[str, Any] = {"pack": self.pack, "timezone": self.timezone}
        lag = _seen_lag(official, end) if lag is None else lag
        nowcasts = self._attempt("nowcast", lambda: nowcast(quotes, official, as_of=end, official_lag=lag, **shared))
        window = "1d" if days.height >= FEWEST_DAYS_FOR_DAILY else "1h"
        times = found.minutes.select(pl.col("time").repeat_by("posts").explode())  # so the files are read once
        counts = self._attempt("count of posts", lambda: volume(times, window, as_of=self.as_of, **shared))
        scored = nowcasts.filter(~pl.col("training")).drop_nulls("official") if nowcasts.height else nowcasts
        parts = scored.partition_by("commodity") if scored.height else []
        scores = [score(rows).select(pl.lit(rows["commodity"][0]).alias("commodity"), pl.all()) for rows in parts]
        return Posts(quotes, nowcasts, pl.concat(scores, how="diagonal") if scores else pl.DataFrame(), counts, lag)

    def news(self, articles: TextData, indices: pl.DataFrame | None) -> News:
        window = Window(20, 10, 12)
        scored = score_articles(
            articles, {"pack": self.pack, "timezone": self.timezone}, sentences="scored", as_of=self.as_of
        )
        sentiment = monthly_sentiment(scored.by_basket(), window, HALF_LIFE).cast({"basket": pl.String})
        sentences = (
            scored.evidence()
            .filter(window.month_of(pl.col("date")) == sentiment.select(pl.max("month")).to_series())
            .sort(-pl.col("part").abs(), "article", "line", "basket")
            .select(pl.col("basket").cast(pl.String), "id", "date", "sentence", "part")
        )
        outlook = pl.DataFrame()
        if not sentiment.height:
            self.notices.append("No article in any month's news window is about prices, so there is no news section.")
        elif indices is not None:
            outlook = self._attempt(
                "inflation outlook",
                lambda: study_as_of(self.as_of, sentiment, indices, window, [], None).predictions("auto"),
            )
        scores = study.scores(outlook, "auto", None) if outlook.height else outlook
        return News(scored.article_table(), sentiment, sentences, outlook, scores)

    def _attempt(self, part: str, make: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        try:
            return make()
        except InputError as error:
            self.notices.append(f"There is no {part}. {reworded(str(error), as_keyword, ())}")
            log.warning("%s", self.notices[-1])
            return pl.DataFrame()


def _seen_lag(official: RawPrices, end: date | None) -> int:
    """The newest price's age on the last day. A shorter delay would flatter the record of today's nowcast."""
    ages = official.rows.select(age=(pl.lit(end, pl.Date) - pl.col("date")).dt.total_days()).filter(pl.col("age") >= 0)
    return int(ages.select(pl.min("age").clip(1, LONGEST_OFFICIAL_LAG).fill_null(1)).item())
