from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

from pricevane.errors import InputError
from pricevane.prices.reading import read_prices

DAYS = [date(2024, 1, 1), date(2024, 2, 1)]
PLAIN = {"date": DAYS, "market": ["Gao", "Bla"], "price": [1.25, 2.5]}
ODD = {
    "period": pd.period_range("2024-01", periods=2, freq="M"),
    "far period": pd.PeriodIndex.from_ordinals([10**9, 10**9 + 1], freq="Y"),
    "interval": pd.interval_range(0, 2),
    "binned": pd.cut([1, 9], 2),
    "empty categorical": pd.Categorical([None, None]),
    "mixed categorical": pd.Categorical(["a", 1]),
    "complex": np.array([1 + 1j, 2]),
    "timedelta": pd.to_timedelta([1, 2], "D"),
    "seconds": np.array([1, 2], "timedelta64[s]"),
    "far time": np.array(["9999-01-01", "0001-01-01"], "datetime64[s]"),
    "half": np.array([1, 2], "float16"),
    "long": np.array([1, 2], np.longdouble),
    "swapped": np.array([1, 2], ">i4"),
    "boolean": pd.array([True, None]),
    "sparse": pd.arrays.SparseArray([1, 0]),
    "fixed bytes": np.array([b"a", b"\xff"]),
    "python text": pd.array(["a", "\ud800"], "string[python]"),
} | {
    name: pd.Series(values, dtype=object)
    for name, values in {
        "mixed": [1.5, "a"], "lists": [[1], ["a", "b"]], "arrays": [np.ones(2), np.ones(3)], "dicts": [{"a": 1}, {}],
        "bytes": [b"a", b"\xff"], "surrogate": ["a", "\udce9"], "huge": [10**400, 1.5], "objects": [object(), len],
        "fractions": [Fraction(1, 2), Decimal("NaN")], "nothing": [pd.NA, pd.NaT],
    }.items()
}  # fmt: skip


@pytest.mark.parametrize("name", ODD)
def test_any_column_is_read_or_refused_as_input(name):
    for role in ("date", "market", "price"):
        with suppress(InputError):
            found = read_prices(pd.DataFrame(PLAIN | {role: ODD[name]}))
            assert role != "market" or found.series.height == 2 or name in ("nothing", "empty categorical")
    with suppress(InputError):
        assert read_prices(pd.DataFrame(PLAIN | {"extra": ODD[name]})).rows["price"].to_list() == [1.25, 2.5]


@pytest.mark.parametrize(
    "values",
    [[["a"], ["b"]], [b"a", b"\xff"], [timedelta(1), timedelta(2)], [time(1), time(2)], [object(), object()]],
)
def test_odd_polars_markets_are_never_run_together(values):
    with suppress(InputError):
        assert read_prices(pl.DataFrame(PLAIN | {"market": values})).series.height == 2


@pytest.mark.parametrize(
    "columns",
    [
        {"date": pd.Categorical(pd.period_range("2024-01", periods=2, freq="M"))},
        {"date": pd.Series([pd.Period("2024-01"), pd.Timestamp("2024-02-01")], dtype=object)},
        {"market": [b"Gao", b"Bla"]},
        {"market": pd.Categorical(["Gao", "Bla"], ["Bla", "Mopti", "Gao"])},
        {"price": pd.Categorical([1.25, 2.5])},
        {"price": [Decimal("1.250"), 2.5]},
        {"price": np.array([1.25, 2.5], "float16")},
    ],
)
def test_odd_types_give_the_plain_result(read, columns):
    assert read(pd.DataFrame(PLAIN | columns)) == ["Bla|2024-02-01|2.5", "Gao|2024-01-01|1.25"]


@pytest.mark.parametrize("bad", [b"S\xe9gou", "S\udce9gou"])
def test_invalid_text_is_named(bad):
    with pytest.raises(InputError, match=r'the column "market" holds .*e9gou.*not valid text'):
        read_prices(pd.DataFrame(PLAIN | {"market": pd.Series(["Gao", bad], dtype=object)}))
    with pytest.raises(InputError, match=r"a header holds .*not valid text"):
        read_prices(pd.DataFrame(PLAIN).set_axis(pd.Index(["date", bad, "price"], dtype=object), axis=1))


@pytest.mark.parametrize("header", [b"market", 7, None, np.nan, ("a", 1), pd.Interval(0, 1), "_xD800_", "price"])
def test_any_header_will_do(header):
    frame = pd.DataFrame(PLAIN).set_axis(pd.Index(["date", header, "price"], dtype=object, tupleize_cols=False), axis=1)
    with suppress(InputError):
        assert read_prices(frame).rows["price"].to_list() == [1.25, 2.5]


def test_indexes_of_several_levels(read):
    frame = pd.DataFrame(PLAIN | {"item": "Rice"})
    expected = ["Bla|Rice|2024-02-01|2.5", "Gao|Rice|2024-01-01|1.25"]
    assert read(frame.set_index(["market", "item", "date"])["price"]) == expected
    assert read(frame.pivot(index="date", columns=["item", "market"], values="price")) == expected
    with pytest.raises(InputError):
        read_prices(pd.DataFrame(index=pd.MultiIndex.from_tuples([(1, 2)])))
