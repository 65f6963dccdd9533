"""pricevane.report"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from pricevane.api.alerts import LONGEST_HORIZON, prepare
from pricevane.api.basket import cost_basket
from pricevane.api.changes import at_level
from pricevane.api.loading import count_rows, with_key
from pricevane.api.outside import OutlookOptions
from pricevane.bulletin.findings import Findings
from pricevane.bulletin.page import render_page
from pricevane.bulletin.workbook import render_workbook
from pricevane.errors import InputError, require_between
from pricevane.forecasting.backtest import Past
from pricevane.markets.basket.items import ItemData, read_items
from pricevane.models.base import Model
from pricevane.options.posts import LONGEST_OFFICIAL_LAG
from pricevane.parallel.mapping import parallel_map
from pricevane.prices.cpi import CpiData
from pricevane.prices.reading import PriceData
from pricevane.prices.reading.declared.keys import LayoutData
from pricevane.tables.sources import refuse_overwriting
from pricevane.tables.writing import atomic_path, check_path
from pricevane.text.languages import PackFiles
from pricevane.text.reading import TextData

MOST_SERIES = 50_000
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Report:
    """A bulletin that has been worked out. Its tables and its files all rest on one forecast."""

    findings: Findings

    @property
    def alerts(self) -> pl.DataFrame:
        """What `alerts` gives."""
        return with_key(self.findings.prices, self.findings.alerts)

    @property
    def watch(self) -> pl.DataFrame:
        """What `alerts(table="watch")` gives."""
        return with_key(self.findings.prices, self.findings.watch)

    @property
    def forecasts(self) -> pl.DataFrame:
        """What `forecast(frequency="month")` gives."""
        return with_key(self.findings.prices, self.findings.forecasts)

    def tables(self) -> dict[str, pl.DataFrame]:
        """The workbook's sheets, by name. Some can be empty."""
        found = self.findings
        tables = {
            "Markets": found.markets.drop("place", "worst"),
            "Watch list": self.watch,
            "Changes": at_level(found.changes, None),
            "Outlook": self.alerts,
            "Prevalence": found.prevalence,
            "Market phases": found.grid.drop("place"),
            "Silent markets": found.silent.drop("place"),
            "Basket": at_level(found.costs, None),
            "Basket items": found.basket.items if found.basket else pl.DataFrame(),
            "Terms of trade": at_level(found.terms, None),
            "Forecast record": found.track.scores("step"),
            "Warning record": found.warnings,
        }
        if posts := found.posts:
            tables |= {"Nowcast": posts.nowcasts, "Nowcast record": posts.scores, "Post volume": posts.volume}
        if news := found.news:
            outlook = news.inflation if news.inflation.height else news.sentiment
            tables |= {"Inflation": outlook, "Inflation record": news.scores, "Headlines": news.sentences}
        return tables

    def write(self, out: str | PathLike[str]) -> Path:
        """A page, or a workbook if the name ends in .xlsx."""
        is_workbook = _checked_suffix(out) == ".xlsx"
        content = render_workbook(self.findings, self.tables()) if is_workbook else render_page(self.findings).encode()
        with atomic_path(out) as temporary:
            temporary.write_bytes(content)
        return Path(out).expanduser()


def report(data: PriceData, out: str | PathLike[str] = "report.html", **arguments: Any) -> Path:
    """Write the bulletin, as one offline page or an .xlsx workbook, and return its path.

    `horizon` and `model` are those of `alerts`. `items` adds a food basket, `posts` a nowcast and their volume, and
    `news` inflation sentiment, with an outlook if there is a `cpi`. `notices` are sentences to show at the top.
    `cpi_layout` and `cpi_place` are those of `alerts`.
    `price_type` is that of `basket`, and `timezone` and `pack` are for the texts. `official_lag` is that of `nowcast`,
    but by default the age of the newest price on the last post's day. The other arguments are `covariates`,
    `covariate_lag`, `holidays` and the price options, as for `forecast`.
    """
    _checked_suffix(out)
    files = ("items", "posts", "news", "cpi", "covariates", "aliases", "layout", "cpi_layout")
    refuse_overwriting("--out", out, [data, *map(arguments.get, files)])
    return make_report(data, **arguments).write(out)


def make_report(
    data: PriceData,
    *,
    horizon: int = 6,
    model: str | Model = "auto",
    posts: "TextData | None" = None,
    official_lag: int | None = None,
    news: "TextData | None" = None,
    cpi: CpiData = None,
    cpi_layout: LayoutData = None,
    cpi_place: str | None = None,
    items: ItemData = None,
    notices: Sequence[str] = (),
    price_type: str | None = None,
    timezone: str = "UTC",
    pack: PackFiles = None,
    **options: Unpack[OutlookOptions],
) -> Report:
    """`report` without the file, for a caller that also wants the `alerts`, `watch` and `forecasts` tables."""
    require_between("--horizon", horizon, 1, LONGEST_HORIZON)
    if official_lag is not None:
        require_between("--official-lag", official_lag, 0, LONGEST_OFFICIAL_LAG)
    listed = [] if items is None else read_items(items, options.get("decimal"))
    raw, cleaning, prices, outlook, indices = prepare(data, horizon, model, cpi, options, cpi_layout, cpi_place)
    if prices.series.height > MOST_SERIES:
        raise InputError(
            f"The data has {prices.series.height:,} series, and one page holds {MOST_SERIES:,}. "
            "Make a report for each country, or use alerts --table watch."
        )
    findings = Findings(
        raw,
        prices,
        list(Past.of_each_country(raw, cleaning, prices)),
        count_rows(raw, prices),
        outlook,
        listed,
        cost_basket(listed, prices, price_type) if listed else None,
        notices=[notices] if isinstance(notices, str) else list(notices),
    )
    if posts is not None or news is not None:
        from pricevane.bulletin.texts import from_news, from_posts
        from pricevane.options.inputs import Source

        reading, as_of = {"timezone": timezone}, cleaning["as_of"]
        if posts is not None:
            source = Source("posts", posts, reading)
            of_posts, told = from_posts(source, raw, prices, lag=official_lag, as_of=as_of, pack=pack)
            findings = replace(findings, posts=of_posts, notices=[*findings.notices, *told])
        if news is not None:
            of_news, told = from_news(Source("news", news, reading), indices, as_of=as_of, pack=pack)
            findings = replace(findings, news=of_news, notices=[*findings.notices, *told])
    log.info("Forecasting, and testing the forecasts on the past.")
    # The slow tables, side by side: training a model keeps only about one core busy.
    parallel_map(partial(getattr, findings), ("track", "alerts", "history"), "Preparing the bulletin")
    return Report(findings)


def _checked_suffix(out: str | PathLike[str]) -> str:
    check_path(out)
    if (suffix := Path(out).suffix.lower()) not in (".html", ".htm", ".xlsx"):
        raise InputError(f"{out}: the report is a web page or a workbook, so its name must end in .html or .xlsx.")
    return suffix
