"""What a bulletin is made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from pricevane.markets.outlook import Outlook, as_forecasts
from pricevane.markets.watch import IS_FOOD, SIGNALS, watch_list
from pricevane.prices.schema import PriceTable, RawPrices

GROUPS = {"food": "Food", "non-food": "Non-food", "other": "Wages and exchange rates", "stale": "Stale"}


@dataclass(frozen=True)
class Findings:
    """`prices` are monthly. Each table is worked out once, when a section first asks for it."""

    raw: RawPrices
    prices: PriceTable
    outlook: Outlook
    notices: Sequence[str] = ()

    @cached_property
    def alerts(self) -> pl.DataFrame:
        return self.outlook.table(self.prices)

    @cached_property
    def forecasts(self) -> pl.DataFrame:
        details = self.prices.series.select("series", "frequency", "doubtful")
        return as_forecasts(self.alerts).join(details, on="series", maintain_order="left")

    @cached_property
    def watch(self) -> pl.DataFrame:
        return watch_list(self.alerts, self.prices.series)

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
                goods=_joined([pl.col("commodity").fill_null("Price"), pl.col("variety"), pl.col("grade")]),
                terms=_joined(
                    [pl.col("price_type"), pl.concat_str("currency", "unit", separator="/", ignore_nulls=True)]
                ),
            )
        )


def _joined(labels: list[pl.Expr]) -> pl.Expr:
    listed = pl.concat_list(pl.lit(None, pl.String), *(label.replace("", None) for label in labels))
    return listed.list.drop_nulls().list.unique(maintain_order=True).list.join(", ")
