"""What cleaning has to say about a price."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

Flags = NDArray[np.uint16]

NAMES = ("slip", "pack", "replaced", "spliced", "outlier", "break", "conflict", "doubtful", "kept", "corrected")
SLIP, PACK, REPLACED, SPLICED, OUTLIER, BREAK, CONFLICT, DOUBTFUL, KEPT, CORRECTED = (
    np.uint16(1 << bit) for bit in range(len(NAMES))
)
REPAIRED = SLIP | PACK | REPLACED
CONFIRMED = KEPT | CORRECTED  # by the user

_TEXTS = pl.Series(
    "flag",
    [";".join(name for bit, name in enumerate(NAMES) if flags >> bit & 1) or None for flags in range(1 << len(NAMES))],
)


def as_text(flags: Flags) -> pl.Series:
    return _TEXTS.gather(flags)


def has_flag(flags: np.uint16) -> pl.Expr:
    """Whether the `flag` column names any of these."""
    return pl.col("flag").str.contains(_TEXTS[int(flags)].replace(";", "|")).fill_null(False)
