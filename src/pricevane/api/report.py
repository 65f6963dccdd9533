"""pricevane.report"""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from pricevane.api.alerts import LONGEST_HORIZON, prepare
from pricevane.api.loading import with_key
from pricevane.api.options import PriceOptions
from pricevane.bulletin.findings import Findings
from pricevane.bulletin.page import render_page
from pricevane.errors import InputError, require_between
from pricevane.models.base import Model
from pricevane.prices.reading import PriceData
from pricevane.tables.writing import atomic_path, check_path
from pricevane.text.reading import TextData

MOST_SERIES = 50_000


@dataclass(frozen=True)
class Report:
    """A bulletin that has been worked out. Its tables and its files all rest on one run of the model."""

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

    def write(self, out: str | PathLike[str]) -> Path:
        _check_out(out)
        content = render_page(self.findings).encode()
        with atomic_path(out) as temporary:
            temporary.write_bytes(content)
        return Path(out).expanduser()


def report(data: PriceData, out: str | PathLike[str] = "report.html", **arguments: Any) -> Path:
    """Write the bulletin, and return its path. The arguments are those of `make_report`."""
    _check_out(out)
    return make_report(data, **arguments).write(out)


def make_report(
    data: PriceData,
    *,
    horizon: int = 6,
    model: str | Model = "auto",
    posts: "TextData | None" = None,
    news: "TextData | None" = None,
    cpi: "PriceData | None" = None,
    items: "PriceData | None" = None,
    notices: Sequence[str] = (),
    covariates: "PriceData | None" = None,
    covariate_lag: int = 0,
    holidays: str | None = None,
    **options: Unpack[PriceOptions],
) -> Report:
    """`report` without the file, for a caller that also wants the `alerts`, `watch` and `forecasts` tables."""
    require_between("--horizon", horizon, 1, LONGEST_HORIZON)
    raw, _, prices, outlook = prepare(data, horizon, model, cpi, covariates, covariate_lag, holidays, options)
    if prices.series.height > MOST_SERIES:
        raise InputError(
            f"The data has {prices.series.height:,} series, and one page holds {MOST_SERIES:,}. "
            "Make a report for each country, or use alerts --table watch."
        )
    return Report(Findings(raw, prices, outlook, notices))


def _check_out(out: str | PathLike[str]) -> None:
    check_path(out)
    if Path(out).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out}: the report is a web page, so its name must end in .html.")
