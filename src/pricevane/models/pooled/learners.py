"""Learners of a case's median log change, in units of its scale. Each returns a function of new features."""

from collections.abc import Callable

import numpy as np

from pricevane.models.pooled.features import MOVING, NOISE, SHARED, STEP, VOLATILITY, Features
from pricevane.prices.arrays import Floats

Predictor = Callable[[Features], Floats]
Learner = Callable[[Features, Floats, Floats], Predictor]

# The ridge penalty: this much for each case, since cases are far from independent, and this much at least.
PENALTY_PER_CASE, LEAST_PENALTY = 0.03, 300
FEWEST_FOR_TREES = 200
# The trees see each feature as a whole number this far from 0 at most. Finer steps are slower, and forecast no better.
GRADES = 15
TREE_SETTINGS = {
    "loss": "absolute_error",
    "max_iter": 30,
    "learning_rate": 0.2,
    "max_leaf_nodes": 24,
    "min_samples_leaf": 80,
    "max_features": 0.25,
    "max_bins": 2 * GRADES + 1,
    "early_stopping": False,
    "random_state": 0,
}


def _tamed(signals: Floats) -> Floats:
    """Linear up to a usual move, logarithmic beyond."""
    return np.asarray(1.5 * np.arcsinh(signals / 1.5))


def standardiser(columns: Floats) -> Callable[[Floats], Floats]:
    mean, deviation = columns.mean(axis=0), columns.std(axis=0) + 0.05
    return lambda values: np.clip((values - mean) / deviation, -4, 4)


def linear(features: Features, target: Floats, weights: Floats) -> Predictor:
    """Ridge regression on absolute errors, whose slopes vary with the step and the kind of series."""
    varying = [STEP, VOLATILITY, SHARED, NOISE]
    standard = standardiser(features.context[:, varying])

    def design(given: Features) -> Floats:
        terms = np.column_stack([_tamed(given.signals), np.ones_like(given.scale)]) * given.context[:, [MOVING]]
        factors = np.column_stack([np.ones_like(given.scale), standard(given.context[:, varying]) * 0.3])
        return np.asarray((factors[:, :, None] * terms[:, None, :]).reshape(len(terms), -1))

    matrix, misses, floor = design(features), target, 0.5
    penalty = (PENALTY_PER_CASE * len(target) + LEAST_PENALTY) * np.eye(matrix.shape[1])
    for _ in range(3):  # iteratively reweighted least squares
        roots = np.sqrt(weights / np.maximum(np.abs(misses), floor))
        weighted = matrix * roots[:, None]
        slopes = np.linalg.solve(weighted.T @ weighted + penalty, (target * roots) @ weighted).astype(np.float32)
        misses, floor = target - matrix @ slopes, 0.1
    return lambda given: design(given) @ slopes


def trees(features: Features, target: Floats, weights: Floats) -> Predictor:
    """Boosted trees that see half the cases upside down.

    That stops them from learning which years happened to rise, and leaves a lasting drift to the linear learner.
    """
    if len(target) < FEWEST_FOR_TREES:
        return linear(features, target, weights)
    from sklearn.ensemble import HistGradientBoostingRegressor

    standard = standardiser(features.context)

    def grades(given: Features) -> tuple[Floats, Floats]:
        stretched = 4 * np.arcsinh(3 * given.signals), 5 * standard(given.context)
        signals, context = (np.rint(each).clip(-GRADES, GRADES) for each in stretched)
        return signals, context

    signals, context = grades(features)
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), len(target))
    model = HistGradientBoostingRegressor(**TREE_SETTINGS)
    model.fit(np.column_stack([signals * signs[:, None], context]), target * signs)

    def predict(given: Features) -> Floats:
        signals, context = grades(given)
        up, down = (model.predict(np.column_stack([sign * signals, context])) for sign in (1, -1))
        return np.asarray((up - down) / 2)

    return predict


def network(features: Features, target: Floats, weights: Floats) -> Predictor:
    """A perceptron with one hidden layer. Reweighting each pass turns its squared error into an absolute one."""
    from sklearn.neural_network import MLPRegressor

    standard = standardiser(features.context)

    def inputs(given: Features, sign: Floats | int) -> Floats:
        return np.column_stack([_tamed(given.signals) * sign, standard(given.context)]) / 2

    def predict(given: Features) -> Floats:
        return np.asarray((model.predict(inputs(given, 1)) - model.predict(inputs(given, -1))) / 2)

    batch = int(np.clip(len(target) // 20, 1, 500))
    model = MLPRegressor(
        hidden_layer_sizes=(48,), alpha=1.0, batch_size=batch, learning_rate_init=0.003, random_state=0
    )
    random, misses = np.random.default_rng(0), target
    for _ in range(10):
        signs = random.choice(np.array([-1, 1], np.float32), len(target))
        emphasis = weights / np.maximum(np.abs(misses), 0.2)
        model.partial_fit(inputs(features, signs[:, None]), target * signs, sample_weight=emphasis / emphasis.mean())
        misses = target - predict(features)
    return predict
