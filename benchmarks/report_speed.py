"""The whole `report` command, beside a script that only runs statsforecast's AutoETS on the same live series.

    pip install statsforecast
    python benchmarks/report_speed.py PRICES [--repeats 3]

Both are timed as processes from start to exit, in turns, after one run of each to warm their caches. The peer is handed
its series already cleaned, with gaps interpolated, and may use every core. Its faster setting of n_jobs counts.
"""

import argparse
import logging
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import pricevane
from pricevane.prices.panel import panels

PEER = """
import sys
import polars as pl
from statsforecast import StatsForecast
from statsforecast.models import AutoETS, Naive

if __name__ == "__main__":
    peer = StatsForecast([AutoETS(season_length=12)], freq=1, n_jobs=int(sys.argv[2]), fallback_model=Naive())
    peer.forecast(df=pl.read_parquet(sys.argv[1]), h=6, level=[80, 95])
"""


def live_series(prices):
    for _, panel in panels(pricevane.load(prices, frequency="month").cleaned):
        for number, values in zip(panel.series, panel.prices, strict=True):
            seen = np.flatnonzero(~np.isnan(values))
            times = np.arange(seen[0], seen[-1] + 1)
            yield pl.DataFrame({"unique_id": int(number), "ds": times, "y": np.interp(times, seen, values[seen])})


def timed(command):
    """Wall and CPU seconds."""
    started, before = time.perf_counter(), os.times()
    subprocess.run([sys.executable, *map(str, command)], check=True, capture_output=True)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - started, cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prices")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    logging.disable()
    with TemporaryDirectory() as temporary:
        script, series, page = (Path(temporary, name) for name in ("peer.py", "series.parquet", "report.html"))
        script.write_text(PEER)
        frames = list(live_series(arguments.prices))
        pl.concat(frames).write_parquet(series)
        commands = {
            "pricevane report": ["-m", "pricevane", "report", arguments.prices, "--out", page],
            "AutoETS, one core": [script, series, 1],
            "AutoETS, every core": [script, series, -1],
        }
        rounds = [{name: timed(each) for name, each in commands.items()} for _ in range(1 + arguments.repeats)][1:]
        print(f"{len(frames):,} live series. The page is {page.stat().st_size / 1e6:.2f} MB.")
    walls = {}
    for name in commands:
        walls[name], cpu = (statistics.median(each[name][part] for each in rounds) for part in (0, 1))
        print(f"{name}: {walls[name]:.1f} s, {cpu:.1f} CPU s")
    print(f"Ratio to the faster AutoETS: {walls.pop('pricevane report') / min(walls.values()):.2f}")


if __name__ == "__main__":
    main()
