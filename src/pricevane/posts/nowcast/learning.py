"""A median regression that is refitted as outcomes become known."""

import numpy as np

from pricevane.prices.arrays import Floats, Integers

REFIT_DAYS = 14
LONGEST_MEMORY = 3000  # outcomes
ROUNDS = 6


def learn(features: Floats, outcomes: Floats, known: Integers, days: Integers, prior: Floats, pull: float) -> Floats:
    """For each of `days`, the weights fitted to the outcomes `known` by then, and a last column: their mean size.

    `pull` draws the weights towards `prior`, in a measure that does not depend on the outcomes' scale.
    """
    refits, which = np.unique(days // REFIT_DAYS * REFIT_DAYS, return_inverse=True)
    fits = np.tile(np.append(prior, 0), (len(refits), 1))
    weights, fitted = prior, 0
    for row, count in enumerate(np.searchsorted(known, refits, side="right")):
        if count == fitted:
            fits[row] = fits[max(row - 1, 0)]
            continue
        x, y, fitted = features[:count][-LONGEST_MEMORY:], outcomes[:count][-LONGEST_MEMORY:], count
        size = np.abs(y).mean() + 1e-4
        for _ in range(ROUNDS):
            weighted = x.T / np.maximum(np.abs(y - x @ weights), size / 10)
            weights = np.linalg.solve(
                weighted @ x + pull * size * np.eye(len(prior)), weighted @ y + pull * size * prior
            )
        fits[row] = *weights, size
    return fits[which]
