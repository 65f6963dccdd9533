"""RSS and Atom."""

import calendar
import logging
import re
from datetime import UTC, datetime, timedelta
from io import BytesIO
from pathlib import Path
from typing import Any

import feedparser
import httpx

from pricevane.monitor.sources.fetched import Cursor, Fetched, SourceError
from pricevane.monitor.sources.settings import FeedSource
from pricevane.monitor.sources.texts import gather, mark
from pricevane.monitor.sources.web import PassingError, conditions, next_conditions, open_web

log = logging.getLogger(__name__)
# An entry is remembered for this many versions of the feed after it has left, since a cache can bring it back.
REMEMBERED_VERSIONS = 10


def fetch_feed(source: FeedSource, cursor: Cursor, folder: Path) -> Fetched:
    with open_web(source, source.token_env) as web:
        response, entries = web.read(httpx.URL(source.address()), _parse, conditions(cursor), (200, 304))
    if response.status_code == 304:
        return Fetched((), cursor)
    version, now = cursor.get("version", 0) + 1, datetime.now(UTC)
    with gather(folder, "feed", cursor) as texts:
        keys = [_key(entry, private=source.url is None) for entry in entries]
        if keys and texts.seen and texts.seen.keys().isdisjoint(map(mark, keys)):
            log.warning("%s: every entry is new, so some may have been missed. Run more often.", source.name)
        for key, entry in zip(keys, entries, strict=True):
            time = _time(entry) or now
            texts.add(key, version, time, title=entry.get("title"), text=_text(entry), author=entry.get("author"))
        return texts.fetched(
            next_conditions(response) | {"version": version}, forget_before=version - REMEMBERED_VERSIONS
        )


def _parse(response: httpx.Response, body: bytes) -> tuple[httpx.Response, list[Any]]:
    if response.status_code == 304:
        return response, []
    # As a stream: given bytes or text, feedparser would open the file or address that they spell.
    feed = feedparser.parse(
        BytesIO(body), response_headers={"content-type": response.headers.get("content-type", "application/xml")}
    )
    if not feed.get("version"):
        raise SourceError("The answer is neither RSS nor Atom. Give the address of the feed itself, not of a page.")
    # Many feeds are ill-formed and still readable, so only one without its closing tag is refused.
    if feed.bozo and not re.search(rb"(?i)</(\w+:)?(rss|feed|rdf)\s*>", body.replace(b"\0", b"")):
        raise PassingError("The feed was cut off.")
    return response, feed.entries


def _key(entry: Any, *, private: bool) -> str:
    given = entry.get("id") or entry.get("link")
    # A private feed's links often carry its token.
    return str(given) if given and not private else mark(given or f"{entry.get('title')}\n{_text(entry)}")


def _text(entry: Any) -> str | None:
    bodies = [each.get("value", "") for each in entry.get("content", [])]
    return max([*bodies, entry.get("summary", "")], key=len) or None


def _time(entry: Any) -> datetime | None:
    parts = next((entry[name] for name in ("published_parsed", "updated_parsed") if dict.get(entry, name)), None)
    if parts is None or parts.tm_year <= 1970:  # what publishing systems write for no date
        return None
    return datetime.fromtimestamp(0, UTC) + timedelta(seconds=calendar.timegm(parts))
