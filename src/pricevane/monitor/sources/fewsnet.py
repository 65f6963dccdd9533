"""FEWS NET's staple food prices. A short window shows whether anything is new, and only then is it all fetched."""

import hashlib
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import polars as pl

from pricevane.monitor.sources.countries import find_country
from pricevane.monitor.sources.fetched import Cursor, Fetched, SourceError
from pricevane.monitor.sources.integrity import check_file
from pricevane.monitor.sources.settings import FewsNetSource
from pricevane.monitor.sources.web import endpoint, open_web

DATASET = "FEWS_NET_Staple_Food_Price_Data"
WINDOW = timedelta(days=180)
# The window cannot show a revision of older prices.
REFRESH = timedelta(days=30)
_COLUMNS = ["country", "market", "product", "period_date", "price_type", "unit", "currency", "value"]


def fetch_fewsnet(source: FewsNetSource, cursor: Cursor, folder: Path) -> Fetched:
    path, today = folder / f"{DATASET}.csv", date.today()
    query = {"dataset": DATASET, "country": find_country(source.country).iso2, "format": "csv", "fields": "website"}
    with open_web(source) as web:

        def rows_since(start: object) -> pl.DataFrame:
            web.save(endpoint(source.base_url, "/api/marketpricefacts/", **query, start_date=start), path, {})
            return _rows(path, source.country)

        if cursor and today - date.fromisoformat(cursor["fetched"]) < REFRESH:
            start = cursor["window_start"]
            if _digest(rows_since(start), start) == cursor["window"]:
                return Fetched((), cursor)
        rows = rows_since(source.since)
    latest = rows.filter(pl.col("value").is_not_null())["period_date"].str.to_date("%Y-%m-%d", strict=False).max()
    if not isinstance(latest, date):
        raise SourceError(f"FEWS NET gave no price for {source.country}. Check that it covers the country.")
    start = max(min(latest, today) - WINDOW, source.since or date.min).isoformat()
    fetched = check_file(path, cursor, True)
    seen = {"fetched": today.isoformat(), "window_start": start, "window": _digest(rows, start)}
    return replace(fetched, cursor=fetched.cursor | seen)


def _rows(path: Path, country: str) -> pl.DataFrame:
    try:
        rows = pl.scan_csv(path, infer_schema=False, glob=False).select(_COLUMNS).collect()
    except pl.exceptions.NoDataError:  # its answer where nothing matches
        return pl.DataFrame(schema=dict.fromkeys(_COLUMNS, pl.String))
    except pl.exceptions.PolarsError:
        raise SourceError("FEWS NET's answer is not a whole table of prices. Check base_url.") from None
    # The service ignores a filter that it does not know, and then sends everything.
    if rows.drop_nulls("value")["country"].n_unique() > 1:
        raise SourceError(f"FEWS NET sent other countries' prices along with those of {country}, so none was taken.")
    return rows


def _digest(rows: pl.DataFrame, start: str) -> str:
    recent = rows.filter(pl.col("period_date") >= start).sort(_COLUMNS)
    return hashlib.sha256(recent.write_csv().encode()).hexdigest()
