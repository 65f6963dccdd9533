"""Whether provisional phases find the alerts that a full history shows, beside a plain z-score.

    python benchmarks/provisional_accuracy.py PANEL...

At each of several dates, a third of the series that have an ALPS are cut to their last few prices. The z-score is that
of the last price among those few, and warns from 1, as ALPS does.
"""

import argparse
import logging
from pathlib import Path

import polars as pl
from sklearn.metrics import precision_score, recall_score

import pricevane

KEY = ["market", "commodity", "unit", "price_type", "currency"]
LENGTHS = (6, 12, 24)


def cut_and_judge(path, dates):
    prices = pricevane.clean(path, frequency="month").select(*KEY, "date", "price")
    for turn, day in enumerate(prices["date"].unique().sort(descending=True)[: 4 * dates : 4]):
        known = prices.filter(pl.col("date") <= day)
        full = pricevane.alerts(known, 0, frequency="month").filter(pl.col("alps").is_not_null(), date=day)
        chosen = full.select(*KEY, truth=pl.col("alps") >= 1).sample(fraction=1 / 3, seed=turn)
        for length in LENGTHS if chosen.height else ():
            short = known.join(chosen, on=KEY, how="semi").sort("date").group_by(KEY).tail(length)
            judged = pricevane.alerts(pl.concat([known.join(chosen, on=KEY, how="anti"), short]), 0, frequency="month")
            price = pl.col("price")
            z_scores = short.group_by(KEY).agg(z_score=((price.last() - price.mean()) / price.std()).fill_nan(0) >= 1)
            found = judged.select(
                *KEY, provisional=pl.col("provisional_phase").is_in(["alert", "crisis"]).fill_null(False)
            )
            yield chosen.join(found, on=KEY).join(z_scores, on=KEY).with_columns(length=length)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("panels", nargs="+", type=Path)
    parser.add_argument("--dates", type=int, default=15)
    arguments = parser.parse_args()
    logging.disable()
    cases = pl.concat(each for path in arguments.panels for each in cut_and_judge(path, arguments.dates))
    for length in LENGTHS:
        part = cases.filter(length=length)
        print(f"{length} prices: {part.height} cases, {part['truth'].sum()} alerts")
        for method in ("provisional", "z_score"):
            precision, recall = (score(part["truth"], part[method]) for score in (precision_score, recall_score))
            print(f"  {method:12} precision {precision:.3f}  recall {recall:.3f}")


if __name__ == "__main__":
    main()
