"""Running every signal on what is stored. Each stores a new round only when what it rests on has changed."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import polars as pl
from sqlalchemy import Table

import pricevane
from pricevane.bulletin.findings import Findings
from pricevane.bulletin.report import Report
from pricevane.errors import InputError
from pricevane.markets.basket.items import UnpricedError
from pricevane.monitor.intake.indices import stored_files
from pricevane.monitor.intake.texts import in_utc, stored_texts
from pricevane.monitor.rounds import Bases
from pricevane.monitor.settings import FILE_NAME, Project
from pricevane.monitor.store import Store, schema
from pricevane.monitor.store.series import register
from pricevane.monitor.stored import StoredPrices
from pricevane.prices.cleaning import clean_prices
from pricevane.prices.quality import quality_index

log = logging.getLogger(__name__)


@contextmanager
def _named_by_key(key: str) -> Iterator[None]:
    """A mistake in this setting is told as the settings file has it, and not as an option."""
    try:
        yield
    except InputError as error:
        if not str(error).startswith(f"`{key}`"):
            raise
        raise InputError(f"{FILE_NAME}, {key}{str(error).removeprefix(f'`{key}`')}") from error


@dataclass(frozen=True)
class Signals:
    project: Project
    store: Store
    prices: StoredPrices
    bases: Bases

    @cached_property
    def posts(self) -> pl.DataFrame | None:
        return stored_texts(self.store, "posts") if self.bases.has("posts") else None

    @cached_property
    def articles(self) -> pl.DataFrame | None:
        return stored_texts(self.store, "articles") if self.bases.has("articles") else None

    @cached_property
    def cpi(self) -> list[Path] | None:
        return stored_files(self.project, self.store, "cpi")

    def report(self, notices: Sequence[str]) -> Report:
        settings = self.project.settings
        prices = pricevane.load(self.prices.raw, frequency="month", **self.prices.options)
        make = partial(
            prices.report,
            horizon=settings.horizon,
            model=settings.model,
            posts=self.posts,
            official_lag=settings.official_lag,
            news=self.articles,
            cpi=self.cpi,
            timezone=settings.timezone,
            covariates=stored_files(self.project, self.store, "covariates"),
            covariate_lag=settings.covariate_lag,
            holidays=settings.holidays,
        )
        try:
            with _named_by_key("model"), _named_by_key("holidays"):
                report = make(items=self.project.file("basket"), notices=notices)
                report.findings  # noqa: B018
                return report
        except UnpricedError as error:  # a publisher's renaming of one item must not hold up the alerts
            log.warning("The basket is left out. %s", error)
            return make(notices=[*notices, "There is no basket cost: its items do not all match these prices."])

    def keep_prices(self, findings: Findings) -> None:
        """The bulletin's own forecasts and alerts, and each series' quality."""
        if (number := self.bases.begin_round("prices")) is None:
            return
        store, series, native = self.store, findings.prices.series, findings.prices
        if (series["cadence"] != "month").any():
            native = clean_prices(findings.raw, max_age=self.project.settings.max_age)
        known = series.select("series", "as_of", register(store, series))
        self.prices.remember_names(known)
        for table, rows in ((schema.alerts, findings.alerts), (schema.quality, quality_index(native))):
            store.append(table, rows.join(known, on="series").sort("series_id", maintain_order=True), round_id=number)

    def keep_others(self, findings: Findings | None) -> None:
        """What the bulletin has worked out is not worked out again."""
        zone, posts, news = self.project.settings.timezone, findings and findings.posts, findings and findings.news

        def quotes() -> pl.DataFrame:
            rows = posts.quotes if posts else pricevane.quotes(self.posts, timezone=zone)
            return rows.with_columns(in_utc(rows["time"], zone))

        def articles() -> pl.DataFrame:
            return news.articles if news else pricevane.news(self.articles, timezone=zone)

        def months_ahead() -> pl.DataFrame:
            rows = news.inflation if news else pricevane.inflation(self.articles, self.cpi, timezone=zone)
            published = pl.col("month").filter(pl.col("actual").is_not_null()).max()
            return rows.filter(pl.col("month") > published) if rows.height else rows

        if self.posts is not None:
            self._keep(schema.quotes, quotes, replacing=True)
        if posts and posts.nowcasts.height:
            self._keep(schema.nowcasts, lambda: posts.nowcasts.filter(pl.col("date") == pl.max("date")))
        if self.articles is not None:
            self._keep(schema.news, articles, replacing=True)
        if self.articles is not None and self.cpi:
            self._keep(schema.inflation, months_ahead)
        if findings and self.project.settings.tune:
            self._keep(schema.tuned, self._tuned)

    def _keep(self, table: Table, make: Callable[[], pl.DataFrame], *, replacing: bool = False) -> None:
        """Duplicates, bots and word weights are judged across all texts, so those tables are `replacing` the last."""
        if (number := self.bases.begin_round(table.name)) is None:
            return
        try:
            rows = make()
        except InputError as error:  # too little data so far, as is usual at first
            log.warning("Nothing is added to %s: %s", table.name, error)
            return
        if replacing:
            self.store.execute(table.delete())
        if rows.height:
            self.store.append(table, rows.with_row_index("position"), round_id=number)

    def _tuned(self) -> pl.DataFrame:
        rows = pricevane.tune(self.prices.raw, **self.prices.options)
        # Where no series could be tuned, the table has no columns of settings.
        absent = {each.name: None for each in schema.tuned.columns if each.name not in rows}
        return rows.with_columns(**absent).with_columns(register(self.store, rows))
