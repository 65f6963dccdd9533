"""pricevane.inflation"""

import logging
import math
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, Unpack

import numpy as np
import polars as pl

from pricevane.api.news import NewsOptions, score_articles
from pricevane.api.options import as_date, as_start
from pricevane.articles.inflation.auto import HALF_LIFE
from pricevane.articles.inflation.study import MEASURES, Study, scores
from pricevane.articles.inflation.windows import Window, monthly_sentiment
from pricevane.errors import InputError, require_choice
from pricevane.options.articles import InflationOptions
from pricevane.prices.calendar import MONTH
from pricevane.prices.cpi import NONE_OUT, CpiData, main_basket, read_cpi, read_survey
from pricevane.prices.reading import PriceData, read_prices
from pricevane.prices.reading.declared.keys import LayoutData
from pricevane.prices.schema import HEADLINE
from pricevane.text.reading import TextData

TABLES = ("predictions", "scores", "counts", "univariate", "multivariate", "sentences")
SENTENCES = 5  # for each month and basket
log = logging.getLogger(__name__)


def inflation(
    data: TextData,
    cpi: CpiData,
    *,
    model: str = "auto",
    sector: str = "both",
    cpi_layout: LayoutData = None,
    cpi_place: str | None = None,
    shock: date | str | Sequence[date | str] | None = None,
    window_start: int = 20,
    window_end: int = 10,
    cpi_delay: int = 12,
    prices: "PriceData | None" = None,
    compare: CpiData = None,
    compare_measure: str = "yoy",
    start: date | str | None = None,
    as_of: date | str | None = None,
    decimal: str | None = None,
    table: str = "predictions",
    **options: Unpack[NewsOptions],
) -> pl.DataFrame:
    """Monthly sentiment by basket, and inflation in percent as predicted when each month's news window closed.

    `actual` and `predicted` are month on month; the columns ending in `_yoy` are year on year. Other tables: `scores`
    (out of sample from `start`, beside the model without news and the survey in `compare`), `counts`, the paper's
    `univariate` and `multivariate` regressions, and the `sentences` that weighed most in each month.
    `cpi_layout` says how `cpi` is laid out, and `cpi_place` chooses its country or city.
    """
    require_choice("--table", table, TABLES)
    require_choice("--model", model, ("auto", "paper"))
    require_choice("--compare-measure", compare_measure, MEASURES)
    if prices is not None and model == "paper":
        raise InputError("--model paper has no place for --prices. Leave out one of the two.")
    InflationOptions(cpi=cpi, window_start=window_start, window_end=window_end, cpi_delay=cpi_delay)
    window, start, as_of = (
        Window(window_start, window_end, cpi_delay),
        as_date("--start", start),
        as_date("--as-of", as_of),
    )
    days = shock if isinstance(shock, Iterable) and not isinstance(shock, str) else [shock]
    shocks = sorted({day for each in days if (day := as_start("--shock", each))})
    reading: dict[str, Any] = {"date_order": options.get("date_order"), "decimal": decimal}
    indices = read_cpi(cpi, sector=sector, layout=cpi_layout, place=cpi_place, as_of=as_of, **reading)
    if table == "multivariate" and HEADLINE not in indices["basket"]:
        raise InputError("The multivariate table needs the headline index. Add it to --cpi.")
    survey = None if compare is None else read_survey(compare, main_basket(indices), **reading)
    market = None if prices is None else read_prices(prices, as_of=as_of, **reading).rows

    scored = score_articles(data, options, sentences="scored" if table == "sentences" else "none", as_of=as_of)
    news = monthly_sentiment(scored.by_basket(), window, HALF_LIFE if model == "auto" else math.inf)
    study = study_as_of(as_of, news, indices, window, shocks, market)
    predictions = study.predictions(model)
    record = scores(
        predictions.filter(pl.col("month") >= (start or date.min).replace(day=1)),
        model,
        None if survey is None else survey.with_columns(measure=pl.lit(compare_measure)),
    )
    _tell(record, model, survey is not None)
    _tell_if_open(scored.articles["date"], predictions["window_end"])
    if table == "sentences":
        return _weightiest(scored.evidence(), window)
    if table in ("univariate", "multivariate"):
        if not (rows := study.univariate() if table == "univariate" else study.multivariate()):
            raise InputError(f"The {table} table needs 12 months with both news and inflation. Give a longer span.")
        return pl.DataFrame(rows).fill_nan(None)
    return {"predictions": predictions, "scores": record, "counts": study.counts()}[table]


def study_as_of(
    as_of: date | None,
    news: pl.DataFrame,
    indices: pl.DataFrame,
    window: Window,
    shocks: list[date],
    market: pl.DataFrame | None,
) -> Study:
    """Monthly sentiment beside the indices and market prices that were out by `as_of`."""
    if as_of is not None:
        indices = indices.filter(pl.col("month") <= MONTH.dates(window.released(np.array([as_of], "M8[D]")))[0])
        market = None if market is None else market.filter(pl.col("date") <= as_of)
    if not news.height:
        raise InputError(
            f"No article from day {window.start} to day {window.end} of a month is about any basket. "
            "`pricevane news` shows how each is read; --window-start and --window-end widen the window."
        )
    if not indices.height:
        raise InputError(NONE_OUT)
    return Study.of(news, indices, window, shocks, market)


def _weightiest(evidence: pl.DataFrame, window: Window) -> pl.DataFrame:
    rows = evidence.with_columns(month=window.month_of(pl.col("date"))).drop_nulls("month")
    rows = rows.sort("month", "basket", -pl.col("part").abs(), "article", "line")
    rows = rows.filter(pl.int_range(pl.len()).over("month", "basket") < SENTENCES)
    return rows.select("month", pl.col("basket").cast(pl.String), "id", "date", "sentence", "about", "part")


def _tell(record: pl.DataFrame, model: str, compared: bool) -> None:
    if not record.height:
        log.warning(
            "There is no out-of-sample error to give: no month has news, a prediction and its CPI. "
            "Check that --cpi is monthly, and covers the articles' months and a year before them."
        )
        return
    lines = ["Out-of-sample RMSE, in percentage points:"]
    for row in record.filter((pl.col("measure") == "mom") | (pl.col("model") != model)).rows(named=True):
        name = ", ".join([row["basket"], row["measure"], *([] if row["model"] == model else [row["model"]])])
        line = f"  {name}: {row['rmse']:.3f}, against {row['rmse_without_news']:.3f} without news"
        if row["ratio_lower_95"] is not None:
            line += (
                f" (ratio {row['ratio']:.2f}, 95% interval {row['ratio_lower_95']:.2f} to {row['ratio_upper_95']:.2f})"
            )
        lines.append(f"{line}, over {row['months']} months")
    log.info("\n".join(lines))
    if compared and "survey" not in record["model"]:
        log.warning("--compare shares no month and basket with the scored predictions, so it is not scored.")


def _tell_if_open(days: pl.Series, closes: pl.Series) -> None:
    last, close = days.sort()[-1], closes[-1]
    if last < close:
        log.info("The last window runs to %s and the articles end on %s, so its sentiment may change.", close, last)
