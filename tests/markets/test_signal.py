from datetime import date

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

import pricevane
from pricevane.errors import InputError
from pricevane.markets.signal import market_signals
from pricevane.markets.signal_record import score_signals

MONTHS = pl.date_range(date(2020, 7, 1), date(2026, 6, 1), "1mo", eager=True)
TIME = np.arange(len(MONTHS))
JUNE_PEAK = np.exp(0.35 * np.cos((TIME + 1) * np.pi / 6))


def series(last=(), shape=1.0, market="A", commodity="Maize", months=None):
    prices = np.full(len(MONTHS), 100.0) * shape
    prices[len(prices) - len(last) :] *= last
    rows = pl.DataFrame({"date": MONTHS, "price": prices, "market": market, "commodity": commodity})
    return rows.tail(months or len(MONTHS))


def now(*frames, horizon=0, **options):
    return pricevane.alerts(pl.concat(frames), horizon, **options).filter(step=0).row(0, named=True)


@pytest.mark.parametrize(
    ("last", "signal"),
    [(0.8, "calm"), (1.14, "calm"), (1.15, "watch"), (1.25, "high"), (1.49, "high"), (1.5, "severe")],
)
def test_the_lines(last, signal):
    row = now(series((last, last)))
    assert (row["signal"], row["signal_usual"]) == (signal, pytest.approx(100))
    assert row["signal_reason"] == f"{abs(last - 1):.0%} {'above' if last > 1 else 'below'} its usual price for June"


@pytest.mark.parametrize("months", [18, 30, 72])
def test_steady_inflation_is_calm_and_a_spike_on_it_is_not(months):
    assert now(series(shape=1.04**TIME, months=months))["signal_gap"] == pytest.approx(0, abs=0.01)
    row = now(series((1.3, 1.62), 1.04**TIME, months=months))
    assert row["signal_reason"] == "62% above its usual price for June, after inflation"


def test_inflation_counts_whether_it_is_general_or_one_series_own():
    others = [series(commodity=name) for name in ("Rice", "Wheat")]
    assert now(series(shape=1.03**TIME), *others)["signal"] == "calm"
    others = [series(shape=1.03**TIME, commodity=name, market="B") for name in ("Rice", "Wheat")]
    assert now(series(shape=1.03**TIME, months=14).with_columns(commodity=pl.lit("Beans")), *others)["signal_gap"] < 10


@pytest.mark.parametrize("months", [17, 20, 26, 30])
def test_an_early_crisis_in_a_short_file_is_no_inflation(months):
    doubled = np.where(TIME[::-1] < months - 8, 2, 1)
    assert now(series((1.2, 1.4, 1.4), doubled, months=months))["signal_gap"] > 39.9


def test_hyperinflation_is_never_usual():
    assert now(series(shape=1.15**TIME))["signal"] == "severe"


@pytest.mark.parametrize("months", [24, 72])
def test_a_slow_build_is_seen(months):
    assert now(series(1.025 ** np.arange(1, 13), months=months))["signal"] == "high"


def test_the_lean_season_is_calm_and_the_same_price_at_harvest_is_not():
    row = now(series(shape=JUNE_PEAK), horizon=3, model="naive")
    assert (row["signal"], row["signal_gap"]) == ("calm", pytest.approx(0, abs=0.01))
    assert now(series((1.4, 1.7, 1.9, 2.0), 1 / JUNE_PEAK))["signal"] == "severe"


def test_each_market_has_its_own_season():
    frames = series(shape=JUNE_PEAK), series(market="B"), series(shape=1 / JUNE_PEAK, market="C")
    assert pricevane.alerts(pl.concat(frames), 0)["signal_gap"].to_list() == pytest.approx([0] * 3, abs=0.01)


def test_last_years_spike_is_no_season():
    spike = np.where((TIME >= 58) & (TIME <= 60), 1.6, 1)
    assert now(series((1.3, 1.4), spike, months=34))["signal"] == "high"


def test_a_price_that_always_swings_needs_more():
    swings = np.exp(0.2 * (TIME % 5 - 2) * (TIME < 70))
    row = now(series((1.3, 1.3), swings))
    assert (row["signal"], row["signal_gap"] > 25) == ("watch", True)
    assert "used to swings" in row["signal_reason"]


