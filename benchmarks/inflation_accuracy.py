"""Out-of-sample errors of `inflation` on Indian and US news, beside the same model without news.

python benchmarks/inflation_accuracy.py NEWS_FOLDER

The folder holds india/ (articles.parquet and MoSPI's table) and us/ (headlines.parquet and FRED's series).
Months before 2018 were open while the method was chosen, so India is scored from January 2018.
"""

import argparse
from pathlib import Path

import polars as pl

import pricevane


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    india = folder / "india/articles.parquet", sorted((folder / "india").glob("*.csv"))
    us = folder / "us/headlines.parquet", sorted((folder / "us").glob("*.csv"))
    runs = {
        "India, default": (india, {"start": "2018-01"}),
        "India, paper": (india, {"start": "2018-01", "model": "paper", "shock": "2016-11-08"}),
        "US, default": (us, {}),
    }
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=3, tbl_formatting="ASCII_MARKDOWN"):
        for name, (files, options) in runs.items():
            print(name, pricevane.inflation(*files, table="scores", **options).drop("model"), sep="\n")


if __name__ == "__main__":
    main()
