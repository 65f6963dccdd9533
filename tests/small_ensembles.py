"""For suites that run over every model: TSED's ensembles with a few members, since their size is not under test."""

import pytest

from pricevane.models.tsed import SETTINGS

# They regress on unscaled price levels, as published, so they depend on scale and cannot leave the old range.
ON_LEVELS = tuple(SETTINGS)
FEW = {"hgbr": {"max_iter": 3, "learning_rate": 0.7}, "rf": {"n_estimators": 3}, "bagging": {"n_estimators": 2}}


@pytest.fixture(autouse=True)
def small_ensembles(monkeypatch):
    for model, few in FEW.items():
        monkeypatch.setitem(SETTINGS, model, SETTINGS[model] | few)
