"""Time `pricevane.clean` on a simulated file in WFP's layout, beside `pandas.read_csv` merely loading it.

    python benchmarks/cleaning_speed.py [--rows 300000 3000000] [--repeats 3]

Each run is a fresh process, and the best is kept. Imports are not timed. Peak memory needs Linux or macOS.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

MARKETS, MONTHS, COMMODITIES = 50, 120, 12  # in each country
MISSING, SLIPS = 0.15, 0.001
FOODS = ("Maize", "Rice", "Wheat flour", "Sorghum", "Millet", "Beans", "Oil (vegetable)", "Sugar", "Salt", "Onions")
RUN = """
import json, resource, sys, time
{setup}
started = time.perf_counter()
table = call(sys.argv[1])
seconds = time.perf_counter() - started
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([seconds, peak / 1e9, len(table)]))
"""
CONTENDERS = {
    "pandas.read_csv": "from pandas import read_csv as call",
    "pricevane.clean": "from pricevane import clean as call",
}


def simulate(rows: int, path: Path) -> None:
    """Random walks that markets partly share, with gaps and slipped decimals, in order of country and date."""
    import numpy as np
    import polars as pl

    random = np.random.default_rng(0)
    countries = int(rows / (MARKETS * MONTHS * COMMODITIES * (1 - MISSING))) + 2
    shape = (countries, MONTHS, MARKETS, COMMODITIES)
    shared = random.normal(0.005, 0.05, (countries, MONTHS, 1, COMMODITIES)).cumsum(axis=1)
    prices = np.exp(random.uniform(3, 8, (countries, 1, 1, COMMODITIES)) + shared + random.normal(0, 0.1, shape))
    prices *= np.where(random.random(shape) < SLIPS, random.choice([0.1, 10, 100], shape), 1)
    kept = np.flatnonzero(random.random(shape) > MISSING)[:rows]
    country, month, market, commodity = np.unravel_index(kept, shape)
    place = pl.col("country") * MARKETS + pl.col("market")
    names = [*FOODS, "Livestock (goat, medium-sized)", "Fuel (diesel)"]
    pl.DataFrame(
        {
            "country": country,
            "market": market,
            "item": commodity,
            "date": (np.datetime64("2015-01") + month).astype("M8[D]") + 14,
            "price": prices.ravel()[kept].round(2),
        }
    ).select(
        countryiso3=pl.format("C{}", "country"),
        date="date",
        admin1=pl.format("Simulated region {}", place // 10),
        admin2=pl.format("District {}", place // 2),
        market=pl.format("Market {}", place),
        market_id=place,
        latitude=(place % 600 / 10 - 29.87).round(2),
        longitude=(place % 900 / 10 + 0.13).round(2),
        category=pl.when(pl.col("item") == len(names) - 1)
        .then(pl.lit("non-food"))
        .otherwise(pl.lit("cereals and tubers")),
        commodity=pl.lit(pl.Series(names)).gather("item"),
        commodity_id=pl.col("item") + 50,
        unit=pl.lit("KG"),
        priceflag=pl.lit("actual"),
        pricetype=pl.lit("Retail"),
        currency=pl.format("X{}", "country"),
        price="price",
        usdprice=(pl.col("price") / 370).round(4),
    ).write_csv(path)


def measure(setup: str, path: Path) -> list[float]:
    done = subprocess.run([sys.executable, "-c", RUN.format(setup=setup), path], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", nargs="+", type=int, default=[300_000, 3_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    for rows in args.rows:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "simulated.csv")
            # Apart, because Linux starts a child's peak memory at its parent's.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                pool.submit(simulate, rows, path).result()
            print(f"{rows:,} rows, {path.stat().st_size / 1e6:.0f} MB")
            runs = [[measure(setup, path) for setup in CONTENDERS.values()] for _ in range(args.repeats)]
        best = [min(each) for each in zip(*runs, strict=True)]
        for name, (seconds, peak, height) in zip(CONTENDERS, best, strict=True):
            print(
                f"  {name:16} {seconds:6.2f} s  {seconds / best[0][0]:5.2f} of pandas  {peak:.2f} GB  {height:,} rows"
            )


if __name__ == "__main__":
    main()
