import random

import polars as pl
import pytest

from pricevane.errors import InputError
from pricevane.tables.numbers import parse_numbers


def parse(*texts, **options):
    return parse_numbers(pl.Series(texts), **options)["value"].to_list()


@pytest.mark.parametrize(
    ("group", "mark"), [("", "."), ("", ","), (",", "."), (".", ","), (" ", ","), ("\u202f", ","), ("'", ".")]
)
@pytest.mark.parametrize("places", [0, 1, 2, 3, 4])
def test_any_numbers_read_back_in_any_style(group, mark, places):
    rng = random.Random(f"{group}{mark}{places}")
    values = [round(rng.choice([1, -1]) * 10 ** rng.uniform(0, 8), places) for _ in range(100)]
    assert parse(*(f"{value:,.{places}f}".translate({44: group, 46: mark}) for value in values)) == values


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["950", "1.200"], [950, 1200]),
        (["950", "1,200"], [950, 1200]),
        (["0.950", "1.200"], [0.95, 1.2]),
        (["1,5", "1.200"], [1.5, 1200]),
        (["1,23,456.50", "(4.5)", "1e3", ".5", " 7 "], [123456.5, -4.5, 1000, 0.5, 7]),
        (["4.5", "-", "n/a", "1.2.3", "nan", None], [4.5, None, None, None, None, None]),
        (["1.5", "2.5", "3.5", "4.5", "1,5"], [1.5, 2.5, 3.5, 4.5, None]),
    ],
)
def test_the_column_decides_the_mark(texts, values):
    assert parse(*texts) == values


def test_a_true_doubt_is_refused_until_the_option_settles_it():
    with pytest.raises(InputError, match=r'a.csv, row 7: "1.250" could be 1250 or 1.250.*`decimal'):
        parse("1.250", "1.300", name="a.csv", rows=pl.Series([7, 8]))
    assert parse("1.250", "1.300", decimal=",") == [1250, 1300]
    assert parse("1.250", "1.300", decimal=".") == [1.25, 1.3]


def test_mixed_marks_are_refused():
    with pytest.raises(InputError, match="one way"):
        parse("1.5", "2.5", "3,5", "4,5")


def test_the_text_around_a_number_is_kept():
    cells = pl.Series(["KES 80.00/Kg", "Rs.1,200", "$.50", "400/Tray(30)"])
    expected = [(80, "KES", "/Kg"), (1200, "Rs.", None), (0.5, "$", None), (400, None, "/Tray(30)")]
    assert parse_numbers(cells).rows() == expected
