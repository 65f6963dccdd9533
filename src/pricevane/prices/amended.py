"""Prices that an analysis of texts takes beside them: as read, with the user's amendments, but not cleaned."""

from datetime import date

from pricevane.options.inputs import Source
from pricevane.options.texts import FurtherPrices
from pricevane.prices.cleaning.corrections import apply_corrections, read_corrections
from pricevane.prices.reading import read_prices
from pricevane.prices.schema import RawPrices


def read_amended(prices: Source | None, options: FurtherPrices, as_of: date | None) -> RawPrices | None:
    if prices is None:
        return None
    corrections = [] if options.corrections is None else read_corrections(options.corrections)
    return apply_corrections(prices.read(read_prices, aliases=options.aliases, as_of=as_of), corrections)
