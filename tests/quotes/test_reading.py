import gzip
import json
import random
from datetime import datetime
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import pricevane
from pricevane import InputError
from pricevane.text.reading import documents, read_texts, records

FORMATS = Path(__file__).parents[3] / "shared/data/posts/formats"
TEXT, WHEN = "Beras & gula", "2024-03-01T20:30:00.000Z"
OLD = "Fri Mar 01 20:30:00 +0000 2024"
USER = {"id": "7", "public_metrics": {"followers_count": 12}}
V2 = {"id": "1", "created_at": WHEN, "text": "Beras &amp; gula", "author_id": "7"}
CHAT = [
    {"id": 0, "type": "service", "date_unixtime": "1709325000", "text": ""},
    {"id": 1, "date_unixtime": "1709325000", "from": "A", "from_id": "7", "text": [{"text": "Beras"}, " & gula"]},
]


def lines(*posts):
    return "".join(json.dumps(post) + "\n" for post in posts)


# Each export of one post, with its author and followers.
EXPORTS = {
    "v1": (
        lines(
            {"id_str": "1", "created_at": OLD, "text": "Ber…", "extended_tweet": {"full_text": TEXT}}
            | {"user": {"id_str": "7", "followers_count": 12}}
        ),
        ("7", 12),
    ),
    "v2 page": (lines({"data": [V2], "includes": {"users": [USER]}}), ("7", 12)),
    "v2 page, indented": (json.dumps({"data": [V2], "includes": {"users": [USER]}}, indent=1), ("7", 12)),
    "v2 flat": (lines(V2 | {"author": USER}), ("7", 12)),
    "archive": (
        "window.YTD.tweets.part0 = "
        + json.dumps([{"tweet": {"id_str": "1", "created_at": OLD, "full_text": TEXT}}], indent=1),
        (None, None),
    ),
    "tweet-harvest": (f"created_at,id_str,full_text,user_id_str,username\n{OLD},1,Beras &amp; gula,7,\n", ("7", None)),
    "snscrape": (lines({"id": 1, "date": WHEN, "content": TEXT, "user": {"id": 7, "followersCount": 12}}), ("7", 12)),
    "jetstream": (
        lines(
            {"did": "7", "time_us": 1709325000000000, "commit": {"rkey": "0", "operation": "delete"}},
            {"did": "7", "time_us": 1709325000000000, "commit": {"rkey": "1", "record": {"text": TEXT}}},
        ),
        ("7", None),
    ),
    "mastodon": (
        json.dumps(
            [
                {"id": "1", "created_at": WHEN, "content": '<p>Beras &amp; <a href="x">gula</a></p>'}
                | {"account": {"id": "7", "followers_count": 12}}
            ]
        ),
        ("7", 12),
    ),
    "telegram": (json.dumps({"name": "x", "id": 3, "messages": CHAT}, indent=1), ("7", None)),
    "telegram, all chats": (json.dumps({"chats": {"list": [{"id": 3, "messages": CHAT}]}}), ("7", None)),
    "day and hour apart": (
        "id;Tanggal;Waktu;Teks;Akun;Pengikut\n1;2 Maret 2024;03:30;Beras & gula;7;1.200\n",
        ("7", 1200),
    ),
}


def read(tmp_path, content, **options):
    path = tmp_path / "posts"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return pl.concat(read_texts(path, **options))


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_exports(tmp_path, name, pack):
    content, author = EXPORTS[name]
    rows = read(tmp_path, pack(content.encode()), timezone="Asia/Jakarta").rows()
    assert rows == [("1", datetime(2024, 3, 2, 3, 30), TEXT, None, *author)]


@pytest.mark.parametrize("seed", range(6))
def test_broken_lines_cost_only_themselves(tmp_path, caplog, monkeypatch, seed):
    monkeypatch.setattr(records, "PART_BYTES", 700)
    draw, content, expected, broken = random.Random(seed), [], [], 0
    for row in range(120):
        line = json.dumps({"time": WHEN, "text": f"post {row} 😂"}).encode()
        if draw.random() < 0.1:
            line = draw.choice([line[:30], line[20:], line[:30] + line, b"{oops}", line.replace(b"post", b"\xff")])
            broken += 1
        else:
            expected.append((str(row), f"post {row} 😂"))
        content.append(draw.choice([b"", b"", b"", b" ", b"\n"]) + line)
    assert read(tmp_path, (b"\r\n" if seed % 2 else b"\n").join(content)).select("id", "text").rows() == expected
    assert f"skipped {broken} broken" in caplog.text


@pytest.mark.parametrize("ending", ["\r", " \n", "\n\t\n"])
def test_odd_line_endings(tmp_path, ending):
    content = lines(*({"time": WHEN, "text": text} for text in "abc")).replace("\n", ending) + '{"time'
    assert read(tmp_path, content).select("id", "text").rows() == [("0", "a"), ("1", "b"), ("2", "c")]


def test_what_python_writes_is_not_broken(tmp_path):
    content = lines({"time": WHEN, "text": "cut \ude02", "followers": float("nan")}, {"time": WHEN, "text": "whole"})
    assert read(tmp_path, content)["text"].to_list() == ["cut ?", "whole"]


