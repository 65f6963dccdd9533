"""A price that is set by decree."""

from datetime import date

import polars as pl
import pytest

import pricevane


def test_a_price_that_never_moved_is_no_even_bet_for_a_crisis():
    months = pl.date_range(date(2020, 1, 1), date(2023, 12, 1), "1mo", eager=True)
    ahead = pricevane.alerts(pl.DataFrame({"date": months, "price": 100.0}), horizon=2, model="naive").filter(
        pl.col("step") > 0
    )
    # Any rise would be a crisis, and half of all moves are rises.
    for chance in ("p_alert", "p_crisis"):
        assert ahead[chance].to_list() == pytest.approx([0.5 / 49, 0.5 * 2 / 50], rel=0.01)
