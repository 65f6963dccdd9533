"""`pricevane.quality`."""

from typing import Unpack

import polars as pl

from pricevane.api.loading import load_prices, with_key
from pricevane.api.options import PriceOptions
from pricevane.prices.quality import quality_index
from pricevane.prices.reading import PriceData


def quality(data: PriceData, **options: Unpack[PriceOptions]) -> pl.DataFrame:
    """Each series' data quality index `dqi` and its six parts, from 0 to 1, and the `frequency` it can support."""
    table = load_prices(data, options)
    return with_key(table, quality_index(table))
