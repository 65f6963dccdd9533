"""From quotations to votes, so that saying a thing more often does not make it count more."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pricevane.posts.nowcast.stream import Stream
from pricevane.prices.arrays import Floats, Integers

REPEAT_DAYS = 7
BAND, APART = 0.1, 0.4  # in log price: votes this close say the same thing, and votes this far another
FLOOD, SLACK = 6, 10  # a flood has this many times the usual number of votes that agree, and this many more
USUAL_DAYS, FEWEST_DAYS = 90, 3  # of those with a vote


@dataclass(frozen=True)
class Votes:
    """In order of day. Authors and labels are numbered; 0 is no author, variety or place.

    change: from the earlier price that the same text names, in log price, else NaN.
    kind: numbers each pair of a kind and a unit, and `kinds` has a row for each.
    repeats: on how many of the last seven days its author had voted already.
    alone: for how many votes in a row its author has had the floor.
    Both are scaled by the share of earlier votes that were others', since a sole source drowns out nobody.
    """

    bounds: Integers
    level: Floats
    change: Floats
    weight: Floats
    repeats: Floats
    alone: Floats
    author: Integers
    kind: Integers
    variety: Integers
    place: Integers
    kinds: pl.DataFrame

    def of(self, day: int) -> slice:
        return slice(self.bounds[day], self.bounds[day + 1])


def count_votes(stream: Stream) -> Votes:
    """An author has one vote a day, shared among the kinds quoted, at the middle price of each. Copies have none."""
    # Without an author, each text speaks for itself.
    voice = pl.coalesce("author", "text_hash", pl.int_range(pl.len()).cast(pl.String))
    copy = pl.col("text_hash").is_not_null() & ~pl.struct("day", "text_hash", "price").is_first_distinct()
    middle = pl.col("price").arg_sort().get((pl.len() - 1) // 2)
    votes = (
        stream.quotes.filter(~copy)
        .group_by("day", voice.alias("voice"), "kind", "unit", maintain_order=True)
        .agg(pl.col("author", "price", "variety", "place").get(middle), pl.median("change"))
        .with_columns(weight=1 / pl.len().over("day", "voice"))
    )
    week = pl.col("weight").rolling_sum_by(pl.col("day").cast(pl.Int64), f"{REPEAT_DAYS + 1}i").over("voice")
    # A turn is a run of one author's votes. `others` is the share of the votes before it that were not theirs.
    turn, earlier = pl.col("turn"), pl.int_range(pl.len())
    votes = votes.with_columns(turn=pl.col("voice").rle_id(), others=1 - earlier.over("voice") / earlier.clip(1))
    others = pl.col("others").first().over(turn) * (turn > 0)
    votes = votes.with_columns(alone=earlier.over(turn) * others, repeats=(week.round() - 1) * others)
    kinds = votes.select("kind", "unit").unique(maintain_order=True).with_row_index("number")
    votes = votes.join(kinds, on=["kind", "unit"], how="left", nulls_equal=True, maintain_order="left")
    numbered = votes.select(pl.col("author", "variety", "place").rank("dense").fill_null(0).cast(pl.Int64))
    day, level = votes["day"].to_numpy(), np.log(votes["price"].to_numpy())
    return Votes(
        bounds=np.searchsorted(day, np.append(stream.days, stream.days[-1] + 1)),
        level=level,
        change=votes["change"].to_numpy(),
        weight=votes["weight"].to_numpy() * _flood_discount(day, level),
        repeats=votes["repeats"].to_numpy(),
        alone=votes["alone"].to_numpy(),
        kind=votes["number"].cast(pl.Int64).to_numpy(),
        kinds=kinds.drop("number"),
        **{column.name: column.to_numpy() for column in numbered},
    )


def _flood_discount(day: Integers, level: Floats) -> Floats:
    """1, but less on a day when far more votes agree than is usual, since nothing shows that they are independent.

    Those that agree then weigh what the largest group does on a usual day, and those far from them what such votes
    usually do. So a real shock, which brings more talk of every sort, is still heard, and a flood drowns out nobody.
    """
    place = 10_000.0 * day + level  # one scale, on which no two days' votes are near each other
    ordered = np.sort(place)
    alike = np.searchsorted(ordered, place + BAND) - np.searchsorted(ordered, place - BAND)
    votes = pl.DataFrame({"day": day, "level": level, "alike": alike})
    apart = (pl.col("level") - pl.col("level").get(pl.col("alike").arg_max())).abs() > APART
    days = votes.group_by("day", maintain_order=True).agg(group=pl.max("alike"), rest=apart.sum() + 1)
    usual = pl.col("group", "rest").rolling_median(USUAL_DAYS, min_samples=FEWEST_DAYS).shift().name.prefix("usual_")
    votes = votes.join(days.with_columns(usual), on="day", how="left", maintain_order="left")
    share = pl.min_horizontal(1.0, pl.col("usual_group") / pl.col("alike"), pl.col("usual_rest") / pl.col("rest"))
    flooded = pl.col("group") > FLOOD * pl.col("usual_group") + SLACK
    return votes.select(pl.when(flooded).then(share).otherwise(1.0)).to_series().to_numpy()
