"""A large `tune` of simulated daily prices on two single-thread Dask workers, against one. The target is 1.6 times.

    python benchmarks/cluster_speed.py [--series 24] [--runs 2]

The cluster is on 127.0.0.1. Each time is the whole call's, from the frame to the table, and the best of some warm runs.
"""

import argparse
import logging
import os
import time
from datetime import date, timedelta

import numpy as np
import polars as pl
from distributed import Client, LocalCluster

import pricevane

DAYS, TARGET = 1760, 1.6


def simulate(series):
    random = np.random.default_rng(0)
    logs = random.normal(0, 0.01, (series, DAYS)).cumsum(axis=1) + 0.15 * np.sin(2 * np.pi * np.arange(DAYS) / 365)
    days = pl.date_range(date(2020, 1, 1), date(2020, 1, 1) + timedelta(DAYS - 1), eager=True)
    return pl.concat(
        pl.DataFrame({"date": days, "market": f"Market {number}", "commodity": "Maize", "price": 100 * np.exp(own)})
        for number, own in enumerate(logs)
    )


def timed(prices, workers, runs):
    """The least seconds, and the table."""
    with (
        LocalCluster(
            host="127.0.0.1",
            n_workers=workers,
            threads_per_worker=1,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.ERROR,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        few = prices.head(DAYS)
        for worker in client.nthreads():  # each loads its libraries and kernels
            client.submit(lambda: pricevane.tune(few, step=500), workers=[worker], pure=False).result()
        assert set(client.run(lambda: pl.thread_pool_size()).values()) == {1}
        seconds = []
        for _ in range(runs):
            started = time.perf_counter()
            table = pricevane.tune(prices, scheduler=cluster.scheduler_address)
            seconds.append(time.perf_counter() - started)
    return min(seconds), table


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--series", type=int, default=24)
    parser.add_argument("--runs", type=int, default=2)
    arguments = parser.parse_args()
    prices = simulate(arguments.series)
    pricevane.tune(prices.head(DAYS), step=500)  # compiles, once for all
    os.environ["POLARS_MAX_THREADS"] = "1"  # for the workers, or one alone would borrow the second core
    (one, alone), (two, shared) = (timed(prices, workers, arguments.runs) for workers in (1, 2))
    assert alone.equals(shared), "the number of workers changed the result"
    print(f"{arguments.series} series of {DAYS} days, {alone['windows'].sum():,} windows; {os.cpu_count()} cores")
    print(f"Seconds: one worker {one:.1f}, two workers {two:.1f}")
    print(f"Ratio: {one / two:.2f} (target {TARGET})")


if __name__ == "__main__":
    main()
