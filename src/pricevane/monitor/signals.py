"""Running every signal on what is stored. Each stores a new round only when what it rests on has changed."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import polars as pl
from sqlalchemy import Table

import pricevane
from pricevane.api.loading import load_prices
from pricevane.api.report import Report, make_report
from pricevane.api.settings import Settings as Tuning
from pricevane.errors import InputError
from pricevane.forecasting.catalogue import find_model
from pricevane.models.base import Model
from pricevane.monitor.intake.indices import stored_files
from pricevane.monitor.intake.texts import in_utc, stored_texts
from pricevane.monitor.rounds import Bases
from pricevane.monitor.settings import FILE_NAME, TUNED, Project
from pricevane.monitor.store import Store, schema
from pricevane.monitor.store.series import register
from pricevane.monitor.stored import StoredPrices
from pricevane.prices.cleaning import clean_prices
from pricevane.prices.quality import quality_index

log = logging.getLogger(__name__)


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

    @cached_property
    def tuned(self) -> pl.DataFrame:
        return pricevane.tune(self.prices.frame, frequency="month", **self.prices.options)  # type: ignore[no-any-return]

    def report(self, notices: Sequence[str]) -> Report:
        settings = self.project.settings
        report = make_report(
            self.prices.frame,
            horizon=settings.horizon,
            model=self._model(),
            posts=self.posts,
            news=self.articles,
            cpi=self.cpi,
            items=self.project.file("basket"),
            notices=notices,
            covariates=stored_files(self.project, self.store, "covariates"),
            covariate_lag=settings.covariate_lag,
            holidays=settings.holidays,
            **self.prices.options,
        )
        raw, prices = self.prices.with_origins(report.findings.raw), report.findings.prices
        prices = replace(prices, rejects=pl.concat([raw.rejects, prices.rejects]))
        return replace(report, findings=replace(report.findings, raw=raw, prices=prices))

    def _model(self) -> Model:
        if self.project.settings.model == TUNED:
            return Tuning.read(self.tuned).model(
                load_prices(self.prices.frame, {**self.prices.options, "frequency": "month"})
            )
        try:
            return find_model(self.project.settings.model)
        except InputError as error:
            raise InputError(f"{FILE_NAME}, {str(error).removeprefix('--')}") from error

    def keep_prices(self, report: Report) -> None:
        """The bulletin's own forecasts and alerts, and each series' quality."""
        if (number := self.bases.begin_round("prices")) is None:
            return
        findings, store = report.findings, self.store
        native = findings.prices
        if (native.series["cadence"] != "month").any():
            native = clean_prices(findings.raw, max_age=self.project.settings.max_age)
        series = findings.prices.series
        known = series.select("series", "as_of", register(store, series))
        store.append(schema.alerts, findings.alerts.join(known, on="series", maintain_order="left"), round_id=number)
        store.append(schema.quality, quality_index(native).join(known, on="series"), round_id=number)
        if self.project.settings.model == TUNED:
            lacking = {name: pl.lit(None) for name in schema.tuned.columns.keys() if name not in self.tuned}  # noqa: SIM118
            store.append(
                schema.tuned,
                self.tuned.with_columns(**lacking).with_columns(register(store, self.tuned)),
                round_id=number,
            )

    def keep_texts(self) -> None:
        zone, has = self.project.settings.timezone, self.bases.has
        if has("posts"):
            self._keep(schema.quotes, self._quotes, replacing=True)
        if has("posts") and has("prices"):
            self._keep(schema.nowcasts, self._nowcasts)
        if has("articles"):
            self._keep(schema.news, lambda: pricevane.news(self.articles, timezone=zone), replacing=True)
        if has("articles") and self.cpi:
            self._keep(schema.inflation, self._inflation)

    def _keep(self, table: Table, make: Callable[[], pl.DataFrame], *, replacing: bool = False) -> None:
        """Duplicates, bots and word weights are judged across all texts, so those tables are `replacing` the last."""
        with self.store.transaction():
            if (number := self.bases.begin_round(table.name)) is None:
                return
            try:
                rows = make()
            except InputError as error:  # too few texts so far, as is usual at first
                log.warning("No %s this time: %s", table.name, error)
                return
            if replacing:
                self.store.execute(table.delete())
            self.store.append(table, rows.with_row_index("position"), round_id=number)

    def _quotes(self) -> pl.DataFrame:
        zone = self.project.settings.timezone
        quotes: pl.DataFrame = pricevane.quotes(self.posts, timezone=zone)
        return quotes.with_columns(in_utc(quotes["time"], zone))

    def _nowcasts(self) -> pl.DataFrame:
        """The last day only: earlier days were issued by earlier rounds."""
        zone, utc = self.project.settings.timezone, pl.col("time").dt.replace_time_zone("UTC")
        assert self.posts is not None
        quotes = self.store.frame(schema.quotes).drop("round_id", "position").with_columns(utc)
        today = self.posts.select(pl.max("time").dt.convert_time_zone(zone).dt.date()).item()
        rows: pl.DataFrame = pricevane.nowcast(
            quotes, self.prices.frame, timezone=zone, as_of=today, aliases=self.project.file("aliases")
        )
        return rows.filter(pl.col("date") == pl.max("date").over("commodity"))

    def _inflation(self) -> pl.DataFrame:
        """The months whose CPI is not out yet."""
        rows: pl.DataFrame = pricevane.inflation(self.articles, self.cpi, timezone=self.project.settings.timezone)
        published = pl.col("month").filter(pl.col("actual").is_not_null()).max()
        return rows.filter(pl.col("month") > published)
