"""The default model: the pooled learners, exponential smoothing and Theta, weighed by the panel's own past."""

from dataclasses import replace

import numpy as np

from pricevane.models.base import Model, fit
from pricevane.models.ets import LONGEST_HISTORY, Ets
from pricevane.models.pooled import Mix, Pooled
from pricevane.models.pooled.blend import log_changes
from pricevane.models.pooled.training import LARGEST_TARGET, Training
from pricevane.models.theta import Theta
from pricevane.prices.panel import GROUPS, Floats, Panel

MODELS: dict[str, Model] = {"ets": Ets(), "theta": Theta()}
# The smoothing models are refitted for each past case that judges them, on this many prices in all.
PRICES_TO_JUDGE = 200_000
MOST_JUDGED = 1500
# The pooled learners' expected share is a half when they have this many past origins, summed over series.
ORIGINS_FOR_HALF = 60
# How far from its expected value a weight is thought to lie: with few series, and in a large panel.
WEIGHT_DEVIATIONS = (0.3, 0.1)
# A model with less weight than this is not worth its time.
LEAST_WEIGHT = 0.03


class Auto(Pooled):
    name = "auto"

    def mix(self, panel: Panel, horizon: int, training: Training, held_out: Floats, reused: bool) -> Mix:
        everyone = panel.with_retired()
        width = min(everyone.width, LONGEST_HISTORY)
        judged = np.arange(min(len(training.cases), MOST_JUDGED, PRICES_TO_JUDGE // width))
        cases, scale = training.cases[judged], training.features.scale[judged]
        # Each case's history becomes a row that ends at its origin, so that one call forecasts them all.
        columns = cases.times[:, None] - np.arange(width)[::-1]
        histories = np.where(columns >= 0, everyone.prices[cases.rows[:, None], np.maximum(columns, 0)], np.nan)
        stacked = replace(everyone, prices=histories, **dict.fromkeys(GROUPS, judged))  # type: ignore[arg-type]
        predicted = {name: changes[judged] for name, changes in training.held_out.items()}
        for name, model in MODELS.items():
            predicted[name] = log_changes(model, stacked, horizon)[judged, cases.steps - 1] / scale
        actual = np.clip(training.actual[judged], -LARGEST_TARGET, LARGEST_TARGET)
        members = np.array(list(predicted.values()))

        def error(changes: Floats) -> Floats:
            return np.asarray(np.abs(actual - changes) @ training.weights[judged] + 1e-9)

        pooled_share = 1 / (1 + ORIGINS_FOR_HALF * horizon / len(training.cases))
        expected = [*(pooled_share * share for share in self.shares.values()), *[(1 - pooled_share) / 3] * len(MODELS)]
        # Cases of one commodity whose horizons overlap are close to one piece of evidence.
        evidence = len(set(zip(everyone.product[cases.rows], cases.times // horizon, strict=True)))
        deviation = np.interp(pooled_share, (0.5, 1), WEIGHT_DEVIATIONS)
        weights = _likeliest(
            members, actual, training.weights[judged], np.array(expected), 1 / (evidence * deviation**2)
        )
        named = dict(zip(predicted, weights.tolist(), strict=True))
        used = {name: model for name, model in MODELS.items() if named[name] >= LEAST_WEIGHT}
        models = {name: fit(model, panel, horizon) if reused else model for name, model in used.items()}
        return Mix(named, models, float(error(weights @ members) / error(held_out[judged])))


def _likeliest(members: Floats, actual: Floats, emphasis: Floats, expected: Floats, firmness: float) -> Floats:
    """The weights that minimise the log of the absolute error plus `firmness` times their distance from `expected`.

    They need not add up to 1: the last price takes the rest, and averaged learners tend to understate a move.
    """
    from scipy.optimize import minimize

    def cost(weights: Floats) -> tuple[Floats, Floats]:
        misses = weights @ members - actual
        sizes = np.hypot(misses, 0.01)  # smooth at 0
        error, away = sizes @ emphasis, weights - expected
        return np.log(error) + firmness * away @ away / 2, members @ (
            emphasis * misses / sizes
        ) / error + firmness * away

    return np.asarray(minimize(cost, expected, jac=True, bounds=[(0, 1)] * len(expected), method="L-BFGS-B").x)
