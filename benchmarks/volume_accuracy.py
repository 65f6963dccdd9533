"""Accuracy of `volume`: squared error against the paper's models, interval coverage, and bursts by NAB's score.

    python benchmarks/volume_accuracy.py FOLDER [--windows 1m 5m ...] [--rarity 10 ...]

FOLDER holds CSV files of timestamps or counts, at any depth. A `windows.json` beside some of them maps their names to
NAB's labelled anomaly windows. Every figure comes from the public function with its defaults.
"""

import argparse
import json
import logging
import math
from datetime import datetime
from pathlib import Path

import polars as pl

import pricevane

PAPER_WINDOWS = ["1m", "5m", "10m", "15m", "1h"]
OTHER_WINDOWS = ["2m", "20m", "30m", "2h", "3h", "6h", "1d"]
FALSE_ALARM = 0.11  # NAB's standard profile; a hit and a miss each weigh 1


def _curve(position: float) -> float:
    return -1.0 if position > 3 else 2 / (1 + math.exp(5 * position)) - 1


def nab_raw_score(marks: list[int], windows: list[tuple[int, int]], rows: int) -> tuple[float, int, int]:
    """The score, hits and false alarms of marked rows, by the rules of nab/sweeper.py in numenta/NAB.

    A window, given by its first and last row, earns by its earliest mark. A mark outside costs less just after one.
    """
    marks = [row for row in marks if row >= min(math.floor(0.15 * rows), 750)]
    score, hits, alarms = 0.0, 0, 0
    for first, last in windows:
        inside = [row for row in marks if first <= row <= last]
        hits += bool(inside)
        score += _curve(-(last - min(inside) + 1) / (last - first + 1)) / _curve(-1) if inside else -1
    for row in marks:
        if not any(first <= row <= last for first, last in windows):
            first, last = max((each for each in windows if each[1] < row), default=(0, 0))
            score += FALSE_ALARM * (_curve((row - last) / (last - first)) if last else -1)
            alarms += 1
    return score, hits, alarms


def nab_score(raw: float, windows: int) -> float:
    """0 for marking nothing, 100 for marking the first row of each window and nothing else."""
    return 100 * (raw + windows) / (2 * windows)


def bursts(folder: Path, rarity: int | None) -> pl.DataFrame:
    rows = []
    for labels in sorted(folder.rglob("windows.json")):
        for name, spans in json.loads(labels.read_text()).items():
            table = pricevane.volume(labels.parent / name, "5m", **({"rarity": rarity} if rarity else {}))
            places = [
                tuple(table["time"].search_sorted(datetime.fromisoformat(end), "right") - 1 for end in span)
                for span in spans
            ]
            rows.append((name, len(spans), *nab_raw_score(table["burst"].arg_true().to_list(), places, table.height)))
    table = pl.DataFrame(rows, ["stream", "windows", "raw", "hits", "false_alarms"], orient="row")
    table = pl.concat([table, table.sum().with_columns(stream=pl.lit("all"))])
    return table.with_columns(score=nab_score(pl.col("raw"), pl.col("windows")))


def errors(path: Path, window: str) -> dict[str, object] | None:
    try:
        scores = pricevane.volume(path, window, table="scores")
    except pricevane.InputError as error:
        if "cannot fill windows" not in str(error):
            raise
        return None
    papers = scores.filter(pl.col("model").is_in(["nar", "ar"])).drop_nulls("mse")
    if papers.is_empty():
        return None
    own, naive = scores["mse"][:2]
    table = pricevane.volume(path, window).filter(~pl.col("outage"))[1:-1]
    return {
        "stream": path.stem,
        "window": window,
        "tested": scores["windows"][0],
        "to_best_on_test": own / papers["mse"].min(),
        "to_best_on_validation": own / papers.sort("validation_mse")["mse"][0],
        "to_last_count": own / naive,
        # Even a known rate leaves Poisson noise, whose variance is the mean.
        "poisson_floor": table["count"].tail(scores["windows"][0]).mean() / papers["mse"].min(),
        "coverage_95": table.select(pl.col("count").is_between("lower_95", "upper_95").mean()).item(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--windows", nargs="*", default=PAPER_WINDOWS + OTHER_WINDOWS)
    parser.add_argument(
        "--rarity", nargs="*", type=int, default=[None], help="other thresholds, to see how they matter"
    )
    given = parser.parse_args()
    logging.getLogger("pricevane").setLevel(logging.ERROR)
    pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=3, tbl_formatting="ASCII_MARKDOWN")
    pl.Config(tbl_hide_column_data_types=True, tbl_hide_dataframe_shape=True)
    paths = sorted(given.folder.rglob("*.csv"))
    if rows := [row for path in paths for window in given.windows if (row := errors(path, window))]:
        table = pl.DataFrame(rows)
        ratio = pl.col("to_best_on_test")
        print("One-step squared error of auto, as a ratio, on the last 15% of each stream:", table, sep="\n")
        print(
            table.group_by(paper_window=pl.col("window").is_in(PAPER_WINDOWS), maintain_order=True).agg(
                pl.col("^to_.*$", "coverage_95").mean(),
                cases=pl.len(),
                worst=ratio.max(),
                over_105=(ratio > 1.05).sum(),
                worst_on_validation=pl.max("to_best_on_validation"),
            )
        )
    for rarity in given.rarity if any(given.folder.rglob("windows.json")) else []:
        print(
            f"Bursts by NAB's standard profile, rarity {rarity or 'default'}:", bursts(given.folder, rarity), sep="\n"
        )


if __name__ == "__main__":
    main()
