"""pricevane.report"""

from os import PathLike
from pathlib import Path
from typing import Unpack

from pricevane.api.alerts import LONGEST_HORIZON, prepare
from pricevane.api.options import PriceOptions
from pricevane.bulletin.findings import Findings
from pricevane.bulletin.page import render_page
from pricevane.errors import InputError, require_between
from pricevane.models.base import Model
from pricevane.prices.reading import PriceData
from pricevane.tables.writing import atomic_path, check_path

MOST_SERIES = 50_000


def report(
    data: PriceData,
    out: str | PathLike[str] = "report.html",
    *,
    horizon: int = 6,
    model: str | Model = "auto",
    cpi: "PriceData | None" = None,
    covariates: "PriceData | None" = None,
    covariate_lag: int = 0,
    holidays: str | None = None,
    **options: Unpack[PriceOptions],
) -> Path:
    """Write one offline page of the markets at risk now and over `horizon` months, and return its path.

    The figures are those of `alerts` with the same arguments.
    """
    require_between("--horizon", horizon, 1, LONGEST_HORIZON)
    check_path(out)
    if Path(out).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out}: the report is a web page, so its name must end in .html.")
    raw, _, prices, outlook = prepare(data, horizon, model, cpi, covariates, covariate_lag, holidays, options)
    if prices.series.height > MOST_SERIES:
        raise InputError(
            f"The data has {prices.series.height:,} series, and one page holds {MOST_SERIES:,}. "
            "Make a report for each country, or use alerts --table watch."
        )
    page = render_page(Findings(raw, prices, outlook))
    with atomic_path(out) as temporary:
        temporary.write_bytes(page.encode())
    return Path(out).expanduser()
