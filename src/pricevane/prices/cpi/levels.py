"""Rates of change, or levels on two bases, would give an inflation that is wrong without looking so."""

import numpy as np

from pricevane.errors import InputError, keyword
from pricevane.prices.cpi.names import UNNAMED
from pricevane.prices.cpi.picking import Index
from pricevane.prices.schema import HEADLINE

_USUAL_RATES = 50  # most rates stay under this, and so does an index long before its base year
_DIP, _MOST_DIPS = 1.02, 1 / 8  # a rate falls by this much in more than this share of its months
_USUAL_MOVE = 0.04  # of a month: a rate's is more, and even a food index's is less
_FEWEST_STEPS = 5  # to tell a low index from a rate by its moves
_LARGEST_FALL = 1.5  # in one step, of any index on one base
_ODD_FALL, _STANDS_OUT = 1.07, 3  # in the headline: a fall of this size, and this many times every other move
_IF_REAL = f"If the values are right, write levels = true in a file cpi.toml, and add {keyword(layout='cpi.toml')}."


def require_levels(series: Index, vouched: bool) -> None:
    """If the user has `vouched` for a series, it need only be positive."""
    months, values = series.values["month"], series.values["value"].to_numpy()
    if (wrong := values <= 0).any() or (not vouched and is_rate(series)):
        at = int(wrong.argmax())
        raise InputError(
            f"{series.label} is {values[at]:g} in {months[at]:%Y-%m}. Give the index itself, not its rate of change. "
            + ("Leave a missing month empty." if wrong.any() else _IF_REAL)
        )
    if vouched or len(values) < 2:
        return
    falls = np.log(values[:-1] / values[1:])
    at = int(falls.argmax())
    alone = falls[at] > max(np.log(_ODD_FALL), _STANDS_OUT * np.abs(np.delete(falls, at)).max(initial=0))
    if falls[at] > np.log(_LARGEST_FALL) or (alone and series.basket == HEADLINE):
        raise InputError(
            f"{series.label} falls from {values[at]:g} to {values[at + 1]:g} in {months[at + 1]:%Y-%m}. If its base "
            f"changed, link the two parts or keep the later one. {_IF_REAL}"
        )


def is_rate(series: Index) -> bool:
    """By its name, or else by its moves: however low an index is, it does not swing up and down."""
    values = series.values["value"].to_numpy()
    if series.is_rate or (values <= 0).any():
        return True
    if series.is_level or values.max() > _USUAL_RATES:
        return False
    falls = values[:-1] / values[1:]
    if len(falls) < _FEWEST_STEPS and series.rank >= UNNAMED:
        return True
    dips = (falls > _DIP).sum() > max(1, _MOST_DIPS * len(falls))
    return bool(dips and np.median(np.abs(falls - 1)) > _USUAL_MOVE)
