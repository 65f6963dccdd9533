import random
import unicodedata
from datetime import date
from pathlib import Path

import polars as pl
import pytest

import pricevane
from pricevane.prices.reading import read_prices
from pricevane.prices.reading.aliases import read_aliases
from pricevane.prices.reading.identity import match_series

CASES = Path(__file__).parents[1] / "cases" / "reading"


def table(*series, role="commodity"):
    """Each series is a name and its prices from January on; None is a month without one."""
    rows = [
        (date(2024, month, 1), name, float(price))
        for name, prices in series
        for month, price in enumerate(prices, 1)
        if price
    ]
    return pl.DataFrame(rows, schema=["date", role, "price"], orient="row")


def names(data, role="commodity", **options):
    return sorted(read_prices(data, **options).series[role])


def test_fish_is_not_aubergine(read):
    assert read(CASES / "accents.csv") == [
        "Hanoi|Cà|kg|VND|2021-01-15|24000",
        "Hanoi|Cà|kg|VND|2021-02-15|24000",
        "Hanoi|Cá|kg|VND|2021-01-15|60000",
        "Hanoi|Cá|kg|VND|2021-02-15|60000",
    ]


def test_ids_that_differ_by_case_are_two_series():
    assert pricevane.clean(CASES / "ids.csv").select("commodity", "price").unique().sort("price").rows() == [
        ("aB3x", 100),
        ("Ab3X", 200),
    ]


@pytest.mark.parametrize(
    "series",
    [
        [("ab", [10, 10]), ("AB", [11, 11])],
        [("ab", [10]), ("AB", [11])],
        [("Bo", [10, 10, 10]), ("Bò", [None, 90])],
        [("Bo", [10, None] * 3), ("Bò", [None, 90] * 3)],
        [("Cá", [60, 60]), ("Cà", [None, None, 24, 24])],
        [("aB3x", [10, 10]), ("ab3x", [None, None, 15, 15])],
        [("pâte", [10, 10]), ("pâté", [None, None, 15, 15])],
        [("Ca", [5, 5]), ("Cá", [60, 60]), ("Cà", [24, 24])],
        [("ab", [10, 10]), ("ab", [11, 11]), ("AB", [20, 20]), ("AB", [21, 21])],
    ],
)
def test_spellings_stay_apart(series):
    assert names(table(*series)) == sorted({name for name, _ in series})


@pytest.mark.parametrize(
    "series",
    [
        [("Ségou", [10, 10, 10]), ("Sègou", [None, None, None, 11])],
        [("Ségou", [10, 10, 10]), ("Sègou", [10, 10])],
        [("Maize", [10, 10, 10]), ("MAIZE", [None, None, None, 90])],
        [("Maize", [10, 10, 10]), ("MAIZE", [None, 12])],
        [("Maize", [10, 10, 10, 10]), ("MAIZE", [10, 10, 11, 11])],
        [("Maize", [10, 10, 10]), ("Maize", [12, 12, 12]), ("MAIZE", [13, 13])],
        [("Maïs blanc", [10, 10, 10]), (unicodedata.normalize("NFD", "Maïs  blanc"), [20, 20])],
    ],
)
def test_spellings_are_one(series):
    assert names(table(*series)) == [series[0][0]]


def test_a_unit_is_no_code():
    units = table(("500mL", [10, 10]), ("500ml", [None, None, 15]), role="unit")
    assert names(units, "unit") == ["500mL"]


def test_other_accents_in_another_market_are_another_good():
    data = table(("Cá", [60, 60]), ("Cà", [24, 24])).with_columns(market=pl.Series(["Hue", "Hue", "Vinh", "Vinh"]))
    assert read_prices(data).series.select("commodity", "peers").rows() == [("Cá", 1), ("Cà", 0)]


def test_a_spelling_without_accents_joins_the_one_that_it_continues(read):
    data = table(("Cá", [60, 60, 60]), ("Cà", [24, 24]), ("Ca", [None, None, None, 25]))
    assert "Cà|2024-04-01|25" in read(data)


def test_aliases_tell_look_alikes_apart_and_can_join_them(file):
    both = CASES / "accents.csv"
    assert names(both, aliases=read_aliases(file("from,to\nCá,Fish\n"))) == ["Cà", "Fish"]
    assert names(both, aliases=read_aliases(file("from,to\nCá,Fish\nCà,Aubergine\n"))) == ["Aubergine", "Fish"]
    assert names(both, aliases=read_aliases(file("from,to\nCà,Cá\n"))) == ["Cá"]
    cased = table(("ab", [10, 10]), ("AB", [20, 20]))
    assert names(cased, aliases=read_aliases(file("from,to\nab,Rice\n"))) == ["AB", "Rice"]
    assert names(cased, aliases=read_aliases(file("from,to\nab,AB\n"))) == ["AB"]
    assert names(table(("Rize", [10, 10]), ("Rice", [20, 20])), aliases=read_aliases(file("from,to\nRize,RICE\n"))) == [
        "RICE"
    ]


@pytest.mark.parametrize("seed", range(12))
def test_later_rows_change_no_label(seed, file):
    rng = random.Random(seed)
    goods = ["Cá", "Cà", "Ca", "CA", "ca", "Kaa"]
    prices = ["10", "10", "11", "30", "$10", "10/kg"]
    rows = [(date(2024, rng.randint(1, 6), 1), rng.choice(goods), rng.choice(prices)) for _ in range(12)]
    data = pl.DataFrame([(date(2024, 1, 1), "Ca", "10"), *rows], schema=["date", "item", "price"], orient="row")
    options = {"as_of": "2024-03-31", "aliases": file("from,to\nKaa,cA\n") if seed % 2 else None}
    early = data.filter(pl.col("date").dt.month() <= 3)
    assert pricevane.clean(data, **options).equals(pricevane.clean(early, **options))


@pytest.mark.parametrize(
    ("labels", "known", "positions"),
    [
        (["Cà", "Cá", "Cà"], ["Cá", "Cà"], [1, 0, 1]),
        (["Cà"], ["Cá"], [None]),
        (["CÀ"], ["Cá", "Cà"], [1]),
        (["Ca"], ["Cá", "Cà"], [None]),
        (["BO"], ["Bò", "Bo"], [1]),
        (["Ab3X"], ["aB3x"], [None]),
        (["aBc"], ["AbC"], [None]),
        (["aB3x."], ["aB3x"], [0]),
        (["BO", "BÒ"], ["Bo"], [0, None]),
        (["AB", "ab"], ["ab"], [None, 0]),
        (["AB", "Ab"], ["ab"], [None, None]),
        (["SEGOU", None], [None, "Ségou"], [1, 0]),
        (["Gao"], [], [None]),
    ],
)
def test_series_are_matched_with_known_ones(labels, known, positions):
    labels, known = (pl.DataFrame({"market": each}, {"market": pl.String}) for each in (labels, known))
    assert match_series(labels, known, ["market"]).to_list() == positions


@pytest.mark.parametrize(
    ("written", "degrees"),
    [
        ("(1.28)", -1.28), ("[1.28]", 1.28), ("(-1,28)", -1.28), ("(1.28 N)", 1.28), ("1.28° S", -1.28),
        ("S 1.28", -1.28), ("1°30'36\"S", -1.51), ("1e-05", 1e-5), ("91", None), ("north", None),
    ],
)  # fmt: skip
def test_latitudes(written, degrees):
    series = read_prices(table(("Rice", [1, 2])).with_columns(latitude=pl.lit(written))).series
    assert series["latitude"][0] == pytest.approx(degrees)
