"""From a caller's covariates, world prices, holiday calendar and news to what a model may know beside the prices."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pricevane.errors import InputError, keyword
from pricevane.forecasting.covariates import Covariates, read_covariates
from pricevane.forecasting.outside import DailyNews, Outside
from pricevane.forecasting.world import DollarRates, WorldPrices
from pricevane.models.base import Model, ReadsNews, inputs_of, name_of
from pricevane.options.prices import ExogenousOptions
from pricevane.prices.arrays import Days
from pricevane.prices.holidays import moving_holidays
from pricevane.prices.schema import SESSION
from pricevane.results.prices import Prices
from pricevane.text.keywords import Keywords

# For each option that gives a model something to read: which of a model's INPUTS it feeds, and who reads those.
READERS = {
    "covariates": ({"covariates"}, "auto, pooled and mlp read them"),
    "holidays": ({"holidays"}, "auto, pooled and mlp read them"),
    "world": ({"world"}, "auto reads it"),
    "news": ({"sentiment", "keywords"}, "auto, hgbr, svr, rf and bagging read it, and not with the features ts"),
    "keywords": ({"keywords"}, "hgbr, svr, rf and bagging read them"),
}
log = logging.getLogger(__name__)


class Exogenous:
    def __init__(self, options: ExogenousOptions, prices: Prices) -> None:
        self.options, self.prices = options, prices
        self.features = tuple(dict.fromkeys(options.features or ["tsed" if options.news else "ts"]))
        self.keywords = Keywords.read(options.keywords) if options.news else None
        if options.covariate_lag and not options.covariates:
            log.warning("`covariate_lag` is not used without `covariates`.")
        if options.news_window != 1 and not options.news:
            log.warning("`news_window` is not used without `news`.")

    def variant(self, model: Model) -> Model:
        """The model with the one set of features that a single forecast can have."""
        if len(self.features) > 1:
            raise InputError(f"`features` is {','.join(self.features)}. Give one; a backtest compares several.")
        return next(self.variants(model, tells=True))

    def variants(self, model: Model, tells: bool = False) -> Iterator[Model]:
        """The model with each of the features that it takes. With several, its name says which, as in svr/tsed."""
        if not isinstance(model, ReadsNews):
            yield model
            return
        for features in self.features:
            suffix = f"/{features}" * (len(self.features) > 1)
            if variant := model.with_features(features, suffix, self.options.news_window, tells):
                yield variant
            elif suffix:
                log.warning("%s is not used by %s.", keyword(features=features), name_of(model))
            else:
                raise InputError(
                    f"{keyword(features=features)} is for hgbr, svr, rf and bagging. Name one with `model`."
                )

    def load(self, models: Sequence[Model]) -> Outside:
        """Only what `models` read. What goes unused is named."""
        options, rows = self.options, self.prices.raw.rows
        wanted = {each for model in models for each in inputs_of(model)}
        self._name_unread(models, wanted)
        covariates = None
        if options.covariates:
            raw = options.covariates.read(read_covariates, self.prices.options.as_of)
            covariates = Covariates(raw, options.covariate_lag)
        if covariates and "covariates" in wanted:
            covariates.name_unused(self.prices.cleaned)
        has_sessions = "sessions" in wanted and any(role in rows for role in SESSION)
        outside = Outside(covariates, self._holidays(), self.daily_news(wanted), rows if has_sessions else None)
        if "world" not in wanted:
            return outside
        return replace(outside, rates=DollarRates.of(self.prices.raw), world=self._world())

    def _world(self) -> WorldPrices | None:
        if not self.options.world:
            return None
        world = self.options.world.read(WorldPrices.read)
        world.name_unused(self.prices.cleaned)
        return world

    def daily_news(self, wanted: set[str]) -> DailyNews | None:
        if not self.options.news or wanted.isdisjoint(READERS["news"][0]):
            return None
        from pricevane.articles.daily import check_overlap, read_news

        news = self.options.news.read(read_news, self.keywords if "keywords" in wanted else None, "sentiment" in wanted)
        check_overlap(news, self.prices.cleaned)
        return news

    def _name_unread(self, models: Sequence[Model], wanted: set[str]) -> None:
        for option, (inputs, readers) in READERS.items():
            unread = ", ".join(name_of(model) for model in models if inputs_of(model).isdisjoint(inputs))
            if option in self.options.given and unread:
                log.warning("`%s` is not used by %s: only %s.", option, unread, readers)
            elif option in self.options.given and not models:
                log.warning("`%s` is not used: this table has no forecast.", option)
        if self.options.news_window != 1 and self.options.news and "keywords" not in wanted:
            log.warning("`news_window` is not used by %s: it averages keywords.", ", ".join(map(name_of, models)))

    def _holidays(self) -> Mapping[str, Days]:
        if not (country := self.options.holidays):
            return {}
        if not (holidays := moving_holidays(country)):
            log.warning("`holidays` is not used: no public holiday of %s moves through the calendar.", country)
        return holidays
