"""Servers on 127.0.0.1 that stand in for the services. No test may reach anything else."""

import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, unquote, urlsplit

import polars as pl
import pytest
from pydantic import TypeAdapter

from pricevane.monitor.sources import Source, fetch, web
from pricevane.text.reading import read_texts


class Handler(BaseHTTPRequestHandler):
    """A route gives a body, or (status, headers, body). `script` holds answers that come before the routes'."""

    def do_GET(self):
        parts, server = urlsplit(self.path), self.server
        request = SimpleNamespace(path=unquote(parts.path), query=dict(parse_qsl(parts.query)), headers=self.headers)
        server.requests.append(request)
        answer = (server.script.pop(0) if server.script else None) or server.routes.get(request.path, (404, {}, ""))
        answer = answer(request) if callable(answer) else answer
        status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
        body = json.dumps(body) if isinstance(body, dict | list) else body
        body = body.encode() if isinstance(body, str) else body
        self.send_response_only(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def serve():
    started = []

    def start():
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.routes, server.script, server.requests = {}, [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *_: None  # a client that hangs up is part of some tests
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        started.append(server)
        return server

    yield start
    for server in started:
        server.shutdown()
        server.server_close()


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture(autouse=True)
def only_local(monkeypatch):
    resolve = socket.getaddrinfo

    def local(host, *rest, **options):
        assert host == "127.0.0.1"
        return resolve(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", local)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses that were asked for. They move the clock on, and take no time."""
    asked = []

    def sleep(seconds):
        if seconds > 0:
            asked.append(seconds)

    monkeypatch.setattr(web, "time", SimpleNamespace(sleep=sleep, monotonic=lambda: time.monotonic() + sum(asked)))
    monkeypatch.setattr(web, "_free_at", {})
    return asked


@pytest.fixture
def follow(tmp_path):
    """Makes a function that fetches as a monitor does: each time from the last cursor, kept as JSON."""
    saved = {}

    def start(**settings):
        source = TypeAdapter(Source).validate_python({"name": "test"} | settings)

        def run():
            fetched = fetch(source, json.loads(saved.get(source.name, "null")), tmp_path / ".scratch", root=tmp_path)
            saved[source.name] = json.dumps(fetched.cursor)
            return fetched

        return run

    return start


@pytest.fixture
def texts():
    return lambda fetched: pl.concat(read_texts(fetched.files))


@pytest.fixture
def table():
    def make(months=12, markets=("Gulu", "Lira"), price=1200):
        rows = [
            f"2024-{month:02}-15,{each},Maize,{price + month}\n" for month in range(1, months + 1) for each in markets
        ]
        return "date,market,commodity,price\n" + "".join(rows)

    return make
