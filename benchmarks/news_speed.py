"""`news` against VADER on the same articles, and its peak memory on a million of them.

python benchmarks/news_speed.py articles.parquet [--million]

VADER (pip install vaderSentiment) scores every tenth article's sentences, already cut and in memory. `news` is timed
from the file to its table, warm. For --million, the articles are repeated with new dates, in a temporary folder.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

import pricevane

MILLION = 1_000_000


def compare(path: Path) -> None:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    sample = pl.read_parquet(path).gather_every(10)
    sentences, analyzer = pricevane.news(sample, explain=True)["sentence"].to_list(), SentimentIntensityAnalyzer()
    ours, theirs = 0.0, 0.0
    for _ in range(3):
        start = time.perf_counter()
        count = pricevane.news(path).height
        middle = time.perf_counter()
        for sentence in sentences:
            analyzer.polarity_scores(sentence)
        ours, theirs = max(ours, count / (middle - start)), max(theirs, sample.height / (time.perf_counter() - middle))
    print(f"Articles a second, best of 3: news {ours:,.0f}, VADER {theirs:,.0f}; {ours / theirs:.1f} times as fast")


def write_million(path: Path, large: Path) -> None:
    articles = pl.read_parquet(path).with_columns(pl.col("date").cast(pl.Date))
    with pq.ParquetWriter(large, articles.to_arrow().schema, compression="lz4") as writer:
        for turn, done in enumerate(range(0, MILLION, articles.height)):
            moved = articles.head(MILLION - done).with_columns(pl.col("date") + pl.duration(days=7 * turn))
            writer.write_table(moved.to_arrow(), row_group_size=10_000)


def measure_memory(path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        large, out = Path(folder) / "million.parquet", Path(folder) / "scores.parquet"
        write_million(path, large)
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "pricevane", "news", large, "--out", out], check=True)
        seconds, count = time.perf_counter() - start, pl.read_parquet(out).height
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{count:,} articles in {seconds:.0f} s, at a peak of {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--million", action="store_true", help="measure memory instead")
    arguments = parser.parse_args()
    (measure_memory if arguments.million else compare)(arguments.articles)
