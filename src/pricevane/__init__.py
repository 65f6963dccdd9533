"""Early warning for food prices."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pricevane.errors import InputError as InputError

if TYPE_CHECKING:
    from pricevane.models.base import Model as Model
    from pricevane.models.base import Prediction as Prediction
    from pricevane.prices.panel import Panel as Panel

# Imported on first use, so that `pricevane --help` loads no numerical library.
_HOMES = {
    "Model": "models.base",
    "Panel": "prices.panel",
    "Prediction": "models.base",
    "alerts": "api.alerts",
    "backtest": "api.backtest",
    "basket": "api.basket",
    "changes": "api.changes",
    "clean": "api.clean",
    "demo": "api.demo",
    "export": "monitor.exports",
    "forecast": "api.forecast",
    "inflation": "api.inflation",
    "init": "monitor.project",
    "news": "api.news",
    "nowcast": "api.nowcast",
    "plot": "api.plot",
    "quality": "api.quality",
    "quotes": "api.quotes",
    "report": "api.report",
    "run": "monitor.running",
    "status": "monitor.freshness",
    "train_news": "api.news",
    "tune": "api.tune",
    "volume": "api.volume",
}
__all__ = ["InputError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pricevane' has no attribute {name!r}")
    return getattr(import_module(f"pricevane.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
