"""Models that learn from the whole panel how prices move: with their season, their commodity and each other."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from pricevane.models.base import Model, Prediction, fit
from pricevane.models.pooled.blend import Blend, Trained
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
# Learners are trained up to set steps, not up to the horizon asked for, which would then change the first step too.
# The first stretch ends at step 6 and the second here; each later one ends this many times further.
FIRST_STRETCH, STRETCH_GROWTH = 6, 4
SECOND_STRETCH = {"day": 30, "weekday": 30, "week": 26, "month": 12, "quarter": 12}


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


class Pooled:
    """Boosted trees and a ridge regression. Declines a panel with next to no past."""

    name = "pooled"
    pooled = True
    reads: tuple[str, ...] = ("covariates", "holidays")
    # Over 1 in all, since an average of regularised learners understates a move.
    shares: ClassVar[Mapping[str, float]] = {"linear": 0.45, "trees": 0.65}

    def forecast(self, panel: Panel, horizon: int) -> Prediction:
        market = Market(panel.with_retired())
        return self._train(panel, market, horizon).predict(panel, market, horizon)

    def fit(self, panel: Panel, horizon: int) -> Model:
        trained = self._train(panel, Market(panel.with_retired()), horizon)
        return replace(trained, models={name: fit(model, panel, horizon) for name, model in trained.models.items()})

    def _train(self, panel: Panel, market: Market, horizon: int) -> Trained:
        stretches = _stretches(panel, horizon)
        blends = {first: blend for first, last in stretches if (blend := self._blend(panel, market, last))}
        models = {name: model for blend in blends.values() for name, model in blend.models.items()}
        return Trained(self.name, blends, models, tuple(panel.covariates))

    @one_thread_each()
    def _blend(self, panel: Panel, market: Market, horizon: int) -> Blend | None:
        cases = past_cases(market.panel, horizon, int(np.quantile(panel.age, 0.9)))
        if len(cases) < FEWEST_CASES:
            return None
        training = train(market, cases, {name: LEARNERS[name] for name in self.shares})
        held_out = np.sum([share * training.held_out[name] for name, share in self.shares.items()], axis=0)
        mix = self.mix(panel, horizon, training, held_out)
        believed = mix.credence * held_out
        calibration = calibrate(training, believed, mix.shrink)
        news = self.news_effect(panel, training, believed, calibration)
        return Blend(mix.weights, training.predictors, calibration, len(cases) / horizon, mix.models, news)

    def mix(self, panel: Panel, horizon: int, training: Training, held_out: Floats) -> Mix:
        return Mix(self.shares, {})

    def news_effect(
        self, panel: Panel, training: Training, held_out: Floats, calibration: Calibration
    ) -> NewsEffect | None:
        return None


def _stretches(panel: Panel, horizon: int) -> Iterator[tuple[int, int]]:
    """The first and last step of each. Past the panel's length there is nothing to learn, so the last runs on."""
    yield 1, FIRST_STRETCH
    first, last = FIRST_STRETCH + 1, SECOND_STRETCH[panel.frequency.name]
    while first <= min(horizon, panel.width - 1):
        yield first, last
        first, last = last + 1, last * STRETCH_GROWTH


class Mlp(Pooled):
    """A multilayer perceptron on the same features."""

    name = "mlp"
    shares: ClassVar[Mapping[str, float]] = {"network": 1.0}
