"""The options that commands share. Of each function here only the signature is used: see `app.command`."""

from typing import Annotated

from typer import Argument, Option

MODELS = (
    "auto, pooled, mlp, ets, holt-winters, theta, arima, hgbr, svr, rf, bagging, naive, drift, seasonal-naive, "
    "or your own as module:Name."
)
Prices = Annotated[list[str], Argument(metavar="PRICES...", help="Price files, folders or patterns.")]
Posts = Annotated[list[str], Argument(metavar="POSTS...", help="Files, folders or patterns with times and texts.")]
Packs = Annotated[list[str] | None, Option(metavar="FILE", help="A language pack of your own to add. Repeatable.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster at this address, such as tcp://127.0.0.1:8786.")
]
Out = Annotated[
    str | None,
    Option(metavar="FILE", help="Write a .csv, .parquet, .json or .xlsx file; - is CSV on standard output."),
]
ModelName = Annotated[str, Option(metavar="NAME", help=MODELS)]
DateOrder = Annotated[str | None, Option(metavar="ORDER", help="dmy, mdy or ymd, if the dates leave doubt.")]
Decimal = Annotated[str | None, Option(metavar="MARK", help="The decimal mark, . or , if in doubt.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The workbook sheet to read.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The text encoding, if not UTF-8.")]


def price_options(
    *,
    as_of: Annotated[
        str | None, Option(metavar="DATE", help="Ignore rows after this date. Default: each country's last date.")
    ] = None,
    frequency: Annotated[
        str | None, Option(metavar="NAME", help="day, weekday, week, month or quarter. Default: inferred per series.")
    ] = None,
    max_age: Annotated[
        int | None, Option(metavar="DAYS", help="A series is live if its last price is at most this old.")
    ] = None,
    repair: Annotated[bool, Option(help="Repair entry errors and splice across redenominations.")] = True,
    layout: Annotated[str | None, Option(metavar="FILE", help="Says which rows and columns hold what.")] = None,
    corrections: Annotated[
        str | None, Option(metavar="FILE", help="Your word on single prices: keep, replace or drop.")
    ] = None,
    column: Annotated[
        list[str] | None, Option(metavar="ROLE=HEADER", help="Name a column's role, as in price=Modal. Repeatable.")
    ] = None,
    date_order: DateOrder = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    aliases: Annotated[str | None, Option(metavar="FILE", help="A table of spellings to merge.")] = None,
) -> None:
    """How to read and clean prices."""


def cpi_options(
    *,
    cpi_layout: Annotated[str | None, Option(metavar="FILE", help="As --layout, for the file of --cpi.")] = None,
    cpi_place: Annotated[
        str | None, Option(metavar="NAME", help="The country or city to read, if --cpi has several.")
    ] = None,
) -> None:
    """How to read a consumer price index."""


def text_options(
    *,
    timezone: Annotated[
        str, Option(metavar="ZONE", help="Your time zone, such as Asia/Jakarta. It decides where a day ends.")
    ] = "UTC",
    column: Annotated[
        list[str] | None,
        Option(metavar="ROLE=HEADER", help="Name the id, time, text, title, author or followers column. Repeatable."),
    ] = None,
    date_order: DateOrder = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """How to read posts and articles."""


def covariate_options(
    *,
    covariates: Annotated[
        list[str] | None, Option(metavar="FILE", help="Outside series, such as an exchange rate. Repeatable.")
    ] = None,
    covariate_lag: Annotated[
        int, Option(metavar="DAYS", help="How long after its period an outside value is known.")
    ] = 0,
    holidays: Annotated[str | None, Option(metavar="COUNTRY", help="Use this country's moving holidays.")] = None,
) -> None:
    """What a forecast may know beside the prices."""


def news_options(
    *,
    news: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Dated articles, for auto, hgbr, svr, rf and bagging. Repeatable."),
    ] = None,
    features: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="ts (prices), tsed (prices and news; the default with --news) or dst (keywords alone). "
            "backtest takes several, with commas.",
        ),
    ] = None,
    keywords: Annotated[
        str | None, Option(metavar="WORDS", help="Words with commas between, or a file of them. Default: TSED's 33.")
    ] = None,
    news_window: Annotated[int, Option(metavar="N", help="Average the keywords' TF-IDF over N periods.")] = 1,
    news_column: Annotated[
        list[str] | None, Option(metavar="ROLE=HEADER", help="Name the news' time, text or title column. Repeatable.")
    ] = None,
    news_timezone: Annotated[str, Option(metavar="ZONE", help="Where the news' days end: the market's zone.")] = "UTC",
    news_date_order: Annotated[str | None, Option(metavar="ORDER", help="As --date-order, for the news.")] = None,
    news_sheet: Annotated[str | None, Option(metavar="NAME", help="As --sheet, for the news.")] = None,
    news_encoding: Annotated[str | None, Option(metavar="NAME", help="As --encoding, for the news.")] = None,
) -> None:
    """Articles as an input to forecasts."""


def score_options(
    *,
    classifier: Annotated[str | None, Option(metavar="FILE", help="A classifier that train-news saved.")] = None,
    pack: Packs = None,
    damping: Annotated[
        float, Option(metavar="X", help="What each word between a move and its subject multiplies it by.")
    ] = 0.8,
    idf: Annotated[str | None, Option(metavar="FILE", help="A table of word and idf, to use as given.")] = None,
    idf_start: Annotated[
        str | None, Option(metavar="MONTH", help="The IDF's first training month. Default: the first.")
    ] = None,
    idf_end: Annotated[
        str | None, Option(metavar="MONTH", help="The IDF's last training month. Default: the sixth.")
    ] = None,
) -> None:
    """How articles are scored."""
