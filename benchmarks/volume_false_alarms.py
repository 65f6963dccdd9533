"""How often `volume` marks a burst or an outage in seeded noise, and how many planted ones it finds.

    python benchmarks/volume_false_alarms.py

Counts are Poisson or negative binomial, at five rates, with and without a daily cycle. Each stream is given both as
ready counts and as messages. Five outages and five tenfold bursts are then planted in those of 50 a window or more.
"""

import logging
from itertools import product

import numpy as np
import polars as pl

import pricevane

DAYS = {10: 40, 60: 120, 1440: 365}  # by the window's minutes
RATES = (0.05, 0.5, 5, 50, 500)  # a window
DISPERSIONS = (0, 0.3, 1, 2)  # a count with mean m has variance m + dispersion * m^2
PLANTED, PLANTED_WINDOWS = 5, 6


def windows(counts: np.ndarray, minutes: int, ready: bool, random: np.random.Generator) -> pl.DataFrame:
    starts = np.datetime64("2024-01-01", "ms") + np.arange(len(counts)) * np.timedelta64(minutes, "m")
    if ready:
        return pricevane.volume(pl.DataFrame({"time": starts, "count": counts}), f"{minutes}m")
    times = np.repeat(starts, counts) + random.integers(0, 60_000 * minutes, counts.sum())
    return pricevane.volume(pl.DataFrame({"time": np.append(starts[0], times)}), f"{minutes}m")


def trial(seed: int, minutes: int, dispersion: float, rate: float, swing: float, ready: bool) -> dict[str, float]:
    random, days = np.random.default_rng(seed), DAYS[minutes]
    means = rate * (1 - swing * np.cos(2 * np.pi * (np.arange(days * 1440 // minutes) + 0.5) * minutes / 1440))
    if dispersion:
        means *= random.gamma(1 / dispersion, dispersion, len(means))
    table = windows(random.poisson(means), minutes, ready, random)
    result = {"bursts_in_100_days": 100 * table["burst"].sum() / days, "percent_down": 100 * table["outage"].mean()}
    if rate >= 50:
        starts = np.linspace(0.3, 0.95, 2 * PLANTED) * len(means)
        spans = starts.astype(int)[:, None] + np.arange(PLANTED_WINDOWS)
        means[spans[::2]] = 0
        means[spans[1::2]] *= 10
        table = windows(random.poisson(means), minutes, ready, random)
        for name, planted in (("outage", spans[::2]), ("burst", spans[1::2])):
            result[f"{name}s_found"] = table[name].to_numpy()[planted].any(axis=1).mean()
    return {"minutes": minutes, "dispersion": float(dispersion), **result}


def main() -> None:
    logging.disable(logging.WARNING)
    pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=2, tbl_hide_column_data_types=True)
    cases = [
        each for each in product(DAYS, DISPERSIONS, RATES, (0, 0.8), (True, False)) if each[0] < 1440 or not each[3]
    ]
    table = pl.DataFrame([trial(seed, *case) for seed, case in enumerate(cases)])
    worst = pl.col("bursts_in_100_days", "percent_down").max().name.prefix("most_")
    print(table.group_by("minutes", "dispersion", maintain_order=True).agg(pl.all().mean(), worst))
    print(table.select(pl.exclude("minutes", "dispersion").mean(), worst))


if __name__ == "__main__":
    main()
