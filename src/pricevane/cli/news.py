"""Commands that read articles."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import pricevane
from pricevane.cli.app import command
from pricevane.cli.options import (
    Decimal,
    Encoding,
    Out,
    Packs,
    Scheduler,
    Sheet,
    cpi_options,
    score_options,
    text_options,
)
from pricevane.cli.output import deliver

if TYPE_CHECKING:
    import polars as pl

Articles = Annotated[
    list[str], Argument(metavar="ARTICLES...", help="Files, folders or patterns with a date and a headline or text.")
]


@command(score_options, text_options)
def news(
    articles: Articles,
    explain: Annotated[bool, Option("--explain", help="Give each sentence's part in the score.")] = False,
    table: Annotated[
        str | None, Option(metavar="NAME", help="articles (the default), sentences, baskets or idf.")
    ] = None,
    scheduler: Scheduler = None,
    out: Out = None,
    **options: Any,
) -> None:
    """Each article's baskets, price direction and inflation sentiment.

    Example: pricevane news articles.csv --out scores.csv
    """
    deliver(lambda: pricevane.news(articles, explain=explain, table=table, scheduler=scheduler, **options), out)


@command()
def train_news(
    labels: Annotated[
        str, Argument(metavar="LABELS", help="A table with a headline or text, and a baskets or direction column.")
    ],
    save: Annotated[str, Option(metavar="FILE", help="The .json file to save the classifier in.")],
    pack: Packs = None,
    column: Annotated[
        list[str] | None, Option(metavar="ROLE=HEADER", help="Name the title, text, baskets or direction column.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    out: Out = None,
) -> None:
    """Learn baskets or direction from your own labels, and score that by cross-validation.

    Example: pricevane train-news labels.csv --save classifier.json
    """
    options: dict[str, Any] = {"pack": pack, "column": column, "sheet": sheet, "encoding": encoding}
    deliver(lambda: pricevane.train_news(labels, save, **options), out)


@command(cpi_options, score_options, text_options)
def inflation(
    articles: Articles,
    cpi: Annotated[list[str], Option(metavar="FILE", help="MoSPI's table, or FRED's series. Repeatable.")],
    model: Annotated[str, Option(metavar="NAME", help="auto or paper.")] = "auto",
    sector: Annotated[str, Option(metavar="NAME", help="rural, urban or both, in MoSPI's table.")] = "both",
    shock: Annotated[
        list[str] | None, Option(metavar="DATE", help="Add a dummy that is 1 from this date on. Repeatable.")
    ] = None,
    window_start: Annotated[int, Option(metavar="DAY", help="News counts from this day of the month before.")] = 20,
    window_end: Annotated[int, Option(metavar="DAY", help="News counts to this day of the month itself.")] = 10,
    cpi_delay: Annotated[int, Option(metavar="DAYS", help="How long after a month's end its CPI is out.")] = 12,
    prices: Annotated[list[str] | None, Option(metavar="FILE", help="Market prices, as a predictor.")] = None,
    compare: Annotated[
        str | None, Option(metavar="FILE", help="A survey to score: months, and the percent expected for each.")
    ] = None,
    compare_measure: Annotated[str, Option(metavar="NAME", help="What the survey expects: yoy or mom.")] = "yoy",
    start: Annotated[str | None, Option(metavar="MONTH", help="The first month to score.")] = None,
    as_of: Annotated[str | None, Option(metavar="DATE", help="Use only what was out by this date.")] = None,
    decimal: Decimal = None,
    table: Annotated[
        str, Option(metavar="NAME", help="predictions, scores, counts, univariate, multivariate or sentences.")
    ] = "predictions",
    out: Out = None,
    **options: Any,
) -> None:
    """Predict inflation from news before the CPI is out, beside the same model without news.

    Example: pricevane inflation articles.csv --cpi cpi.csv --shock 2016-11-08 --out inflation.csv
    """
    options |= {"model": model, "sector": sector, "shock": shock, "prices": prices, "decimal": decimal}
    options |= {"window_start": window_start, "window_end": window_end, "cpi_delay": cpi_delay}
    options |= {"compare": compare, "compare_measure": compare_measure, "start": start, "as_of": as_of}
    deliver(
        lambda: pricevane.inflation(articles, cpi, table=table, **options), out, _latest if table in _DATED else None
    )


_DATED = ("predictions", "counts", "sentences")


def _latest(table: "pl.DataFrame") -> "pl.DataFrame":
    hidden = [name for name in table.columns if "_95" in name or name.startswith(("without_news", "speaking"))]
    return table.filter(table["month"] == table["month"].max()).drop(hidden)
