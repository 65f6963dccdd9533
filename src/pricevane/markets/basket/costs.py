"""A basket's cost in each market and month, with what had to be filled in."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from pricevane.markets.changes import WHERE, YEARS, areas, compare
from pricevane.markets.terms import GOODS_NAME
from pricevane.prices.schema import PriceTable

RECENT_MONTHS = 3
MOST_FILLED = 30  # percent of the cost
# Where an item's price is looked for, in this order: a pool, and how many months back.
SOURCES = (
    ("market", 0),
    ("region", 0),
    *((pool, age) for pool in ("market", "region") for age in range(1, RECENT_MONTHS + 1)),
)
_POOLS = {"market": "outlet", "region": "zone"}


@dataclass(frozen=True)
class Costing:
    """Monthly prices, and the `offers` that stand for the items. An outlet is a market in one currency."""

    table: PriceTable
    offers: pl.DataFrame

    @cached_property
    def _sellers(self) -> pl.DataFrame:
        return self.table.series.join(self.offers, on="series").with_columns(
            outlet=pl.struct("place", "currency").rank("dense"),
            zone=pl.struct("country", "region", "currency").rank("dense"),
            peers=pl.struct("country", "currency").rank("dense"),
        )

    @cached_property
    def _bought(self) -> pl.DataFrame:
        """For each outlet, month and item, the best choice that has a price."""
        sellers = self._sellers.select(
            "series", "outlet", "zone", "item", "choice", "weight", "as_of", "last_date", "doubtful", goods=GOODS_NAME
        )
        return (
            sellers.join(self.table.prices.select("series", "date", "price"), on="series")
            .filter(pl.col("date") > pl.col("as_of").dt.offset_by(f"-{YEARS + 1}y"))
            .sort("outlet", "date", "item", "choice", "series")
            .unique(["outlet", "date", "item"], keep="first", maintain_order=True)
            .with_columns(
                cost=pl.col("weight") * pl.col("price"),
                doubtful=pl.col("doubtful") & (pl.col("date") == pl.col("last_date")),
            )
        )

    @cached_property
    def pools(self) -> pl.DataFrame:
        """The series behind each `source`, pool `number`, item and month `priced`. A region gives its markets' mean."""
        frames = [
            self._bought.filter(~pl.col("doubtful") | (source == "market")).with_columns(
                source=pl.lit(source), number=key, priced="date"
            )
            for source, key in _POOLS.items()
        ]
        size = pl.len().over("source", "number", "item", "priced")
        return pl.concat(frames).with_columns(pl.col("weight", "cost") / size)

    @cached_property
    def lines(self) -> pl.DataFrame:
        """Every item in each month in which an outlet priced any: its `cost`, and the pool that gave it."""
        own = pl.col("source").first() == "market"
        costs = self.pools.group_by("source", "number", "item", "priced").agg(
            pl.sum("cost"),
            pl.any("doubtful"),
            goods=pl.when(own).then(pl.first("goods")),
            substitute=own & (pl.first("choice") > 0),
        )
        wanted = self._bought.select("outlet", "zone", "date").unique()
        wanted = wanted.join(self.offers.select("item").unique(), how="cross")
        found = []
        for source, age in SOURCES:
            asked = wanted.with_columns(
                source=pl.lit(source), number=_POOLS[source], priced=pl.col("date").dt.offset_by(f"-{age}mo")
            )
            answered = asked.join(costs, on=["source", "number", "item", "priced"], how="left")
            found.append(answered.drop_nulls("cost"))
            wanted = answered.filter(pl.col("cost").is_null()).select(wanted.columns)
        return pl.concat([*found, wanted], how="diagonal").sort("outlet", "date", "item")

    @cached_property
    def totals(self) -> pl.DataFrame:
        """By outlet (as `series`) and month. `price` is null where `note` says why there is no total."""
        cost = pl.col("cost")
        filled = (pl.col("source") != "market") | (pl.col("priced") != pl.col("date"))
        rows = self.lines.group_by(series="outlet", date="date", maintain_order=True).agg(
            price=cost.sum(),
            filled=100 * (cost * filled).sum() / cost.sum(),
            substituted=100 * (cost * pl.col("substitute")).sum() / cost.sum(),
            doubtful=pl.any("doubtful"),
            missing=pl.col("item").filter(cost.is_null()).str.join("; "),
        )
        complete = pl.col("missing") == ""
        note = (
            pl.when(~complete)
            .then("No price for " + pl.col("missing"))
            .when(pl.col("filled").round(9) > MOST_FILLED)
            .then(pl.lit(f"Over {MOST_FILLED}% of the cost would be filled in"))
        )
        return rows.with_columns(
            pl.when(note.is_null()).then("price"), pl.when(complete).then(pl.col("filled", "substituted")), note=note
        ).drop("missing")

    @cached_property
    def members(self) -> pl.DataFrame:
        """The outlets in their areas. One is `open` while any of its items is live, and `live` with a total too."""
        outlets = self._sellers.group_by(series="outlet").agg(
            pl.first("peers", *WHERE, "currency", "as_of"), open=pl.any("live")
        )
        latest = self.totals.group_by("series").agg(last_date=pl.last("date"), live=pl.last("note").is_null())
        return areas(outlets.join(latest, on="series").with_columns(live=pl.col("live") & pl.col("open")))

    @cached_property
    def history(self) -> pl.DataFrame:
        """Each area's `cost` by month. Above the market it is the median of the `markets` that have a total."""
        rows = self.members.join(self.totals, on="series", maintain_order="left")
        return (
            rows.filter(pl.col("note").is_null() | (pl.col("level") == "market"))
            .group_by("area", "date")
            .agg(
                pl.first("level", *WHERE, "currency"),
                cost=pl.median("price"),
                markets=pl.count("price"),
                filled=pl.mean("filled"),
                substituted=pl.mean("substituted"),
                doubtful=pl.sum("doubtful"),
                note=pl.first("note"),
            )
            .select("area", "level", *WHERE, "currency", pl.exclude("area", "level", *WHERE, "currency"))
            .sort("area", "date")
        )

    @cached_property
    def latest(self) -> pl.DataFrame:
        """Each area's row of `history` for its latest month, with the changes on earlier months."""
        changes = compare(self.members, self.totals.drop_nulls("price"), ())
        changes = changes.select("area", "date", pl.col("^change_.*$"), pl.col(r"^markets_\d.*$"))
        refused = self.members.filter(pl.col("open") & ~pl.col("live"), level="market").select("area", date="last_date")
        return self.history.join(pl.concat([changes, refused], how="diagonal"), on=["area", "date"]).sort("area")

    @cached_property
    def items(self) -> pl.DataFrame:
        """What stood for each item in each market's latest month."""
        outlets = self.members.filter("open", level="market").select(
            *WHERE, "currency", outlet="series", date="last_date"
        )
        rows = outlets.join(self.lines, on=["outlet", "date"]).sort("outlet", "item")
        return rows.select(*WHERE, "currency", "date", "item", "cost", "goods", "source", "priced", "doubtful")
