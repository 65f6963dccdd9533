"""What a model is: anything that turns a Panel into a Prediction."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from pricevane.prices.arrays import Floats
from pricevane.prices.panel import Panel

BOUNDS = {"lower_95": 0.025, "lower_80": 0.1, "upper_80": 0.9, "upper_95": 0.975}
# What a panel may hold beside prices. `sentiment` and `keywords` are the two readings of the news.
INPUTS = frozenset({"covariates", "holidays", "world", "sentiment", "keywords", "sessions"})
NORMAL_SCORES = np.array([NormalDist().inv_cdf(level) for level in BOUNDS.values()])


@dataclass(frozen=True)
class Prediction:
    """One row for each row of the panel.

    median: prices, series by step. A row of NaN declines that series, which then falls back to the last price.
    offsets: log(bound / median) for each of BOUNDS, series by step by bound. Without them, a random walk's are used.
    names: what ran for each series, where that is not simply the model's name.
    """

    median: Floats
    offsets: Floats | None = None
    names: NDArray[np.object_] | None = None


@runtime_checkable
class Model(Protocol):
    """A model may also declare its `name`, which of INPUTS it `reads`, and whether it is `pooled`."""

    def forecast(self, panel: Panel, horizon: int) -> Prediction: ...


@runtime_checkable
class Trainable(Protocol):
    """A model whose training can be reused on a later panel, as a backtest does between refits."""

    def fit(self, panel: Panel, horizon: int) -> Model: ...


@runtime_checkable
class ReadsNews(Protocol):
    """A model that can be run with and without the news."""

    def with_features(self, features: str, suffix: str, window: int, tells: bool) -> Model | None:
        """The model for one choice of `features`, with `suffix` on its name; None if it has no such form.

        `window` is `news_window`. `tells` asks it to log what became of the news.
        """


def inputs_of(model: object) -> frozenset[str]:
    """A model that does not say is given everything."""
    declared = getattr(model, "reads", None)
    return INPUTS & frozenset(declared) if isinstance(declared, tuple | list | set | frozenset) else INPUTS


def is_pooled(model: object) -> bool:
    """Whether the model learns from all of a panel's series together."""
    return getattr(model, "pooled", False) is True


def name_of(model: object) -> str:
    return str(getattr(model, "name", type(model).__name__))


def fit(model: Model, panel: Panel, horizon: int) -> Model:
    return model.fit(panel, horizon) if isinstance(model, Trainable) else model
