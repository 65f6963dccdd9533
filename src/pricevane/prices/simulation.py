"""The demo's prices: an invented country, with the troubles and the flaws that real files have."""

from typing import NamedTuple

import numpy as np
import polars as pl

from pricevane.prices.arrays import Floats

COUNTRY = "Velmora (simulated)"
CURRENCY = "VLM"
SEED = 2014
MONTHS = np.arange("2018-07", "2026-07", dtype="datetime64[M]")
YEARLY_INFLATION = 0.03


class Goods(NamedTuple):
    name: str
    category: str
    unit: str
    price: float
    season: float  # the lean season's height, in log price
    noise: float
    exposure: float  # the share of the drought that reaches this price


GOODS = (
    Goods("Maize (white)", "cereals and tubers", "KG", 120, 0.14, 0.035, 1.0),
    Goods("Sorghum", "cereals and tubers", "KG", 105, 0.12, 0.035, 0.8),
    Goods("Rice (imported)", "cereals and tubers", "KG", 310, 0.02, 0.02, 0.1),
    Goods("Cassava flour", "cereals and tubers", "KG", 90, 0.06, 0.03, 0.4),
    Goods("Beans", "pulses and nuts", "KG", 260, 0.09, 0.03, 0.6),
    Goods("Oil (vegetable)", "oil and fats", "L", 640, 0.0, 0.015, 0.0),
    Goods("Tomatoes", "vegetables and fruits", "KG", 180, 0.22, 0.07, 0.2),
    Goods("Charcoal", "non-food", "KG", 70, 0.04, 0.03, 0.0),
    Goods("Fuel (diesel)", "non-food", "L", 420, 0.0, 0.012, 0.0),
    Goods("Wage (casual labour)", "non-food", "Day", 900, 0.0, 0.015, -0.2),
)
# Each market's latitude and longitude, and the island's coast. It lies where the real map has only ocean.
REGIONS = {
    "Northern Plains": {
        "Karuvel": (-15.3, 79.3), "Dossimo": (-15.9, 80.6), "Tembrak": (-16.5, 78.6), "Ilvane Camp": (-16.7, 79.9),
    },
    "Eastern Hills": {"Marenzo": (-17.2, 81.5), "Oskabi": (-18.0, 82.0), "Pellura": (-18.2, 80.9)},
    "Lakeside": {"Sunavi": (-17.9, 79.4), "Brelago": (-18.8, 79.8), "Wendiko": (-17.6, 78.4)},
    "Coast": {
        "Port Azelle": (-19.9, 79.0), "Quorima": (-19.7, 80.6), "Halvessa": (-18.9, 78.1), "Nyrobel": (-19.1, 81.7),
    },
}  # fmt: skip
COAST = (
    (-14.7, 79.2), (-14.9, 79.9), (-15.3, 80.3), (-15.2, 81.0), (-15.9, 81.4), (-16.5, 81.5), (-16.8, 82.2),
    (-17.6, 82.6), (-18.4, 82.5), (-18.8, 82.1), (-19.4, 82.0), (-19.6, 81.3), (-20.1, 80.8), (-19.9, 80.0),
    (-20.3, 79.3), (-20.1, 78.6), (-19.5, 78.3), (-19.1, 77.7), (-18.4, 77.9), (-17.7, 77.6), (-17.0, 78.0),
    (-16.3, 77.9), (-15.7, 78.4), (-15.1, 78.6),
)  # fmt: skip
# How many months ago the drought reached a region, and how far it has lifted log prices since. The coast had rain.
DROUGHT = {"Northern Plains": (6, 0.3), "Eastern Hills": (3, 0.09), "Coast": (4, -0.2)}
# The months that a market reported, where that is not all of them: two opened late, and one fell silent.
REPORTED = {"Ilvane Camp": slice(-20, None), "Nyrobel": slice(-6, None), "Wendiko": slice(None, -14)}
MISSED_SHARE = 0.04
# Market, commodity, month from the end, and the factor by which the price was mistyped.
ENTRY_ERRORS = (
    ("Karuvel", "Maize (white)", -17, 10),
    ("Sunavi", "Beans", -9, 0.1),
    ("Port Azelle", "Rice (imported)", -30, 100),
    ("Quorima", "Tomatoes", -1, 4),
    ("Oskabi", "Sorghum", -12, 0),
)


def simulate_prices() -> pl.DataFrame:
    """Monthly retail prices in WFP's layout, the same at every call."""
    random = np.random.RandomState(SEED)  # unlike a Generator's, its stream is frozen across NumPy's versions
    ago = np.arange(len(MONTHS))[::-1]
    lean_season = np.cos(2 * np.pi * (MONTHS.astype(int) % 12 - 8) / 12)
    labels, paths = [], []
    for goods in GOODS:
        national = goods.season * lean_season - YEARLY_INFLATION * ago / 12 + _wander(random, goods.noise / 5)
        for region, markets in REGIONS.items():
            onset, height = DROUGHT.get(region, (1, 0.0))
            regional = goods.exposure * height * np.maximum(1 - ago / onset, 0) + _wander(random, goods.noise / 3)
            for market, position in markets.items():
                local = random.normal(0, 0.06) + _wander(random, goods.noise)
                true = goods.price * np.exp(national + regional + local)
                labels.append((region, market, *position, goods.category, goods.name, goods.unit))
                paths.append(_as_recorded(random, true, market, goods.name))
    names = ["admin1", "market", "latitude", "longitude", "category", "commodity", "unit"]
    series = pl.DataFrame(labels, names, orient="row")
    dates = pl.DataFrame({"date": MONTHS.astype("datetime64[D]") + np.timedelta64(14, "D")})
    return (
        series.join(dates, how="cross", maintain_order="left_right")
        .select(
            "date",
            pl.lit(COUNTRY).alias("country"),
            *series.columns,
            pricetype=pl.lit("Retail"),
            currency=pl.lit(CURRENCY),
            price=pl.Series(np.concatenate(paths)).round(1),
        )
        .drop_nans("price")
        .sort("date", maintain_order=True)
    )


def _wander(random: np.random.RandomState, step: float) -> Floats:
    """Noise that fades over some months."""
    return np.convolve(random.normal(0, step, len(MONTHS)), 0.75 ** np.arange(24))[: len(MONTHS)]


def _as_recorded(random: np.random.RandomState, true: Floats, market: str, commodity: str) -> Floats:
    recorded = np.full(len(MONTHS), np.nan)
    reported = REPORTED.get(market, slice(None))
    recorded[reported] = true[reported]
    recorded[random.random_sample(len(MONTHS)) < MISSED_SHARE] = np.nan
    for where, what, month, factor in ENTRY_ERRORS:
        if (where, what) == (market, commodity):
            recorded[month] = true[month] * factor
    return recorded
