"""Who quotes prices, and how credibly, by the paper's measure."""

import numpy as np
import polars as pl

from pricevane.forecasting.metrics import correlation
from pricevane.posts.nowcast.paper import paper, within
from pricevane.posts.nowcast.running import MODELS
from pricevane.posts.nowcast.stream import Stream
from pricevane.text.pseudonyms import pseudonyms, salt

# The lowest value of each group.
GROUPS = {"quotes": (1, 2, 3, 5, 10, 30, 100), "followers": (0, 10, 100, 1000, 10_000, 100_000)}


def judged(stream: Stream, model: str) -> pl.DataFrame:
    """Each quotation's author, and whether it lay within delta of the model's price of the day before."""
    track = paper(stream)
    credible = track.credible
    if model != "paper":
        before = np.append(stream.start_price, MODELS[model](stream).price[:-1])
        credible = within(stream, before, track.columns["delta"])
    return stream.quotes.select("number", "author", credible=pl.Series(credible))


def accounts(quotes: pl.DataFrame, verdicts: pl.DataFrame) -> pl.DataFrame:
    """Every author of `quotes`, accepted or not, the most prolific first."""
    # A quotation can serve two varieties, and is credible if it fits either.
    verdicts = verdicts.group_by("number").agg(pl.any("credible"))
    # A table of the user's own may hold handles, where one from `quotes` holds their hashes.
    is_hash = pl.col("author").str.contains("^[0-9a-f]{16}$")
    return (
        quotes.with_columns(author=pl.when(is_hash).then("author").otherwise(pseudonyms(quotes["author"], salt())))
        .drop_nulls("author")
        .join(verdicts, on="number", how="left", maintain_order="left")
        .group_by("author")
        .agg(
            quotes=pl.len(),
            share=100 * pl.len() / quotes.height,
            accepted=(pl.col("status") == "accepted").sum(),
            copies=pl.col("status").is_in(["duplicate", "bot"]).sum(),
            credible=pl.sum("credible"),
            credibility=pl.mean("credible"),
            followers=pl.col("followers").drop_nulls().last(),
            commodity=pl.col("commodity").drop_nulls().mode().sort().first(),
        )
        .sort("quotes", "author", descending=[True, False])
    )


def credibility(authors: pl.DataFrame) -> pl.DataFrame:
    """Mean credibility by number of quotations and of followers, with Spearman's correlations over the authors."""
    authors = authors.drop_nulls("credibility")
    mean, tables = {"authors": pl.len(), "credibility": pl.mean("credibility")}, []
    for name, edges in GROUPS.items():
        known = authors.filter(pl.col(name) >= edges[0])
        spearman = known.select(
            spearman_credibility=correlation(pl.col(name), pl.col("credibility"), ranks=True),
            spearman_quotes=correlation(pl.col(name), pl.col("quotes"), ranks=True),
        )
        lowest = np.array(edges)[np.searchsorted(edges, known[name].to_numpy(), side="right") - 1]
        groups = known.with_columns(at_least=lowest).group_by("at_least").agg(**mean).sort("at_least")
        tables.append(groups.select(pl.lit(name).alias("by"), pl.all()).join(spearman, how="cross"))
    return pl.concat(
        [authors.select(by=pl.lit("all"), at_least=pl.lit(None, pl.Int64), **mean), *tables], how="diagonal"
    )
