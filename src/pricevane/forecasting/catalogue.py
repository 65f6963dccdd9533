"""Models by name."""

from importlib import import_module

from pricevane.errors import InputError
from pricevane.models.base import Model

# Imported on use: a run of one model should not wait for another's library.
BUILT_IN = {
    "auto": "pricevane.forecasting.auto:Auto",
    "pooled": "pricevane.models.pooled:Pooled",
    "mlp": "pricevane.models.pooled:Mlp",
    "ets": "pricevane.models.ets:Ets",
    "holt-winters": "pricevane.models.holt_winters:HoltWinters",
    "theta": "pricevane.models.theta:Theta",
    "arima": "pricevane.models.arima:Arima",
    "hgbr": "pricevane.models.tsed:Hgbr",
    "svr": "pricevane.models.tsed:Svr",
    "rf": "pricevane.models.tsed:Rf",
    "bagging": "pricevane.models.tsed:Bagging",
    "naive": "pricevane.models.baselines:Naive",
    "drift": "pricevane.models.baselines:Drift",
    "seasonal-naive": "pricevane.models.baselines:SeasonalNaive",
}


def find_model(model: str | Model) -> Model:
    """A built-in model by name, a user's own by `module:Name`, or the object itself."""
    found: object = model
    if isinstance(model, str):
        module, colon, name = BUILT_IN.get(model, model).partition(":")
        if not colon:
            raise InputError(
                f'`model` is "{model}". Choose one of: {", ".join(BUILT_IN)}; or your own, as module:Name.'
            )
        try:
            found = getattr(import_module(module), name)
        except (ImportError, AttributeError, ValueError, TypeError) as error:
            raise InputError(f'`model` is "{model}", which cannot be loaded: {error}. Is it on PYTHONPATH?') from error
    found = found() if isinstance(found, type) else found
    if not isinstance(found, Model):
        raise InputError(f"The model {model!r} has no method forecast(panel, horizon).")
    return found
