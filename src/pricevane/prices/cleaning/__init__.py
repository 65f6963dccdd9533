"""From prices as read to prices as they could be known on one date."""

from pricevane.prices.cleaning.pipeline import clean_prices, late_rejects

__all__ = ["clean_prices", "late_rejects"]
