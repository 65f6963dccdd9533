"""What a bulletin is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from pricevane.forecasting.backtest import Past
from pricevane.markets.basket.costs import Basket
from pricevane.markets.basket.items import Item
from pricevane.markets.basket.outlook import basket_outlook
from pricevane.markets.changes import CHANGES, price_changes
from pricevane.markets.outlook import Outlook, as_forecasts
from pricevane.markets.record import recent_history
from pricevane.markets.spread import market_grid, prevalence, silent_markets
from pricevane.markets.terms import terms_of_trade
from pricevane.markets.track import HISTORY_MONTHS, Track
from pricevane.markets.watch import IS_FOOD, SIGNALS, market_list, watch_list
from pricevane.prices.schema import PriceTable, RawPrices

GROUPS = {"food": "Food", "non-food": "Non-food", "other": "Wages and exchange rates", "stale": "Stale"}


@dataclass(frozen=True)
class Posts:
    """The default tables of `quotes`, `nowcast` and `volume`, and the nowcast's scores. Any can be empty.

    `lag` is the days after which the nowcast took an official price to be known.
    """

    quotes: pl.DataFrame
    nowcasts: pl.DataFrame
    scores: pl.DataFrame
    volume: pl.DataFrame
    lag: int


@dataclass(frozen=True)
class News:
    """The table of `news`, monthly `sentiment` by basket, and the `sentences` behind its last month.

    The rest is empty without a CPI.
    """

    articles: pl.DataFrame
    sentiment: pl.DataFrame
    sentences: pl.DataFrame
    inflation: pl.DataFrame
    scores: pl.DataFrame


@dataclass(frozen=True)
class Findings:
    """`prices` are monthly, and `counts` tell what became of the rows. Each table is worked out once."""

    raw: RawPrices
    prices: PriceTable
    pasts: Sequence[Past]
    counts: Mapping[str, int]
    outlook: Outlook
    items: Sequence[Item] = ()
    basket: Basket | None = None
    posts: Posts | None = None
    news: News | None = None
    notices: Sequence[str] = ()

    @cached_property
    def alerts(self) -> pl.DataFrame:
        return self.outlook.table(self.prices)

    @cached_property
    def forecasts(self) -> pl.DataFrame:
        details = self.prices.series.select("series", "frequency", "doubtful")
        return as_forecasts(self.alerts).join(details, on="series", maintain_order="left")

    @cached_property
    def changes(self) -> pl.DataFrame:
        return price_changes(self.prices)

    @cached_property
    def watch(self) -> pl.DataFrame:
        return watch_list(self.alerts, self.prices, self.changes)

    @cached_property
    def markets(self) -> pl.DataFrame:
        return market_list(self.watch, self.prices.series)

    @cached_property
    def history(self) -> pl.DataFrame:
        return recent_history(self.pasts, HISTORY_MONTHS)

    @cached_property
    def grid(self) -> pl.DataFrame:
        # With a late --as-of and a long --max-age, no recent month has a price.
        return market_grid(self.history if self.history.height else self.alerts.clear(), self.raw.series)

    @cached_property
    def prevalence(self) -> pl.DataFrame:
        return prevalence(self.grid)

    @cached_property
    def silent(self) -> pl.DataFrame:
        return silent_markets(self.prices.series)

    @cached_property
    def terms(self) -> pl.DataFrame:
        return terms_of_trade(self.prices)

    @cached_property
    def costs(self) -> pl.DataFrame:
        return basket_outlook(self.basket, self.forecasts) if self.basket else pl.DataFrame()

    @cached_property
    def track(self) -> Track:
        return Track.of(self.pasts, self.outlook)

    @cached_property
    def scores(self) -> pl.DataFrame:
        return self.track.scores()

    @cached_property
    def warnings(self) -> pl.DataFrame:
        return self.track.warnings(self.history)

    @cached_property
    def listing(self) -> pl.DataFrame:
        """Every series in the page's order, the watch list and then the stale, with the words that name it.

        `row` is its place in that order, and `group` a key of GROUPS.
        """
        series = self.prices.series
        latest = self.prices.prices.group_by("series").agg(pl.last("date", "price"), history=pl.len())
        watch = self.watch.drop("date", "price", "history", "doubtful")
        # Labels that every series shares tell none apart.
        around = [name for name in ("district", "region", "country") if series[name].n_unique() > 1]
        name = pl.coalesce("market", "district", "region", "country", pl.lit("Unnamed market"))
        return (
            series.join(latest, on="series")
            .join(watch, on="series", how="left")
            .sort("rank", "date", "series", descending=[False, True, False], nulls_last=True)
            .with_row_index("row")
            .with_columns(
                **{name: signal.fill_null(False) for name, signal in SIGNALS.items()},
                group=pl.when(~pl.col("live"))
                .then(pl.lit("stale"))
                .when(IS_FOOD)
                .then(pl.lit("food"))
                .when(pl.col("kind") == "non-food")
                .then(pl.lit("non-food"))
                .otherwise(pl.lit("other")),
                name=name,
                area=_joined([pl.when(pl.col(each) != name).then(each) for each in around]),
                **goods_labels(),
            )
            .drop("change_3m")
            .join(self.changes.select("series", *CHANGES), on="series", how="left", maintain_order="left")
        )

    @cached_property
    def places(self) -> pl.DataFrame:
        """Each market's `name` and `area`, and its `short` name, without a remark such as "(refugee settlement)"."""
        bare = pl.col("name").str.replace(r"(\S)\s*\(\p{Ll}.*\)$", "${1}")
        places = self.listing.select("place", "name", "area").unique("place", keep="first")
        return places.with_columns(short=pl.when(bare.is_unique()).then(bare).otherwise("name"))


def goods_labels() -> dict[str, pl.Expr]:
    """What is priced, and on what terms."""
    return {
        "goods": _joined([pl.col("commodity").fill_null("Price"), pl.col("variety"), pl.col("grade")]),
        "terms": _joined([pl.col("price_type"), pl.concat_str("currency", "unit", separator="/", ignore_nulls=True)]),
    }


def _joined(labels: list[pl.Expr]) -> pl.Expr:
    listed = pl.concat_list(pl.lit(None, pl.String), *(label.replace("", None) for label in labels))
    return listed.list.drop_nulls().list.unique(maintain_order=True).list.join(", ")
