"""Posts under hashtags, from one Mastodon server."""

import logging
import time
from pathlib import Path
from urllib.parse import quote

import httpx
from pydantic import AwareDatetime, BaseModel, TypeAdapter

from pricevane.monitor.sources.fetched import Cursor, Fetched, SourceError
from pricevane.monitor.sources.settings import MastodonSource
from pricevane.monitor.sources.texts import gather
from pricevane.monitor.sources.web import endpoint, open_web, parse_json

log = logging.getLogger(__name__)
PAGE = 40
# An id is the post's time in milliseconds, and 16 more bits.
SECOND = 1000 << 16
# A post from another server takes its id from when it was written, so it can arrive behind newer ones.
OVERLAP = 3600 * SECOND


class _Account(BaseModel):
    url: str | None = None
    acct: str
    followers_count: int | None = None


class _Status(BaseModel):
    id: int
    uri: str
    created_at: AwareDatetime
    content: str
    account: _Account


_PAGE = TypeAdapter(list[_Status])


def fetch_mastodon(source: MastodonSource, cursor: Cursor, folder: Path) -> Fetched:
    earliest = (int(time.time()) - source.days * 86_400) * SECOND
    tags = [tag.removeprefix("#").lower() for tag in source.tags]
    before = {tag: cursor.get("after", {}).get(tag, earliest) for tag in tags}
    after = dict(before)
    with open_web(source, source.token_env) as web, gather(folder, "mastodon", cursor) as texts:
        with texts.keeping_progress():
            for tag in before:
                path = f"/api/v1/timelines/tag/{quote(tag, safe='')}"
                # Filters can leave a page short, so only an empty one is the last.
                while page := web.read(
                    endpoint(source.base_url, path, limit=PAGE, min_id=after[tag]), _parse, statuses=(200, 404)
                ):
                    if (newest := max(each.id for each in page)) <= after[tag]:
                        raise SourceError("The server does not page by min_id as Mastodon does. Check base_url.")
                    for each in reversed(page):
                        account = each.account
                        author = {"author": account.url or account.acct, "followers": account.followers_count}
                        texts.add(each.uri, each.id, each.created_at, text=each.content, **author)
                    after[tag] = newest
                if after[tag] == earliest:
                    log.warning(
                        "%s: #%s has no post. It is unused, or the server has turned tags off.", source.name, tag
                    )
                after[tag] = max(before[tag], after[tag] - OVERLAP)
        # Only the posts that the next fetch will meet again are worth remembering.
        again = {
            key: each for key, each in texts.seen.items() if any(0 < each - at <= OVERLAP for at in after.values())
        }
        texts.seen = texts.seen if texts.problem else again
        return texts.fetched({"after": after}, forget_before=min(after.values()), moved=after != before)


def _parse(response: httpx.Response, body: bytes) -> list[_Status]:
    if response.status_code == 404:
        if b"Record not found" in body:  # nobody has used the tag yet
            return []
        raise SourceError("The server has no Mastodon API. Check base_url.")
    return parse_json(body, _PAGE)
