"""Tables on the web: a file's address, WFP on HDX, FRED and the Pink Sheet."""

import html
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import urljoin

import httpx
from pydantic import BaseModel, TypeAdapter

from pricevane.monitor.sources.countries import find_country, wfp_dataset
from pricevane.monitor.sources.fetched import Cursor, Fetched, SourceError
from pricevane.monitor.sources.integrity import check_file
from pricevane.monitor.sources.settings import FredSource, HdxSource, PinkSheetSource, UrlSource, is_address
from pricevane.monitor.sources.web import Web, conditions, endpoint, next_conditions, open_web, parse_json

PINK_SHEET = "CMO-Historical-Data-Monthly.xlsx"


class _Resource(BaseModel):
    name: str | None = None
    url: str = ""
    last_modified: str | None = None
    size: int | None = None


class _Dataset(BaseModel):
    resources: list[_Resource]


class _Answer(BaseModel):
    result: _Dataset


def fetch_url(source: UrlSource, cursor: Cursor, folder: Path) -> Fetched:
    url = httpx.URL(source.address())
    # The reader takes labels from a file's name, so it is kept, unless it is part of a secret.
    name = PurePosixPath(url.path).name if source.url else ""
    path = folder / (re.sub(r"[^\w .()-]", "_", name or source.name)[-100:].strip(". ") or "download")
    with open_web(source, source.token_env) as web:
        return _download(web, url, path, cursor, source.is_vintage)


def fetch_fred(source: FredSource, cursor: Cursor, folder: Path) -> Fetched:
    """Always the whole series: it is small, and a rebasing or seasonal revision changes all of it."""
    url = endpoint(source.base_url, "/graph/fredgraph.csv", id=source.series, cosd=source.since)
    with open_web(source) as web:
        fetched = _download(web, url, folder / f"{source.series}.csv", cursor, True)
    for path in fetched.files:
        with path.open("rb") as file:
            if not re.match(rb"(?i)(\xef\xbb\xbf)?(observation_)?date,", file.readline(100)):
                raise SourceError(f"FRED's answer is not a table of {source.series}. Check the series' id.")
    return fetched


def fetch_hdx(source: HdxSource, cursor: Cursor, folder: Path) -> Fetched:
    dataset = source.dataset or wfp_dataset(source.country)

    def resources(response: httpx.Response, body: bytes) -> list[_Resource]:
        if response.status_code == 404:
            raise SourceError(
                f'HDX has no data set "{dataset}". If WFP covers {source.country}, set dataset to the last part of '
                "the address of its page there."
            )
        return parse_json(body, TypeAdapter(_Answer)).result.resources

    with open_web(source) as web:
        url = endpoint(source.base_url, "/api/3/action/package_show", id=dataset)
        # Beside the prices are "... - Markets" and "QuickCharts: ... - Food Prices".
        listed = web.read(url, resources, statuses=(200, 404))
        prices = [each for each in listed if re.fullmatch(r"(?i)(?!quickcharts).*food prices\s*", each.name or "")]
        if len(prices) != 1:
            raise SourceError(
                f'"{dataset}" has {len(prices)} files named Food Prices. Give the right one as a url source.'
            )
        (resource,) = prices
        if not is_address(resource.url):
            raise SourceError(f'HDX gives no address for the prices in "{dataset}". Try again later.')
        version = [resource.last_modified, resource.size]
        if resource.last_modified and version == cursor.get("version"):
            return Fetched((), cursor)
        path = folder / f"wfp_food_prices_{find_country(source.country).iso3.lower()}.csv"
        web.save(httpx.URL(resource.url), path, {}, resource.size or 0)
    fetched = check_file(path, cursor, True)
    return replace(fetched, cursor=fetched.cursor | {"version": version})


def fetch_pinksheet(source: PinkSheetSource, cursor: Cursor, folder: Path) -> Fetched:
    """The file moves each year, and its old address goes on serving old prices. So the link is looked up each time."""

    def link(response: httpx.Response, page: bytes) -> str:
        found = re.search(
            rf"""(?i)href\s*=\s*["']([^"']*{re.escape(PINK_SHEET)}[^"']*)""", page.decode(errors="replace")
        )
        with suppress(ValueError):
            if found and is_address(address := urljoin(str(response.url), html.unescape(found[1]).strip())):
                return address
        raise SourceError(
            f"The World Bank's page on commodity markets has no link to {PINK_SHEET}. "
            'Download that file with a browser, and give it to a source with kind = "files" and holds = "world".'
        )

    with open_web(source) as web:
        address = web.read(endpoint(source.base_url, "/en/research/commodity-markets"), link)
        known = cursor if cursor.get("address") == address else {}
        fetched = _download(web, httpx.URL(address), folder / PINK_SHEET, known, True)
    return replace(fetched, cursor=fetched.cursor | {"address": address})


def _download(web: Web, url: httpx.URL, path: Path, cursor: Cursor, complete: bool) -> Fetched:
    response = web.save(url, path, conditions(cursor))
    if response.status_code == 304:
        return Fetched((), cursor)
    fetched = check_file(path, cursor, complete)
    return replace(fetched, cursor=fetched.cursor | next_conditions(response))
