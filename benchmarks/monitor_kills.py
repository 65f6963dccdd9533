"""Kill `pricevane run` at random moments, and compare its store and bulletin with those of a monitor left alone.

    python benchmarks/monitor_kills.py [--kills 50] [--vintages 5] [--model naive] [--seed 0]

Both monitors get the same simulated vintages, each with a new month, revisions and omissions. After each arrives, one
is killed several times and then run to the end. Moments are counted from the end of imports and drawn from a range that
widens with each kill, or the first would carry the store past its quick early steps. Only kills that hit a live run
count. The stores are compared in every column but the clock's, and in every table but `runs`, which is meant to tell
of interruptions. Exits 1 on any difference.
"""

import argparse
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import polars as pl

import pricevane
from pricevane.prices.simulation import simulate_prices

RUN = """
import logging, os, sys
import alembic.command, pricevane.monitor.intake.prices, pricevane.monitor.analyses
from pricevane import run
logging.disable()
print(flush=True)
os._exit(0 if run(sys.argv[1]).ok else 1)
"""


def vintage(prices: pl.DataFrame, months_short: int) -> pl.DataFrame:
    rows = prices.filter(pl.col("date") <= prices["date"].unique().sort()[-1 - months_short])
    number, earlier = pl.int_range(pl.len()) + months_short, pl.col("date") < pl.max("date")
    rows = rows.with_columns(price=pl.when(number % 50 == 0).then(pl.col("price") + 1).otherwise("price"))
    return rows.filter((number % 97 != 0) | ~earlier)


def run(folder: Path, kill_after: float | None = None) -> float | None:
    """How long the run took, or None if it was killed."""
    with subprocess.Popen([sys.executable, "-c", RUN, folder], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        started = time.perf_counter()
        try:
            if process.wait(kill_after):
                sys.exit(f"A run in {folder.name} failed.")
        except subprocess.TimeoutExpired:
            process.kill()
            return None
    return time.perf_counter() - started


def contents(folder: Path) -> dict[str, list[tuple]]:
    if not (folder / "pricevane.db").exists():
        return {}
    with closing(sqlite3.connect(folder / "pricevane.db")) as store:
        if store.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
            sys.exit(f"The store in {folder.name} is damaged.")
        tables = {}
        for (table,) in store.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'runs'"
        ).fetchall():
            names = [row[1] for row in store.execute(f"PRAGMA table_info({table})") if not row[1].endswith("_at")]
            listed = ", ".join(f'"{name}"' for name in names)
            tables[table] = store.execute(f"SELECT {listed} FROM {table} ORDER BY {listed}").fetchall()
        return tables


def page(folder: Path) -> bytes | None:
    return (folder / "report.html").read_bytes() if (folder / "report.html").exists() else None


def progress(now: dict, before: dict, after: dict) -> str:
    """Each step's tables must be wholly as before it, or wholly as after it."""
    reached = "before the prices were stored"
    for step, tables in {
        "after the prices were stored": ("loads", "series", "prices", "endings", "rejects"),
        "after the forecasts were stored": ("rounds", "alerts", "quality", "digests", "state"),
    }.items():
        found, old, new = ([each.get(table, []) for table in tables] for each in (now, before, after))
        if found not in (old, new):
            sys.exit(f"A kill left {', '.join(tables)} half written.")
        reached = step if found == new else reached
    return reached


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--vintages", type=int, default=5)
    parser.add_argument("--model", default="naive")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance, prices, moments, in_transaction = random.Random(options.seed), simulate_prices(), Counter(), 0
    with tempfile.TemporaryDirectory() as scratch:
        file, calm, killed = (Path(scratch) / name for name in ("prices.csv", "calm", "killed"))
        prices.write_csv(file)
        for folder in (calm, killed):
            settings = pricevane.init(folder, file)
            settings.write_text(f'model = "{options.model}"\n{settings.read_text("utf-8")}', "utf-8")
        for number in range(1, options.vintages + 1):
            vintage(prices, options.vintages - number).write_csv(file)
            before, old_page = contents(calm), page(calm)
            seconds, after = run(calm), contents(calm)
            first, last = moments.total(), options.kills * number // options.vintages
            while moments.total() < last:
                reach = ((moments.total() + 1 - first) / (last - first)) ** 2
                if (took := run(killed, chance.uniform(0, reach * seconds))) is not None:
                    seconds = took
                    continue
                in_transaction += (killed / "pricevane.db-journal").exists()
                moments[progress(contents(killed), before, after)] += 1
                if page(killed) not in (old_page, page(calm)):
                    sys.exit("A kill left a bulletin that is neither the last nor the new one.")
            run(killed)
            if contents(killed) != after or page(killed) != page(calm):
                sys.exit(f"After vintage {number} the two monitors differ.")
            print(f"Vintage {number}: the same after {moments.total()} kills.", flush=True)
    print(f"{sum(map(len, after.values())):,} rows in {len(after)} tables and the bulletin are the same.")
    print(f"Kills: {', '.join(f'{count} {when}' for when, count in moments.items())}; {in_transaction} in mid-write.")


if __name__ == "__main__":
    main()
