"""What cleaning has to say about a price."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

Flags = NDArray[np.uint8]

NAMES = ("slip", "pack", "replaced", "spliced", "outlier", "break", "conflict", "doubtful")
SLIP, PACK, REPLACED, SPLICED, OUTLIER, BREAK, CONFLICT, DOUBTFUL = (np.uint8(1 << bit) for bit in range(len(NAMES)))
REPAIRED = SLIP | PACK | REPLACED

_TEXTS = pl.Series(
    "flag", [";".join(name for bit, name in enumerate(NAMES) if flags >> bit & 1) or None for flags in range(256)]
)


def as_text(flags: Flags) -> pl.Series:
    return _TEXTS.gather(flags)


def has_flag(flags: np.uint8) -> pl.Expr:
    """Whether the `flag` column names any of these."""
    return pl.col("flag").str.contains(_TEXTS[int(flags)].replace(";", "|")).fill_null(False)
