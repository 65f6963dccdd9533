"""Train learners on a panel's past, and get for each past case a prediction from a fit that never saw its period."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pricevane.models.pooled.cases import MOST_CASES, Cases
from pricevane.models.pooled.features import MOVING, Features, Market
from pricevane.models.pooled.learners import Learner, Predictor
from pricevane.parallel.mapping import parallel_map
from pricevane.parallel.native import one_thread_each
from pricevane.prices.arrays import Floats, Mask

FOLDS = 3
FEWEST_CASES = 5
HALF_LIFE_YEARS = 20
# In usual changes. Beyond this only the direction of a move is learned from.
LARGEST_TARGET = 8


@dataclass(frozen=True)
class Training:
    """Changes are log changes in units of `features.scale`."""

    cases: Cases
    features: Features
    actual: Floats
    years_ago: Floats
    weights: Floats
    held_out: Mapping[str, Floats]
    predictors: dict[str, Predictor]


def train(market: Market, cases: Cases, learners: Mapping[str, Learner]) -> Training:
    features = market.describe(cases)
    actual = market.outcomes(cases) / features.scale
    target = np.clip(actual, -LARGEST_TARGET, LARGEST_TARGET)
    # Volatile series weigh more in any error of log prices, though no one series may take over.
    years_ago = (market.panel.width - cases.times - cases.steps) / market.per_year
    weights = 0.5 ** (years_ago / HALF_LIFE_YEARS) * np.minimum(features.scale, 3 * np.median(features.scale)) ** 0.7
    weights = (weights / weights.mean()).astype(np.float32)
    folds = _folds(cases)
    samples = [seen for _, seen in folds]
    if sum(seen.sum() for seen in samples) < MOST_CASES:  # with more, the folds' average is as good without it
        samples.append(np.ones(len(cases), bool))
    jobs = [(name, seen) for name in learners for seen in samples]

    @one_thread_each()
    def fit(job: tuple[str, Mask]) -> Predictor | None:
        name, seen = job
        return learners[name](features[seen], target[seen], weights[seen]) if seen.sum() >= FEWEST_CASES else None

    fitted = iter(parallel_map(fit, jobs, "Training", anywhere=True))
    held_out, predictors = {}, {}
    for name in learners:
        parts = [next(fitted) for _ in samples]
        held_out[name] = np.zeros(len(cases))
        for (unseen, _), part in zip(folds, parts, strict=False):
            if part:
                held_out[name][unseen] = _average([part])(features[unseen])
        predictors[name] = _average([each for each in parts if each])
    return Training(cases, features, actual, years_ago, weights, held_out, predictors)


def _folds(cases: Cases) -> list[tuple[Mask, Mask]]:
    """Stretches of origins, each with the cases that share no period of outcome with it."""
    edges = np.unique(np.quantile(cases.times, np.linspace(0, 1, FOLDS + 1)[:-1], method="lower"))
    ends, folds = cases.times + cases.steps, []
    for start, stop in pairwise([*edges, np.inf]):
        unseen = (cases.times >= start) & (cases.times < stop)
        folds.append((unseen, (ends <= start) | (cases.times >= ends[unseen].max())))
    return folds


def _average(predictors: list[Predictor]) -> Predictor:
    def predict(features: Features) -> Floats:
        # A price that has never moved is expected to stay, whatever its neighbours do.
        return np.asarray(np.mean([each(features) for each in predictors], axis=0) * (features.context[:, MOVING] > 0))

    return predict
