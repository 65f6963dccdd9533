"""A row depends on earlier windows alone, through the public function."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from volume.streams import MONDAY, as_counts, as_times, draw, rate

import pricevane

FORECAST = ["time", "expected", "lower_95", "upper_95", "usual"]
CASES = [(7, "auto"), (10, "auto"), (60, "auto"), (300, "auto"), (1440, "auto"), (60, "ar"), (180, "nar")]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("minutes", "model"), CASES)
def test_no_row_changes_with_what_comes_later(minutes, model, seed):
    random = np.random.default_rng([seed, minutes])
    days = 40 if minutes == 1440 else 12
    counts = draw(rate(days), seed)
    counts[random.integers(48, len(counts), 6)] *= 8
    counts[130:140] = 0
    counts[0] += 1
    posts = as_times(counts)
    whole = pricevane.volume(posts, f"{minutes}m", model=model)
    assert whole["outage"].any()
    assert whole["burst"].any() or minutes >= 300
    # One cut falls inside the outage, and one anywhere.
    for row in (136 * 60 // minutes, int(random.integers(2, whole.height - 1))):
        cut = whole["time"][row]
        past = posts.filter(pl.col("time") < cut)
        other = as_times(draw(rate(3, per_hour=500), seed + 9), start=cut)
        changed = pricevane.volume(pl.concat([past, other]), f"{minutes}m", model=model)
        stopped = pricevane.volume(past, f"{minutes}m", model=model, as_of=cut, horizon=1)
        assert changed["count"][row] != whole["count"][row]
        for table in (changed, stopped):
            assert_frame_equal(table[:row], whole[:row])
            assert_frame_equal(table[row].select(FORECAST[:4]), whole[row].select(FORECAST[:4]))


@pytest.mark.parametrize("rows", [1, 2, 5, 30, 100, 333])
def test_ready_counts_cut_anywhere_give_the_same_rows(rows):
    counts = as_counts(draw(rate(20, per_hour=6))).filter(pl.int_range(pl.len()) % 50 != 40)
    short = pricevane.volume(counts[:rows], "1h")
    assert_frame_equal(short, pricevane.volume(counts, "1h")[: short.height])


def test_as_of_ignores_later_rows():
    posts = as_times(draw(rate(6)))
    known = posts.filter(pl.col("time") < MONDAY + timedelta(days=4))
    results = [pricevane.volume(each, horizon=5, as_of="2024-01-04") for each in (posts, known)]
    assert_frame_equal(*results)
    assert results[0].height == 4 * 24 + 5
