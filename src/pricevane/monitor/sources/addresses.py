"""One address, asked only for what has changed since it last answered."""

import httpx

from pricevane.monitor.sources.fetched import Cursor

_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


def conditions(cursor: Cursor) -> dict[str, str]:
    return dict(cursor.get("conditions", {}))


def next_conditions(response: httpx.Response) -> Cursor:
    given = {ask: response.headers.get(name, "") for name, ask in _CONDITIONS.items()}
    return {"conditions": {ask: value for ask, value in given.items() if value and value.isascii()}}
