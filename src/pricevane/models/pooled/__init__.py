"""Models that learn from the whole panel how prices move: with their season, their commodity and each other."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pricevane.models.base import Model, Prediction
from pricevane.models.pooled.blend import Blend
from pricevane.models.pooled.calibration import Calibration, calibrate
from pricevane.models.pooled.cases import past_cases
from pricevane.models.pooled.features import Market
from pricevane.models.pooled.learners import linear, network, trees
from pricevane.models.pooled.news import NewsEffect
from pricevane.models.pooled.training import FEWEST_CASES, Training, train
from pricevane.parallel.native import one_thread_each
from pricevane.prices.arrays import Floats
from pricevane.prices.panel import Panel

LEARNERS = {"linear": linear, "trees": trees, "network": network}


@dataclass(frozen=True)
class Mix:
    """The weight of each learner and model, and the models.

    credence: the share of the learners' predictions that is believed. `weights` already holds it.
    shrink: the mix's error over that of those predictions alone.
    """

    weights: Mapping[str, float]
    models: Mapping[str, Model]
    shrink: float = 1.0
    credence: float = 1.0


@dataclass(frozen=True)
class _Untrained:
    name: str

    def forecast(self, panel: Panel, horizon: int) -> Prediction:
        return Prediction(np.full((len(panel), horizon), np.nan))


class Pooled:
    """Boosted trees and a ridge regression. Declines a panel with next to no past."""

    name = "pooled"
    # Over 1 in all, since an average of regularised learners understates a move.
    shares: ClassVar[Mapping[str, float]] = {"linear": 0.45, "trees": 0.65}

    def forecast(self, panel: Panel, horizon: int) -> Prediction:
        market = Market(panel.with_retired())
        blend = self._train(panel, market, horizon, reused=False)
        return blend.predict(panel, market, horizon) if blend else _Untrained(self.name).forecast(panel, horizon)

    def fit(self, panel: Panel, horizon: int) -> Model:
        return self._train(panel, Market(panel.with_retired()), horizon, reused=True) or _Untrained(self.name)

    @one_thread_each()
    def _train(self, panel: Panel, market: Market, horizon: int, reused: bool) -> Blend | None:
        cases = past_cases(market.panel, horizon, int(np.quantile(panel.age, 0.9)))
        if len(cases) < FEWEST_CASES:
            return None
        training = train(market, cases, {name: LEARNERS[name] for name in self.shares})
        held_out = np.sum([share * training.held_out[name] for name, share in self.shares.items()], axis=0)
        mix = self.mix(panel, horizon, training, held_out, reused)
        believed = mix.credence * held_out
        calibration = calibrate(training, believed, mix.shrink)
        origins, covariates = len(cases) / horizon, tuple(panel.covariates)
        news = self.news_effect(panel, training, believed, calibration)
        return Blend(self.name, mix.weights, training.predictors, calibration, origins, covariates, mix.models, news)

    def mix(self, panel: Panel, horizon: int, training: Training, held_out: Floats, reused: bool) -> Mix:
        return Mix(self.shares, {})

    def news_effect(
        self, panel: Panel, training: Training, held_out: Floats, calibration: Calibration
    ) -> NewsEffect | None:
        return None


class Mlp(Pooled):
    """A multilayer perceptron on the same features."""

    name = "mlp"
    shares: ClassVar[Mapping[str, float]] = {"network": 1.0}