def test_a_long_array_is_read_in_windows_and_a_cut_one_keeps_its_whole_posts(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(documents, "_BLOCK", 64)
    content = json.dumps([{"time": WHEN, "text": f"post {row}"} for row in range(40)], indent=1)
    assert read(tmp_path, content)["text"].to_list() == [f"post {row}" for row in range(40)]
    assert read(tmp_path, content[:-12]).height == 39
    assert "skipped 1 broken" in caplog.text
    with pytest.raises(InputError, match=r"line \d+: the JSON is damaged"):
        read(tmp_path, content.replace('"post 20"', "post 20"))


def test_times(tmp_path, caplog):
    times = ["2024-03-01T20:30:00Z", "2024-03-01 23:30:00+03:00", "1709325000", "2 March 2024 02:00", "soon"]
    rows = read(tmp_path, "time,text\n" + "".join(f"{each},a\n" for each in times), timezone="Asia/Kolkata")
    assert rows["time"].to_list() == [datetime(2024, 3, 2, 2)] * 4
    assert 'as "soon": row 6' in caplog.text


def test_zoned_frames():
    frame = pd.DataFrame({"time": pd.to_datetime([WHEN]), "text": ["a"]})
    for data in (frame, frame.set_index("time"), pl.from_pandas(frame)):
        assert next(read_texts(data, timezone="Africa/Nairobi"))["time"][0] == datetime(2024, 3, 1, 23, 30)


def test_rows_are_numbered_across_files_and_other_tables_are_passed_over(tmp_path):
    (tmp_path / "a.csv").write_text("date,headline\n2024-01-01,one\n2024-01-02,two\n")
    (tmp_path / "b.csv").write_text("market,price\nx,1\n")
    (tmp_path / "tweets.js").write_text(
        "window.YTD.tweets.part0 = " + json.dumps([{"created_at": OLD, "full_text": "x"}])
    )
    assert pl.concat(read_texts(tmp_path))["id"].to_list() == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("time,words\n2024-01-01,a\n", {}, "`column={'text': 'HEADER'}`"),
        ("time,text\nsoon,a\n", {}, '"soon" is not a time'),
        ("time,text\n03/04/2024,a\n", {}, "`date_order"),
        ("time,text\n2024-01-01,a\n", {"timezone": "Jakarta"}, "`timezone`"),
        ("time,text\n2024-01-01,a\n", {"column": {"price": "text"}}, "role"),
        ("[]", {}, "no posts"),
    ],
)
def test_refusals(tmp_path, content, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, **options)


@pytest.mark.skipif(not FORMATS.is_dir(), reason="the real exports are not part of the project")
def test_real_exports():
    for path in FORMATS.iterdir():
        if "counts" not in path.name:
            posts = pl.concat(read_texts(path))
            assert posts.height, path.name
            assert posts.select("id", "time", "text").null_count().row(0) == (0, 0, 0), path.name


STORY = "Onion prices rose again in the wholesale markets this week. " * 5


def as_csv(record):
    return pl.DataFrame([record]).write_csv()


@pytest.mark.parametrize("write", [as_csv, lines])
def test_a_long_column_is_read_or_named(tmp_path, caplog, write):
    def text(record, **options):
        caplog.clear()
        return read(tmp_path, write({"date": WHEN} | record), **options)["text"][0]

    assert (text({"Headline": "Onions", "News": "Short"}), caplog.text) == ("Short", "")
    assert text({"Headline": "Onions", "Report": STORY}) == STORY
    assert '"Report" is read as the text' in caplog.text
    assert (text({"Headline": "Onions", "Report": STORY}, column={"Text": ""}), caplog.text) == (None, "")
    for record in ({"title": "Onions", "Lead": STORY[:120]}, {"title": "Onions", "Lead": STORY, "Rest": STORY}):
        assert text(record) is None
        assert 'the long text in "Lead"' in caplog.text
    for header in ("Full story", "description"):
        assert text({"summary": "Onions", header: STORY}) == "Onions"
        assert f'the long text in "{header}"' in caplog.text
    others = {"bio": STORY[:160], "link": "https://example.org/" + "a" * 300, "tags": json.dumps([STORY])}
    assert (text({"text": "Onions"} | others), caplog.text) == ("Onions", "")


def test_files_and_frames_keep_their_order(tmp_path):
    (path := tmp_path / "a.csv").write_text("date,text\n2024-01-01,file\n")
    frame = pl.DataFrame({"date": ["2024-01-01"], "text": ["frame"]})
    assert pl.concat(read_texts([path, frame, tmp_path]))["text"].to_list() == ["file", "frame"]


def test_an_undated_article_in_a_folder_is_skipped_and_counted(caplog):
    site = Path(__file__).parents[1] / "cases/text/news-please/site"
    assert pricevane.quotes(site.parent)["time"].dt.day().to_list() == [1, 3]
    assert "Skipped 1 file(s) whose only text has no readable time" in caplog.text
    assert "a1.html.json" in caplog.text
    with pytest.raises(InputError, match="is not a time"):
        pricevane.quotes(site / "a1.html.json")
