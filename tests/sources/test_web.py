"""What every remote source shares, tried on a file's address."""

import gzip
import logging
import socket
import time
import traceback

import pytest

from pricevane.monitor.sources import SourceError
from pricevane.prices.reading import read_prices

NOON = "Mon, 01 Jan 2024 12:00:00 GMT"
SECRET = "s3cr3t-value"


@pytest.fixture
def start(server, follow, table):
    server.routes["/maize.csv"] = table()
    return lambda **settings: follow(kind="url", url=f"{server.url}/maize.csv", **settings)


def test_a_file_is_fetched_once(start):
    run = start()
    fetched = run()
    assert fetched.whole
    assert fetched.files[0].name == "maize.csv"
    assert read_prices(fetched.files).rows.height == 24
    assert run().files == ()


@pytest.mark.parametrize(("given", "asked"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")])
def test_an_unchanged_file_is_not_downloaded(server, start, table, given, asked):
    server.routes["/maize.csv"] = lambda r: (304, {}, "") if r.headers[asked] == NOON else (200, {given: NOON}, table())
    run = start()
    assert [len(run().files) for _ in range(3)] == [1, 0, 0]
    assert [each.headers[asked] for each in server.requests] == [None, NOON, NOON]


def test_another_address_starts_afresh(server, start, follow, table):
    start()()
    server.routes["/beans.csv"] = table()
    assert follow(kind="url", url=f"{server.url}/beans.csv")().files


def test_retries_back_off_and_end(server, start, waits):
    server.script += [(503, {}, "")] * 9
    with pytest.raises(SourceError, match="503"):
        start()()
    assert (len(server.requests), waits) == (4, [2, 4, 8])


@pytest.mark.parametrize("status", [400, 401, 403, 404, 304])
def test_a_refusal_is_not_retried(server, start, status):
    server.script.append((status, {}, ""))
    with pytest.raises(SourceError, match=str(status)):
        start()()
    assert len(server.requests) == 1


@pytest.mark.parametrize("asked", ["45", "Mon, 01 Jan 2024 12:00:45 GMT"])
def test_retry_after_is_obeyed(server, start, waits, asked):
    server.script.append((429, {"Retry-After": asked, "Date": NOON}, ""))
    assert start()().whole
    assert waits == [45]


def test_a_long_rate_limit_stops_every_source_on_that_server(server, start, waits):
    server.script.append((429, {"Retry-After": 3600}, ""))
    for name in "ab":
        with pytest.raises(SourceError, match="rate limit"):
            start(name=name)()
    assert (len(server.requests), waits) == (1, [])


@pytest.mark.parametrize(
    "cut",
    [
        (200, {"Content-Length": 9999}, "date,price\n2024-01-15,12\n"),
        (200, {"Content-Length": None, "Transfer-Encoding": "chunked"}, "b\r\ndate,price\n\r\n"),
    ],
)
def test_a_cut_download_is_fetched_again_or_fails(server, start, table, cut):
    server.script += [cut, cut]
    with pytest.raises(SourceError, match="cut off"):
        start(retries=0)()
    assert start()().files[0].read_text() == table()


@pytest.mark.parametrize(("body", "message"), [("", "empty"), ("\n<!DOCTYPE html><p>Log in", "web page")])
def test_what_is_no_table_fails(server, start, body, message):
    server.script.append((200, {}, body))
    with pytest.raises(SourceError, match=message):
        start()()


@pytest.mark.parametrize(
    "answer",
    [
        (200, {"Content-Length": 10**9}, ""),
        (200, {"Content-Length": None}, "x" * 200_000),
        (200, {"Content-Encoding": "gzip"}, gzip.compress(b"x" * 200_000)),
    ],
    ids=["declared", "undeclared", "packed"],
)
def test_the_size_limit(server, start, answer):
    server.script.append(answer)
    with pytest.raises(SourceError, match="max_megabytes"):
        start(max_megabytes=0.1)()


def test_the_time_limits(server, start):
    server.script += [lambda _: time.sleep(1) or "", (503, {"Retry-After": 100}, "")]
    with pytest.raises(SourceError, match="timeout"):
        start(timeout=0.05, retries=0)()
    with pytest.raises(SourceError, match="max_minutes"):
        start(max_minutes=1)()


def test_a_server_that_is_down(follow):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(SourceError, match=r"cannot be reached|sent nothing"):
            follow(kind="url", url=f"http://127.0.0.1:{held.getsockname()[1]}/a.csv", retries=0, timeout=0.5)()


def test_a_token_does_not_follow_a_redirect_to_another_server(server, serve, start, table, monkeypatch):
    monkeypatch.setenv("TOKEN", SECRET)
    other = serve()
    other.routes["/file"] = table()
    server.script.append((302, {"Location": f"{other.url}/file"}, ""))
    assert start(token_env="TOKEN")().whole
    assert server.requests[0].headers["Authorization"] == f"Bearer {SECRET}"
    assert other.requests[0].headers["Authorization"] is None


@pytest.mark.parametrize(
    "answer",
    [
        (403, {}, SECRET),
        (500, {}, SECRET),
        (200, {}, ""),
        (200, {"Content-Length": 99}, "a"),
        (302, {"Location": f"/{SECRET}.csv"}, ""),
        (302, {"Location": f"ftp://127.0.0.1/{SECRET}"}, ""),
    ],
)
def test_secrets_reach_no_error_log_cursor_or_file_name(server, follow, table, monkeypatch, caplog, answer):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("ADDRESS", f"{server.url}/{SECRET}.csv?key={SECRET}")
    monkeypatch.setenv("TOKEN", SECRET)
    run = follow(kind="url", url_env="ADDRESS", token_env="TOKEN", retries=1)
    server.routes[f"/{SECRET}.csv"] = answer
    with pytest.raises(SourceError) as failure:
        run()
    server.routes[f"/{SECRET}.csv"] = table()
    assert SECRET not in repr(run()) + caplog.text + "".join(traceback.format_exception(failure.value))


@pytest.mark.parametrize(("variable", "value"), [("ADDRESS", ""), ("ADDRESS", SECRET), ("TOKEN", f"{SECRET}\nmore")])
def test_a_bad_variable_is_named(server, follow, monkeypatch, variable, value):
    monkeypatch.setenv("ADDRESS", server.url)
    monkeypatch.setenv(variable, value)
    with pytest.raises(SourceError, match=variable) as failure:
        follow(kind="url", url_env="ADDRESS", token_env="TOKEN")()
    assert SECRET not in str(failure.value)
