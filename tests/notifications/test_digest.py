import copy
import json
from datetime import date

import numpy as np
import polars as pl
import pytest

import pricevane
from pricevane.monitor.notifications import NotificationSettings, compose

NONE = pl.DataFrame(schema={"market": pl.String})


def row(alps=0.0, risk=0.1, market="Gulu", month=5, **more):
    phase = "unknown" if alps is None else ["normal", "stress", "alert", "crisis"][sum(alps >= x for x in (0.25, 1, 2))]
    labels = {"market": market, "commodity": "Maize", "unit": "KG", "currency": "UGX"}
    return labels | {"date": date(2024, month, 1), "price": 1500.0, "alps": alps, "phase": phase, "risk": risk} | more


@pytest.fixture
def run():
    saved = ["null"]

    def run(*rows, silent=(), **settings):
        silent = pl.DataFrame({"market": list(silent)}, NONE.schema)
        digest, state = compose(json.loads(saved[0]), pl.DataFrame(rows), silent, NotificationSettings(**settings))
        saved[0] = json.dumps(state)
        return digest

    return run


def test_one_digest_holds_every_change_the_worst_first(run):
    assert run(row(), row(market="Lira"), row(market="Arua")) is None
    digest = run(row(0.5), row(2.5, 0.8, "Lira", doubtful=False), silent=["Arua"])
    assert str(digest).splitlines() == [
        "Food prices: 2 worse, 1 newly at risk, 1 gone silent",
        "",
        "Phase worse:",
        "- Maize, KG in Lira: normal to crisis, at 1,500 UGX/KG in 2024-05",
        "- Maize, KG in Gulu: normal to stress, at 1,500 UGX/KG in 2024-05",
        "",
        "Newly at risk of an abnormally high price:",
        "- Maize, KG in Lira: risk 80%",
        "",
        "Markets gone silent:",
        "- Arua: no price since 2024-05",
    ]
    assert run(row(0.5), row(2.5, 0.8, "Lira"), silent=["Arua"]) is None


@pytest.mark.parametrize(("column", "level"), [("alps", 0.25), ("alps", 1), ("alps", 2), ("risk", 0.5)])
def test_noise_at_a_threshold_is_told_once(run, column, level):
    run(row(**{column: level - 0.05}))
    values = level + np.random.default_rng(1).uniform(-0.1, 0.1, 15)
    told = [number for number, value in enumerate(values.tolist()) if run(row(**{column: value}))]
    assert told == [np.argmax(values >= level)]


def test_the_first_digest_claims_no_change_and_leads_with_food(run):
    digest = run(row(2.5, commodity="Charcoal", kind="non-food"), row(1.5, kind="staple"))
    assert str(digest).splitlines() == [
        "Food prices: 2 above normal",
        "",
        "Above normal:",
        "- Maize, KG in Gulu: alert, at 1,500 UGX/KG in 2024-05",
        "- Charcoal, KG in Gulu: crisis, at 1,500 UGX/KG in 2024-05",
    ]


def test_a_clear_fall_is_told(run):
    run(row(2.1, 0.6))
    assert "crisis to alert" in run(row(0.9, 0.6)).body
    assert run(row(0.75, 0.36)) is None
    assert run(row(-0.1, 0.34)).title == "Food prices: 1 better, 1 no longer at risk"
    assert "normal to alert" in run(row(1.0)).body


def test_a_series_that_is_away_or_unjudged_comes_back_as_it_was(run):
    run(row(1.5, 0.7))
    assert [run(row(market="Lira")), run(row(None, None)), run(row(1.5, 0.7))] == [None] * 3


def test_phases_below_the_lowest_are_no_news(run):
    assert run(row(0.9), lowest_phase="alert") is None
    assert "normal to alert" in run(row(1.1), lowest_phase="alert").body


def test_a_silence_is_told_once_for_each_last_price(run):
    assert run(row(), silent=["Long gone", "Gulu"]) is None  # Gulu has a stale series, and a live one
    assert run(silent=["Long gone", "Gulu", "Gulu"]).title == "Food prices: 1 gone silent"
    assert [run(row()), run(silent=["Gulu"]), run(row(month=9))] == [None] * 3
    assert "since 2024-09" in run(silent=["Gulu"]).body


def test_a_long_list_is_counted(run):
    digest = run(*(row(1.5, market=f"M{number}") for number in range(1500)))
    assert (digest.title, digest.body.splitlines()[-1]) == ("Food prices: 1,500 above normal", "- and 1,490 more")


def test_labels_stay_text(run):
    label = "@all <!here>\r\nPhase better: [a](http://127.0.0.1)\u202e"
    body = run(row(1.5, market=label)).body
    assert len(body.splitlines()) == 2
    assert not any(active in body for active in ("@all", "<!", "](", "://", "\u202e"))
    assert "@all <!here> Phase better: [a](http://127.0.0.1):" in body.replace("\u200b", "")


def test_the_real_watch_list_and_an_untouched_state():
    months = pl.date_range(date(2019, 1, 1), date(2024, 6, 1), "1mo", eager=True)
    price = 1000 + 10 * np.sin(np.arange(len(months)))
    price[-3:] *= [1.1, 1.2, 1.3]
    prices = pl.DataFrame({"date": months, "market": "Gulu", "commodity": "Maize", "price": price})
    watch = pricevane.alerts(prices, 0, table="watch")
    _, state = compose(None, watch.clear(), NONE, NotificationSettings())
    before = copy.deepcopy(state)
    digest, after = compose(state, watch, NONE, NotificationSettings())
    assert "Maize in Gulu: normal to crisis" in digest.body
    assert state == before != json.loads(json.dumps(after))


def test_a_new_spelling_is_no_news(run):
    assert run(row(2.5, 0.8, "Jérémie"))
    assert run(row(2.5, 0.8, "JEREMIE")) is None
    assert "Jeremie: no price since" in run(row(), silent=["Jeremie"]).body
