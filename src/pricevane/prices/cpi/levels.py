"""Rates of change, or levels on two bases, would give an inflation that is wrong without looking so."""

import logging

import numpy as np
import polars as pl

from pricevane.errors import InputError, keyword
from pricevane.prices.arrays import Floats, Mask
from pricevane.prices.cpi.names import UNNAMED
from pricevane.prices.cpi.picking import Index
from pricevane.prices.schema import HEADLINE

_USUAL_RATES = 50  # most rates stay under this, and so does an index long before its base year
_DIP, _MOST_DIPS = 1.02, 1 / 8  # a rate falls by this much in more than this share of its months
_USUAL_MOVE = 0.04  # of a month: a rate's is more, and even a food index's is less
_FEWEST_STEPS = 5  # to tell a low index from a rate by its moves
_LARGEST_FALL = 1.5  # in one step, of any index on one base
_LONGEST_SLIP = 2  # months for which a slipped digit may last
_ODD_FALL, _STANDS_OUT = 1.07, 3  # in the headline: a fall of this size, and this many times every other move
_NEW_BASE = (95, 115)  # where an index stands when it starts again from 100
_LARGEST_ODD_FALL = 1.2  # that is believed wherever it ends
_IF_REAL = f"If the values are right, add {keyword(levels=True)}."
log = logging.getLogger(__name__)


def checked_levels(series: Index, vouched: bool) -> pl.DataFrame:
    """The values, without slips. If the user has `vouched` for a series, it need only be positive."""
    months, values = series.values["month"], series.values["value"].to_numpy()
    if (wrong := values <= 0).any() or (not vouched and is_rate(series)):
        at = int(wrong.argmax())
        raise InputError(
            f"{series.label} is {values[at]:g} in {months[at]:%Y-%m}. Give the index itself, not its rate of change. "
            + ("Leave a missing month empty." if wrong.any() else _IF_REAL)
        )
    if vouched or len(values) < 2:
        return series.values
    if (slips := _slips(values)).any():
        told = "%s is %g in %s, far from the months before and after. %d such month(s) count as missing. %s"
        at = int(slips.argmax())
        log.warning(told, series.label, values[at], f"{months[at]:%Y-%m}", slips.sum(), _IF_REAL)
    kept = series.values.filter(~slips)
    _refuse_new_base(series, kept["month"], values[~slips])
    return kept


def _slips(values: Floats) -> Mask:
    """Short runs far above or far below both their neighbours. An index does not come back from a new base."""
    slips = np.zeros(len(values), np.bool_)
    for length in range(1, _LONGEST_SLIP + 1):
        for start in range(1, len(values) - length):
            ratios = values[start : start + length, None] / values[[start - 1, start + length]]
            beside_slip = slips[start - 1] or slips[start + length]
            if not beside_slip and (ratios.min() > _LARGEST_FALL or ratios.max() < 1 / _LARGEST_FALL):
                slips[start : start + length] = True
    return slips


def _refuse_new_base(series: Index, months: pl.Series, values: Floats) -> None:
    falls = values[:-1] / values[1:]
    at = int(falls.argmax())
    other_moves = np.abs(np.log(np.delete(falls, at))).max(initial=0)
    odd = series.basket == HEADLINE and falls[at] > _ODD_FALL and np.log(falls[at]) > _STANDS_OUT * other_moves
    starts_again = _NEW_BASE[0] <= values[at + 1] <= _NEW_BASE[1]
    if falls[at] > _LARGEST_FALL or (odd and (starts_again or falls[at] > _LARGEST_ODD_FALL)):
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
