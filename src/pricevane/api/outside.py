"""From a caller's covariates, holiday calendar and news to what a model may know beside the prices."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, TypedDict, cast

from pricevane.api.keywords import Keywords, KeywordSource
from pricevane.api.news_days import check_overlap, read_news
from pricevane.api.options import PriceOptions, TextOptions, among, as_date, check_names
from pricevane.errors import InputError, require_between, require_choice
from pricevane.forecasting.covariates import Covariates, read_covariates
from pricevane.forecasting.outside import DailyNews, Outside
from pricevane.models.base import Model, ReadsNews, inputs_of, name_of
from pricevane.models.tsed import FEATURES
from pricevane.prices.arrays import Days
from pricevane.prices.holidays import moving_holidays
from pricevane.prices.reading import PriceData
from pricevane.prices.schema import SESSION, PriceTable, RawPrices

# For each option that gives a model something to read: which of a model's INPUTS it feeds, and who reads those.
READERS = {
    "covariates": ({"covariates"}, "auto, pooled and mlp read them"),
    "holidays": ({"holidays"}, "auto, pooled and mlp read them"),
    "news": ({"sentiment", "keywords"}, "auto, hgbr, svr, rf and bagging read it, and not with --features ts"),
    "keywords": ({"keywords"}, "hgbr, svr, rf and bagging read them"),
}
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
class ExogenousInputs:
    """A caller's OutsideOptions, checked before any price is read."""

    given: Mapping[str, Any]
    features: tuple[str, ...]
    keywords: Keywords
    as_of: date | None

    @classmethod
    def split(
        cls, options: ForecastOptions | OutlookOptions, features: Sequence[str] = ()
    ) -> tuple["ExogenousInputs", PriceOptions]:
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
        _name_idle_options(given)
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
        if not isinstance(model, ReadsNews):
            yield model
            return
        for features in self.features:
            suffix = f"/{features}" * (len(self.features) > 1)
            if variant := model.with_features(features, suffix, self.given["news_window"], tells):
                yield variant
            elif suffix:
                log.warning("--features %s is not used by %s.", features, name_of(model))
            else:
                raise InputError("--features dst is for hgbr, svr, rf and bagging. Name one with --model.")

    def load(self, models: Sequence[Model], raw: RawPrices, prices: PriceTable, keywords: bool = False) -> Outside:
        """Only what `models` read, and the `keywords` if a table needs them. What goes unused is named."""
        wanted = {each for model in models for each in inputs_of(model)} | ({"keywords"} if keywords else set())
        self._name_unread(models, wanted)
        covariates = None
        if self.given.get("covariates") is not None:
            covariates = Covariates(read_covariates(self.given["covariates"], self.as_of), self.given["covariate_lag"])
        if covariates and "covariates" in wanted:
            covariates.name_unused(prices)
        has_sessions = "sessions" in wanted and any(role in raw.rows for role in SESSION)
        return Outside(covariates, self._holidays(), self._news(wanted, prices), raw.rows if has_sessions else None)

    def _name_unread(self, models: Sequence[Model], wanted: set[str]) -> None:
        for option, (inputs, readers) in READERS.items():
            if self.given.get(option) is None:
                continue
            unread = ", ".join(name_of(model) for model in models if inputs_of(model).isdisjoint(inputs))
            if unread:
                verb = "are" if option in ("covariates", "holidays") else "is"
                log.warning("--%s %s not used by %s: only %s.", option, verb, unread, readers)
            elif not models:
                log.warning("--%s is not used: this table has no forecast.", option)
        if self.given["news_window"] != 1 and self.given.get("news") is not None and "keywords" not in wanted:
            log.warning("--news-window is not used by %s: it averages keywords.", ", ".join(map(name_of, models)))

    def _holidays(self) -> Mapping[str, Days]:
        if not (country := self.given.get("holidays")):
            return {}
        if not (holidays := moving_holidays(country)):
            log.warning("--holidays is not used: no public holiday of %s moves through the calendar.", country)
        return holidays

    def _news(self, wanted: set[str], prices: PriceTable) -> DailyNews | None:
        given = self.given
        if given.get("news") is None or wanted.isdisjoint(READERS["news"][0]):
            return None
        reading = {name: given[f"news_{name}"] for name in TextOptions.__annotations__ if f"news_{name}" in given}
        news = read_news(given["news"], reading, self.keywords if "keywords" in wanted else None, "sentiment" in wanted)
        check_overlap(news, prices)
        return news


def _name_idle_options(given: Mapping[str, Any]) -> None:
    """Warn of each option that says how to read an input which was not given."""
    defaults = {"covariate_lag": 0, "news_window": 1, "news_timezone": "UTC"}
    for prefix, needed in (("covariate_", "covariates"), ("news_", "news")):
        for name, value in given.items():
            if name.startswith(prefix) and value and value != defaults.get(name) and given.get(needed) is None:
                log.warning("--%s is not used without --%s.", name.replace("_", "-"), needed)