def test_a_new_series_borrows_from_other_markets():
    rise = (1.2, 1.4, 1.6)
    new = series(rise, 3.0, months=2)
    assert now(new)["signal"] == "unknown"
    row = now(new, series(rise, market="B"))
    assert (row["signal"], row["signal_usual"]) == ("severe", pytest.approx(300))
    assert "other markets" in row["signal_reason"]
    assert "only 4 earlier months" in now(series((1.3,), months=5))["signal_reason"]


def test_one_doubtful_price_raises_no_high_here_or_elsewhere():
    frames = series((3,)), series(market="B", months=1)
    rows = pricevane.alerts(pl.concat(frames), 3, model="naive")
    assert set(rows.filter(market="A").select("doubtful", "signal").rows()) == {(True, "watch")}
    assert rows.filter(market="B")["signal"][0] in ("calm", "unknown")
    row = now(series((1.3, 1.3, 1.3, 4)))
    assert (row["doubtful"], row["signal"]) == (True, "high")


def test_a_wage_is_not_judged():
    wage = series((1.5, 1.8, 2), commodity="Wage (non-qualified labour)")
    row = now(wage, horizon=2, model="naive")
    assert (row["signal"], row["signal_gap"], row["p_high"]) == ("unknown", None, None)


def test_a_forecast_warns_before_the_price_is_there():
    climbing = series((1.04, 1.09, 1.14), months=4)
    assert now(climbing)["signal"] == "calm"
    row = now(climbing, horizon=3, model="drift")
    assert row["signal"] in ("watch", "high")
    assert f"{row['p_high']:.0%} chance of being 25% above it within 3 months" in row["signal_reason"]


def noisy(seed=0):
    walks = np.exp(np.random.default_rng(seed).normal(0, 0.12, (6, len(MONTHS))).cumsum(axis=1))
    return pl.concat(series(shape=walk, market=f"M{at}", months=72 - 9 * at) for at, walk in enumerate(walks))


def test_history_is_what_each_month_knew():
    prices, columns = noisy(), ("market", "signal", "signal_reason", "signal_gap")
    history = pricevane.alerts(prices, 0, table="history", months=9)
    assert history["signal"].n_unique() > 2
    for month in history["date"].unique().sort()[::4]:
        then = pricevane.alerts(prices.filter(pl.col("date") <= month), 0)
        assert history.filter(date=month).select(columns).equals(then.select(columns))


@pytest.mark.parametrize(
    ("staples", "others", "signal"),
    [
        ("severe", "", "severe"),
        ("severe", "calm calm", "severe"),
        ("severe", "calm calm calm calm", "calm"),
        ("severe high calm calm", "calm " * 20, "high"),
        ("calm calm calm calm", "severe severe calm calm", "calm"),
        ("high watch unknown", "calm calm", "watch"),
        ("", "high high calm calm", "high"),
        ("unknown", "unknown", "unknown"),
    ],
)
def test_a_markets_signal(staples, others, signal):
    rows = [(kind, each) for kind, said in (("staple", staples), ("other food", others)) for each in said.split()]
    foods = pl.DataFrame(rows, ["kind", "signal"], orient="row").with_columns(place=0, counted=True)
    assert market_signals(foods, ["place"])["signal"].item() == signal


def test_markets_grid_and_prevalence_agree():
    foods = ("Maize", "Rice", "Beans", "Sugar", "Salt")
    dear = {("A", "Maize"): 1.9, ("B", "Maize"): 1.3, ("B", "Rice"): 1.3, ("C", "Salt"): 1.9}
    frames = (series([dear.get((at, each), 1)] * 3, 1.0, at, each) for at in "ABC" for each in foods)
    outlook = pricevane.load(pl.concat(frames)).outlook(0, months=1)
    assert outlook.markets.select("market", "signal").rows() == [("B", "high"), ("A", "calm"), ("C", "calm")]
    assert outlook.markets["signal_reason"][0] == "2 of 2 staples and 0 of 2 other foods at high or worse"
    assert outlook.grid["signal"].to_list() == ["calm", "high", "calm"]
    assert outlook.prevalence.select("signal", "at_high", "with_signal").rows() == [("high", 1, 3)]


