"""An input that changes nothing is named."""

from datetime import date

import polars as pl
import pytest
from markets_data import country, months, walk

import pricevane
from pricevane import Prediction

PRICES = country(30, 1, ["Maize"])
NEWS = pl.DataFrame({"date": months(30), "text": "Maize prices surge"})


class Own:
    def forecast(self, panel, horizon):
        return Prediction(panel.last[:, None].repeat(horizon, axis=1))


class ReadsHolidays(Own):
    reads = ("holidays",)


def fuel(count, start=date(2015, 1, 1), values=None):
    return pl.DataFrame({"date": months(count, start), "commodity": "Fuel", "price": values or walk(count)})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": fuel(36)}, "6 values are dated after 2017-06-01 and are not used"),
        ({"covariates": fuel(24, date(2001, 1, 1))}, '"Fuel" is not used'),
        ({"covariates": fuel(24, date(2020, 1, 1))}, '"Fuel" is not used'),
        ({"covariates": fuel(30, values=5.0)}, '"Fuel" is not used'),
        ({"covariates": fuel(12)}, '"Fuel" ends on 2015-12-01'),
        ({"covariates": fuel(30), "model": "theta"}, "`covariates` is not used by theta"),
        ({"covariates": fuel(30), "model": ReadsHolidays()}, "`covariates` is not used by ReadsHolidays"),
        ({"holidays": "ID", "model": "svr"}, "`holidays` is not used by svr"),
        ({"news": NEWS, "model": "naive"}, "`news` is not used by naive"),
        ({"news": NEWS, "features": "ts", "model": "auto"}, "`news` is not used by auto"),
        ({"news": NEWS, "keywords": "rain", "model": "naive"}, "`keywords` is not used by naive"),
        ({"news": NEWS, "news_window": 3, "model": "naive"}, "`news_window` is not used by naive"),
        ({"covariate_lag": 10}, "`covariate_lag` is not used without `covariates`"),
        ({"news_sheet": "Articles"}, "`news_sheet` is not used without `news`"),
    ],
)
def test_an_unused_input_is_named(options, message, caplog):
    pricevane.forecast(PRICES, 1, **{"model": Own(), **options})
    assert message in caplog.text


def test_inputs_that_are_used_draw_no_warning(caplog):
    pricevane.forecast(PRICES, 1, model=Own(), covariates=fuel(30), covariate_lag=10, holidays="ID")
    assert "not used" not in caplog.text
    assert not [each for each in caplog.records if each.levelname == "WARNING" and "`covariates`" in each.message]


def test_values_that_are_not_yet_known_are_counted(caplog):
    with caplog.at_level("INFO"):
        pricevane.forecast(PRICES, 1, model=Own(), covariates=fuel(30), covariate_lag=40, as_of="2017-06")
    assert 'the last 2 values of "Fuel" are not yet known on 2017-06-30' in caplog.text


def test_alerts_without_a_horizon_use_no_covariate(caplog):
    pricevane.alerts(PRICES, 0, covariates=fuel(30))
    assert "`covariates` is not used" in caplog.text


def test_a_comparison_names_the_model_that_is_left_without_an_input(caplog):
    pricevane.backtest(PRICES, 1, model=[Own(), "theta", "naive"], covariates=fuel(30), origins=1)
    assert "`covariates` is not used by theta, naive" in caplog.text
