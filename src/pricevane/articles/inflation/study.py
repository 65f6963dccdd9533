"""Sentiment and the CPI laid over the same months, and the tables made from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from pricevane.articles.inflation import auto, paper, record
from pricevane.articles.inflation.windows import ALL_BASKETS, Months, Window, growth, on_months, price_changes
from pricevane.models.base import BOUNDS
from pricevane.prices.arrays import Floats
from pricevane.prices.calendar import MONTH
from pricevane.prices.schema import HEADLINE

# Each measure's span in months, and what its columns end in.
MEASURES = {"mom": (1, ""), "yoy": (12, "_yoy")}
WARM_UP = 36  # months before the first news in which the default model is run, for its intervals and price slopes
_VALUES = ("actual", "predicted", "lower_80", "upper_80", "lower_95", "upper_95", "without_news")


@dataclass(frozen=True)
class Study:
    """`first` is the place of the first month with news. `known` places the last CPI that each month may use."""

    news: pl.DataFrame
    window: Window
    months: Months
    first: int
    known: Months
    indices: Mapping[str, Floats]
    sentiments: Mapping[str, Floats]
    speaking: Mapping[str, Floats]
    shocks: Mapping[str, Floats]
    prices: Sequence[Floats]

    @classmethod
    def of(
        cls, news: pl.DataFrame, cpi: pl.DataFrame, window: Window, shocks: Sequence[date], prices: pl.DataFrame | None
    ) -> "Study":
        """From `monthly_sentiment`'s table, and `month`, `basket` and `index`."""
        spanned, first = MONTH.periods(news["month"].to_numpy()), WARM_UP + auto.HISTORY + auto.LONGEST_LAG + 1
        months = np.arange(spanned.min() - first, spanned.max() + 1)

        def by_basket(rows: pl.DataFrame, column: str) -> dict[str, Floats]:
            groups = {name: rows.filter(pl.col("basket") == name) for name in ALL_BASKETS}
            return {
                name: on_months(months, MONTH.periods(each["month"].to_numpy()), each[column])
                for name, each in groups.items()
                if each.height
            }

        dummies = {f"after {day}": (window.closes(months) >= np.datetime64(day)).astype(float) for day in shocks}
        changes = [] if prices is None else price_changes(prices, window, months)
        known = window.known(months) - months[0]
        series = by_basket(cpi, "index"), by_basket(news, "sentiment"), by_basket(news, "speaking")
        return cls(news, window, months, first, known, *series, dummies, changes)

    def counts(self) -> pl.DataFrame:
        """Every month from the first with news, for every basket: a gap has no articles, and no sentiment."""
        months = self.months[self.first :]
        grid = pl.DataFrame({"month": MONTH.starts(months), "window_end": self.window.closes(months)})
        grid = grid.join(pl.DataFrame({"basket": ALL_BASKETS}), how="cross", maintain_order="left_right")
        rows = grid.join(self.news.cast({"basket": pl.String}), ["month", "basket"], "left", maintain_order="left")
        return rows.select("month", "basket", "sentiment", pl.col("articles", "speaking").fill_null(0), "window_end")

    def _paper_terms(self, basket: str) -> dict[str, Floats]:
        names = paper.PREDICTORS if basket == HEADLINE else [basket]
        return {name: self.sentiments[name] for name in names if name in self.sentiments}

    def _predict(self, model: str, basket: str) -> Sequence[Floats]:
        """For each measure, a row with news and a row without."""
        index = self.indices[basket]
        if model == "paper":
            terms = self._paper_terms(basket)
            return [
                paper.refit_monthly(growth(index, span), terms, self.shocks, self.known)
                for span, _ in MEASURES.values()
            ]
        shocks = np.array(list(self.shocks.values())).reshape(len(self.shocks), len(index)).T
        news = [each.get(basket, np.full(len(index), np.nan)) for each in (self.sentiments, self.speaking)]
        return auto.Outlook(index, self.known, shocks, self.prices, news[0], news[1], self.first - WARM_UP).predict()

    def predictions(self, model: str) -> pl.DataFrame:
        frames = []
        for basket, index in self.indices.items():
            columns: dict[str, Any] = {"month": MONTH.starts(self.months), "basket": basket}
            for (span, suffix), (predicted, without) in zip(
                MEASURES.values(), self._predict(model, basket), strict=True
            ):
                values = {"actual": growth(index, span), "predicted": predicted, "without_news": without}
                values |= record.bounds(predicted, values["actual"], self.known)
                columns |= {name + suffix: values[name] for name in _VALUES}
            frames.append(pl.DataFrame(columns).fill_nan(None))
        rows = self.counts().join(pl.concat(frames), ["month", "basket"], "left", maintain_order="left")
        ran = pl.when(pl.col("articles") > 0).then(pl.lit(model)).otherwise(pl.lit("without news"))
        wanted = pl.col("basket").is_in([*self.indices, *self.sentiments])
        last = ("articles", "speaking", "window_end")
        return rows.filter(wanted).select(
            pl.exclude(*last), *last, model=pl.when(pl.col("predicted").is_not_null()).then(ran)
        )

    def univariate(self) -> list[dict[str, Any]]:
        """Each basket's inflation on its own sentiment, and the headline's on general sentiment, in sample."""
        rows = []
        for basket in (name for name in self.sentiments if name != HEADLINE):
            index = self.indices.get(HEADLINE if basket == "general" else basket)
            if index is None:
                continue
            for measure, (span, _) in MEASURES.items():
                for term in paper.regression(growth(index, span), {basket: self.sentiments[basket]}, {})[1:]:
                    correlation = np.sign(term["coefficient"]) * term["r_squared"] ** 0.5
                    rows.append({"basket": term.pop("term"), "measure": measure, "correlation": correlation} | term)
        return rows

    def multivariate(self) -> list[dict[str, Any]]:
        """The headline on the paper's five sentiments and the shocks, in sample."""
        return [
            {"measure": measure} | term
            for measure, (span, _) in MEASURES.items()
            for term in paper.regression(growth(self.indices[HEADLINE], span), self._paper_terms(HEADLINE), self.shocks)
        ]


def scores(predictions: pl.DataFrame, model: str, survey: pl.DataFrame | None) -> pl.DataFrame:
    """Over the months that have news. `survey` has `month`, `basket`, `measure` and `expected`."""
    rows = []
    for (basket,), group in predictions.filter(pl.col("articles") > 0).group_by("basket", maintain_order=True):
        for measure, (_, suffix) in MEASURES.items():
            months = group.select("month", *(pl.col(name + suffix).alias(name) for name in _VALUES))
            rivals = {model: months.drop_nulls(["actual", "predicted", "without_news"])}
            if survey is not None:
                asked = survey.filter(basket=basket, measure=measure)
                shared = rivals[model].join(asked, on="month", maintain_order="left")
                blank = dict.fromkeys(BOUNDS, pl.lit(None, pl.Float64))
                rivals[f"{model}, in the survey's months"] = shared
                rivals["survey"] = shared.with_columns(predicted="expected", **blank)
            label = {"basket": basket, "measure": measure}
            rows += [label | {"model": name} | record.score(each) for name, each in rivals.items() if each.height]
    table = pl.DataFrame(rows, record.SCORES).fill_nan(None)
    return table.sort(pl.col("basket").cast(pl.Enum(ALL_BASKETS)), maintain_order=True)