def test_p_surge_and_any_interval_come_from_one_distribution():
    prices = noisy().filter(market="M0")
    (row,) = pricevane.forecast(prices, 1, model="naive", intervals="50, 99.5%").to_dicts()
    assert [name for name in row if name.startswith("lower")] == ["lower_50", "lower_99.5"]
    surge = 100 * (row["upper_50"] / row["last_price"] - 1)
    assert pricevane.forecast(prices, 1, model="naive", surge=surge)["p_surge"].item() == pytest.approx(0.25)
    outlook = pricevane.load(prices).outlook(1, model="naive", surge=surge, intervals=50)
    assert outlook.alerts.select("p_surge", "upper_50").rows() == [(None, None), pytest.approx((0.25, row["upper_50"]))]
    assert "upper_80" not in outlook.alerts
    assert outlook.watch["p_surge"].item() == pytest.approx(0.25)


@pytest.mark.parametrize("intervals", ["0.9", 100, "wide", "50,", True])
def test_an_interval_must_be_a_percent(intervals):
    with pytest.raises(InputError, match="such as 50,90"):
        pricevane.forecast(series(), intervals=intervals)


def test_the_backtest_scores_chances_and_intervals_as_scikit_learn_does():
    record = pricevane.load(noisy()).backtest(3, model="naive", origins=8, step=3, intervals=[50], surge=10)
    rows = record.forecasts
    surged = rows["actual"] >= 1.1 * rows["last_price"]
    assert record.surges.select("auc", "brier", "brier_base_rate").row(0) == pytest.approx(
        (
            roc_auc_score(surged, rows["p_surge"]),
            brier_score_loss(surged, rows["p_surge"]),
            brier_score_loss(surged, [surged.mean()] * rows.height),
        )
    )
    fifths = record.surge_reliability
    assert fifths["outcomes"].to_list() == pytest.approx([rows.height / 5] * 5, abs=1)
    assert fifths["came_true"][-1] == pytest.approx(surged.filter(rows["p_surge"] >= fifths["chance_from"][-1]).mean())
    inside = rows["actual"].is_between(rows["lower_50"], rows["upper_50"]).mean()
    assert record.overall.select("^coverage.*$").to_dicts() == [{"coverage_50": pytest.approx(inside)}]


def test_the_backtest_finds_a_surge_in_hindsight_and_not_in_inflation():
    frames = [series((1.2, 1.4, 1.4, 1.4), 1.03**TIME), series(shape=1.03**TIME, market="B")]
    record = pricevane.load(pl.concat(frames)).backtest(2, model="naive", origins=4, step=1)
    cases = record.signal_cases.select("signal", "in_surge", "lead").rows()
    assert cases[:4] == [("calm", False, None), ("calm", False, 2), ("watch", False, 1), ("high", True, 1)]
    assert set(cases[4:]) == {("calm", False, None)}
    assert record.signals.select("caught", "foreseen", "false_alarms").rows()[:2] == [(1, 0, 0), (1, 1, 0)]
    with pytest.raises(InputError, match="Nothing to score"):
        pricevane.backtest(series(months=9), 2, model="naive", table="signals")


def test_signal_scores_by_hand():
    june = date(2026, 6, 1)
    rows = [
        (0, "high", "normal", 0.6, False, june, 3),
        (0, "high", "normal", 0.1, False, june, 1),
        (1, "severe", "unknown", None, True, None, None),
        (2, "calm", "alert", 0.2, False, None, None),
    ]
    names = ["series", "signal", "phase", "p_alert", "in_surge", "surge_month", "lead"]
    scores = score_signals(pl.DataFrame(rows, names, orient="row").with_columns(model=pl.lit("naive")))
    assert scores.drop("model").rows()[::2] == [
        ("high or severe", 4, 4, 3, 0, 1, 1, 2, 2, 3.0),
        ("ALPS alert", 4, 3, 2, 1, 1, 0, 2, 1, 3.0),
    ]
