"""What must hold for any input, tried on seeded tables full of every fault at once."""

from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from pricevane.prices.cleaning import clean_prices, late_rejects
from pricevane.prices.labels import with_key
from pricevane.prices.reading import read_prices

pytestmark = [pytest.mark.parametrize("seed", range(4)), pytest.mark.filterwarnings("error::RuntimeWarning")]
CUT = date(2020, 9, 20)


def messy(seed, country="Aland"):
    random, parts = np.random.default_rng(seed), []
    for number in range(60):
        count, step = random.choice([1, 2, 3, 10, 60]), random.choice([1, 7, 30, 91])
        dates = np.datetime64("2020-01-01") + random.integers(400) + step * random.integers(0, 3, count).cumsum()
        prices = np.exp(random.normal(0, random.choice([0, 0.05, 0.6]), count).cumsum()) * 600
        prices *= random.choice([1, 1.5, 2, 3, 10, 0.01, 50], count, p=[0.82] + [0.03] * 6)
        prices[: random.integers(count)] *= random.choice([1, 1, 1, 1000, 0.1])
        labels = {"country": country, "market": f"M{number // 3}", "commodity": f"C{number % 3}"}
        parts.append(pl.DataFrame({"date": dates, "price": 5 * np.ceil(prices), **labels}))  # never a code such as 999
    return pl.concat(parts)


def labelled(frame, **options):
    table = clean_prices(read_prices(frame), **options)
    return with_key(table, table.prices, also=("frequency", "as_of", "live", "doubtful"))


def test_every_row_is_accounted_for(seed):
    frame = messy(seed)
    raw = read_prices(frame)
    table = clean_prices(raw, as_of=CUT)
    assert table.prices["rows"].sum() + table.rejects.height + late_rejects(raw, CUT).height == frame.height
    assert table.prices.select("series", "date").is_unique().all()
    assert (table.prices["price"].is_finite() & (table.prices["price"] > 0)).all()
    altered = table.prices.filter(pl.col("price") != pl.col("raw_price"))
    assert altered.height > 0
    assert altered["flag"].null_count() == 0


def test_the_future_changes_nothing(seed):
    frame = messy(seed)
    assert_frame_equal(labelled(frame, as_of=CUT), labelled(frame.filter(pl.col("date") <= CUT), as_of=CUT))


def test_other_countries_change_nothing(seed):
    both = labelled(pl.concat([messy(seed + 10, "Aaland"), messy(seed)]))
    assert_frame_equal(both.filter(country="Aland"), labelled(messy(seed)))


def test_the_order_of_rows_changes_nothing(seed):
    assert_frame_equal(labelled(messy(seed).sample(fraction=1, shuffle=True, seed=0)), labelled(messy(seed)))


def test_the_unit_of_price_changes_nothing(seed):
    raw = read_prices(messy(seed).cast({"price": pl.Int64}))
    tiny = clean_prices(replace(raw, rows=raw.rows.with_columns(pl.col("price") * 1e-6))).prices
    assert_frame_equal(tiny.with_columns(pl.col("price", "raw_price") * 1e6), clean_prices(raw).prices)


def test_a_date_before_all_prices_gives_empty_tables(seed):
    raw = read_prices(messy(seed))
    empty, full = clean_prices(raw, as_of=date(1990, 1, 1)), clean_prices(raw)
    assert_frame_equal(empty.prices, full.prices.clear())
    assert_frame_equal(empty.series, full.series.clear())
