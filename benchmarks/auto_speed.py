"""CPU time of the default model on a panel, beside statsforecast's AutoETS on its live series.

    pip install statsforecast
    python benchmarks/auto_speed.py PANEL FREQUENCY HORIZON

AutoETS gets the log prices of the last 768 periods, with gaps interpolated. pricevane's time includes reading and
cleaning, and AutoETS's does not.
"""

import argparse
import logging
import time

import numpy as np
import polars as pl
from statsforecast import StatsForecast
from statsforecast.models import AutoETS, Naive

import pricevane
from pricevane.prices.panel import panels


def peer_input(panel):
    for number, logs in enumerate(np.log(panel.prices[:, -768:])):
        seen = np.flatnonzero(~np.isnan(logs))
        times = np.arange(seen[0], seen[-1] + 1)
        yield pl.DataFrame({"unique_id": number, "ds": times, "y": np.interp(times, seen, logs[seen])})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("panel")
    parser.add_argument("frequency")
    parser.add_argument("horizon", type=int)
    arguments = parser.parse_args()
    logging.disable()
    ((_, panel),) = panels(pricevane.load(arguments.panel, frequency=arguments.frequency).cleaned)
    frames = list(peer_input(panel))
    peer = StatsForecast([AutoETS(season_length=panel.frequency.season)], freq=1, fallback_model=Naive())
    peer.forecast(df=frames[0], h=arguments.horizon, level=[80, 95])
    pricevane.forecast(arguments.panel, arguments.horizon, frequency=arguments.frequency)

    started = time.process_time()
    pricevane.forecast(arguments.panel, arguments.horizon, frequency=arguments.frequency)
    ours = time.process_time() - started
    peer.forecast(df=pl.concat(frames), h=arguments.horizon, level=[80, 95])
    theirs = time.process_time() - started - ours
    print(f"{len(panel)} live series. auto: {ours:.2f} CPU s; AutoETS: {theirs:.1f} CPU s; ratio {ours / theirs:.4f}")


if __name__ == "__main__":
    main()
