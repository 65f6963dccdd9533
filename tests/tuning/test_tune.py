from datetime import date
from itertools import product

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from tuning.simulated import rows_of, seasonal_walk
from typer.testing import CliRunner

import pricevane
from pricevane.cli import app
from pricevane.forecasting.tuning.grid import AXES
from pricevane.forecasting.tuning.search import charge_failures
from pricevane.forecasting.tuning.windows import Split
from pricevane.models.holt_winters import HoltWinters, Setting
from pricevane.prices.calendar import DAY, MONTH

ONE = {"trend": "add", "damped": True, "seasonal": "none", "period": 12, "boxcox": True, "remove_bias": True}


def test_the_default_split_of_1760_days_is_the_papers():
    *tests, validation = Split().windows(0, np.arange(3000), np.ones(3000), DAY)
    assert [each.origin - each.first + 1 for each in tests] == list(range(692, 1701, 14))
    assert (validation.first, validation.origin) == (3000 - 1760, 2969)
    assert {len(each.actual) for each in [*tests, validation]} == {30}


@pytest.mark.parametrize(
    ("split", "first", "origins"),
    [
        (Split(train=30, test=12), 52, [81, 84, 87]),
        (Split(train=80, step=5), 0, [79, 84]),
        (Split(test=8, window=4, validation=10, step=2), 0, [81, 83, 85]),
    ],
)
def test_the_split_is_the_users(split, first, origins):
    *tests, validation = split.windows(0, np.arange(100), np.ones(100), MONTH)
    assert (validation.first, [each.origin for each in tests]) == (first, origins)


def test_all_144_settings_are_reported_and_a_yearly_season_is_found():
    prices = seasonal_walk(1760, 0, period=365, amplitude=0.5, step=0.0005, noise=0.003)
    table = pricevane.tune(rows_of(DAY, A=prices), table="settings", step=70)
    kinds, switches = ("none", "add", "mul"), (False, True)
    assert table.select(AXES).rows() == list(product(kinds, switches, kinds, (12, 365), switches, switches))
    assert table.filter(reason="no trend to damp").height == table["rank"].null_count() == 24
    assert table["rank"].max() == 100
    best = table.filter(rank=1).row(0, named=True)
    # The first window has under two years behind it.
    assert (best["period"], best["windows"], best["failed_windows"]) == (365, 15, 1)
    assert best["validation_rmspe"] < best["naive_validation_rmspe"] / 3


@pytest.mark.parametrize(("metric", "boxcox"), [("rmspe", True), ("mape", False), ("mase", False)])
def test_scores_are_the_backtests_with_gaps_slips_and_a_redenomination(metric, boxcox):
    prices = seasonal_walk(72, 1)
    prices[[20, 34, 35, 42, 43, 68]] = np.nan  # among them an origin, and the period after another
    prices[46:48] *= 10  # up to an origin, where only later prices show it to be a slip
    prices[51:] /= 1000
    rows, setting = rows_of(A=prices), ONE | {"boxcox": boxcox}
    best = pricevane.tune(rows, grid=setting, train=36, metric=metric).row(0, named=True)
    model = HoltWinters(Setting(**setting))
    rolled = pricevane.backtest(rows, 6, model=[model, "naive"], start="2012-12", step=3, table="forecasts")
    failed = rolled.filter(model="holt-winters", ran="naive")["origin"].unique()
    assert (best["windows"], best["failed_windows"]) == (9, len(failed))
    rolled = rolled.filter(~pl.col("origin").is_in(failed.implode()))
    miss = (pl.col("forecast") / pl.col("actual") - 1).abs()
    by_origin = rolled.group_by("model", "origin").agg(rmspe=100 * (miss**2).mean().sqrt(), mape=100 * miss.mean())
    for name, prefix in (("holt-winters", ""), ("naive", "naive_")):
        own = by_origin.filter(model=name)
        tests = own.filter(pl.col("origin") <= date(2014, 12, 31))
        for column in {"rmspe", metric} - {"mase"}:
            assert best[f"{prefix}test_{column}"] == pytest.approx(tests[column].mean(), rel=1e-4)
            validation = own.filter(origin=date(2015, 6, 30))[column].item()
            assert best[f"{prefix}validation_{column}"] == pytest.approx(validation, rel=1e-4)
    if metric == "mase":
        peer = pricevane.backtest(rows, 6, model=model, start="2015-06", origins=1, table="overall")
        assert best["validation_mase"] == pytest.approx(peer["mase"].item(), rel=1e-4)


@pytest.mark.parametrize("first_new", [45, 46, 47])
def test_a_redenomination_near_an_origin_changes_no_score(first_new):
    prices = seasonal_walk(72, 1)
    restated = prices / np.where(np.arange(72) >= first_new, 1000, 1)
    plain, spliced = (pricevane.tune(rows_of(A=each), grid=ONE, train=36) for each in (prices, restated))
    assert spliced["test_rmspe"].item() == pytest.approx(plain["test_rmspe"].item(), rel=1e-3)


