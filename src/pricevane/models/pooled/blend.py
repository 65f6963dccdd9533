"""A trained pooled model: a weighted sum of predicted log changes, with calibrated intervals."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from pricevane.models.base import BOUNDS, Model, Prediction
from pricevane.models.pooled.calibration import Calibration
from pricevane.models.pooled.cases import Cases
from pricevane.models.pooled.features import MOVING, Market
from pricevane.models.pooled.learners import Predictor
from pricevane.models.pooled.news import NewsEffect, news_clues
from pricevane.models.spread import WIDEST_OFFSET, random_walk_offsets
from pricevane.parallel.mapping import chunks, parallel_map
from pricevane.parallel.native import one_thread_each
from pricevane.prices.arrays import Floats
from pricevane.prices.panel import Panel

CASES_PER_PART = 20_000
# The intervals lean on a random walk's as much as on this many past origins of a series.
RANDOM_WALK_ORIGINS = 40


def log_changes(model: Model, panel: Panel, horizon: int) -> Floats:
    """A model's medians as log changes from the last price: none where it declines."""
    with np.errstate(all="ignore"):
        changes = np.log(model.forecast(panel, horizon).median / panel.last[:, None])
    return np.asarray(np.nan_to_num(changes, posinf=0, neginf=0))


@dataclass(frozen=True)
class Blend:
    """`weights` names `predictors` and `models`. What is left of 1 goes to the last price."""

    name: str
    weights: Mapping[str, float]
    predictors: Mapping[str, Predictor]
    calibration: Calibration
    origins: float  # how many past origins, summed over series, the calibration rests on
    covariates: tuple[str, ...]
    models: Mapping[str, Model] = field(default_factory=dict)
    news: NewsEffect | None = None

    def forecast(self, panel: Panel, horizon: int) -> Prediction:
        unknown = np.full(panel.width, np.nan)
        covariates = {name: panel.covariates.get(name, unknown) for name in self.covariates}
        return self.predict(panel, Market(replace(panel, covariates=covariates).with_retired()), horizon)

    def predict(self, panel: Panel, market: Market, horizon: int) -> Prediction:
        others = np.zeros((len(panel), horizon))
        for name, model in self.models.items():
            others += self.weights[name] * log_changes(model, panel, horizon)

        @one_thread_each()
        def part(rows: slice) -> tuple[Floats, Floats]:
            numbers = np.arange(rows.start, rows.stop)
            cases = Cases.every_step(numbers, np.full(len(numbers), panel.width - 1), horizon)
            features = market.describe(cases)
            change = others[rows].ravel() / features.scale
            for name, predictor in self.predictors.items():
                change += self.weights[name] * predictor(features)
            moved: Floats = change * features.scale
            offsets = self.calibration(features, change)
            if self.news:
                moving = features.scale * (features.context[:, MOVING] > 0)
                moved, offsets = self.news.apply(news_clues(panel, cases), moving, moved, offsets)
            return moved, offsets.astype(np.float32)

        parts = parallel_map(part, chunks(len(panel), max(CASES_PER_PART // horizon, 1)), "Forecasting", anywhere=True)
        change, offsets = (np.concatenate(each) for each in zip(*parts, strict=True))
        trust = self.origins / (self.origins + RANDOM_WALK_ORIGINS)
        offsets = trust * offsets.reshape(-1, horizon, len(BOUNDS)) + (1 - trust) * random_walk_offsets(panel, horizon)
        median = panel.last[:, None] * np.exp(change.reshape(-1, horizon))
        return Prediction(median, np.clip(offsets, -WIDEST_OFFSET, WIDEST_OFFSET))
