"""The levels that the tables of `Outlook` name, for code that acts on them."""

from pricevane.markets.alps import PHASES, THRESHOLDS
from pricevane.markets.watch import KIND_ORDER, RISK_LEVEL

__all__ = ["KIND_ORDER", "PHASES", "RISK_LEVEL", "THRESHOLDS"]
