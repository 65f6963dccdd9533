"""Small simulated inputs. Days are counted from FIRST."""

from datetime import date, datetime, timedelta

import polars as pl

FIRST = date(2022, 1, 1)


def day(number):
    return FIRST + timedelta(int(number))


def noon(number):
    return datetime(2022, 1, 1, 12) + timedelta(int(number))


def official(prices, commodity="onion", first=0):
    dates = [day(first + number) for number in range(len(prices))]
    return pl.DataFrame({"date": dates, "commodity": commodity, "price": [float(each) for each in prices]})


def quoted(by_day, commodity="onion", **labels):
    rows = [(noon(number), float(price)) for number, prices in by_day.items() for price in prices]
    frame = pl.DataFrame(rows, schema=["time", "price"], orient="row")
    return frame.with_columns(commodity=pl.lit(commodity), **{name: pl.lit(value) for name, value in labels.items()})


def joined(*frames):
    return pl.concat(frames, how="diagonal_relaxed")