def test_validation_prices_reach_neither_the_choice_nor_the_forecast():
    prices = seasonal_walk(60, 2)
    prices[52:55] = np.nan  # a gap across the validation origin
    changed = prices * np.where(np.arange(60) >= 54, 1.7, 1)
    for table, same in (("settings", ["test_rmspe", "rank"]), ("forecasts", ["forecast"])):
        before, after = (pricevane.tune(rows_of(A=each), table=table) for each in (prices, changed))
        assert_frame_equal(before.select(same), after.select(same), check_exact=True)
        assert not before.equals(after)
    assert before["actual"].is_null().to_list() == [True] + [False] * 5


def test_failing_a_hard_window_does_not_win():
    scores = np.array([[2.0, 1.5, 3.0], [2.0, 1.5, 3.0], [20.0, np.nan, 26.0]])
    np.testing.assert_allclose(charge_failures(scores, np.isnan(scores)), [8, 29 / 3, 32 / 3])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("table", ["best", "settings", "forecasts"])
def test_stale_and_flat_series_are_tuned_and_short_ones_stay_visible(table, caplog):
    rows = rows_of(Live=seasonal_walk(90, 0), Stale=seasonal_walk(50, 1), Short=[5, 6, 7], Flat=np.full(90, 7))
    found = pricevane.tune(rows, table=table)
    assert found.filter(market="Short")["reason"].to_list() == ["too short: it spans 3 months, and the split needs 36"]
    assert "1 of 4 series could not be tuned" in caplog.text
    alone = pricevane.tune(rows.filter(market="Stale"), table=table)
    assert_frame_equal(found.filter(market="Stale"), alone, rel_tol=1e-4)
    if table == "best":
        flat = found.filter(market="Flat").select("trend", "seasonal", "boxcox", "test_rmspe")
        assert flat.row(0) == ("none", "none", False, 0)


def test_a_grid_that_always_fails_says_so():
    found = pricevane.tune(rows_of(A=seasonal_walk(60, 0)), grid={"seasonal": "add", "period": 40})
    assert found.select("trend", "reason").row(0) == (None, "every setting failed in every window")


def test_random_search_tries_distinct_models_and_repeats():
    rows = rows_of(A=seasonal_walk(48, 0))
    first, again, other = (pricevane.tune(rows, random=10, seed=seed, table="settings") for seed in (1, 1, 2))
    assert sorted(first["rank"]) == list(range(1, 11))
    assert first.equals(again)
    assert not first.select(AXES).equals(other.select(AXES))


def test_a_users_own_metric_chooses():
    rows = rows_of(A=seasonal_walk(60, 0, amplitude=0, drift=0.02))
    grid = ONE | {"trend": [None, "add"], "damped": False}
    assert pricevane.tune(rows, grid=grid)["trend"].item() == "add"
    assert (
        pricevane.tune(rows, grid=grid, metric=(pl.col("forecast") / pl.col("actual")).mean())["trend"].item() == "none"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grid": {"season": "add"}}, "Choose one of: trend, damped, seasonal"),
        ({"grid": {"trend": "linear"}}, '`grid`, trend is "linear"'),
        ({"grid": {"period": [1]}}, "`grid`, period is 1"),
        ({"grid": {"period": []}}, "has no values"),
        ({"grid": {"period": range(2, 400)}}, "the limit is 10,000"),
        ({"grid": {"trend": None, "damped": True}}, "no trend to damp"),
        ({"grid": {"trend": None, "damped": True}, "random": 3}, "no trend to damp"),
        ({"window": 0}, "`window` is 0"),
        ({"test": 3}, "less than one window of 6"),
        ({"metric": "rmse"}, '`metric` is "rmse"'),
        ({"metric": pl.col("actual")}, "makes one number"),
        ({"metric": pl.col("price").mean()}, "makes one number"),
    ],
)
def test_bad_options_name_the_fix(options, message):
    with pytest.raises(pricevane.InputError, match=message):
        pricevane.tune(rows_of(A=seasonal_walk(48, 0)), **options)


def test_the_command(tmp_path):
    rows_of(A=seasonal_walk(48, 0), B=[1, 2]).write_csv(tmp_path / "prices.csv")
    command = ["tune", str(tmp_path / "prices.csv"), "--grid", "period=4,6", "--grid", "period=12"]
    shown = CliRunner().invoke(app, command)
    assert shown.exit_code == 0
    assert "validation_rmspe" in shown.output
    assert "too short" in shown.output
    CliRunner().invoke(app, [*command, "--table", "settings", "--out", str(tmp_path / "all.csv")])
    assert pl.read_csv(tmp_path / "all.csv").filter(market="A").height == 216
