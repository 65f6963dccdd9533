"""Runs of numbers as short text, at two or three characters a number. static/data.js reads it back.

Each number is written as its difference from the one before: code 0 is a gap, and 1, 2, 3... are 0, -1, 1... A code's
digits come from the second half of ALPHABET, but for its last, which comes from the first.
"""

import numpy as np
import polars as pl

# Printable ASCII, less what JSON or a script element would need escaped.
ALPHABET = "".join(each for each in map(chr, range(33, 127)) if each not in '"\\<&')
BASE = len(ALPHABET) // 2
SMALLEST_POWER = -300


def ordinal(number: pl.Expr, figures: int) -> pl.Expr:
    """A number's place among all those with so many significant figures. Close numbers get close places."""
    size, lowest = number.abs(), 10 ** (figures - 1)
    power = size.log10().floor()
    place = (power - SMALLEST_POWER) * 9 * lowest + (size / 10.0**power * lowest).round() - lowest
    return pl.when(size < 10.0**SMALLEST_POWER).then(0).otherwise(place * number.sign()).cast(pl.Int64, strict=False)


def with_codes(rows: pl.DataFrame) -> pl.DataFrame:
    """For whole `number`s sorted by `series`, each one's `code`, and the `size` of that in characters."""
    number, series = pl.col("number"), pl.col("series")
    same_run = pl.when(number.is_not_null()).then(series).forward_fill().shift() == series
    step = number - pl.when(same_run).then(number.forward_fill().shift()).otherwise(0)
    rows = rows.with_columns(code=(2 * step.abs() + (step >= 0)).fill_null(0))
    return rows.with_columns(size=1 + np.searchsorted(BASE ** np.arange(1, 11), rows["code"].to_numpy(), "right"))


def packed(rows: pl.DataFrame, name: str) -> pl.DataFrame:
    """From the rows of `with_codes`, or the start of each run of them, each `series` and its text under `name`."""
    codes, ends = rows["code"].to_numpy(), rows["size"].to_numpy().cumsum()
    digits = np.empty(ends[-1], np.uint8)
    at, half = ends - 1, 0
    while len(codes):
        codes, digit = np.divmod(codes, BASE)
        digits[at] = digit + half
        codes, at, half = codes[codes > 0], at[codes > 0] - 1, BASE
    text = digits.tobytes().translate(ALPHABET.encode().ljust(256)).decode()
    runs = rows.group_by("series", maintain_order=True).agg(pl.sum("size"))
    texts = [text[end - size : end] for size, end in zip(runs["size"], runs["size"].cum_sum(), strict=True)]
    return runs.select("series", pl.Series(name, texts))
