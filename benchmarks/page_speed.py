"""The size of a bulletin of 10,000 simulated series, and how long Chromium takes to open it and to answer its reader.

    pip install playwright
    python benchmarks/page_speed.py [--series 10000] [--horizon 6] [--slowdown 1]

`--slowdown 4` throttles the browser's CPU, as for a phone. Everything is done by keyboard.
"""

import argparse
import logging
import shutil
import time
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

import pricevane

FOODS = ("Maize", "Rice", "Sorghum", "Millet", "Wheat", "Beans", "Oil", "Sugar", "Onions", "Milk")
MONTHS = 180


def simulate(count):
    random, months = np.random.default_rng(0), pl.date_range(date(2011, 1, 1), date(2025, 12, 1), "1mo", eager=True)
    market, food = np.divmod(np.arange(count).repeat(MONTHS), len(FOODS))
    places = random.uniform((-1, 30), (3.5, 34.5), (market[-1] + 1, 2))[market]
    return pl.DataFrame(
        {
            "date": months.gather(np.tile(np.arange(MONTHS), count)),
            "market": "Market " + pl.Series(market).cast(pl.String),
            "commodity": pl.Series(FOODS).gather(food),
            "latitude": places[:, 0],
            "longitude": places[:, 1],
            "price": (1000 * np.exp(random.normal(0.003, 0.06, (count, MONTHS)).cumsum(axis=1))).ravel().round(1),
        }
    )


def steps(page, path):
    """Each step's name, once it is done."""
    page.goto(path.as_uri())
    page.wait_for_selector(".detail .chart svg")
    yield "Open, with the first chart"
    page.focus("[name=words]")
    page.keyboard.insert_text("market 777 rice")
    page.wait_for_function("() => document.querySelector('.series').textContent.includes('777')")
    yield "Search"
    page.focus(".series button")
    if page.get_attribute(".series button", "aria-expanded") != "true":
        page.keyboard.press("Enter")
    page.wait_for_selector(".detail:has-text('Market 777') .chart svg")
    yield "Chart a series"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("--series", 10_000), ("--horizon", 6), ("--slowdown", 1)):
        parser.add_argument(name, type=int, default=default)
    arguments = parser.parse_args()
    logging.disable()
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        prices, started = simulate(arguments.series), time.perf_counter()
        path = pricevane.report(prices, Path(folder, "report.html"), horizon=arguments.horizon)
        print(f"Made in {time.perf_counter() - started:.1f} s: {path.stat().st_size / 1e6:.1f} MB")
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": arguments.slowdown})
        started = time.perf_counter()
        for name in steps(page, path):
            print(f"{name}: {time.perf_counter() - started:.2f} s")
            started = time.perf_counter()


if __name__ == "__main__":
    main()
