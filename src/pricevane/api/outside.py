"""From a caller's covariates, holiday calendar and news to what a model may know beside the prices."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, TypedDict, cast

from pricevane.api.keywords import Keywords, KeywordSource
from pricevane.api.news_days import check_overlap, read_news
from pricevane.api.options import PriceOptions, TextOptions, among, as_date, check_names
from pricevane.errors import InputError, require_between, require_choice
from pricevane.forecasting.catalogue import BUILT_IN
from pricevane.forecasting.outside import Outside
from pricevane.models.base import Model, name_of
from pricevane.models.tsed import FEATURES, Regressor
from pricevane.prices.holidays import moving_holidays
from pricevane.prices.reading import PriceData, read_prices
from pricevane.prices.reading.layout import ACROSS
from pricevane.prices.schema import SESSION, PriceTable, RawPrices
from pricevane.tables.reading import side_file

POOLING = ("auto", "pooled", "mlp")
MOST_COVARIATES = 20
LONGEST_LAG = 3660  # days
LONGEST_NEWS_WINDOW = 1000
log = logging.getLogger(__name__)


class CovariateOptions(TypedDict, total=False):
    """Outside series, the days after its period that a value is known, and the country whose moving holidays count."""

    covariates: "PriceData | None"
    covariate_lag: int
    holidays: str | None


class OutsideOptions(CovariateOptions, total=False):
    """What a model may know beside the prices. The last five say how to read `news`, as TextOptions do."""

    news: Any
    features: str | Sequence[str] | None
    keywords: KeywordSource
    news_window: int
    news_column: Mapping[str, str] | None
    news_timezone: str
    news_date_order: str | None
    news_sheet: str | None
    news_encoding: str | None


class OutlookOptions(PriceOptions, CovariateOptions, total=False):
    """Everything that `basket` and `report` share."""


class ForecastOptions(PriceOptions, OutsideOptions, total=False):
    """Everything that `forecast`, `backtest` and `alerts` share."""


@dataclass(frozen=True)
class Knowledge:
    """A caller's OutsideOptions, checked before any price is read."""

    given: Mapping[str, Any]
    features: tuple[str, ...]
    keywords: Keywords
    as_of: date | None

    @classmethod
    def split(
        cls, options: ForecastOptions | OutlookOptions, features: Sequence[str] = ()
    ) -> tuple["Knowledge", PriceOptions]:
        """These options and the price options. `features` stand in where the caller names none."""
        check_names(options, ForecastOptions)
        given = among(options, OutsideOptions)
        has_news, named = given.get("news") is not None, given.get("features")
        chosen = named.split(",") if isinstance(named, str) else named or features or ["tsed" if has_news else "ts"]
        chosen = tuple(dict.fromkeys(str(each).strip().lower() for each in chosen))
        for each in chosen:
            require_choice("--features", each, FEATURES)
            if each != "ts" and not has_news:
                raise InputError(f"--features {each} needs articles. Give --news FILE.")
        if given.get("keywords") is not None and not has_news:
            raise InputError("--keywords needs articles to look in. Give --news FILE.")
        require_between("--news-window", given.setdefault("news_window", 1), 1, LONGEST_NEWS_WINDOW)
        require_between("--covariate-lag", given.setdefault("covariate_lag", 0), 0, LONGEST_LAG)
        keywords = Keywords.read(given.get("keywords")) if has_news else Keywords((), ())
        as_of = as_date("--as-of", options.get("as_of"))
        return cls(given, chosen, keywords, as_of), cast(PriceOptions, among(options, PriceOptions))

    def variant(self, model: Model) -> Model:
        """The model with the one set of features that a single forecast can have."""
        if len(self.features) > 1:
            raise InputError(f"--features is {','.join(self.features)}. Give one; `backtest` compares several.")
        return next(self.variants(model, tells=True))

    def variants(self, model: Model, tells: bool = False) -> Iterator[Model]:
        """The model with each of the features that it takes. With several, its name says which, as in svr/tsed."""
        if not takes_features(model):
            yield model
            return
        for features in self.features:
            suffix = f"/{features}" * (len(self.features) > 1)
            if isinstance(model, Regressor):
                yield replace(model, features=features, window=self.given["news_window"], suffix=suffix)
            elif features != "dst":
                yield type(model)(name_of(model) + suffix, features == "tsed", tells)  # type: ignore[call-arg]
            elif not suffix:
                raise InputError("--features dst is for hgbr, svr, rf and bagging. Name one with --model.")

    def load(self, models: Sequence[Model], raw: RawPrices, prices: PriceTable, keywords: bool = False) -> Outside:
        """Only what `models` read, and the `keywords` if a table needs them. A user's own model gets everything."""
        given = self.given
        holidays = moving_holidays(given["holidays"]) if given.get("holidays") else {}
        covariates = None if given.get("covariates") is None else read_covariates(given["covariates"], self.as_of)
        outside = Outside(covariates, given["covariate_lag"], holidays)
        names = {name_of(each).partition("/")[0] for each in models}
        own = not names <= BUILT_IN.keys()
        if (given.get("holidays") or covariates is not None) and not own and names.isdisjoint(POOLING):
            log.warning("--covariates and --holidays are not used: only auto, pooled and mlp read them.")
        regressors = [each for each in models if isinstance(each, Regressor)]
        if (own or regressors) and any(role in raw.rows for role in SESSION):
            outside = replace(outside, sessions=raw.rows)
        if given.get("news") is None:
            return outside
        keywords = keywords or own or any(each.features != "ts" for each in regressors)
        sentiment = own or any(getattr(each, "reads_news", False) for each in models)
        if not keywords and not sentiment:
            log.warning("--news is not used: only auto, hgbr, svr, rf and bagging read it, and not with --features ts.")
            return outside
        if given.get("keywords") is not None and not keywords:
            log.warning("--keywords is not used: auto reads sentiment and volume. Try --model svr.")
        reading = {name: given[f"news_{name}"] for name in TextOptions.__annotations__ if f"news_{name}" in given}
        news = read_news(given["news"], reading, self.keywords if keywords else None, sentiment)
        check_overlap(news, prices)
        return replace(outside, news=news)


def takes_features(model: Model) -> bool:
    # By its module's name, since importing auto would make every other model wait for its libraries.
    return isinstance(model, Regressor) or f"{type(model).__module__}:{type(model).__name__}" == BUILT_IN["auto"]


def read_covariates(covariates: PriceData, as_of: date | None = None) -> RawPrices:
    """Every column of numbers counts, though its header names an index or rainfall."""
    with side_file("--covariates"):
        raw = read_prices(covariates, column={"price": ACROSS}, as_of=as_of)
    if raw.series.height > MOST_COVARIATES:
        raise InputError(f"--covariates holds {raw.series.height:,} series. Give at most {MOST_COVARIATES}.")
    return raw
