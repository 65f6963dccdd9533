"""Time a monitor's first run on a simulated file in WFP's layout, part by part, and then a run with nothing new.

    python benchmarks/monitor_speed.py [--rows 3000000] [--model auto] [--store-env VARIABLE] [--update]

Each run is a fresh process, timed from outside, imports included. Storing is all time in the store's methods, in
commits and migrations, and in the intake apart from parsing the file. Computing is the signals and the bulletin, less
their time in the store. `--store-env` names a variable with the URL of an empty PostgreSQL database. `--update` also
times a vintage that revises one price in a thousand. Peak memory needs Linux or macOS.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path


def measure(folder: str, split: bool) -> None:
    """In the child. Each moment is charged to the innermost timed call."""
    import logging
    import resource

    import pricevane

    spent, stack, mark = Counter(), ["other"], time.perf_counter()

    def charge() -> None:
        nonlocal mark
        spent[stack[-1]] += time.perf_counter() - mark
        mark = time.perf_counter()

    @contextmanager
    def timed(part: str):
        charge()
        stack.append(part)
        try:
            yield
        finally:
            charge()
            stack.pop()

    if split:
        from sqlalchemy.engine.default import DefaultDialect

        from pricevane.monitor import analyses, running
        from pricevane.monitor.intake import prices
        from pricevane.monitor.store import Store, ledger, opening

        for part, owner, names in (
            ("reading", prices, "read_files"),
            ("storing", prices, "load"),
            ("storing", Store, "append frame execute rows value put"),
            ("storing", ledger.Ledger, "enter"),
            ("storing", DefaultDialect, "do_commit"),
            ("storing", opening, "upgrade"),
            ("storing", analyses, "register"),
            ("computing", running, "_update"),
        ):
            for name in names.split():
                setattr(owner, name, timed(part)(getattr(owner, name)))
    logging.disable()
    done = pricevane.run(folder)
    if not done.ok or done.updated != split:
        sys.exit(f"Not the run that was meant: {done}")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps({**spent, "peak": peak / 1e9}))


def run(title: str, folder: Path, split: bool) -> dict[str, float]:
    started = time.perf_counter()
    command = [sys.executable, __file__, "--child", folder, *["--split"] * split]
    found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    found["total"] = time.perf_counter() - started
    parts = "".join(f", {part} {found[part]:.1f} s" for part in ("reading", "storing", "computing") if part in found)
    print(f"{title}: {found['total']:.1f} s{parts}; peak {found['peak']:.2f} GB", flush=True)
    return found


def revise(path: Path) -> None:
    import polars as pl

    rows, price = pl.read_csv(path, infer_schema=False), pl.col("price").cast(pl.Float64)
    rows.with_columns(price=price * pl.when(pl.int_range(pl.len()) % 1000 == 0).then(1.01).otherwise(1)).write_csv(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=3_000_000)
    parser.add_argument("--model", default="auto")
    parser.add_argument("--store-env")
    parser.add_argument("--update", action="store_true")
    parser.add_argument("--child", help=argparse.SUPPRESS)
    parser.add_argument("--split", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        measure(options.child, options.split)
        return

    from cleaning_speed import simulate

    # In a process of its own, since a child starts with its parent's peak memory.
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1, get_context("spawn")) as apart:
        folder = Path(scratch)
        apart.submit(simulate, options.rows, folder / "prices.csv").result()
        store = f'store_env = "{options.store_env}"\n' if options.store_env else ""
        source = '[[sources]]\nname = "prices"\nkind = "files"\npaths = ["prices.csv"]\n'
        (folder / "pricevane.toml").write_text(f'model = "{options.model}"\n{store}{source}')
        first, quiet = run(f"First run, {options.rows:,} prices", folder, True), run("Nothing new", folder, False)
        print(f"Storing / computing: {first['storing'] / first['computing']:.2f} (target: under 1)")
        print(f"Nothing new / first run: {quiet['total'] / first['total']:.3f} (target: at most 0.1)")
        if options.update:
            apart.submit(revise, folder / "prices.csv").result()
            run("A revised vintage", folder, True)


if __name__ == "__main__":
    main()
