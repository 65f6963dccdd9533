"""Simulated streams with a known rate."""

from datetime import datetime

import numpy as np
import polars as pl

MONDAY = datetime(2024, 1, 1)


def rate(days, minutes=60, per_hour=40.0, weekend=1.0):
    hours = (np.arange(days * 1440 // minutes) + 0.5) * minutes / 60
    week = np.where(hours // 24 % 7 >= 5, weekend, 1)
    return per_hour * minutes / 60 * (1 - 0.8 * np.cos(2 * np.pi * hours / 24)) * week


def draw(rates, seed=0):
    return np.random.default_rng(seed).poisson(rates)


def as_counts(counts, minutes=60, start=MONDAY):
    times = np.datetime64(start, "us") + np.arange(len(counts)) * np.timedelta64(minutes, "m")
    return pl.DataFrame({"time": times, "count": counts})


def as_times(counts, minutes=60, start=MONDAY, seed=0):
    starts = np.repeat(as_counts(counts, minutes, start)["time"].to_numpy(), counts)
    seconds = np.random.default_rng(seed).integers(0, 60 * minutes, len(starts))
    return pl.DataFrame({"time": np.sort(starts + seconds * np.timedelta64(1, "s"))})
