import json
import os
import re
import shutil
import subprocess
from html import unescape
from pathlib import Path

import polars as pl
import pytest

import pricevane
from pricevane.bulletin import payload
from pricevane.bulletin.words import chance

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync --window-size=500,900 --virtual-time-budget=20000 --dump-dom"
)
HOSTILE = '</script><img src=x onerror="injected=1"><!--<script>{{ 7 * 7 }}\'] + datum.x ${1} &amp;'

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def seen(tmp_path_factory, monthly):
    folder = tmp_path_factory.mktemp("browser")
    labels = {"country": HOSTILE, "unit": HOSTILE}
    prices = [
        monthly(HOSTILE, f"Maize {HOSTILE}", last=(10, 1, 1, 1, 1.2, 1.4, 1.6), **labels),
        monthly("Calm", **labels),
        monthly("São Novo", months=12, last=(0.9,), **labels),
        monthly("Silent", ago=12, **labels),
    ]
    located = pl.concat(prices).with_columns(latitude=1 + pl.col("market").rank("dense") / 2, longitude=33.0)
    items = pl.DataFrame({"item": ["Maize"], "quantity": [1], "unit": [HOSTILE]})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(payload, "BLOCK_ROWS", 2)
        page = pricevane.report(located, folder / "report.html", model="naive", items=items, notices=[HOSTILE])
    reader = Path(__file__).with_name("reader.js").read_bytes()
    page.write_bytes(page.read_bytes().replace(b"</head>", b"<script>" + reader + b"</script></head>", 1))
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [CHROMIUM, *FLAGS.split(), *as_root, f"--user-data-dir={folder / 'profile'}", page.as_uri()]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=False)
    found = re.search(r'<pre id="seen">(\{.*?)</pre>', run.stdout, re.S)
    assert found, f"The page did not finish. Chromium said: {run.stderr[-2000:]}"
    alerts = pricevane.alerts(located, model="naive").filter(market=HOSTILE)
    return json.loads(unescape(found[1])) | {"alerts": alerts.to_dicts()}


def test_the_first_chart_has_history_fan_and_bands(seen):
    chart = seen["first"]
    assert (chart["lines"], chart["fans"], chart["bands"]) == (3, 2, 3 * 7)
    assert chart["labels"] == ["Stress", "Alert", "Crisis"]
    assert "Repaired: Dec 2025" in chart["remarks"]
    assert seen["errors"] == []


def test_the_months_ahead_are_those_of_alerts(seen):
    for shown, row in zip(seen["steps"][1:], seen["alerts"][1:], strict=True):
        assert shown[:3] == [
            f"{row['date']:%b %Y}",
            f"{row['price']:.4g}",
            f"{row['lower_80']:.4g} to {row['upper_80']:.4g}",
        ]
        assert (shown[6], shown[9]) == (f"{row['crisis_price']:.4g}", row["phase"].capitalize())
        assert shown[7:9] == [chance(row["p_alert"]), chance(row["p_crisis"])]


def test_this_year_is_set_against_earlier_ones(seen, monthly):
    may = monthly("")["price"].to_list()[-14::-12]
    assert len(seen["season"]) == 12
    assert f"2025: {may[0]:.4g}. Five-year average: {sum(may) / len(may):.4g}." in seen["season"][4]


def test_the_map_and_every_chart_save_as_images(seen):
    names = [name for name, _, _ in seen["saved"]]
    assert {"Markets-by-phase.png", "Basket-cost.png", "This-year-against-earlier-years.png"} < set(names)
    assert all(start == "data:image/png" and size > 20_000 for _, start, size in seen["saved"])


def test_hostile_labels_stay_text(seen):
    assert seen["injected"] == 0
    assert seen["first"]["title"] == f"Maize {HOSTILE}, {HOSTILE}"
    assert seen["markets"] == [HOSTILE]
    assert seen["heading"].startswith(HOSTILE)


def test_search_finds_a_short_series_which_never_reads_normal(seen):
    (row,) = seen["short"]["rows"]
    assert "Too short" in row
    assert "provisional: below stress" in row
    assert "normal" not in row.lower()
    assert (seen["short"]["fans"], seen["short"]["bands"]) == (2, 0)


def test_a_stale_series_has_history_and_no_forecast(seen):
    assert "no price since Jun 2025" in seen["stale"]["remarks"]
    assert (seen["stale"]["lines"], seen["stale"]["fans"]) == (2, 0)


def test_a_market_leads_to_its_own_series(seen):
    assert seen["market"]["rows"] == seen["first"]["rows"][:1]


def test_nothing_spills_out_of_a_narrow_window(seen):
    assert max(seen[view]["overflow"] for view in ("first", "short", "stale")) <= 0
