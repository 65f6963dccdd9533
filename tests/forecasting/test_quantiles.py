"""Any quantile of a forecast, read from the distribution that gives its bounds and its chances."""

import numpy as np
import pytest

from pricevane.forecasting.distribution import Forecast


def forecast(offsets, moving=1.0):
    """One series at 100, for one step."""
    one = np.ones((1, 1))
    return Forecast(100 * one, np.array([[offsets]], np.float32), np.array(["test"], object), one < 0, moving * one)


def quantiles(made, chances):
    return made.quantile(np.array(chances)[:, None, None]).ravel()


def test_the_offsets_are_the_quantiles_that_they_name():
    found = quantiles(forecast([-0.3, -0.1, 0.2, 0.5]), [0.025, 0.1, 0.5, 0.9, 0.975])
    assert found == pytest.approx(100 * np.exp([-0.3, -0.1, 0, 0.2, 0.5]))


def test_a_quantile_is_the_inverse_of_the_chance_above():
    made, chances = forecast([-0.3, -0.1, 0.2, 0.5]), np.linspace(0.001, 0.999, 201)[:, None, None]
    assert made.chance_above(made.quantile(chances)) == pytest.approx(1 - chances)


def test_a_fixed_price_moves_only_in_its_tails():
    found = quantiles(forecast([-0.3, -0.1, 0.2, 0.5], moving=0.1), [0.01, 0.06, 0.94, 0.99])
    assert found == pytest.approx(100 * np.exp([-0.1, 0, 0, 0.2]))


@pytest.mark.parametrize("offsets", [[0, 0, 0, 0], [-0.1, -0.1, 0.1, 0.1], [-3, -0.1, 0.1, 3]])
def test_the_far_tails_stay_in_order_and_within_ten_times_the_outer_bounds(offsets):
    found = quantiles(forecast(offsets), [0, 1e-300, 1e-4, 0.025, 0.975, 1 - 1e-4, 1])
    assert (np.diff(found) >= 0).all()
    assert found[3] / 10.001 <= found[0]
    assert found[-1] <= found[4] * 10.001
