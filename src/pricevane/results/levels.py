"""The levels of the column `signal`, from the lowest, for code that acts on them."""

from pricevane.markets.signal import LEVELS

__all__ = ["LEVELS"]
