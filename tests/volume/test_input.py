"""Timestamps and counts as users have them."""

import json
from datetime import datetime, timedelta
from hashlib import blake2b

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner
from volume.streams import MONDAY, as_counts, as_times, draw, rate

import pricevane
from pricevane import InputError
from pricevane.cli import app


def test_counts_agree_with_polars_in_any_order_and_empty_windows_are_zeros():
    posts = as_times(draw(rate(3, per_hour=4)))
    table = pricevane.volume(posts.sample(fraction=1, shuffle=True, seed=1), "15m")
    counted = posts.group_by_dynamic("time", every="15m").agg(count=pl.len().cast(pl.Int64))
    assert_frame_equal(table.select("time", "count"), counted.upsample("time", every="15m").fill_null(0))
    assert table.columns[:6] == ["time", "count", "expected", "lower_95", "upper_95", "burst"]


def test_ready_counts_survive_early_stamps_and_add_up_to_longer_windows():
    counts = draw(rate(2, 5))
    early = as_counts(counts, 5).with_columns(pl.col("time") - pl.duration(seconds=pl.int_range(pl.len()) % 7 // 6 * 2))
    assert pricevane.volume(early, "5m")["count"].to_list() == counts.tolist()
    assert pricevane.volume(early, "1h")["count"].to_list() == counts.reshape(-1, 12).sum(axis=1).tolist()


def test_counts_as_spreadsheets_write_them():
    table = pricevane.volume(as_counts(["3.17E+02", "1,200", "1.200", "12.0", "#DIV/0!", "n/a", " 4 "]))
    assert table["count"].to_list() == [317, 1200, 1200, 12, 0, 0, 4]
    assert table["outage"].arg_true().to_list() == [4, 5]


def test_times_as_spreadsheet_serials():
    table = pricevane.volume(
        pl.DataFrame({"time": [f"{45292 + hour / 24:.6f}" for hour in range(30)], "count": range(30)})
    )
    assert_frame_equal(table.select("time", "count"), as_counts(list(range(30))))


@pytest.mark.parametrize("year", [1924, 2023, 2025, 2042])
def test_one_mistyped_year_is_left_out_and_listed(year, caplog):
    posts = as_times(draw(rate(4)))
    slipped = pl.concat([posts, pl.DataFrame({"time": [datetime(year, 1, 2)]})])
    assert_frame_equal(pricevane.volume(slipped, "5m"), pricevane.volume(posts, "5m"))
    assert "Left out 1 time" in caplog.text
    assert pricevane.volume(slipped, table="dropped")["time"].to_list() == [datetime(year, 1, 2)]


def test_a_sparse_stream_keeps_its_lone_messages():
    posts = pl.DataFrame({"time": [MONDAY + timedelta(days=day, hours=9) for day in (0, 50, 61, 90, 130, 260)]})
    assert pricevane.volume(posts, "1d")["count"].sum() == 6


@pytest.mark.parametrize("minutes", [30, 60, 1440])
@pytest.mark.parametrize(("start", "hours"), [(datetime(2024, 3, 1, 5), 23), (datetime(2024, 10, 25, 4), 25)])
def test_a_clock_change_is_no_burst_and_no_outage(start, hours, minutes):
    posts = as_times(draw(np.full(24 * 12, 600)), start=start).select(pl.col("time").dt.replace_time_zone("UTC"))
    table = pricevane.volume(posts, f"{minutes}m", timezone="America/New_York")
    assert table["count"].sum() == posts.height
    assert not table["burst"].any()
    assert not table["outage"].any()
    changed = table.filter(pl.col("time").dt.date() == (start + timedelta(days=9)).date())
    assert changed["expected"].sum() == pytest.approx(600 * hours, rel=0.02)
    assert ((changed["count"] / changed["expected"] - 1).abs() < 0.25).all()


def test_an_outage_is_marked_and_not_learnt():
    rates = rate(14)
    counts = draw(rates)
    counts[250:290] = 0
    table = pricevane.volume(as_times(counts))
    # Window 290 may count too, since the silence lasts until its first message.
    assert set(table["outage"].arg_true()) - {290} == set(range(250, 290))
    assert table["expected"][290:300].sum() == pytest.approx(rates[290:300].sum(), rel=0.2)
    assert not table["burst"].any()


def test_nights_and_known_weekends_are_silence():
    rates = rate(28, weekend=0) * np.tile(np.arange(24) >= 7, 28)
    assert not pricevane.volume(as_times(draw(rates)))[24 * 7 :]["outage"].any()


def test_rows_missing_from_counts_are_an_outage_only_if_zeros_are_written():
    counts = as_counts([1, 2, 1, 2, 1, 2, 1, None, 1, 2, 1, 2]).filter(pl.int_range(pl.len()) != 4)
    assert pricevane.volume(counts)["outage"].arg_true().to_list() == [7]
    with_zero = pricevane.volume(counts.with_columns(pl.col("count").replace(2, 0)))
    assert with_zero["outage"].arg_true().to_list() == [4, 7]


@pytest.mark.parametrize("by", [None, "commodity"])
def test_overlapping_exports_count_a_post_once(by):
    posts = as_times(draw(rate(1))).with_row_index("id").with_columns(text=pl.lit("rice"))
    exports = [posts.head(posts.height * 2 // 3), posts.tail(posts.height * 2 // 3)]
    assert pricevane.volume(exports, by=by).equals(pricevane.volume(posts, by=by))
    assert pricevane.volume([posts.select("id", "time")] * 2)["count"].sum() == 2 * posts.height


def test_commodities_are_found_in_the_text(tmp_path):
    texts = ["Harga beras naik, beras mahal", "ONIONS and rice!", "no prices today", "#bawang merah"]
    path = tmp_path / "posts.jsonl"
    path.write_text("\n".join(json.dumps({"time": f"2024-01-01T0{i}:10:00Z", "text": t}) for i, t in enumerate(texts)))
    table = pricevane.volume(path, "1h", by="commodity")
    assert table.filter(commodity="rice")["count"].to_list() == [1, 1, 0, 0]
    assert table.filter(commodity="onion")["count"][1] == 1


def test_commodities_are_found_in_a_script_with_vowel_signs(tmp_path):
    pack = tmp_path / "hi.toml"
    pack.write_text('language = "hi"\n[commodities]\nrice = ["चावल"]\nonion = ["प्याज"]', "utf-8")
    posts = pl.DataFrame({"time": MONDAY, "text": ["आज चावल महंगा है", "प्याज और चावल", "नमस्ते"]})
    table = pricevane.volume(posts, by="commodity", pack=pack)
    assert table.select("commodity", "count").rows() == [("onion", 1), ("rice", 2)]


def test_one_quiet_commodity_is_silence_while_the_others_talk():
    counts = draw(rate(8))
    quiet = np.where(np.arange(len(counts)) < 150, counts, 0)
    posts = pl.concat(
        as_times(each).with_columns(commodity=pl.lit(name)) for name, each in (("Maize", counts), ("Beans", quiet))
    )
    table = pricevane.volume(posts, by="commodity")
    assert table.filter(commodity="Beans")["count"].to_list() == quiet.tolist()
    assert not table["outage"].any()


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (as_counts([1] * 20), {"window": "5m"}, "multiple of 1h"),
        (as_counts([1] * 20).drop("count").cast(pl.Date), {"window": "30s"}, "from 1m to 1d"),
        (as_counts([1] * 90).drop("count").cast(pl.Date), {"window": "1h"}, "multiple of 1d"),
        (as_counts([1, -4]), {}, 'the count for 2024-01-01 01:00:00 is "-4"'),
        (as_counts([1.0, 2.5]), {}, "Give a whole number"),
        (as_counts([1, 2]).rename({"count": "hits"}), {}, "'count': 'hits'"),
        (as_counts(["few", "many"]), {}, "holds no number"),
        (as_counts([1, 2]), {"lags": "C2"}, "`model='nar'`"),
        (as_counts([1, 2]), {"lags": "C5", "model": "ar"}, "Give `lags='C8'`"),
        (as_counts([1, 2]), {"by": "town"}, "no column named"),
        (as_counts([1, 2]), {"as_of": "2020-01-01"}, "Nothing is dated before"),
        (as_counts([1, 2]), {"window": "1m", "as_of": "2090-01-01"}, "the limit is"),
        (as_counts([1, 2]), {"windw": "1h"}, "no option"),
    ],
)
def test_bad_input_names_the_fix(data, options, message):
    with pytest.raises(InputError, match=message):
        pricevane.volume(data, **options)


def test_the_command_writes_the_functions_table_and_prints_a_forecast(tmp_path):
    path, out = tmp_path / "counts.csv", tmp_path / "out.parquet"
    as_counts(draw(rate(3))).write_csv(path)
    assert CliRunner().invoke(app, ["volume", str(path), "--window", "2h", "--out", str(out)]).exit_code == 0
    assert_frame_equal(pl.read_parquet(out), pricevane.volume(path, "2h"))
    assert "2024-01-04 05:00" in CliRunner().invoke(app, ["volume", str(path)]).stdout


def test_a_column_of_numbers_is_never_taken_for_texts(caplog):
    days = pl.DataFrame({"date": ["2024-03-01", "2024-03-02"], "news": [3, 5]})
    assert pricevane.volume(days, "1d")["count"].to_list() == [3, 5]
    for header in ("tweet", "headlines"):
        with pytest.raises(InputError, match=f'"{header}" may hold counts'):
            pricevane.volume(days.rename({"news": header}), "1d")
    noted = days.rename({"news": "count"}).with_columns(description=pl.lit("All feeds"))
    assert pricevane.volume(noted, "1d")["count"].to_list() == [1, 1]
    assert 'If "count" holds counts' in caplog.text


def test_counts_and_groups_in_a_folder_that_also_holds_other_tables(tmp_path):
    rows = [{"start": f"2024-03-0{day}", "feed": feed, "n": day * len(feed)} for day in (1, 2) for feed in ("a", "bb")]
    (tmp_path / "counts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (tmp_path / "feeds.csv").write_text("feed,total\na,1\n")
    table = pricevane.volume(tmp_path, "1d", by="feed")
    assert table.select("feed", "count").rows() == [("a", 1), ("a", 2), ("bb", 2), ("bb", 4)]


@pytest.mark.parametrize("secret", ["", "secret"])
@pytest.mark.parametrize(
    ("header", "by", "column"),
    [
        ("author", "author", {}),
        ("username", "author", {}),
        ("username", "username", {}),
        ("who", "who", {"author": "who"}),
    ],
)
def test_authors_get_the_pseudonyms_of_quotes(header, by, column, secret, monkeypatch):
    monkeypatch.setenv("PRICEVANE_SALT", secret)
    posts = pl.DataFrame({"time": MONDAY, header: ["@Asha", "asha", "juma"], "text": "Rice is Rs 40 a kg"})
    counted = pricevane.volume(posts, by=by, column=column).select(by, "count")
    quoted = pricevane.quotes(posts, table="authors", column=column).select("author", "posts")
    assert sorted(counted.rows()) == sorted(quoted.rows())
    assert sorted(counted["count"]) == [1, 2]


@pytest.mark.parametrize(
    "header", ["account.acct", "account.username", "account.display_name", "in_reply_to_screen_name", "Nickname"]
)
def test_handles_are_hidden_under_other_headers(header):
    posts = pl.DataFrame({"time": [MONDAY], "author_id": "7", header: "asha", "user.location": "Gulu", "text": "Hi"})
    assert pricevane.volume(posts, by=header)[0, 0] == blake2b(b"asha", digest_size=8).hexdigest()
    assert pricevane.volume(posts, by="user.location")[0, 0] == "Gulu"


def test_handles_are_hidden_beside_an_id_but_not_on_request_nor_if_they_are_outlets(tmp_path):
    path = tmp_path / "posts.jsonl"
    post = {
        "created_at": "2024-01-01T09:00:00Z",
        "user": {"id": 7, "screen_name": "asha"},
        "source": "Web",
        "text": "Hi",
    }
    path.write_text(json.dumps(post))

    def shown(by, **options):
        return pricevane.volume(path, by=by, **options)[0, 0]

    assert shown("user.screen_name") == blake2b(b"asha", digest_size=8).hexdigest()
    assert shown("author") == blake2b(b"7", digest_size=8).hexdigest()
    assert (shown("user.screen_name", column={"author": ""}), shown("source")) == ("asha", "Web")
